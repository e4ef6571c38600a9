/* The keys and values of maps as bags. */
#include "functions/function.h"

#include "data/list_sort.h"
#include "data/map_text.h"
#include "data/nested.h"
#include "data/print.h"
#include "data/value.h"

enum { KEYS, VALUES };

/* The bags share the maps' ranges and child. */
static Vector *side_as_bags(Arena *arena, const Vector *maps, size_t side)
{
    maps = vector_parsed_map(arena, maps);
    Vector *bags = vector_new(arena, KIND_BAG, maps->count);
    bags->ranges = maps->ranges;
    bags->children[0] = vector_tuple(arena, &maps->children[side], 1, maps->children[side]->count);
    return bags;
}

static bool key_set(Call *call, Vector *out)
{
    *out = *side_as_bags(call->context->arena, call->args[0], KEYS);
    return true;
}

static bool bind_keys(Binding *binding)
{
    binding->bound.result = type_bag_of(binding->arena, NULL, type_of(KIND_CHARARRAY));
    return true;
}

static bool bind_values(Binding *binding)
{
    binding->bound.result = type_bag_of(binding->arena, NULL, binding->args[0].type->element);
    return true;
}

static bool value_list_of(Call *call, Vector *out)
{
    *out = *side_as_bags(call->context->arena, call->args[0], VALUES);
    return true;
}

static bool value_set(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *bags = list_compact(arena, side_as_bags(arena, call->args[0], VALUES));
    *out = *bags_keep_firsts(
        arena, bags, list_first_equals(arena, bags, keys_of_tuples(arena, bags->children[0])));
    return true;
}

static const Cause cause_null_value = {"INVERSEMAP left out a key whose value is null", NULL};

static bool bind_inverse(Binding *binding)
{
    binding->bound.result = type_of(KIND_MAP);
    return true;
}

/* Sorting a map's entries by value puts the keys of each new entry next to each other. */
static bool inverse_map(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *maps = list_compact(arena, vector_parsed_map(arena, call->args[0]));
    Vector *texts = CLONE(arena, vector_text(arena, maps->children[VALUES]));
    texts->kind = KIND_CHARARRAY;
    size_t total = texts->count;
    uint32_t *sorted = NEW_ARRAY(arena, uint32_t, total),
             *firsts = NEW_ARRAY(arena, uint32_t, total), count = 0;
    list_sort(arena, maps, keys_encode(arena, &texts, 1, total, NULL, 0), false, sorted);
    Vector *keys = vector_take(arena, maps->children[KEYS], sorted, total),
           *bags = vector_new(arena, KIND_BAG, total);
    for (size_t i = 0; i < call->row_count; i++) {
        uint32_t start = count, end = maps->ranges[i].start + maps->ranges[i].size;
        for (uint32_t at = maps->ranges[i].start; at < end; at++) {
            uint32_t row = sorted[at];
            if (!texts->valid[row]) {
                if (!context_note(call->context, &cause_null_value,
                                  value_text(KIND_CHARARRAY, keys->texts[at])))
                    return false;
            } else if (count > start &&
                       str_equal(texts->texts[row], texts->texts[firsts[count - 1]])) {
                bags->ranges[count - 1].size++;
            } else {
                firsts[count] = row;
                bags->ranges[count++] = (Range){at, 1};
            }
        }
        out->ranges[i] = (Range){start, count - start};
    }
    bags->count = count;
    bags->children[0] = vector_tuple(arena, &keys, 1, total);
    out->children[KEYS] = vector_take(arena, texts, firsts, count);
    out->children[VALUES] = vector_boxed(arena, bags);
    return true;
}

const Function map_functions[] = {
    {"KEYSET", "(map) -> ?", key_set, FUNCTION_NEVER_FAILS, "A bag of the keys.", bind_keys},
    {"VALUELIST", "(map) -> ?", value_list_of, FUNCTION_NEVER_FAILS,
     "A bag of the values, with repeats.", bind_values},
    {"VALUESET", "(map) -> ?", value_set, FUNCTION_NEVER_FAILS,
     "A bag of the values, without repeats.", bind_values},
    {"INVERSEMAP", "(map) -> ?", inverse_map, 0,
     "Maps the text of each value to a bag of the keys that have it.", bind_inverse},
    {.summary = "Maps"},
};
