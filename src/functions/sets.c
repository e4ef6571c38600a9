/* Bags put together, and bags as sets. Tuples are equal when all fields have the same type and
 * value, and what is kept stays in the order in which it first came. */
#include "functions/shapes.h"

#include "data/cast.h"
#include "data/list_sort.h"
#include "data/nested.h"

/* ---- Putting bags together: a null bag counts as empty ---- */

static bool bind_same_bags(Binding *binding)
{
    const Type *first = binding->args[0].type, *tuple = NULL;
    for (size_t i = 0; i < binding->arg_count; i++) {
        const Type *next = binding->args[i].type;
        if (next->kind == KIND_BAG)
            next = next->element;
        else if (tuple && tuple->kind == KIND_TUPLE && cast_is_safe(next, tuple))
            continue; /* One more tuple takes the types of the bag. */
        tuple = i ? shared_tuple(binding->arena, tuple, next) : next;
    }
    Type *bag = CLONE(binding->arena, first);
    bag->element = tuple;
    for (size_t i = 0; i < binding->arg_count; i++)
        binding->args[i].type = binding->args[i].type->kind == KIND_BAG ? bag : tuple;
    binding->bound.result = bag;
    return true;
}

/* The result is compact. */
static Vector *join_bags(Arena *arena, Vector *const *bags, size_t count)
{
    Vector **parts = NEW_ARRAY(arena, Vector *, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = list_compact(arena, bags[i]);
    Vector *joined = open_tuples_join(arena, parts, count);
    joined->kind = KIND_BAG;
    return joined;
}

static bool concat_bags(Call *call, Vector *out)
{
    *out = *join_bags(call->context->arena, call->args, call->arg_count);
    return true;
}

/* Bags of one tuple, which are empty where it is null. */
static Vector *singletons(Arena *arena, Vector *tuples)
{
    Vector *bags = vector_new(arena, KIND_BAG, tuples->count);
    for (size_t i = 0; i < tuples->count; i++)
        bags->ranges[i] = (Range){(uint32_t)i, tuples->valid[i]};
    bags->children[0] = tuples;
    return bags;
}

static bool append_tuple(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    *out = *join_bags(arena, (Vector *[]){call->args[0], singletons(arena, call->args[1])}, 2);
    return true;
}

static bool prepend_tuple(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    *out = *join_bags(arena, (Vector *[]){singletons(arena, call->args[1]), call->args[0]}, 2);
    return true;
}

/* ---- Operations on sets ---- */

typedef enum { IN_ANY, IN_ALL, IN_ONE, IN_FIRST_ONLY } Membership;

/* The arguments that hold a tuple: how many, and the last of them. */
typedef struct {
    uint32_t count, last;
} Holders;

static bool is_member(Membership wanted, Holders holders, size_t bag_count)
{
    switch (wanted) {
    case IN_ANY: return holders.count;
    case IN_ALL: return holders.count == bag_count;
    case IN_ONE: return holders.count == 1;
    default: return holders.count == 1 && holders.last == 0;
    }
}

static bool combine_sets(Call *call, Membership wanted, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *all = join_bags(arena, call->args, call->arg_count);
    size_t total = all->children[0]->count, kept = 0;
    uint32_t *rows = list_first_equals(arena, all, keys_of_tuples(arena, all->children[0]));
    Holders *holders = NEW_ZEROS(arena, Holders, total); /* at the first of equal tuples */
    for (size_t i = 0, row = 0; i < call->row_count; i++) {
        for (uint32_t arg = 0; arg < call->arg_count; arg++) {
            for (size_t n = call->args[arg]->ranges[i].size; n; n--) {
                Holders *own = &holders[rows[row++]];
                *own = (Holders){own->count + (!own->count || own->last != arg), arg};
            }
        }
    }
    for (uint32_t row = 0; row < total; row++) {
        rows[kept] = row;
        kept += is_member(wanted, holders[row], call->arg_count);
    }
    const Vector *result =
        cast_vector(call->context, bags_keep(arena, all, rows, kept), call->bound->result);
    if (result)
        *out = *result;
    return result;
}

static bool unite(Call *call, Vector *out) { return combine_sets(call, IN_ANY, out); }
static bool intersect(Call *call, Vector *out) { return combine_sets(call, IN_ALL, out); }
static bool subtract(Call *call, Vector *out) { return combine_sets(call, IN_FIRST_ONLY, out); }

/* Pig's own functions on sets declare no fields. */
static bool bind_bags_without_schema(Binding *binding)
{
    bind_same_bags(binding);
    binding->bound.result =
        type_bare_bag(binding->arena, opened_tuple(binding->arena, binding->bound.result->element));
    return true;
}

static bool differ(Call *call, Vector *out) { return combine_sets(call, IN_ONE, out); }

static bool bind_differing_values(Binding *binding)
{
    const Type *type = shared_type(binding->args[0].type, binding->args[1].type);
    type = type && type->kind != KIND_NULL ? type : type_of(KIND_ANY);
    binding->args[0].type = binding->args[1].type = type;
    const Type *tuple = type_tuple(binding->arena, &(Field){NULL, type}, 1);
    binding->bound.result = type_bare_bag(binding->arena, opened_tuple(binding->arena, tuple));
    return true;
}

/* Untyped values may turn out to be two bags, which are compared tuple by tuple. */
static Vector *differing_part(Call *call, size_t arg)
{
    Arena *arena = call->context->arena;
    Vector *values = call->args[arg];
    if (values->kind != KIND_ANY)
        return singletons(arena, vector_tuple(arena, &values, 1, call->row_count));
    Vector *bags = vector_new(arena, KIND_ANY, call->row_count);
    Value *tuples = NEW_ARRAY(arena, Value, call->row_count);
    for (size_t i = 0; i < call->row_count; i++) {
        tuples[i] = (Value){.kind = KIND_TUPLE, .items = &values->values[i], .count = 1};
        bags->values[i] =
            values->values[i].kind == KIND_BAG && call->args[!arg]->values[i].kind == KIND_BAG
                ? values->values[i]
                : (Value){.kind = KIND_BAG, .items = &tuples[i], .count = 1};
    }
    return cast_vector(call->context, bags, call->bound->result);
}

static bool differ_values(Call *call, Vector *out)
{
    Vector *bags[] = {differing_part(call, 0), differing_part(call, 1)};
    return bags[0] && bags[1] &&
           differ(&(Call){call->context, call->bound, bags, 2, call->row_count}, out);
}

/* ---- Repeats within one bag ---- */

typedef LIST(size_t) Positions;

static bool bind_distinct_by(Binding *binding)
{
    const Type *tuple = binding->args[0].type->element;
    Positions *positions = NEW(binding->arena, Positions);
    int64_t last = tuple->kind == KIND_TUPLE ? (int64_t)tuple->field_count - 1 : INT32_MAX,
            position;
    for (size_t i = 0; i < binding->option_count; i++) {
        if (!option_whole(binding, i, "field position", 0, last, &position))
            return false;
        LIST_ADD(binding->arena, *positions, (size_t)position);
    }
    binding->bound.data = positions;
    binding->bound.result = type_holding(binding->arena, KIND_BAG, tuple);
    return positions->count ||
           error_set(binding->error, "DistinctBy needs the positions of fields in DEFINE");
}

static bool distinct_by(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Positions *positions = call->bound->data;
    const Vector *bags = list_compact(arena, call->args[0]), *tuples = bags->children[0];
    Vector **parts = NEW_ARRAY(arena, Vector *, positions->count);
    for (size_t i = 0; i < positions->count; i++)
        parts[i] = vector_field(arena, tuples, positions->items[i]);
    const Key *keys = keys_encode(arena, parts, positions->count, tuples->count, NULL, 0);
    *out = *bags_keep_firsts(arena, bags, list_first_equals(arena, bags, keys));
    return true;
}

static bool bind_count_each(Binding *binding)
{
    if (binding->option_count > 1 ||
        (binding->option_count && !str_is_ignoring_case(str_of(binding->options[0]), "flatten")))
        return error_set(binding->error, "the only option of CountEach is 'flatten'");
    if (binding->option_count) {
        bind_added_field(binding, "count", KIND_INT);
        return true;
    }
    Field fields[] = {{"tuple_schema", binding->args[0].type->element},
                      {"count", type_of(KIND_INT)}};
    binding->bound.result =
        type_holding(binding->arena, KIND_BAG, type_tuple(binding->arena, fields, 2));
    binding->bound.data = binding->bound.result; /* marks that the tuples stay whole */
    return true;
}

static bool count_each(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *bags = list_compact(arena, call->args[0]);
    size_t total = bags->children[0]->count;
    const uint32_t *firsts =
        list_first_equals(arena, bags, keys_of_tuples(arena, bags->children[0]));
    Vector *kept = bags_keep_firsts(arena, bags, firsts),
           *counts = vector_new(arena, KIND_INT, kept->children[0]->count);
    uint32_t *places = NEW_ARRAY(arena, uint32_t, total), next = 0;
    for (size_t row = 0; row < total; row++) {
        if (firsts[row] == row) {
            places[row] = next;
            counts->ints[next++] = 0;
        }
        counts->ints[places[firsts[row]]]++;
    }
    if (call->bound->data)
        kept->children[0] = vector_tuple(arena, kept->children, 1, counts->count);
    return add_field(call, kept, counts, out);
}

enum { NULL_IS_EMPTY = FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS };

const Function set_functions[] = {
    {"DIFF", "(bag, bag) -> ?", differ, NULL_IS_EMPTY | FUNCTION_NEEDS_A_TYPE,
     "The distinct tuples that are in just one of two bags; of other values, both if they differ.",
     bind_bags_without_schema},
    {"DIFF", "(any, any) -> ?", differ_values, NULL_IS_EMPTY, NULL, bind_differing_values},
    {"SUBTRACT", "(bag, bag) -> ?", subtract, NULL_IS_EMPTY,
     "The distinct tuples of the first bag that are not in the second.", bind_bags_without_schema},
    {"Distinct", "(bag) -> ?", unite, FUNCTION_NEVER_FAILS, "The bag without repeats.",
     bind_bags_without_schema},
    {DATAFU "sets.SetUnion", "(bag, bag...) -> ?", unite, NULL_IS_EMPTY,
     "The distinct tuples that are in any of the bags.", bind_same_bags},
    {DATAFU "sets.SetIntersect", "(bag, bag...) -> ?", intersect, NULL_IS_EMPTY,
     "The distinct tuples that are in all of the bags, which need not be sorted.", bind_same_bags},
    {DATAFU "sets.SetDifference", "(bag, bag, bag...) -> ?", subtract, NULL_IS_EMPTY,
     "The distinct tuples that are only in the first of the bags, which need not be sorted.",
     bind_same_bags},
    {DATAFU "bags.BagConcat", "(bag, bag, bag...) -> ?", concat_bags, NULL_IS_EMPTY,
     "All tuples of all bags, in order.", bind_same_bags},
    {DATAFU "bags.AppendToBag", "(bag, tuple) -> ?", append_tuple, NULL_IS_EMPTY,
     "The bag with the tuple at its end.", bind_same_bags},
    {DATAFU "bags.PrependToBag", "(bag, tuple) -> ?", prepend_tuple, NULL_IS_EMPTY,
     "The bag with the tuple at its start.", bind_same_bags},
    {DATAFU "bags.DistinctBy", "(bag) -> ?", distinct_by,
     FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "The first of the tuples that agree in some fields, whose positions from 0 DEFINE gives.",
     bind_distinct_by},
    {DATAFU "bags.CountEach", "(bag) -> ?", count_each,
     FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "Each distinct tuple and how often it occurs; with `'flatten'` in DEFINE, its fields and the "
     "count.",
     bind_count_each},
    {.summary = "Bags as sets"},
};
