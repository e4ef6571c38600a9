/* Chooses the cast, and takes complex values apart so that their children are cast as columns. */
#include "data/cast.h"

#include "data/cast_simple.h"
#include "data/map_text.h"
#include "data/nested.h"
#include "data/print.h"
#include "data/tuple_text.h"
#include "data/value.h"

static bool is_plain(Kind kind)
{
    return kind == KIND_BOOLEAN || kind_is_number(kind) || kind == KIND_CHARARRAY;
}

/* Applies `test` to the parts of two types of the same complex kind. */
static bool all_parts(const Type *from, const Type *to, bool (*test)(const Type *, const Type *))
{
    if (from->kind == KIND_TUPLE && to->kind == KIND_TUPLE && from->field_count != to->field_count)
        return false;
    for (size_t i = 0; i < MAX(from->field_count, to->field_count); i++)
        if (!test(type_field(from, i), type_field(to, i)))
            return false;
    return !from->element || !to->element || test(from->element, to->element);
}

static bool same_shape(Kind from, Kind to)
{
    return from == to || (kind_is_tuple(from) && kind_is_tuple(to));
}

bool cast_is_allowed(const Type *from, const Type *to)
{
    if (kind_is_untyped(from->kind) || to->kind == KIND_ANY ||
        (is_plain(from->kind) && is_plain(to->kind)))
        return true;
    return same_shape(from->kind, to->kind) &&
           (from->kind == KIND_OPEN_TUPLE || all_parts(from, to, cast_is_allowed));
}

bool cast_is_safe(const Type *from, const Type *to)
{
    if (from->kind == KIND_NULL || to->kind == KIND_ANY ||
        (kind_is_text(to->kind) && from->kind < KIND_MAP))
        return true;
    if (kind_is_number(from->kind) && kind_is_number(to->kind))
        return from->kind <= to->kind && (from->kind <= KIND_LONG || to->kind <= KIND_DOUBLE);
    return same_shape(from->kind, to->kind) && all_parts(from, to, cast_is_safe);
}

typedef struct {
    Context *context;
    const Type *to;
    bool undeclared;
} Cast;

static Vector *convert(Cast cast, Vector *vector);

static Vector *convert_to(Cast cast, Vector *vector, const Type *to)
{
    cast.to = to;
    return convert(cast, vector);
}

static Vector *convert_kind(void *cast, Vector *values, const Type *type)
{
    Cast undeclared = *(Cast *)cast;
    undeclared.undeclared = true;
    return convert(undeclared, values);
}

static Vector *to_closed_tuple(Cast cast, const Vector *tuples)
{
    Arena *arena = cast.context->arena;
    Vector *out = vector_tuple(arena, NULL, cast.to->field_count, tuples->count);
    out->valid = tuples->valid;
    cast.undeclared |= tuples->kind == KIND_OPEN_TUPLE;
    for (size_t i = 0; i < out->child_count; i++) {
        Vector *field = vector_field(arena, tuples, i);
        if (!field || !(out->children[i] = convert_to(cast, field, cast.to->fields[i].type)))
            return NULL;
    }
    return out;
}

static Vector *to_open_tuple(Cast cast, const Vector *tuples)
{
    Arena *arena = cast.context->arena;
    Vector **fields = NEW_ARRAY(arena, Vector *, tuples->child_count);
    for (size_t i = 0; i < tuples->child_count; i++)
        if (!(fields[i] = convert_to(cast, tuples->children[i], cast.to->element)))
            return NULL;
    Vector *out = list_of_columns(arena, KIND_OPEN_TUPLE, fields, tuples->child_count,
                                  tuples->count, vector_nulls(arena, cast.to->element, 0));
    for (size_t i = 0; i < out->count; i++)
        if (!tuples->valid[i])
            vector_set_null(out, i);
    return out;
}

static Vector *convert_elements(Cast cast, Vector *lists)
{
    Arena *arena = cast.context->arena;
    if (lists->unparsed_values && kind_is_text(cast.to->element->kind)) {
        Vector *maps = CLONE(arena, lists);
        maps->unparsed_values = cast.to->element->kind;
        return maps;
    }
    Vector *out = CLONE(arena, list_compact(arena, vector_parsed_map(arena, lists)));
    out->children = arena_copy(arena, out->children, out->child_count * sizeof(Vector *));
    Vector **elements = &out->children[out->child_count - 1];
    *elements = convert_to(cast, *elements, cast.to->element);
    return *elements ? out : NULL;
}

static Vector *text_to_complex(Cast cast, const Vector *texts)
{
    Arena *arena = cast.context->arena;
    Kind kind = cast.to->kind;
    Vector *parsed = kind == KIND_MAP   ? map_from_text(arena, texts, KIND_BYTES)
                     : kind == KIND_BAG ? bag_from_text(arena, texts, cast.to)
                                        : tuple_from_text(arena, texts, cast.to);
    for (size_t i = 0; i < texts->count; i++)
        if (!parsed->valid[i] && texts->texts[i].size &&
            !context_note(cast.context, cause_unreadable(kind, false),
                          value_text(KIND_BYTES, texts->texts[i])))
            return NULL;
    cast.undeclared = false;
    return convert(cast, parsed);
}

static Vector *fail_mismatch(Cast cast, const Vector *vector)
{
    Arena *arena = cast.context->arena;
    const uint8_t *first = memchr(vector->valid, 1, vector->count);
    if (!first)
        return vector_nulls(arena, cast.to, vector->count);
    error_at(cast.context->error, cast.context->span, "the %s '%s' cannot be used as %s",
             kind_name(vector->kind),
             value_shown(arena, vector_value(arena, vector, (size_t)(first - vector->valid))),
             kind_name(cast.to->kind));
    return NULL;
}

static Vector *convert(Cast cast, Vector *vector)
{
    Arena *arena = cast.context->arena;
    Kind from = vector->kind, to = cast.to->kind;
    if (from == to && !kind_is_complex(to))
        return vector;
    if (from == KIND_NULL)
        return vector_nulls(arena, cast.to, vector->count);
    if (to == KIND_ANY)
        return vector_boxed(arena, vector);
    if (from == KIND_ANY)
        return vector_by_kind(arena, vector, cast.to, convert_kind, &cast);
    if (kind_is_text(to)) {
        Vector *text = CLONE(arena, vector_text(arena, vector));
        text->kind = to;
        return text;
    }
    if (kind_is_text(from) && !kind_is_complex(to))
        return cast_text(cast.context, vector, to, cast.undeclared && from == KIND_CHARARRAY);
    if (from == KIND_BYTES)
        return text_to_complex(cast, vector);
    if (is_plain(from) && is_plain(to))
        return cast_number(cast.context, vector, to);
    if (!same_shape(from, to))
        return fail_mismatch(cast, vector);
    if (to == KIND_TUPLE)
        return to_closed_tuple(cast, vector);
    return from == KIND_TUPLE ? to_open_tuple(cast, vector) : convert_elements(cast, vector);
}

Vector *cast_vector(Context *context, Vector *vector, const Type *to)
{
    return convert((Cast){context, to, false}, vector);
}

Vector *cast_undeclared(Context *context, Vector *vector, const Type *to)
{
    return convert((Cast){context, to, true}, vector);
}
