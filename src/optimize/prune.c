/* Works out, from the outputs back to the scans, which fields each node must give. Fields keep
 * their positions: one that is not demanded is simply never parsed, worked out or stored. */
#include "optimize/optimize.h"

static const Expr *drop_unused(Arena *arena, const Expr *expr, const Demand *demand)
{
    if (expr->kind != EXPR_TUPLE || demand->whole || expr->shared)
        return expr;
    const Expr **args = NEW_ZEROS(arena, const Expr *, expr->arg_count);
    for (size_t i = 0; i < expr->arg_count; i++)
        if (demand_field(demand, i))
            args[i] = drop_unused(arena, expr->args[i], demand_field(demand, i));
    Expr pruned = *expr;
    pruned.args = args;
    return expr_new(arena, pruned);
}

/* The part of the node's demand that its input's rows meet by passing through. */
static const Demand *passed_on(Arena *arena, const Node *node, size_t input)
{
    switch (node->kind) {
    case NODE_PROJECT:
    case NODE_AGGREGATE: return NULL;
    case NODE_UNNEST:
        return demand_before_unnest(arena, node->demand, node->field,
                                    node_input(node)->type->fields[node->field].type);
    case NODE_SIEVE: return input == node->build_input ? NULL : node->demand;
    case NODE_JOIN: return demand_field(node->demand, input);
    case NODE_GROUP: return demand_field(node->demand, 1 + input);
    case NODE_STREAM:
    case NODE_SCALAR:
    case NODE_KEEP:
    case NODE_STORE: return &demand_whole;
    default: return node->numbering ? demand_field(node->demand, 1) : node->demand;
    }
}

static void demand_all(Arena *arena, const Expr *expr, Demand *row)
{
    if (expr)
        expr_demand(arena, expr, &demand_whole, row);
}

static void demand_of_inputs(Arena *arena, Node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++) {
        Demand *row = node->inputs.items[i].node->demand;
        demand_add(arena, row, passed_on(arena, node, i));
        demand_all(arena, node->inputs.items[i].keys, row);
        demand_all(arena, node->order.keys, row);
        if (node->kind == NODE_PROJECT)
            expr_demand(arena, node->expr = drop_unused(arena, node->expr, node->demand),
                        node->demand, row);
        else
            demand_all(arena, node->expr, row);
    }
    for (size_t i = 0; i < node->aggregations.count; i++) {
        const Aggregation *aggregation = &node->aggregations.items[i];
        if (demand_field(node->demand, 1 + i)) {
            demand_all(arena, aggregation->filter,
                       node->inputs.items[aggregation->input].node->demand);
            demand_all(arena, aggregation->args,
                       node->inputs.items[aggregation->input].node->demand);
        }
    }
}

void rule_prune(RunPlan *plan)
{
    Arena *arena = plan->graph.arena;
    for (size_t i = 0; i < plan->nodes.count; i++)
        plan->nodes.items[i]->demand = NEW(arena, Demand);
    for (size_t i = plan->nodes.count; i--;)
        demand_of_inputs(arena, plan->nodes.items[i]);
}
