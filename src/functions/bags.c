/* Functions that reshape bags and keep the order of their tuples. */
#include "functions/shapes.h"

#include "data/cast.h"
#include "data/nested.h"

static bool bind_bag_to_tuple(Binding *binding)
{
    binding->bound.result = opened_tuple(binding->arena, binding->args[0].type->element);
    binding->args[0].type = type_holding(binding->arena, KIND_BAG, binding->bound.result);
    return true;
}

static bool bag_to_tuple(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *bags = call->args[0], *tuples = list_compact(arena, bags->children[0]);
    for (size_t i = 0; i < call->row_count; i++) {
        Range bag = bags->ranges[i];
        out->ranges[i] = (Range){0};
        if (bag.size) {
            Range first = tuples->ranges[bag.start],
                  last = tuples->ranges[bag.start + bag.size - 1];
            out->ranges[i] = (Range){first.start, last.start + last.size - first.start};
        }
    }
    out->children[0] = tuples->children[0];
    return true;
}

static bool bind_stitch(Binding *binding)
{
    const Type *tuple = binding->args[0].type->element;
    for (size_t i = 1; i < binding->arg_count; i++)
        tuple = joined_tuple(binding->arena, tuple, binding->args[i].type->element);
    binding->bound.result = type_holding(binding->arena, KIND_BAG, tuple);
    binding->bound.result_name = "stitched";
    return true;
}

/* The tuples of `bags` that stand beside those of the compact bags `model`; null where too few. */
static Vector *tuples_beside(Arena *arena, const Vector *model, const Vector *bags)
{
    size_t total = model->children[0]->count;
    if (bags->children[0]->count == total &&
        memcmp(bags->ranges, model->ranges, bags->count * sizeof(Range)) == 0)
        return bags->children[0];
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, total), *next = rows;
    for (size_t i = 0; i < model->count; i++)
        for (uint32_t j = 0; j < model->ranges[i].size; j++)
            *next++ = j < bags->ranges[i].size ? bags->ranges[i].start + j : NO_ROW;
    return vector_take_or_null(arena, bags->children[0], rows, total);
}

/* A bag that has run out adds no fields. One that others follow gives nulls, to keep their places.
 */
static void cut_missing_parts(Arena *arena, Vector *tuples, Vector *const *parts, size_t part_count)
{
    tuples->is_ragged = true;
    tuples->widths = NEW_ZEROS(arena, uint32_t, tuples->count);
    for (size_t part = 0, end = 0; part < part_count; part++) {
        end += parts[part]->child_count;
        for (size_t i = 0; i < tuples->count; i++)
            tuples->widths[i] = parts[part]->valid[i] ? (uint32_t)end : tuples->widths[i];
    }
}

static bool stitch(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *first = list_compact(arena, call->args[0]);
    Vector **parts = NEW_ARRAY(arena, Vector *, call->arg_count);
    for (size_t i = 0; i < call->arg_count; i++)
        parts[i] = tuples_beside(arena, first, i ? call->args[i] : first);
    out->ranges = first->ranges;
    out->children[0] =
        tuples_join(call->context, parts, call->arg_count, call->bound->result->element);
    if (out->children[0] && out->children[0]->kind == KIND_TUPLE)
        cut_missing_parts(arena, out->children[0], parts, call->arg_count);
    return out->children[0];
}

static bool bind_enumerate(Binding *binding)
{
    int64_t *start = NEW(binding->arena, int64_t);
    binding->bound.data = start;
    bind_added_field(binding, "i", KIND_LONG);
    return !binding->option_count ||
           option_whole(binding, 0, "start", INT64_MIN, INT64_MAX - NO_ROW, start);
}

static bool enumerate(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *bags = list_compact(arena, call->args[0]);
    Vector *numbers = vector_new(arena, KIND_LONG, bags->children[0]->count);
    int64_t start = *(const int64_t *)call->bound->data, *next = numbers->longs;
    for (size_t i = 0; i < call->row_count; i++)
        for (uint32_t j = 0; j < bags->ranges[i].size; j++)
            *next++ = start + j;
    return add_field(call, bags, numbers, out);
}

