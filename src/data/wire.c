/* A value is its kind in one byte, and then: for text, a size and the bytes; for a tuple, bag or
 * map, a count and the items; for a big number, its slot and its limbs; otherwise its slot.
 * Sizes take one byte, or 255 and four more. */
#include "data/wire.h"

#include "data/value.h"

enum { LONG_SIZE = 255 };

static bool is_big(Kind kind) { return kind == KIND_BIGINTEGER || kind == KIND_BIGDECIMAL; }

static size_t size_of_size(size_t size) { return size < LONG_SIZE ? 1 : 5; }

static size_t wire_size(const Value *value)
{
    if (kind_is_text(value->kind))
        return 1 + size_of_size(value->text.size) + value->text.size;
    if (!kind_is_complex(value->kind))
        return 1 + kind_width(value->kind) +
               (is_big(value->kind) ? decimal_limb_count(value->decimal) * sizeof(uint64_t) : 0);
    size_t size = 1 + size_of_size(value->count);
    for (size_t i = 0; i < value->count; i++)
        size += wire_size(&value->items[i]);
    return size;
}

static char *write_size(char *to, size_t size)
{
    *to = (char)MIN(size, LONG_SIZE);
    store32(to + 1, (uint32_t)size);
    return to + size_of_size(size);
}

static size_t read_size(const char **from)
{
    size_t size = (uint8_t) * *from < LONG_SIZE ? (uint8_t) * *from : load32(*from + 1);
    *from += size_of_size(size);
    return size;
}

/* May write up to PADDING bytes past the end that it returns. */
static char *write_value(char *to, const Value *value)
{
    *to++ = (char)value->kind;
    if (kind_is_text(value->kind))
        return copy_padded(write_size(to, value->text.size), value->text.data, value->text.size);
    if (kind_is_complex(value->kind)) {
        to = write_size(to, value->count);
        for (size_t i = 0; i < value->count; i++)
            to = write_value(to, &value->items[i]);
        return to;
    }
    memcpy(to, &value->text, sizeof value->text);
    if (value->kind == KIND_DATETIME) /* Equal values give equal bytes: no padding, no address. */
        store32(to + offsetof(DateTime, zone) + sizeof(Zone), 0);
    if (!is_big(value->kind) || !value->decimal.signed_limb_count)
        return to + kind_width(value->kind);
    store64(to, 0);
    return mempcpy(to + sizeof(Decimal), value->decimal.limbs,
                   decimal_limb_count(value->decimal) * sizeof(uint64_t));
}

void wire_write(Buffer *out, Value value)
{
    size_t size = wire_size(&value);
    write_value(buffer_reserve(out, size), &value);
    out->size += size;
}

Value wire_read(Arena *arena, const char **from)
{
    Value value = {.kind = (Kind) * (*from)++};
    if (kind_is_text(value.kind)) {
        value.text.size = read_size(from);
        value.text.data = *from;
        *from += value.text.size;
    } else if (kind_is_complex(value.kind)) {
        value.count = read_size(from);
        Value *items = NEW_ARRAY(arena, Value, value.count);
        for (size_t i = 0; i < value.count; i++)
            items[i] = wire_read(arena, from);
        value.items = items;
    } else {
        memcpy(&value.text, *from, sizeof value.text);
        *from += kind_width(value.kind);
        if (is_big(value.kind) && value.decimal.signed_limb_count) {
            size_t size = decimal_limb_count(value.decimal) * sizeof(uint64_t);
            value.decimal.limbs = arena_copy(arena, *from, size);
            *from += size;
        }
    }
    return value;
}

Vector *wire_pack(Arena *arena, const Vector *vector)
{
    const Value *values = vector_values(arena, vector);
    size_t total = 0;
    for (size_t i = 0; i < vector->count; i++)
        total += wire_size(&values[i]);
    Vector *packed = vector_new(arena, KIND_BYTES, vector->count);
    char *to = arena_allocate(arena, total + PADDING);
    for (size_t i = 0; i < vector->count; i++) {
        char *start = to;
        to = write_value(to, &values[i]);
        packed->texts[i] = str_between(start, vector->valid[i] ? to : start);
        packed->valid[i] = vector->valid[i];
    }
    return packed;
}

Vector *wire_unpack(Arena *arena, const Vector *packed, const Type *type)
{
    Value *values = NEW_ARRAY(arena, Value, packed->count);
    for (size_t i = 0; i < packed->count; i++) {
        const char *from = packed->texts[i].data;
        values[i] = packed->valid[i] ? wire_read(arena, &from) : (Value){0};
    }
    return vector_of_values(arena, type, values, packed->count);
}
