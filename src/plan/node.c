#include "plan/node.h"

void node_add_input(Graph *graph, Node *node, NodeInput input)
{
    LIST_ADD(graph->arena, node->inputs, input);
    node->depth = MAX(node->depth, input.node->depth + 1);
}

Node *node_new(Graph *graph, NodeKind kind, Span span, const Type *type, Node *input)
{
    Node *node = NEW(graph->arena, Node);
    *node = (Node){kind, graph->nodes.count, span, type};
    LIST_ADD(graph->arena, graph->nodes, node);
    node->shuffled = kind == NODE_LIMIT || kind == NODE_JOIN || kind == NODE_GROUP ||
                     kind == NODE_AGGREGATE || kind == NODE_SORT;
    if (input && !node->shuffled) {
        node->shuffled = input->shuffled;
        node->parallel = input->parallel;
    }
    if (input)
        node_add_input(graph, node, (NodeInput){input});
    return node;
}

Node *node_project(Graph *graph, Span span, Node *input, const Expr *expr)
{
    if (expr->kind == EXPR_ROW && expr->type == input->type)
        return input;
    Node *node = node_new(graph, NODE_PROJECT, span, expr->type, input);
    node->expr = expr;
    return node;
}

Node *node_filter(Graph *graph, Span span, Node *input, const Expr *condition)
{
    Node *node = node_new(graph, NODE_FILTER, span, input->type, input);
    node->expr = condition;
    return node;
}

Node *node_join(Graph *graph, Span span, NodeInput left, NodeInput right)
{
    Field pair[] = {{NULL, left.node->type}, {NULL, right.node->type}};
    Node *join = node_new(graph, NODE_JOIN, span, type_tuple(graph->arena, pair, 2), NULL);
    right.null_tag = 1;
    node_add_input(graph, join, left);
    node_add_input(graph, join, right);
    join->build_input = 1;
    return join;
}

Node *node_distinct(Graph *graph, Span span, Node *input, const Expr *keys)
{
    Node *node = node_new(graph, NODE_AGGREGATE, span,
                          type_tuple(graph->arena, &(Field){NULL, keys->type}, 1), NULL);
    node->compound_key = true;
    node_add_input(graph, node, (NodeInput){input, keys});
    return node;
}

void node_become_kept(Node *node, KeptRows *kept, uint64_t row_count, const Error *error)
{
    *node = (Node){NODE_KEPT,
                   node->id,
                   node->span,
                   node->type,
                   .error = error,
                   .alias = node->alias,
                   .kept = kept,
                   .row_count = row_count,
                   .shuffled = node->shuffled,
                   .parallel = node->parallel,
                   .as_scalar = node->as_scalar};
}

const Expr *row_parts(Arena *arena, const Expr *row)
{
    if (row->type->kind == KIND_OPEN_TUPLE)
        return expr_tuple(arena, &row, NULL, 1);
    const Expr **fields = NEW_ARRAY(arena, const Expr *, row->type->field_count);
    for (size_t i = 0; i < row->type->field_count; i++)
        fields[i] = expr_field(arena, row, i);
    return expr_new(arena,
                    (Expr){EXPR_TUPLE, row->type, row->span, fields, row->type->field_count});
}

static void add_if_any(Arena *arena, Exprs *exprs, const Expr *expr)
{
    if (expr)
        LIST_ADD(arena, *exprs, expr);
}

Exprs node_expressions(Arena *arena, const Node *node)
{
    Exprs exprs = {0};
    add_if_any(arena, &exprs, node->expr);
    add_if_any(arena, &exprs, node->order.keys);
    for (size_t i = 0; i < node->conditions.count; i++)
        add_if_any(arena, &exprs, node->conditions.items[i]);
    for (size_t i = 0; i < node->inputs.count; i++)
        add_if_any(arena, &exprs, node->inputs.items[i].keys);
    for (size_t i = 0; i < node->aggregations.count; i++) {
        add_if_any(arena, &exprs, node->aggregations.items[i].filter);
        add_if_any(arena, &exprs, node->aggregations.items[i].args);
    }
    return exprs;
}
