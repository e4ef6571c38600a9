/* Where only the first rows of an order are used, in all or in each group, drops most of the others
 * before they are stored and sorted. */
#include "optimize/optimize.h"

#include "functions/top.h"

enum { MOST_ROWS = 1 << 20 };

static size_t constant_limit(const Expr *count)
{
    bool is_known = count->kind == EXPR_CONSTANT && count->constant->valid[0];
    return is_known && (uint64_t)count->constant->longs[0] <= MOST_ROWS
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
                   constant_limit(limit->expr));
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
    const Expr *limited; /* the one LIMIT of an ORDER, or call of TOP or its like */
    bool uses_more;
} BagUses;

/* The bag of which the expression keeps only the first tuples in some order; NULL for none. */
static const Expr *ranked_bag(const Expr *expr)
{
    if (expr->kind == EXPR_BAG_LIMIT && expr->args[0]->kind == EXPR_BAG_ORDER)
        return expr->args[0]->args[0];
    const Ranking *ranking = expr->kind == EXPR_CALL ? ranking_of(expr->function) : NULL;
    return ranking ? expr->args[ranking->bag] : NULL;
}

static Ordering ranking_order(Arena *arena, const Ranking *ranking, const Expr *tuple)
{
    const Expr *field = expr_field(arena, tuple, ranking->column);
    const Expr *keys[] = {expr_unary(arena, EXPR_IS_NULL, type_of(KIND_BOOLEAN), field), field};
    bool descending[] = {false, ranking->descending};
    size_t first = !ranking->nulls_last || ranking->descending, count = 2 - first;
    return (Ordering){expr_tuple(arena, keys + first, NULL, count),
                      arena_copy(arena, descending + first, count * sizeof(bool))};
}

static void find_uses(BagUses *uses, const Expr *expr)
{
    const Expr *bag = ranked_bag(expr);
    if (bag && tuple_of(uses->graph, bag, uses->input)) {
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
    Arena *arena = plan->graph.arena;
    const Expr *keys = group->inputs.items[0].keys,
               *tuple = tuple_of(&plan->graph, ranked_bag(uses.limited), uses.input);
    if (uses.limited->kind == EXPR_CALL) {
        const Ranking *ranking = ranking_of(uses.limited->function);
        if (ranking->limit && ranking->limit <= MOST_ROWS)
            insert_top(plan, group, keys, ranking_order(arena, ranking, tuple), ranking->limit);
        return;
    }
    const Expr *sorted = uses.limited->args[0];
    Ordering order = {expr_substitute(arena, sorted->body, tuple), sorted->descending};
    insert_top(plan, group, keys, order, constant_limit(uses.limited->args[1]));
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