static bool bind_first_tuple(Binding *binding)
{
    Argument *bag = &binding->args[0], *fallback = &binding->args[1];
    if (!kind_is_tuple(fallback->type->kind) && !kind_is_untyped(fallback->type->kind))
        return error_set(binding->error,
                         "the default of FirstTupleFromBag must be a tuple or null, not %s",
                         type_text(binding->arena, fallback->type));
    binding->bound.result_name = bag->type->element_name;
    if (!cast_is_allowed(fallback->type, bag->type->element))
        bag->type = type_of(KIND_BAG);
    binding->bound.result = fallback->type = bag->type->element;
    return true;
}

static bool first_tuple(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *bags = call->args[0];
    size_t count = call->row_count;
    uint32_t *firsts = NEW_ARRAY(arena, uint32_t, count),
             *chosen = NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        firsts[i] = bags->ranges[i].size ? bags->ranges[i].start : NO_ROW;
        chosen[i] = (uint32_t)(bags->ranges[i].size ? i : count + i);
    }
    Vector *both[] = {vector_take_or_null(arena, bags->children[0], firsts, count), call->args[1]};
    *out = *vector_take(arena, vector_concat(arena, both, 2), chosen, count);
    return true;
}

static bool null_to_empty(Call *call, Vector *out)
{
    out->ranges = call->args[0]->ranges;
    out->children = call->args[0]->children;
    return true;
}

static bool empty_to_null(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++)
        out->valid[i] = call->args[0]->ranges[i].size > 0;
    return null_to_empty(call, out);
}

static bool bind_pairs(Binding *binding)
{
    const Type *tuple = binding->args[0].type->element;
    Field fields[] = {{"elem1", tuple}, {"elem2", tuple}};
    binding->bound.result =
        type_holding(binding->arena, KIND_BAG, type_tuple(binding->arena, fields, 2));
    return true;
}

static bool unordered_pairs(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *bags = call->args[0];
    uint64_t total = 0;
    for (size_t i = 0; i < call->row_count && total < NO_ROW; i++) {
        uint64_t size = bags->ranges[i].size, pair_count = size * (size - 1) / 2;
        out->ranges[i] = (Range){(uint32_t)total, (uint32_t)pair_count};
        total += pair_count;
    }
    if (!check_tuple_count(call->context, total))
        return false;
    uint32_t *lefts = NEW_ARRAY(arena, uint32_t, total),
             *rights = NEW_ARRAY(arena, uint32_t, total);
    for (size_t i = 0, next = 0; i < call->row_count; i++) {
        uint32_t end = bags->ranges[i].start + bags->ranges[i].size;
        for (uint32_t left = bags->ranges[i].start; left < end; left++) {
            for (uint32_t right = left + 1; right < end; right++, next++) {
                lefts[next] = left;
                rights[next] = right;
            }
        }
    }
    Vector *pair[] = {vector_take(arena, bags->children[0], lefts, total),
                      vector_take(arena, bags->children[0], rights, total)};
    out->children[0] = vector_tuple(arena, pair, 2, total);
    return true;
}

const Function bag_functions[] = {
    {"BagToTuple", "(bag) -> ?", bag_to_tuple, FUNCTION_NEVER_FAILS,
     "One tuple of all fields of all tuples, in order.", bind_bag_to_tuple},
    {PIGGYBANK "Stitch", "(bag, bag...) -> ?", stitch, FUNCTION_NEVER_FAILS,
     "Joins the bags tuple by tuple, for as many tuples as the first has.", bind_stitch},
    {DATAFU "bags.Enumerate", "(bag) -> ?", enumerate,
     FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "Adds to each tuple its position `i`, from 0 or from the number that DEFINE gives.",
     bind_enumerate},
    {DATAFU "bags.FirstTupleFromBag", "(bag, any) -> ?", first_tuple,
     FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS,
     "The first tuple, or the second argument if there is none.", bind_first_tuple},
    {DATAFU "bags.NullToEmptyBag", "(bag) -> ?", null_to_empty,
     FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS, "The bag, or an empty one for null.",
     bind_like_argument},
    {DATAFU "bags.EmptyBagToNull", "(bag) -> ?", empty_to_null,
     FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS, "The bag, or null for an empty one.",
     bind_like_argument},
    {DATAFU "bags.UnorderedPairs", "(bag) -> ?", unordered_pairs, 0,
     "Each tuple paired with each later one, as `elem1` and `elem2`.", bind_pairs},
    {.summary = "Bags"},
};
