/* Where a COGROUP's groups are dropped if the bag of a small input is empty, as in a semi-join,
 * most rows of the large inputs whose key it lacks are dropped before they are held and sorted. */
#include "optimize/optimize.h"

/* The input whose bag this is, perhaps with its tuples mapped; or SIZE_MAX. */
static size_t input_of_bag(const Expr *bag)
{
    while (bag->kind == EXPR_BAG_MAP)
        bag = bag->args[0];
    return bag->kind == EXPR_FIELD && bag->args[0]->kind == EXPR_ROW ? bag->index - 1 : SIZE_MAX;
}

static bool needs_rows_of(const Expr *condition, size_t input)
{
    for (size_t i = 0; condition->kind == EXPR_AND && i < condition->arg_count; i++)
        if (needs_rows_of(condition->args[i], input))
            return true;
    const Expr *test = condition->kind == EXPR_NOT ? condition->args[0] : condition;
    return test != condition && test->kind == EXPR_AGGREGATE &&
           input_of_bag(test->args[0]) == input && function_is_empty(test->function->function);
}

/* Whether no group whose bag for this input is empty has any effect. */
static bool drops_empty(const Node *group, size_t input)
{
    for (const Node *node = group; node->consumers.count == 1;) {
        node = node->consumers.items[0].node;
        if ((node->kind != NODE_FILTER && node->kind != NODE_PROJECT) ||
            node->expr->flags & EXPR_VOLATILE)
            return false;
        if (node->kind == NODE_FILTER && needs_rows_of(node->expr, input))
            return true;
        if (node->kind == NODE_FILTER || node->expr->kind == EXPR_ROW)
            continue;
        for (const Node *next = node;
             next->consumers.count == 1 && node->expr->kind == EXPR_TUPLE;) {
            next = next->consumers.items[0].node;
            if (next->kind != NODE_UNNEST)
                break;
            if (input_of_bag(node->expr->args[next->field]) == input)
                return true;
        }
        return false;
    }
    return false;
}

static void sieve(Graph *graph, NodeInput *large, NodeInput small, double small_rows)
{
    Node *node = node_new(graph, NODE_SIEVE, large->node->span, large->node->type, NULL);
    node_add_input(graph, node, *large);
    node_add_input(graph, node, small);
    node->build_input = 1;
    node->limit = (size_t)MIN(small_rows, 1e9);
    large->node = node;
}

void rule_sieve_groups(RunPlan *plan)
{
    const double *rows = NULL;
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *group = plan->nodes.items[i];
        if (group->kind != NODE_GROUP || group->inputs.count < 2)
            continue;
        rows = rows ? rows : guess_rows(plan);
        NodeInput *inputs = group->inputs.items, *small = NULL;
        for (size_t j = 0; j < group->inputs.count; j++)
            if (drops_empty(group, j) &&
                (!small || rows[inputs[j].node->index] < rows[small->node->index]))
                small = &inputs[j];
        for (NodeInput *large = inputs; small && large < inputs + group->inputs.count; large++)
            if (rows[large->node->index] > 4 * rows[small->node->index] &&
                !((large->keys->flags | small->keys->flags) & EXPR_VOLATILE))
                sieve(&plan->graph, large, *small, rows[small->node->index]);
    }
}
