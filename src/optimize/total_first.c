/* A CUBE repeats each row for every grouping, and aggregates the copies. This aggregates by all the
 * dimensions first, so that only the states of those groups are repeated and merged. */
#include "optimize/optimize.h"

#include "functions/phases.h"
#include "plan/bind.h"

typedef struct {
    Node *parts, *unnest; /* a projection with a constant bag, and its FLATTEN */
    const Expr *row;      /* of the aggregate's input, made from one of the FLATTEN */
} Copies;

static bool find_copies(Graph *graph, const Node *aggregate, Copies *copies)
{
    Node *node = node_input(aggregate);
    copies->row = node_row(graph, node);
    for (; node->kind == NODE_PROJECT && node->consumers.count == 1; node = node_input(node))
        copies->row = expr_substitute(graph->arena, copies->row, node->expr);
    if (node->kind != NODE_UNNEST || node->consumers.count != 1)
        return false;
    copies->unnest = node;
    const Node *parts = copies->parts = node_input(node);
    if (parts->kind != NODE_PROJECT || parts->expr->kind != EXPR_TUPLE)
        return false;
    const Expr *bag = parts->expr->args[node->field];
    return bag->kind == EXPR_CONSTANT && bag->type->kind == KIND_BAG &&
           bag->constant->ranges[0].size > 2 && !(copies->row->flags & EXPR_VOLATILE);
}

/* The expression over the rows before they are copied; NULL if it tells the copies apart. */
static const Expr *before_copying(Arena *arena, const Copies *copies, const Expr *expr)
{
    Demand reads = {0};
    expr = expr_substitute(arena, expr, copies->row);
    expr_demand(arena, expr, &demand_whole, &reads);
    return demand_field(&reads, copies->unnest->field) || expr->flags & EXPR_VOLATILE ? NULL : expr;
}

static void total_first(Graph *graph, Node *node, const Copies *copies)
{
    Arena *arena = graph->arena;
    const Expr *keys = expr_substitute(arena, node->inputs.items[0].keys, copies->row),
               *row = node_row(graph, copies->parts);
    size_t width = row->type->field_count, count = node->aggregations.count;
    Demand reads = {0};
    expr_demand(arena, keys, &demand_whole, &reads);
    Exprs dimensions = {0};
    for (size_t i = 0; i < width; i++)
        if (i != copies->unnest->field && demand_field(&reads, i))
            LIST_ADD(arena, dimensions, expr_field(arena, row, i));
    const Expr *finest = expr_tuple(arena, dimensions.items, NULL, dimensions.count);
    Aggregation *partial = arena_copy(arena, node->aggregations.items, count * sizeof *partial);
    Field *fields = NEW_ARRAY(arena, Field, 1 + count);
    fields[0] = (Field){"group", finest->type};
    for (size_t i = 0; i < count; i++) {
        if (!(partial[i].args = before_copying(arena, copies, partial[i].args)) ||
            (partial[i].filter &&
             !(partial[i].filter = before_copying(arena, copies, partial[i].filter))))
            return;
        partial[i].function = aggregate_first_phase(arena, partial[i].function);
        fields[1 + i] = (Field){NULL, partial[i].function->result};
    }
    if (!dimensions.count || reads.whole || keys->flags & (EXPR_CAN_FAIL | EXPR_VOLATILE) ||
        !keys_have_one_spelling(finest))
        return;

    Node *totals = node_distinct(graph, node->span, copies->parts, finest);
    totals->type = type_tuple(arena, fields, 1 + count);
    totals->parallel = 1;
    totals->aggregations.items = partial;
    totals->aggregations.count = count;

    /* The fields keep their places, and the states follow them. */
    const Expr *total = node_row(graph, totals),
               **parts = NEW_ARRAY(arena, const Expr *, width + count);
    for (size_t i = 0, next = 0; i < width + count; i++)
        parts[i] = i >= width                   ? expr_field(arena, total, 1 + i - width)
                   : i == copies->unnest->field ? copies->parts->expr->args[i]
                   : demand_field(&reads, i)
                       ? expr_field(arena, expr_field(arena, total, 0), next++)
                       : expr_constant(arena, type_of(KIND_INT), (Value){0});
    Node *unnest = copies->unnest;
    unnest->inputs.items[0].node =
        node_project(graph, node->span, totals, expr_tuple(arena, parts, NULL, width + count));
    unnest->type = type_unnested(arena, node_input(unnest)->type, unnest->field);
    node->inputs.items[0].node = unnest;
    node->inputs.items[0].keys = keys;
    for (size_t i = 0; i < count; i++) {
        Aggregation *merging = &node->aggregations.items[i];
        const Expr *state = expr_field(arena, node_row(graph, unnest), width + i);
        *merging = (Aggregation){0, NULL, expr_tuple(arena, &state, NULL, 1),
                                 aggregate_second_phase(arena, merging->function), merging->span};
    }
}

void rule_total_first(RunPlan *plan)
{
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        Copies copies;
        if (node->kind == NODE_AGGREGATE && node->inputs.count == 1 &&
            find_copies(&plan->graph, node, &copies))
            total_first(&plan->graph, node, &copies);
    }
}
