/* A GROUP whose bag is only flattened again, perhaps filtered and sorted on the way, is a sort by
 * the key and then the bag's order. It builds no bag, so a group of any size is sorted on all
 * threads, and can spill. */
#include "optimize/optimize.h"

/* What becomes of the rows of the group's input. */
typedef struct {
    const Expr *tuple;
    Exprs conditions, sort_keys;
    LIST(bool) descending;
} Flattening;

static void sort_first_by(Arena *arena, Flattening *flattening, const Expr *keys,
                          const bool *descending)
{
    Flattening sorted = {flattening->tuple, flattening->conditions};
    for (size_t i = 0; i < keys->arg_count + flattening->sort_keys.count; i++) {
        bool is_new = i < keys->arg_count;
        LIST_ADD(arena, sorted.sort_keys,
                 is_new ? keys->args[i] : flattening->sort_keys.items[i - keys->arg_count]);
        LIST_ADD(arena, sorted.descending,
                 is_new ? descending && descending[i]
                        : flattening->descending.items[i - keys->arg_count]);
    }
    *flattening = sorted;
}

static bool follow_bag(Arena *arena, const Expr *bag, Flattening *flattening)
{
    if (bag->kind == EXPR_FIELD)
        return bag->args[0]->kind == EXPR_ROW && bag->index == 1;
    bool is_step =
        bag->kind == EXPR_BAG_MAP || bag->kind == EXPR_BAG_FILTER || bag->kind == EXPR_BAG_ORDER;
    if (!is_step || !follow_bag(arena, bag->args[0], flattening))
        return false;
    const Expr *body = expr_substitute(arena, bag->body, flattening->tuple);
    if (bag->kind == EXPR_BAG_MAP)
        flattening->tuple = body;
    else if (bag->kind == EXPR_BAG_FILTER)
        LIST_ADD(arena, flattening->conditions, body);
    else
        sort_first_by(arena, flattening, body, bag->descending);
    return true;
}

static Node *only_consumer(const Node *node, NodeKind kind)
{
    return node && node->consumers.count == 1 && node->consumers.items[0].node->kind == kind
               ? node->consumers.items[0].node
               : NULL;
}

static void flatten_group(Graph *graph, Node *group, Node *items, Node *unnest)
{
    Arena *arena = graph->arena;
    NodeInput input = group->inputs.items[0];
    Flattening flattening = {node_row(graph, input.node)};
    const Expr *key = group->compound_key ? input.keys : input.keys->args[0];
    const Expr **fields = NEW_ARRAY(arena, const Expr *, items->expr->arg_count);
    for (size_t i = 0; i < items->expr->arg_count; i++) {
        const Expr *item = items->expr->args[i];
        Demand reads = {0};
        expr_demand(arena, item, &demand_whole, &reads);
        if (i == unnest->field ? !follow_bag(arena, item, &flattening)
                               : demand_field(&reads, 1) != NULL)
            return;
        fields[i] = i == unnest->field
                        ? flattening.tuple
                        : expr_substitute(arena, item, expr_tuple(arena, &key, NULL, 1));
    }
    sort_first_by(arena, &flattening, input.keys, NULL);
    if (flattening.conditions.count)
        input.node = node_filter(graph, items->span, input.node,
                                 expr_junction(arena, EXPR_AND, flattening.conditions.items,
                                               flattening.conditions.count));
    group->kind = NODE_SORT;
    group->type = input.node->type;
    group->inputs.items[0] = (NodeInput){input.node};
    group->order =
        (Ordering){expr_tuple(arena, flattening.sort_keys.items, NULL, flattening.sort_keys.count),
                   flattening.descending.items};
    items->expr = expr_tuple(arena, fields, NULL, items->expr->arg_count);
    items->type = unnest->type;
    unnest->kind = NODE_PROJECT;
    unnest->expr = node_row(graph, unnest);
}

void rule_flatten_groups(RunPlan *plan)
{
    /* A sort may cut a group between pieces, which the parts of a STORE or a STREAM would show. */
    for (size_t i = 0; i < plan->nodes.count; i++)
        if (plan->nodes.items[i]->kind == NODE_STREAM)
            return;
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *group = plan->nodes.items[i];
        if (group->kind != NODE_GROUP || group->inputs.count != 1 || group->parallel != 1)
            continue;
        const Expr *keys = group->inputs.items[0].keys;
        Node *items = only_consumer(group, NODE_PROJECT),
             *unnest = only_consumer(items, NODE_UNNEST);
        if (unnest && items->expr->kind == EXPR_TUPLE && keys_have_one_spelling(keys) &&
            !((keys->flags | items->expr->flags) & EXPR_VOLATILE))
            flatten_group(&plan->graph, group, items, unnest);
    }
}
