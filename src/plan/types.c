#include "plan/types.h"

static const Type *common_part(Arena *arena, const Type *a, const Type *b, bool convert_parts)
{
    bool alike = a->kind == b->kind || (kind_is_untyped(a->kind) && kind_is_untyped(b->kind)) ||
                 a->kind == KIND_NULL || b->kind == KIND_NULL ||
                 (kind_is_tuple(a->kind) && kind_is_tuple(b->kind));
    return alike || convert_parts ? type_common(arena, a, b, convert_parts) : NULL;
}

static bool is_never_filled(const Type *tuple)
{
    return tuple->element && tuple->element->kind == KIND_NULL;
}

static const Type *common_tuple(Arena *arena, const Type *a, const Type *b, bool convert_parts)
{
    if (is_never_filled(a) || is_never_filled(b)) /* the tuples of the constant {} */
        return is_never_filled(a) ? b : a;
    if (a->kind != KIND_TUPLE || b->kind != KIND_TUPLE || a->field_count != b->field_count)
        return type_equal(a, b) ? a : type_of(KIND_OPEN_TUPLE);
    Field *fields = NEW_ARRAY(arena, Field, a->field_count);
    for (size_t i = 0; i < a->field_count; i++) {
        fields[i].name = a->fields[i].name ? a->fields[i].name : b->fields[i].name;
        if (!(fields[i].type =
                  common_part(arena, a->fields[i].type, b->fields[i].type, convert_parts)))
            return type_of(KIND_OPEN_TUPLE);
    }
    return type_tuple(arena, fields, a->field_count);
}

const Type *type_common(Arena *arena, const Type *a, const Type *b, bool convert_parts)
{
    if (a->kind == KIND_NULL || b->kind == KIND_NULL)
        return a->kind == KIND_NULL ? b : a;
    if (kind_is_untyped(a->kind) != kind_is_untyped(b->kind))
        return kind_is_untyped(a->kind) ? b : a;
    if (kind_is_untyped(a->kind) || (kind_is_number(a->kind) && kind_is_number(b->kind)))
        return a->kind > b->kind ? a : b;
    if (kind_is_tuple(a->kind) && kind_is_tuple(b->kind))
        return common_tuple(arena, a, b, convert_parts);
    if (a->kind != b->kind || !a->element)
        return a->kind == b->kind ? a : NULL;
    Type common = *a;
    common.element = common_part(arena, a->element, b->element, convert_parts);
    return common.element ? CLONE(arena, &common) : type_of(a->kind);
}

const Type *type_declared(Arena *arena, const Type *actual, const Type *declared)
{
    if (declared->kind == KIND_BYTES ||
        (declared->kind == KIND_OPEN_TUPLE && kind_is_tuple(actual->kind)))
        return actual;
    bool is_open = actual->kind == KIND_OPEN_TUPLE || actual->kind == KIND_ANY;
    if (declared->kind == KIND_TUPLE && (is_open || actual->field_count == declared->field_count)) {
        Field *fields = arena_copy(arena, declared->fields, declared->field_count * sizeof *fields);
        bool holds_bytes = actual->element && actual->element->kind == KIND_BYTES;
        for (size_t i = 0; i < declared->field_count; i++)
            fields[i].type = type_declared(arena,
                                           is_open ? type_of(holds_bytes ? KIND_BYTES : KIND_ANY)
                                                   : actual->fields[i].type,
                                           fields[i].type);
        return type_tuple(arena, fields, declared->field_count);
    }
    if (!declared->element || (actual->kind != declared->kind && actual->kind != KIND_ANY))
        return declared;
    Type merged = *declared;
    merged.element = type_declared(arena, actual->kind == KIND_ANY ? actual : actual->element,
                                   declared->element);
    return CLONE(arena, &merged);
}

const char *name_prefixed(Arena *arena, const char *prefix, const char *name)
{
    return name ? arena_printf(arena, "%s::%s", prefix ? prefix : "null", name) : NULL;
}

bool name_has_tail(const char *name, const char *tail)
{
    size_t size = strlen(name), tail_size = strlen(tail);
    return size > tail_size + 1 && name[size - tail_size - 1] == ':' &&
           strcmp(name + size - tail_size, tail) == 0;
}
