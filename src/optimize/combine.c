/* Turns a GROUP whose bags only reach aggregates into NODE_AGGREGATE, which builds no bag.
 *
 * On its way to the aggregate a bag may be mapped, filtered, sorted or made distinct. A filter
 * becomes the aggregation's own. A DISTINCT becomes a grouping of its own by the key and the tuple,
 * whose rows are one more input. */
#include "optimize/optimize.h"

/* ---- Whether the rule applies ---- */

static bool is_group_field(const Expr *expr)
{
    return expr->kind == EXPR_FIELD && expr->args[0]->kind == EXPR_ROW;
}

/* In a `guarded` place only some groups would get there, but a combiner sees the rows of all. */
static bool is_bag_of_group(const Node *group, const Expr *bag, bool guarded)
{
    unsigned barred = EXPR_VOLATILE | (guarded ? EXPR_CAN_FAIL : 0);
    bool repeats_keys = false; /* DISTINCT reads the input apart from the other aggregates */
    for (; !is_group_field(bag); bag = bag->args[0]) {
        repeats_keys |= bag->kind == EXPR_BAG_DISTINCT;
        bool is_step = bag->kind == EXPR_BAG_MAP || bag->kind == EXPR_BAG_FILTER ||
                       bag->kind == EXPR_BAG_ORDER || bag->kind == EXPR_BAG_DISTINCT;
        if (!is_step || (bag->body && bag->body->flags & barred))
            return false;
    }
    return bag->index > 0 &&
           !(repeats_keys && group->inputs.items[bag->index - 1].keys->flags & EXPR_VOLATILE);
}

static bool is_combinable(const Node *group, const Expr *expr, bool guarded)
{
    return expr->kind == EXPR_AGGREGATE && is_bag_of_group(group, expr->args[0], guarded) &&
           !(expr->body->flags & (EXPR_VOLATILE | (guarded ? EXPR_CAN_FAIL : 0)));
}

static bool needs_no_bag(const Node *group, const Expr *expr, bool guarded)
{
    if (is_combinable(group, expr, guarded))
        return true;
    if (is_group_field(expr) || expr->kind == EXPR_ROW)
        return is_group_field(expr) && expr->index == 0;
    bool branches = expr->kind == EXPR_CHOOSE || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    for (size_t i = 0; i < expr->arg_count; i++)
        if (!needs_no_bag(group, expr->args[i], guarded || (branches && i)))
            return false;
    return true;
}

static bool passes_rows_on(const Node *node)
{
    return node->kind == NODE_FILTER ||
           (node->kind == NODE_PROJECT && node->expr->kind == EXPR_ROW);
}

/* Lists the filters and projections that see the groups; false if anything else does. */
static bool find_users(Arena *arena, const Node *group, const Node *node, bool guarded,
                       Nodes *users)
{
    for (size_t i = 0; i < node->consumers.count; i++) {
        Node *user = node->consumers.items[i].node;
        if (user->kind != NODE_FILTER && user->kind != NODE_PROJECT)
            return false;
        LIST_ADD(arena, *users, user);
        if (user->expr->kind != EXPR_ROW && !needs_no_bag(group, user->expr, guarded))
            return false;
        if (passes_rows_on(user) &&
            !find_users(arena, group, user, guarded || user->kind == NODE_FILTER, users))
            return false;
    }
    return true;
}

/* ---- Rewriting ---- */

/* The tuples of a bag, for all groups at once. */
typedef struct {
    NodeInput source;
    const Expr *tuple;  /* made from a row of the source */
    const Expr *filter; /* NULL if every group of the source's is there in full */
    bool has_all_keys;  /* of its input of the group */
} Stream;

typedef struct {
    const Expr *bag;
    Stream stream;
} KnownStream;

typedef struct {
    Graph *graph;
    Node group; /* as it was */
    Node *aggregate;
    Fields fields;
    LIST(KnownStream) distinct;
    bool *covered; /* for each input of the group: all its keys reach the aggregate */
} Combining;

