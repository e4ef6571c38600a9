#include "data/value.h"

#include "data/map_text.h"
#include "data/nested.h"

static ALWAYS_INLINE void copy_strided(char *to, size_t to_step, const char *from, size_t from_step,
                                       size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, width);
}

/* A vector's slot and the payload of a Value have the same bytes. */
static void copy_slots(void *to, size_t to_step, const void *from, size_t from_step, size_t count,
                       size_t width)
{
    switch (width) {
    case 0: break;
    case 1: copy_strided(to, to_step, from, from_step, count, 1); break;
    case 4: copy_strided(to, to_step, from, from_step, count, 4); break;
    case 8: copy_strided(to, to_step, from, from_step, count, 8); break;
    default: copy_strided(to, to_step, from, from_step, count, 16);
    }
}

/* Writes row i to values[i * step]. */
static void write_values(Arena *arena, const Vector *vector, Value *values, size_t step)
{
    size_t count = vector->count;
    Kind kind = vector->kind == KIND_OPEN_TUPLE ? KIND_TUPLE : vector->kind;
    if (kind == KIND_ANY) {
        for (size_t i = 0; i < count; i++)
            values[i * step] = vector->values[i];
        return;
    }
    if (!kind_is_complex(kind)) {
        copy_slots(&values->text, step * sizeof *values, vector->data, kind_width(kind), count,
                   kind_width(kind));
    } else {
        bool is_list = vector->kind != KIND_TUPLE;
        if (is_list)
            vector = list_compact(arena, vector_parsed_map(arena, vector));
        size_t width = vector->child_count;
        Value *items =
            NEW_ZEROS(arena, Value, width * (is_list ? vector->children[0]->count : count));
        for (size_t i = 0; i < width; i++)
            if (vector->children[i])
                write_values(arena, vector->children[i], items + i, width);
        for (size_t i = 0; i < count; i++) {
            Range range = is_list ? vector->ranges[i] : (Range){(uint32_t)i, 1};
            values[i * step] = value_list(kind, items + range.start * width, range.size * width);
        }
    }
    for (size_t i = 0; i < count; i++)
        values[i * step].kind = vector->valid[i] ? kind : KIND_NULL;
}

Value *vector_values(Arena *arena, const Vector *vector)
{
    if (vector->kind == KIND_ANY)
        return vector->values;
    Value *values = NEW_ARRAY(arena, Value, vector->count);
    write_values(arena, vector, values, 1);
    return values;
}

Value vector_value(Arena *arena, const Vector *vector, size_t row)
{
    return *vector_values(arena, vector_slice(arena, vector, row, 1));
}

Vector *vector_boxed(Arena *arena, const Vector *vector)
{
    Vector boxed = {.kind = KIND_ANY,
                    .count = vector->count,
                    .valid = vector->valid,
                    .values = vector_values(arena, vector)};
    return CLONE(arena, &boxed);
}

static size_t item_count(Value value) { return value.kind == KIND_NULL ? 0 : value.count; }

static void fill_fields(Arena *arena, Vector *tuples, const Type *type, const Value *values)
{
    for (size_t field = 0; field < type->field_count; field++) {
        Value *column = NEW_ARRAY(arena, Value, tuples->count);
        for (size_t i = 0; i < tuples->count; i++)
            column[i] = field < item_count(values[i]) ? values[i].items[field] : (Value){0};
        tuples->children[field] =
            vector_of_values(arena, type->fields[field].type, column, tuples->count);
    }
}

static void fill_lists(Arena *arena, Vector *lists, const Type *type, const Value *values)
{
    size_t width = lists->child_count, total = 0;
    for (size_t i = 0; i < lists->count; total += lists->ranges[i++].size)
        lists->ranges[i] = (Range){(uint32_t)total, (uint32_t)(item_count(values[i]) / width)};
    for (size_t child = 0; child < width; child++) {
        Value *column = NEW_ARRAY(arena, Value, total), *next = column;
        for (size_t i = 0; i < lists->count; i++)
            for (size_t item = child; item < item_count(values[i]); item += width)
                *next++ = values[i].items[item];
        lists->children[child] = vector_of_values(
            arena, child + 1 < width ? type_of(KIND_CHARARRAY) : type->element, column, total);
    }
}

Vector *vector_of_values(Arena *arena, const Type *type, const Value *values, size_t count)
{
    Kind kind = type->kind;
    Vector *vector = kind == KIND_TUPLE ? vector_tuple(arena, NULL, type->field_count, count)
                                        : vector_new(arena, kind, count);
    for (size_t i = 0; i < count; i++)
        vector->valid[i] = values[i].kind != KIND_NULL;
    if (kind == KIND_TUPLE) {
        fill_fields(arena, vector, type, values);
    } else if (kind_is_complex(kind)) {
        fill_lists(arena, vector, type, values);
    } else if (kind == KIND_ANY) {
        for (size_t i = 0; i < count; i++)
            vector->values[i] = values[i];
    } else if (count) {
        copy_slots(vector->data, kind_width(kind), &values->text, sizeof *values, count,
                   kind_width(kind));
        for (size_t i = 0; i < count; i++)
            if (!vector->valid[i])
                vector_set_null(vector, i);
    }
    return vector;
}

Vector *vector_by_kind(Arena *arena, const Vector *any, const Type *result, ConvertKind *convert,
                       void *state)
{
    unsigned present = 0;
    for (size_t i = 0; i < any->count; i++)
        present |= 1U << any->values[i].kind;
    present &= ~(1U << KIND_NULL);
    if (!present)
        return vector_nulls(arena, result, any->count);
    Vector *parts[KIND_COUNT];
    size_t part_count = 0, total = 0;
    bool mixed = present & (present - 1);
    uint32_t *sources =
        memset(NEW_ARRAY(arena, uint32_t, any->count), 0xff, any->count * sizeof *sources);
    for (; present; present &= present - 1) {
        Kind kind = lowest_bit(present);
        const Type *type = type_of(kind == KIND_TUPLE ? KIND_OPEN_TUPLE : kind);
        if (!mixed)
            return convert(state, vector_of_values(arena, type, any->values, any->count), type);
        Value *values = NEW_ARRAY(arena, Value, any->count);
        size_t count = 0;
        for (size_t i = 0; i < any->count; i++) {
            if (any->values[i].kind == kind) {
                sources[i] = (uint32_t)total++;
                values[count++] = any->values[i];
            }
        }
        if (!(parts[part_count++] =
                  convert(state, vector_of_values(arena, type, values, count), type)))
            return NULL;
    }
    return vector_take_or_null(arena, vector_concat(arena, parts, part_count), sources, any->count);
}

Value value_copy(Arena *arena, Value value)
{
    if (kind_is_text(value.kind)) {
        value.text = str_copy(arena, value.text);
    } else if (kind_is_complex(value.kind)) {
        Value *items = NEW_ARRAY(arena, Value, value.count);
        for (size_t i = 0; i < value.count; i++)
            items[i] = value_copy(arena, value.items[i]);
        value.items = items;
    } else if ((value.kind == KIND_BIGINTEGER || value.kind == KIND_BIGDECIMAL) &&
               value.decimal.signed_limb_count) {
        value.decimal.limbs = arena_copy(arena, value.decimal.limbs,
                                         decimal_limb_count(value.decimal) * sizeof(uint64_t));
    }
    return value;
}
