/* A command may rely on the order in which a reducer gives its keys. NODE_AGGREGATE only sorts a
 * modest number of groups, so where a STREAM reads them, a sort that can spill is put after it. */
#include "optimize/optimize.h"

static bool keeps_order(const Node *node)
{
    switch (node->kind) {
    case NODE_PROJECT:
    case NODE_FILTER:
    case NODE_UNNEST:
    case NODE_LIMIT:
    case NODE_BUFFER: return true;
    default: return node->kind == NODE_JOIN && node->has_fixed_side;
    }
}

static void sort_by_key(RunPlan *plan, Consumer consumer, Node *groups)
{
    Arena *arena = plan->graph.arena;
    Node *sort = node_new(&plan->graph, NODE_SORT, groups->span, groups->type, groups);
    const Expr *key = expr_field(arena, node_row(&plan->graph, groups), 0);
    sort->order = (Ordering){expr_tuple(arena, &key, NULL, 1), NEW(arena, bool)};
    sort->parallel = groups->parallel;
    sort->demand = groups->demand;
    if (!groups->demand->whole)
        demand_enter(arena, groups->demand, 0)->whole = true;
    groups->order_is_free |= groups->consumers.count == 1;
    run_plan_insert(plan, consumer, sort);
}

void order_groups_for_streams(RunPlan *plan)
{
    size_t node_count = plan->graph.nodes.count;
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *reader = plan->nodes.items[i];
        for (Node *node = reader->kind == NODE_STREAM || reader->may_be_streamed ? reader : NULL;
             node;) {
            size_t side = node->kind == NODE_JOIN && !node->build_input;
            Node *input = node->inputs.items[side].node;
            if (input->kind == NODE_AGGREGATE)
                sort_by_key(plan, (Consumer){node, side}, input);
            node = keeps_order(input) ? input : NULL;
        }
    }
    if (plan->graph.nodes.count > node_count)
        run_plan_link(plan);
}
