/* Works out the parts of expressions that are the same for all rows. */
#include "optimize/optimize.h"

#include "expr/fold.h"

static void fold(const RunPlan *plan, const Expr **expr)
{
    if (*expr)
        *expr = expr_fold(plan->graph.arena, plan->settings, *expr);
}

/* It runs first, so no node has conditions or aggregations yet. */
void rule_fold_constants(RunPlan *plan)
{
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        fold(plan, &node->expr);
        fold(plan, &node->order.keys);
        for (size_t j = 0; j < node->inputs.count; j++)
            fold(plan, &node->inputs.items[j].keys);
    }
}
