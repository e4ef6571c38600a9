/* Finds the nodes whose order of rows cannot be seen, so that groupings need not sort them. */
#include "optimize/optimize.h"

static bool ignores_order(Arena *arena, const Node *consumer)
{
    Exprs exprs = node_expressions(arena, consumer);
    for (size_t i = 0; i < exprs.count; i++)
        if (exprs.items[i]->flags & EXPR_VOLATILE)
            return false;
    switch (consumer->kind) {
    case NODE_AGGREGATE:
    case NODE_SCALAR: return true;
    case NODE_PROJECT:
    case NODE_FILTER:
    case NODE_UNNEST:
    case NODE_UNION:
    case NODE_JOIN: return consumer->order_is_free;
    default: return false;
    }
}

void rule_skip_ordering(RunPlan *plan)
{
    for (size_t i = plan->nodes.count; i--;) {
        Node *node = plan->nodes.items[i];
        node->order_is_free = true;
        for (size_t j = 0; j < node->consumers.count; j++)
            node->order_is_free &= ignores_order(plan->graph.arena, node->consumers.items[j].node);
    }
}
