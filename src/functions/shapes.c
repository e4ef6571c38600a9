#include "functions/shapes.h"

#include "data/cast.h"
#include "data/nested.h"
#include "data/number_parse.h"

#include <inttypes.h>

const Type *shared_type(const Type *known, const Type *next)
{
    if (!known || next->kind == KIND_NULL)
        return known;
    return known->kind == KIND_NULL ? next : type_equal(known, next) ? known : NULL;
}

/* Field by field, so that {(1, null), (2, 'b')} keeps its types. */
const Type *shared_tuple(Arena *arena, const Type *known, const Type *next)
{
    if (known->kind != KIND_TUPLE || next->kind != KIND_TUPLE ||
        known->field_count != next->field_count)
        return type_equal(known, next) ? known : type_of(KIND_OPEN_TUPLE);
    Field *fields = arena_copy(arena, known->fields, known->field_count * sizeof *fields);
    for (size_t i = 0; i < known->field_count; i++)
        if (!(fields[i].type = shared_type(fields[i].type, next->fields[i].type)))
            return type_of(KIND_OPEN_TUPLE);
    return type_tuple(arena, fields, known->field_count);
}

const Type *opened_tuple(Arena *arena, const Type *tuple)
{
    if (tuple->kind == KIND_OPEN_TUPLE)
        return tuple;
    const Type *field = type_of(KIND_NULL);
    for (size_t i = 0; i < tuple->field_count; i++)
        field = shared_type(field, tuple->fields[i].type);
    return field && field->kind != KIND_NULL && !kind_is_complex(field->kind)
               ? type_holding(arena, KIND_OPEN_TUPLE, field)
               : type_of(KIND_OPEN_TUPLE);
}

const Type *joined_tuple(Arena *arena, const Type *left, const Type *right)
{
    if (left->kind != KIND_TUPLE || right->kind != KIND_TUPLE)
        return type_of(KIND_OPEN_TUPLE);
    size_t count = left->field_count + right->field_count;
    Field *fields = NEW_ARRAY(arena, Field, count);
    for (size_t i = 0; i < count; i++)
        fields[i] = i < left->field_count ? left->fields[i] : right->fields[i - left->field_count];
    return type_tuple(arena, fields, count);
}

Vector *tuples_join(Context *context, Vector *const *parts, size_t part_count, const Type *type)
{
    Arena *arena = context->arena;
    if (type->kind == KIND_OPEN_TUPLE) {
        Vector **opened = NEW_ARRAY(arena, Vector *, part_count);
        for (size_t i = 0; i < part_count; i++)
            if (!(opened[i] = cast_vector(context, parts[i], type)))
                return NULL;
        return open_tuples_join(arena, opened, part_count);
    }
    Vector *joined = vector_tuple(arena, NULL, type->field_count, parts[0]->count),
           **next = joined->children;
    for (size_t i = 0; i < part_count; i++)
        for (size_t field = 0; field < parts[i]->child_count; field++)
            *next++ = parts[i]->children[field];
    return joined;
}

void bind_added_field(Binding *binding, const char *name, Kind kind)
{
    Arena *arena = binding->arena;
    const Type *added = type_tuple(arena, &(Field){name, type_of(kind)}, 1);
    binding->bound.result =
        type_holding(arena, KIND_BAG, joined_tuple(arena, binding->args[0].type->element, added));
}

bool add_field(Call *call, const Vector *bags, Vector *field, Vector *out)
{
    Vector *parts[] = {bags->children[0],
                       vector_tuple(call->context->arena, &field, 1, field->count)};
    out->ranges = bags->ranges;
    out->children[0] = tuples_join(call->context, parts, 2, call->bound->result->element);
    return out->children[0];
}

bool bind_like_argument(Binding *binding)
{
    binding->bound.result = binding->args[0].type;
    binding->bound.result_name = binding->args[0].name;
    return true;
}

bool option_whole(Binding *binding, size_t index, const char *what, int64_t least, int64_t most,
                  int64_t *value)
{
    Str text = str_trim(str_copy(binding->arena, str_of(binding->options[index])));
    return (parse_exact_long(text, value) && *value >= least && *value <= most) ||
           error_set(binding->error,
                     "the %s of %s must be a whole number from %" PRId64 " to %" PRId64
                     ", not '%s'",
                     what, binding->bound.function->name, least, most, binding->options[index]);
}

bool check_tuple_count(Context *context, uint64_t count)
{
    return count < NO_ROW ||
           error_set(context->error, "this would make bags of more than the limit of %u tuples",
                     NO_ROW - 1);
}
