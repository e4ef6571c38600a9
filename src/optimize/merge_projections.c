/* Folds a projection that only picks and renames the fields of groups into the projections that
 * read it, so that the rules for GROUP see what is done with the bags. */
#include "optimize/optimize.h"

static bool only_rearranges(const Expr *expr)
{
    if (expr->kind == EXPR_CONSTANT || expr_is_path(expr))
        return true;
    bool all =
        expr->kind == EXPR_TUPLE || (expr->kind == EXPR_BAG_MAP && only_rearranges(expr->body));
    for (size_t i = 0; all && i < expr->arg_count; i++)
        all = only_rearranges(expr->args[i]);
    return all;
}

void rule_merge_projections(RunPlan *plan)
{
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        if (node->kind != NODE_PROJECT || node_input(node)->kind != NODE_GROUP ||
            !only_rearranges(node->expr))
            continue;
        for (size_t j = 0; j < node->consumers.count; j++) {
            Node *consumer = node->consumers.items[j].node;
            if (consumer->kind == NODE_PROJECT) {
                consumer->expr = expr_substitute(plan->graph.arena, consumer->expr, node->expr);
                consumer->inputs.items[0].node = node_input(node);
            }
        }
    }
}
