/* Where only the first rows of an order are used, in all or in each group, drops most of the others
 * before they are stored and sorted. */
#include "optimize/optimize.h"

enum { MOST_IN_ALL = 1 << 20, MOST_IN_GROUP = 100 };

static size_t constant_limit(const Expr *count, size_t most)
{
    bool is_known = count->kind == EXPR_CONSTANT && count->constant->valid[0];
    return is_known && (uint64_t)count->constant->longs[0] <= most
               ? (size_t)count->constant->longs[0]
               : 0;
}

static void insert_top(RunPlan *plan, Node *before, const Expr *keys, Ordering order, size_t limit)
{
    if (!limit || (keys->flags | order.keys->flags) & EXPR_VOLATILE)
        return;
    Node *input = node_input(before),
         *top = node_new(&plan->graph, NODE_TOP, before->span, input->type, input);
    top->inputs.items[0].keys = keys;
    top->order = order;
    top->limit = limit;
    run_plan_insert(plan, (Consumer){before, 0}, top);
}

static void limit_sort(RunPlan *plan, const Node *limit)
{
    Node *node = node_input(limit);
    while (node->kind == NODE_PROJECT && node->consumers.count == 1)
        node = node_input(node);
    if (node->kind == NODE_SORT && node->consumers.count == 1)
        insert_top(plan, node, expr_tuple(plan->graph.arena, NULL, NULL, 0), node->order,
                   constant_limit(limit->expr, MOST_IN_ALL));
}

/* A tuple of the bag, made from a row of the group's input; NULL unless the bag is the group's, at
 * most with its tuples mapped. */
static const Expr *tuple_of(Graph *graph, const Expr *bag, const Node *input)
{
    if (bag->kind == EXPR_FIELD && bag->args[0]->kind == EXPR_ROW && bag->index == 1)
        return node_row(graph, input);
    const Expr *inner = bag->kind == EXPR_BAG_MAP && !(bag->flags & EXPR_VOLATILE)
                            ? tuple_of(graph, bag->args[0], input)
                            : NULL;
    return inner ? expr_substitute(graph->arena, bag->body, inner) : NULL;
}

typedef struct {
    Graph *graph;
    const Node *input;
    const Expr *limited; /* the one LIMIT of an ORDER */
    bool uses_more;
} BagUses;

static void find_uses(BagUses *uses, const Expr *expr)
{
    if (expr->kind == EXPR_BAG_LIMIT && expr->args[0]->kind == EXPR_BAG_ORDER &&
        tuple_of(uses->graph, expr->args[0]->args[0], uses->input)) {
        uses->uses_more |= uses->limited && uses->limited != expr;
        uses->limited = expr;
    } else if (expr->kind == EXPR_ROW) {
        uses->uses_more = true;
    } else if (expr->kind != EXPR_FIELD || expr->args[0]->kind != EXPR_ROW || expr->index != 0) {
        for (size_t i = 0; i < expr->arg_count; i++)
            find_uses(uses, expr->args[i]);
    }
}

static void limit_groups(RunPlan *plan, Node *group)
{
    const Node *consumer = group->consumers.items[0].node;
    if (group->inputs.count != 1 || group->consumers.count != 1 || consumer->kind != NODE_PROJECT)
        return;
    BagUses uses = {&plan->graph, node_input(group)};
    find_uses(&uses, consumer->expr);
    if (!uses.limited || uses.uses_more)
        return;
    const Expr *sorted = uses.limited->args[0];
    Ordering order = {expr_substitute(plan->graph.arena, sorted->body,
                                      tuple_of(&plan->graph, sorted->args[0], uses.input)),
                      sorted->descending};
    insert_top(plan, group, group->inputs.items[0].keys, order,
               constant_limit(uses.limited->args[1], MOST_IN_GROUP));
}

void rule_top_rows(RunPlan *plan)
{
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        if (node->kind == NODE_LIMIT)
            limit_sort(plan, node);
        else if (node->kind == NODE_GROUP)
            limit_groups(plan, node);
    }
}
