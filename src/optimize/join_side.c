/* Holds the side of a join with fewer rows in the table, and streams the other past it. */
#include "optimize/optimize.h"

void rule_join_side(RunPlan *plan)
{
    const double *rows = NULL;
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        if (node->kind != NODE_JOIN || node->has_fixed_side)
            continue;
        rows = rows ? rows : guess_rows(plan);
        node->build_input =
            rows[node->inputs.items[1].node->index] <= rows[node->inputs.items[0].node->index];
    }
}
