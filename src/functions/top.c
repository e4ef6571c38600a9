#include "functions/top.h"

#include "data/cast.h"
#include "data/list_sort.h"
#include "data/nested.h"
#include "functions/shapes.h"

#include <strings.h>

static bool fail_column(Error *error, const char *name, int64_t column, size_t width)
{
    return error_set(error, "%s has no field at position %lld: the tuples have %zu", name,
                     (long long)column, width);
}

/* ---- TOP ---- */

static bool is_whole(const Value *constant)
{
    return constant && constant->kind == KIND_INT && constant->int32 >= 0;
}

static bool bind_top(Binding *binding)
{
    const Argument *limit = &binding->args[0], *column = &binding->args[1],
                   *bag = &binding->args[2];
    Str order = str_of(binding->option_count ? binding->options[0] : "DESC");
    Ranking ranking = {.bag = 2, .descending = str_is_ignoring_case(order, "DESC")};
    if (!ranking.descending && !str_is_ignoring_case(order, "ASC"))
        return error_set(binding->error, "the order of TOP must be 'ASC' or 'DESC', not '%s'",
                         order.data);
    if (is_whole(column->constant)) {
        const Type *tuple = bag->type->element;
        ranking.column = (size_t)column->constant->int32;
        ranking.limit = is_whole(limit->constant) ? (size_t)limit->constant->int32 : 0;
        if (tuple->kind == KIND_TUPLE && ranking.column >= tuple->field_count)
            return fail_column(binding->error, "TOP", column->constant->int32, tuple->field_count);
    }
    binding->bound.data = CLONE(binding->arena, &ranking);
    binding->bound.result = bag->type;
    binding->bound.result_name = bag->name;
    return true;
}

/* For each tuple of the compact bags, the field that its row asks for. NULL on failure. */
static Vector *ranked_fields(Call *call, const Vector *bags, const int32_t *columns)
{
    Arena *arena = call->context->arena;
    Vector *tuples = bags->children[0];
    bool is_uniform = true;
    for (size_t i = 0; i < call->row_count; i++) {
        if (columns[i] < 0 ||
            (tuples->kind == KIND_TUPLE && (size_t)columns[i] >= tuples->child_count)) {
            fail_column(call->context->error, "TOP", columns[i], tuples->child_count);
            return NULL;
        }
        is_uniform &= columns[i] == columns[0];
    }
    if (is_uniform)
        return vector_field(arena, tuples, (size_t)columns[0]);
    if (!(tuples = cast_vector(call->context, tuples, type_of(KIND_OPEN_TUPLE))))
        return NULL;
    uint32_t *rows = list_owners(arena, bags);
    for (size_t i = 0; i < tuples->count; i++) {
        uint32_t column = (uint32_t)columns[rows[i]];
        rows[i] = column < tuples->ranges[i].size ? tuples->ranges[i].start + column : NO_ROW;
    }
    return vector_take_or_null(arena, tuples->children[0], rows, tuples->count);
}

static bool top(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Ranking *ranking = call->bound->data;
    const Vector *bags = list_compact(arena, call->args[2]);
    Vector *fields = ranked_fields(call, bags, call->args[1]->ints);
    if (!fields)
        return false;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, fields->count), kept = 0;
    list_sort(arena, bags, keys_encode(arena, &fields, 1, fields->count, &ranking->descending, 0),
              false, rows);
    for (size_t i = 0; i < call->row_count; kept += out->ranges[i++].size) {
        uint32_t size = MIN(bags->ranges[i].size, (uint32_t)MAX(call->args[0]->ints[i], 0));
        memmove(rows + kept, rows + bags->ranges[i].start, size * sizeof *rows);
        out->ranges[i] = (Range){kept, size};
    }
    out->children[0] = vector_take(arena, bags->children[0], rows, kept);
    return true;
}

/* ---- The one best tuple ---- */

static bool asks_for_least(const char *order)
{
    static const char *const starts[] = {"min", "small", "least", "-"};
    for (size_t i = 0; i < LENGTH(starts); i++)
        if (strncasecmp(order, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool bind_extremal(Binding *binding)
{
    const Type *tuple = binding->args[0].type->element;
    int64_t field = 1, width = tuple->kind == KIND_TUPLE ? (int64_t)tuple->field_count : INT32_MAX;
    if (binding->option_count && !option_whole(binding, 0, "field number", 1, width, &field))
        return false;
    Ranking ranking = {.limit = 1,
                       .column = (size_t)field - 1,
                       .nulls_last = true,
                       .descending =
                           binding->option_count < 2 || !asks_for_least(binding->options[1])};
    binding->bound.data = CLONE(binding->arena, &ranking);
    binding->bound.result = tuple;
    binding->bound.result_name = binding->args[0].name;
    return true;
}

static bool extremal(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Ranking *ranking = call->bound->data;
    const Vector *bags = list_compact(arena, call->args[0]);
    Vector *fields = vector_field(arena, bags->children[0], ranking->column);
    const Key *keys = keys_encode(arena, &fields, 1, fields->count, &ranking->descending, 0);
    uint32_t *chosen = NEW_ARRAY(arena, uint32_t, call->row_count);
    for (size_t i = 0; i < call->row_count; i++) {
        Range bag = bags->ranges[i];
        uint32_t best = bag.start;
        for (uint32_t row = best + 1; row < bag.start + bag.size; row++)
            if (fields->valid[row] &&
                (!fields->valid[best] || key_compare(&keys[row], &keys[best]) < 0))
                best = row;
        chosen[i] = bag.size ? best : NO_ROW;
    }
    *out = *vector_take_or_null(arena, bags->children[0], chosen, call->row_count);
    return true;
}

const Ranking *ranking_of(const BoundFunction *bound)
{
    return bound->function->kernel == top || bound->function->kernel == extremal ? bound->data
                                                                                 : NULL;
}

const Function top_functions[] = {
    {"TOP", "(int, int, bag) -> ?", top, FUNCTION_TAKES_OPTIONS,
     "The n tuples that are greatest in a field, counted from 0; the least with `'ASC'` in DEFINE.",
     bind_top},
    {PIGGYBANK "MaxTupleBy1stField", "({any, ...}) -> ?", extremal, FUNCTION_NEVER_FAILS,
     "The tuple whose first field is greatest.", bind_extremal},
    {PIGGYBANK "ExtremalTupleByNthField", "({any, ...}) -> ?", extremal,
     FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "The tuple that is greatest or least in a field. DEFINE gives its number from 1, and `'max'` "
     "or `'min'`.",
     bind_extremal},
    {.summary = "The best tuples of a bag"},
};
