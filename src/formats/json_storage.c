/* JsonStorage: one compact object for each row. */
#include "data/number_print.h"
#include "data/print.h"
#include "data/value.h"
#include "formats/json_string.h"
#include "formats/pig_schema.h"

#include <math.h>

/* A type, with the keys of its fields ready to write. */
typedef struct Keys {
    Str key;             /* with its colon, and the bracket or comma before it */
    struct Keys *fields; /* of a tuple or of a bag's tuples; NULL if they are not known */
    size_t field_count;
} Keys;

static Keys keys_of(Arena *arena, const Type *type)
{
    if (type->kind == KIND_BAG)
        type = type->element;
    Keys keys = {.field_count = type->field_count};
    if (type->field_count)
        keys.fields = NEW_ARRAY(arena, Keys, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const char *name = type->fields[i].name;
        Buffer key = {0};
        buffer_add_byte(&key, i ? ',' : '{');
        json_write_string(str_of(name ? name : arena_printf(arena, "$%zu", i)), &key);
        buffer_add_byte(&key, ':');
        keys.fields[i] = keys_of(arena, type->fields[i].type);
        keys.fields[i].key = buffer_finish(&key, arena);
    }
    return keys;
}

static void write_as_string(Arena *arena, Value value, Buffer *out)
{
    if (value.kind == KIND_NULL)
        buffer_add_text(out, "null");
    else if (kind_is_text(value.kind))
        json_write_string(value.text, out);
    else
        json_write_string(
            *vector_text(arena, vector_of_values(arena, type_of(KIND_ANY), &value, 1))->texts, out);
}

static void write_simple(Arena *arena, Value value, Buffer *out)
{
    char *to = buffer_reserve(out, MAX(NUMBER_TEXT_BYTES, DATETIME_TEXT_BYTES + 2)), *end = NULL;
    switch (value.kind) {
    case KIND_BOOLEAN: end = stpcpy(to, value.boolean ? "true" : "false"); break;
    case KIND_INT: end = print_long(to, value.int32); break;
    case KIND_LONG: end = print_long(to, value.int64); break;
    /* JSON has no number for NaN and the infinities, so they are strings. */
    case KIND_FLOAT: end = isfinite(value.float32) ? print_float(to, value.float32) : NULL; break;
    case KIND_DOUBLE: end = isfinite(value.float64) ? print_double(to, value.float64) : NULL; break;
    case KIND_DATETIME: end = stpcpy(datetime_print(stpcpy(to, "\""), value.datetime), "\""); break;
    case KIND_BIGINTEGER:
    case KIND_BIGDECIMAL: buffer_add_str(out, decimal_text(arena, value.decimal)); return;
    default: break;
    }
    if (end)
        out->size += (size_t)(end - to);
    else
        write_as_string(arena, value, out);
}

static void write_map(Arena *arena, Value map, Buffer *out)
{
    buffer_add_byte(out, '{');
    for (size_t i = 0; i < map.count; i++) {
        if (i)
            buffer_add_byte(out, i % 2 ? ':' : ',');
        write_as_string(arena, map.items[i], out);
    }
    buffer_add_byte(out, '}');
}

static void write_value(Arena *arena, const Keys *keys, Value value, Buffer *out)
{
    if (!kind_is_complex(value.kind)) {
        write_simple(arena, value, out);
    } else if (value.kind == KIND_MAP) {
        write_map(arena, value, out);
    } else if (value.kind == KIND_TUPLE && keys->fields) {
        for (size_t i = 0; i < keys->field_count; i++) {
            buffer_add_str(out, keys->fields[i].key);
            write_value(arena, &keys->fields[i], i < value.count ? value.items[i] : (Value){0},
                        out);
        }
        buffer_add_byte(out, '}');
    } else { /* a bag, or a tuple whose fields have no names */
        buffer_add_byte(out, '[');
        for (size_t i = 0; i < value.count; i++) {
            if (i)
                buffer_add_byte(out, ',');
            write_value(arena, keys, value.items[i], out);
        }
        buffer_add_byte(out, ']');
    }
}

static bool prepare(FormatSetup *setup)
{
    if (setup->option_count)
        return error_set(setup->error, "JsonStorage takes no options");
    if (setup->schema->kind != KIND_TUPLE) {
        error_set(setup->error,
                  "JsonStorage needs a schema, since it writes the names of the fields");
        return error_hint(setup->error, "Name them with AS, in the LOAD or in a FOREACH.");
    }
    Keys keys = keys_of(setup->arena, setup->schema);
    setup->data = CLONE(setup->arena, &keys);
    return true;
}

static bool encode(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    const Value *tuples = vector_values(context->arena, rows);
    for (size_t i = 0; i < rows->count; i++) {
        write_value(context->arena, setup->data, tuples[i], out);
        buffer_add_byte(out, '\n');
    }
    return true;
}

static bool finish(const FormatSetup *setup, Draft *draft, Error *error)
{
    return pig_schema_write(setup->schema, '\t', draft, error);
}

const Format json_storage = {"JsonStorage", NULL, &(const Storer){prepare, encode, finish}};
