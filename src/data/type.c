#include "data/type.h"

#include <stdlib.h>

static const char *const kind_names[KIND_COUNT] = {
    "bytearray", "boolean",   "int",       "long", "float", "double", "biginteger", "bigdecimal",
    "datetime",  "bytearray", "chararray", "map",  "tuple", "tuple",  "bag",        "bytearray",
};

static const Type plain_types[KIND_COUNT] = {
    {.kind = KIND_NULL},
    {.kind = KIND_BOOLEAN},
    {.kind = KIND_INT},
    {.kind = KIND_LONG},
    {.kind = KIND_FLOAT},
    {.kind = KIND_DOUBLE},
    {.kind = KIND_BIGINTEGER},
    {.kind = KIND_BIGDECIMAL},
    {.kind = KIND_DATETIME},
    {.kind = KIND_BYTES},
    {.kind = KIND_CHARARRAY},
    {.kind = KIND_MAP, .element = &plain_types[KIND_ANY]},
    {.kind = KIND_TUPLE},
    {.kind = KIND_OPEN_TUPLE, .element = &plain_types[KIND_ANY]},
    {.kind = KIND_BAG, .element = &plain_types[KIND_OPEN_TUPLE]},
    {.kind = KIND_ANY},
};

const char *kind_name(Kind kind) { return kind_names[kind]; }

Kind kind_named(Str name)
{
    for (Kind kind = KIND_BOOLEAN; kind < KIND_ANY; kind++)
        if (str_is_ignoring_case(name, kind_names[kind]))
            return kind;
    return KIND_NULL;
}

const Type *type_of(Kind kind) { return &plain_types[kind]; }

const Type *type_tuple(Arena *arena, const Field *fields, size_t count)
{
    Type type = {.kind = KIND_TUPLE,
                 .fields = arena_copy(arena, fields, count * sizeof *fields),
                 .field_count = count};
    return CLONE(arena, &type);
}

const Type *type_holding(Arena *arena, Kind kind, const Type *element)
{
    Type type = {.kind = kind, .element = element};
    return CLONE(arena, &type);
}

const Type *type_bare_bag(Arena *arena, const Type *tuple)
{
    Type bag = {KIND_BAG, tuple, .hides_tuple = true};
    return CLONE(arena, &bag);
}

const Type *type_bag_of(Arena *arena, const char *name, const Type *field)
{
    return type_holding(arena, KIND_BAG, type_tuple(arena, &(Field){name, field}, 1));
}

const Type *type_field(const Type *tuple, size_t index)
{
    if (tuple->kind == KIND_OPEN_TUPLE)
        return tuple->element;
    return index < tuple->field_count ? tuple->fields[index].type : type_of(KIND_NULL);
}

const char *type_repeated_name(Arena *arena, const Type *tuple)
{
    const char **names = NEW_ARRAY(arena, const char *, tuple->field_count);
    size_t count = 0;
    for (size_t i = 0; i < tuple->field_count; i++)
        if (tuple->fields[i].name)
            names[count++] = tuple->fields[i].name;
    qsort(names, count, sizeof *names, compare_c_strings);
    for (size_t i = 1; i < count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return names[i];
    return NULL;
}

bool type_equal(const Type *a, const Type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (!type_equal(a->fields[i].type, b->fields[i].type))
            return false;
    return !a->element || type_equal(a->element, b->element);
}

static void print_field(Field field, Buffer *out)
{
    if (field.name)
        buffer_printf(out, "%s: ", field.name);
    type_print(field.type, out);
}

void type_print_fields(const Type *tuple, Buffer *out)
{
    for (size_t i = 0; i < tuple->field_count; i++) {
        if (i)
            buffer_add_byte(out, ',');
        print_field(tuple->fields[i], out);
    }
}

void type_print(const Type *type, Buffer *out)
{
    if (kind_is_tuple(type->kind)) {
        buffer_add_byte(out, '(');
        type_print_fields(type, out);
        buffer_add_byte(out, ')');
    } else if (type->kind == KIND_BAG) {
        buffer_add_byte(out, '{');
        const Type *tuple = type->element;
        bool is_empty_constant = tuple->element && tuple->element->kind == KIND_NULL;
        if (!type->hides_tuple && !is_empty_constant)
            print_field((Field){type->element_name, tuple}, out);
        buffer_add_byte(out, '}');
    } else if (type->kind == KIND_MAP) {
        buffer_add_text(out, "map[");
        if (!kind_is_untyped(type->element->kind))
            type_print(type->element, out);
        buffer_add_byte(out, ']');
    } else {
        buffer_add_text(out, kind_name(type->kind));
    }
}

const char *type_text(Arena *arena, const Type *type)
{
    Buffer text = {0};
    type_print(type, &text);
    return buffer_finish(&text, arena).data;
}
