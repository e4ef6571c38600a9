/* The operators of a nested block. Each runs over all bags of a batch at once: it evaluates its
 * body over their tuples as one vector, and then works bag by bag on row numbers. */
#include "expr/kernels.h"

#include "data/list_sort.h"
#include "data/map_text.h"
#include "data/nested.h"
#include "expr/evaluate.h"
#include "functions/shapes.h"

static bool evaluate_body(Context *context, const Expr *expr, const Vector *bags, Vector **result)
{
    if (!bags->children[0]->count) {
        *result = vector_nulls(context->arena, expr->body->type, 0);
        return true;
    }
    bool ok = expr_evaluate(context, expr->body, bags->children[0], result);
    context->span = expr->span;
    context->subject = NULL;
    return ok;
}

static Vector *aggregate_bags(Context *context, const Expr *expr, const Vector *bags)
{
    Arena *arena = context->arena;
    const Aggregate *aggregate = expr->function->function->aggregate;
    Vector *inputs;
    if (!evaluate_body(context, expr, bags, &inputs))
        return NULL;
    size_t stride = divide_up(expr->function->state_bytes, 8) * 8;
    States states = {arena_zeros(arena, bags->count * stride, 8), stride, arena};
    Call call = {context, expr->function, inputs->children, inputs->child_count, inputs->count};
    if (!aggregate->update(&call, states, list_owners(arena, bags)))
        return NULL;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, bags->count);
    call = (Call){context, expr->function,
                  .row_count = select_flagged(bags->valid, bags->count, rows)};
    void **finished = NEW_ARRAY(arena, void *, call.row_count);
    for (size_t i = 0; i < call.row_count; i++)
        finished[i] = state_of(states, rows[i]);
    Vector *out = call_result(&call);
    if (!aggregate->finish(&call, finished, out))
        return NULL;
    return call.row_count == bags->count ? out : vector_spread(arena, out, rows, bags->count);
}

static Vector *map_bags(Context *context, const Expr *expr, const Vector *bags)
{
    Vector *out = CLONE(context->arena, bags);
    out->children = NEW(context->arena, Vector *);
    return evaluate_body(context, expr, bags, out->children) ? out : NULL;
}

static Vector *filter_bags(Context *context, const Expr *expr, const Vector *bags)
{
    uint32_t *rows = NULL;
    size_t count = 0;
    if (bags->children[0]->count &&
        !expr_select(context, expr->body, bags->children[0], &rows, &count))
        return NULL;
    return bags_keep(context->arena, bags, rows, count);
}

/* Sorts each bag by the keys of its tuples. With `distinct`, drops those with a repeated key. */
static Vector *sort_bags(Arena *arena, const Vector *bags, const Key *keys, bool distinct)
{
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, bags->children[0]->count);
    return bags_keep(arena, bags, rows, list_sort(arena, bags, keys, distinct, rows));
}

static Vector *order_bags(Context *context, const Expr *expr, const Vector *bags)
{
    Vector *parts;
    if (!evaluate_body(context, expr, bags, &parts))
        return NULL;
    const Key *keys = keys_encode(context->arena, parts->children, parts->child_count, parts->count,
                                  expr->descending, 0);
    return sort_bags(context->arena, bags, keys, false);
}

static Vector *distinct_bags(Arena *arena, const Vector *bags)
{
    return sort_bags(arena, bags, keys_of_tuples(arena, bags->children[0]), true);
}

static Vector *limit_bags(Context *context, const Vector *bags, const Vector *limits)
{
    Vector *out = vector_new(context->arena, KIND_BAG, bags->count);
    out->children = bags->children;
    for (size_t i = 0; i < bags->count; i++) {
        if (!limits->valid[i] || limits->longs[i] < 0) {
            error_set(context->error, "the count of this LIMIT is %s",
                      limits->valid[i] ? "negative" : "null");
            return NULL;
        }
        out->ranges[i] =
            (Range){bags->ranges[i].start, (uint32_t)MIN(bags->ranges[i].size, limits->longs[i])};
    }
    return out;
}

static Vector *unnest_bags(Context *context, const Vector *bags, size_t field)
{
    Arena *arena = context->arena;
    const Vector *tuples = bags->children[0],
                 *lists = vector_parsed_map(arena, tuples->children[field]);
    size_t total = 0;
    for (size_t i = 0; i < lists->count; i++)
        total += lists->ranges[i].size + !lists->valid[i];
    if (!check_tuple_count(context, total))
        return NULL;
    uint32_t *outer = NEW_ARRAY(arena, uint32_t, total), *inner = NEW_ARRAY(arena, uint32_t, total);
    unnesting_next(&(Unnesting){lists}, total, outer, inner);
    const uint32_t *owners = list_owners(arena, bags);
    uint32_t *sizes = NEW_ZEROS(arena, uint32_t, bags->count);
    for (size_t i = 0; i < total; i++)
        sizes[owners[outer[i]]]++;
    return list_of_sizes(arena, KIND_BAG, sizes, bags->count,
                         unnested_rows(arena, tuples, field, lists, outer, inner, total), bags);
}

static Vector *cross_bags(Context *context, const Vector *left, const Vector *right)
{
    Arena *arena = context->arena;
    uint64_t total = 0;
    for (size_t i = 0; i < left->count && total < NO_ROW; i++)
        total += (uint64_t)left->ranges[i].size * right->ranges[i].size;
    if (!check_tuple_count(context, total))
        return NULL;
    uint32_t *sizes = NEW_ARRAY(arena, uint32_t, left->count), next = 0;
    uint32_t *lefts = NEW_ARRAY(arena, uint32_t, total),
             *rights = NEW_ARRAY(arena, uint32_t, total);
    for (size_t i = 0; i < left->count; i++) {
        Range a = left->ranges[i], b = right->ranges[i];
        sizes[i] = a.size * b.size;
        for (uint32_t j = 0; j < sizes[i]; j++, next++) {
            lefts[next] = a.start + j / b.size;
            rights[next] = b.start + j % b.size;
        }
    }
    Vector *pair[] = {vector_take(arena, left->children[0], lefts, total),
                      vector_take(arena, right->children[0], rights, total)};
    return list_of_sizes(arena, KIND_BAG, sizes, left->count, vector_tuple(arena, pair, 2, total),
                         NULL);
}

Vector *kernel_bags(Context *context, const Expr *expr, Vector **args)
{
    if (expr->kind == EXPR_BAG_LIMIT)
        return limit_bags(context, args[0], args[1]);
    if (expr->kind == EXPR_BAG_CROSS)
        return cross_bags(context, args[0], args[1]);
    const Vector *bags = list_compact(context->arena, args[0]);
    switch (expr->kind) {
    case EXPR_AGGREGATE: return aggregate_bags(context, expr, bags);
    case EXPR_BAG_MAP: return map_bags(context, expr, bags);
    case EXPR_BAG_FILTER: return filter_bags(context, expr, bags);
    case EXPR_BAG_ORDER: return order_bags(context, expr, bags);
    case EXPR_BAG_DISTINCT: return distinct_bags(context->arena, bags);
    default: return unnest_bags(context, bags, expr->index);
    }
}