static Stream distinct_stream(Combining *combining, Stream inner, Span span)
{
    Graph *graph = combining->graph;
    Arena *arena = graph->arena;
    const Expr *keys = inner.source.keys,
               *parts = row_parts(arena, expr_shared(arena, inner.tuple));
    Exprs all = {0}, key_fields = {0}, tuple_fields = {0};
    for (size_t i = 0; i < keys->arg_count + parts->arg_count; i++)
        LIST_ADD(arena, all,
                 i < keys->arg_count ? keys->args[i] : parts->args[i - keys->arg_count]);
    Node *source = inner.filter ? node_filter(graph, span, inner.source.node, inner.filter)
                                : inner.source.node;
    Node *distinct =
        node_distinct(graph, span, source, expr_tuple(arena, all.items, NULL, all.count));
    distinct->parallel = 1;
    const Expr *key = expr_field(arena, node_row(graph, distinct), 0);
    for (size_t i = 0; i < all.count; i++)
        LIST_ADD(arena, *(i < keys->arg_count ? &key_fields : &tuple_fields),
                 expr_field(arena, key, i));
    return (Stream){{distinct, expr_tuple(arena, key_fields.items, NULL, key_fields.count),
                     inner.source.null_tag},
                    inner.tuple->type->kind == KIND_TUPLE
                        ? expr_tuple(arena, tuple_fields.items, NULL, tuple_fields.count)
                        : tuple_fields.items[0],
                    NULL,
                    inner.has_all_keys && !inner.filter};
}

static Stream stream_of(Combining *combining, const Expr *bag)
{
    Arena *arena = combining->graph->arena;
    if (is_group_field(bag)) {
        NodeInput input = combining->group.inputs.items[bag->index - 1];
        return (Stream){input, node_row(combining->graph, input.node), NULL, true};
    }
    for (size_t i = 0; i < combining->distinct.count; i++)
        if (combining->distinct.items[i].bag == bag)
            return combining->distinct.items[i].stream;
    Stream stream = stream_of(combining, bag->args[0]);
    if (bag->kind == EXPR_BAG_MAP) {
        stream.tuple = expr_substitute(arena, bag->body, stream.tuple);
    } else if (bag->kind == EXPR_BAG_FILTER) {
        const Expr *tests[] = {stream.filter, expr_substitute(arena, bag->body, stream.tuple)};
        stream.filter = stream.filter ? expr_junction(arena, EXPR_AND, tests, 2) : tests[1];
    } else if (bag->kind == EXPR_BAG_DISTINCT) {
        stream = distinct_stream(combining, stream, bag->span);
        LIST_ADD(arena, combining->distinct, (KnownStream){bag, stream});
    }
    return stream;
}

static size_t input_for(Combining *combining, NodeInput source)
{
    Node *aggregate = combining->aggregate;
    size_t index = 0;
    while (index < aggregate->inputs.count && aggregate->inputs.items[index].keys != source.keys)
        index++;
    if (index == aggregate->inputs.count)
        node_add_input(combining->graph, aggregate, source);
    return index;
}

static const Expr *replace_aggregate(void *state, const Expr *expr)
{
    Combining *combining = state;
    Arena *arena = combining->graph->arena;
    if (!is_combinable(&combining->group, expr, false))
        return NULL;
    Stream stream = stream_of(combining, expr->args[0]);
    combining->covered[stream.source.null_tag] |= stream.has_all_keys;
    Aggregation aggregation = {input_for(combining, stream.source), stream.filter,
                               expr_substitute(arena, expr->body, stream.tuple), expr->function,
                               expr->span};
    LIST_ADD(arena, combining->aggregate->aggregations, aggregation);
    LIST_ADD(arena, combining->fields, (Field){NULL, expr->type});
    /* The list only grows, so each row's type can share it. */
    Type row = {KIND_TUPLE, .fields = combining->fields.items,
                .field_count = combining->fields.count};
    return expr_field(arena, expr_row(arena, CLONE(arena, &row)), row.field_count - 1);
}

static void combine(Graph *graph, Node *node, const Nodes *users)
{
    Combining combining = {graph, *node, node,
                           .covered = NEW_ZEROS(graph->arena, bool, node->inputs.count)};
    node->kind = NODE_AGGREGATE;
    node->inputs.items = NULL;
    node->inputs.count = node->inputs.capacity = 0;
    LIST_ADD(graph->arena, combining.fields, node->type->fields[0]);
    for (size_t i = 0; i < users->count; i++)
        users->items[i]->expr =
            expr_rewrite(graph->arena, users->items[i]->expr, replace_aggregate, &combining);
    for (size_t i = 0; i < combining.group.inputs.count; i++)
        if (!combining.covered[i])
            input_for(&combining, combining.group.inputs.items[i]);
    node->type = type_tuple(graph->arena, combining.fields.items, combining.fields.count);
    for (size_t i = 0; i < users->count; i++)
        if (passes_rows_on(users->items[i]))
            users->items[i]->type = node->type;
}

void rule_combine(RunPlan *plan)
{
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        Nodes users = {0};
        if (node->kind == NODE_GROUP && find_users(plan->graph.arena, node, node, false, &users))
            combine(&plan->graph, node, &users);
    }
}
