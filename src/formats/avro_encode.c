#include "formats/avro_encode.h"

#include "data/print.h"
#include "data/value.h"
#include "formats/decimals.h"

static const Cause cause_null = {
    "a null does not fit the Avro schema",
    "Make the field's type a union with \"null\", or FILTER the row out."};
static const Cause cause_misfit = {
    "a value does not fit the Avro schema",
    "Cast it, or change the schema. Fields are matched by position."};
static const Cause cause_digits = {
    "a number has more digits than its Avro decimal keeps",
    "Round it, or give AvroStorage a schema with a larger precision and scale."};

static inline bool is_whole(Value value)
{
    return value.kind == KIND_INT || value.kind == KIND_LONG;
}
static inline int64_t whole_of(Value value)
{
    return value.kind == KIND_INT ? value.int32 : value.int64;
}

/* Whether a value of another kind than the type's own can be written as it. */
static bool converts(const AvroType *type, Value value)
{
    switch (type->kind) {
    case AVRO_INT:
    case AVRO_LONG:
        return is_whole(value) || (value.kind == KIND_DATETIME && type->kind == AVRO_LONG);
    case AVRO_FLOAT:
    case AVRO_DOUBLE: return value.kind >= KIND_INT && value.kind < type->pig_kind;
    case AVRO_ARRAY: return value.kind == KIND_TUPLE;
    case AVRO_BYTES:
    case AVRO_FIXED:
    case AVRO_STRING:
    case AVRO_ENUM:
        return type->precision ? is_whole(value) || value.kind == KIND_BIGINTEGER
                               : value.kind != KIND_NULL;
    default: return false;
    }
}

static bool write_union(Context *context, const AvroType *type, Value value, Buffer *out)
{
    for (int is_exact = 1; is_exact >= 0; is_exact--) {
        for (size_t i = 0; i < type->part_count; i++) {
            const AvroType *branch = type->parts[i].type;
            if (is_exact ? branch->pig_kind != value.kind : !converts(branch, value))
                continue;
            if (branch->kind == AVRO_RECORD && value.count > branch->part_count)
                continue;
            zigzag_write(out, (int64_t)i);
            return avro_write_value(context, branch, value, out);
        }
    }
    return context_fail(context, value.kind == KIND_NULL ? &cause_null : &cause_misfit, value);
}

static bool write_whole(Context *context, const AvroType *type, Value value, Buffer *out)
{
    Int128 number = whole_of(value);
    if (value.kind == KIND_DATETIME && type->ticks_per_day) {
        int64_t millis =
            type->is_local ? datetime_local_millis(value.datetime) : value.datetime.millis;
        number = type->ticks_per_day == 1 ? floor_divide(millis, MILLIS_PER_DAY)
                                          : (Int128)millis * (type->ticks_per_day / MILLIS_PER_DAY);
    }
    zigzag_write(out, (int64_t)number);
    return number == (type->kind == AVRO_INT ? (int32_t)number : (int64_t)number) ||
           context_fail(context, &cause_misfit, value);
}

static void write_real(const AvroType *type, Value value, Buffer *out)
{
    double real = is_whole(value)            ? (double)whole_of(value)
                  : value.kind == KIND_FLOAT ? value.float32
                                             : value.float64;
    if (type->kind == AVRO_FLOAT)
        buffer_add(out, &(float){(float)real}, sizeof(float));
    else
        buffer_add(out, &real, sizeof real);
}

static bool write_decimal(Context *context, const AvroType *type, Value value, Buffer *out)
{
    Arena *arena = context->arena;
    Decimal exact = is_whole(value) ? decimal_of_long(whole_of(value)) : value.decimal;
    Decimal scaled = decimal_rescale(arena, exact, type->scale, ROUND_DOWN);
    Str bytes = decimal_bytes(arena, scaled);
    if (!decimal_fits(arena, exact, scaled, (size_t)type->precision) ||
        (type->kind == AVRO_FIXED && bytes.size > type->size))
        return context_fail(context, &cause_digits, value);
    if (type->kind == AVRO_BYTES)
        zigzag_write(out, (int64_t)bytes.size);
    for (size_t size = bytes.size; size < type->size; size++)
        buffer_add_byte(out, decimal_sign(scaled) < 0 ? -1 : 0);
    buffer_add_str(out, bytes);
    return true;
}

static bool write_text(Context *context, const AvroType *type, Value value, Buffer *out)
{
    Arena *arena = context->arena;
    Str text =
        kind_is_text(value.kind)
            ? value.text
            : *vector_text(arena, vector_of_values(arena, type_of(KIND_ANY), &value, 1))->texts;
    if (type->kind == AVRO_ENUM) {
        size_t symbol = 0;
        while (symbol < type->part_count && !str_is(text, type->parts[symbol].name))
            symbol++;
        zigzag_write(out, (int64_t)symbol);
        return symbol < type->part_count || context_fail(context, &cause_misfit, value);
    }
    (type->kind == AVRO_FIXED ? buffer_add_str : avro_write_bytes)(out, text);
    return type->kind != AVRO_FIXED || text.size == type->size ||
           context_fail(context, &cause_misfit, value);
}

static bool write_record(Context *context, const AvroType *type, Value tuple, Buffer *out)
{
    if (tuple.count > type->part_count)
        return context_fail(context, &cause_misfit, tuple);
    for (size_t i = 0; i < type->part_count; i++) {
        context->subject = type->parts[i].name;
        if (!avro_write_value(context, type->parts[i].type,
                              i < tuple.count ? tuple.items[i] : (Value){0}, out))
            return false;
    }
    return true;
}

/* Whether a bag's tuple only wraps the item, as it does when an array is loaded. */
static bool is_wrapper(const AvroType *item_type, Value tuple)
{
    AvroKind kind = avro_without_null(item_type)->kind;
    return tuple.kind == KIND_TUPLE && tuple.count == 1 && kind != AVRO_RECORD &&
           (kind != AVRO_ARRAY || tuple.items->kind == KIND_BAG);
}

static bool write_list(Context *context, const AvroType *type, Value list, Buffer *out)
{
    bool is_map = type->kind == AVRO_MAP;
    if (list.count)
        zigzag_write(out, (int64_t)(list.count >> is_map));
    for (size_t i = 0; i < list.count; i++) {
        if (is_map)
            avro_write_bytes(out, list.items[i++].text);
        Value item = list.items[i];
        if (list.kind == KIND_BAG && is_wrapper(type->parts->type, item))
            item = *item.items;
        if (!avro_write_value(context, type->parts->type, item, out))
            return false;
    }
    zigzag_write(out, 0);
    return true;
}

bool avro_write_value(Context *context, const AvroType *type, Value value, Buffer *out)
{
    if (type->kind == AVRO_UNION)
        return write_union(context, type, value, out);
    if (value.kind != type->pig_kind && !converts(type, value))
        return context_fail(context, value.kind == KIND_NULL ? &cause_null : &cause_misfit, value);
    switch (type->kind) {
    case AVRO_NULL: return true;
    case AVRO_BOOLEAN: buffer_add_byte(out, value.boolean); return true;
    case AVRO_INT:
    case AVRO_LONG: return write_whole(context, type, value, out);
    case AVRO_FLOAT:
    case AVRO_DOUBLE: write_real(type, value, out); return true;
    case AVRO_RECORD: return write_record(context, type, value, out);
    case AVRO_ARRAY:
    case AVRO_MAP: return write_list(context, type, value, out);
    default: return (type->precision ? write_decimal : write_text)(context, type, value, out);
    }
}
