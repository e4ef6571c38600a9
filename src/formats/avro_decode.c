#include "formats/avro_decode.h"

#include "data/value.h"

AvroInput avro_input(Str bytes)
{
    return (AvroInput){cursor_over(bytes), (1 << 20) + 16 * (int64_t)bytes.size};
}

uint64_t avro_read_count(Cursor *cursor)
{
    int64_t count = zigzag_read(cursor);
    if (count >= 0)
        return (uint64_t)count;
    zigzag_read(cursor); /* the size of the run */
    return -(uint64_t)count;
}

/* ---- Passing over values, and checking them ---- */

static ALWAYS_INLINE size_t read_choice(Cursor *cursor, const AvroType *type)
{
    uint64_t choice = (uint64_t)zigzag_read(cursor);
    if (LIKELY(choice < type->part_count))
        return choice;
    cursor_fail(cursor, "a union or enum has no such choice");
    return 0;
}

static void pass_nested(AvroInput *input, const AvroType *type, int depth);

static ALWAYS_INLINE void pass_value(AvroInput *input, const AvroType *type, int depth)
{
    Cursor *cursor = &input->cursor;
    if (type->kind == AVRO_UNION) {
        size_t choice = read_choice(cursor, type);
        if (cursor->problem)
            return;
        type = type->parts[choice].type;
    }
    switch (type->kind) {
    case AVRO_NULL: break;
    case AVRO_BOOLEAN:
        if (cursor_big_endian(cursor, 1) > 1)
            cursor_fail(cursor, "a boolean is neither 0 nor 1");
        break;
    case AVRO_INT:
        if ((uint64_t)zigzag_read(cursor) - (uint64_t)INT32_MIN > UINT32_MAX)
            cursor_fail(cursor, "an int has more than 32 bits");
        break;
    case AVRO_LONG: zigzag_read(cursor); break;
    case AVRO_FLOAT: cursor_take(cursor, sizeof(float)); break;
    case AVRO_DOUBLE: cursor_take(cursor, sizeof(double)); break;
    case AVRO_BYTES:
    case AVRO_STRING: avro_read_bytes(cursor); break;
    case AVRO_FIXED: cursor_take(cursor, type->size); break;
    case AVRO_ENUM: read_choice(cursor, type); break;
    default: pass_nested(input, type, depth + 1);
    }
}

static void count_if_empty(AvroInput *input, const char *start)
{
    if (input->cursor.at == start && --input->empty_values_left < 0)
        cursor_fail(&input->cursor, "it has over a million values that take no bytes");
}

static void pass_nested(AvroInput *input, const AvroType *type, int depth)
{
    Cursor *cursor = &input->cursor;
    if (depth > AVRO_MOST_DEPTH)
        cursor_fail(cursor, "values are nested deeper than the limit of 500");
    bool is_record = type->kind == AVRO_RECORD;
    for (uint64_t count = is_record ? type->part_count : avro_read_count(cursor); count;
         count = is_record || cursor->problem ? 0 : avro_read_count(cursor)) {
        for (uint64_t i = 0; i < count && !cursor->problem; i++) {
            const char *start = cursor->at;
            if (type->kind == AVRO_MAP)
                avro_read_bytes(cursor);
            pass_value(input, type->parts[is_record ? i : 0].type, depth);
            count_if_empty(input, start);
        }
    }
}

void avro_pass_record(AvroInput *input, const AvroType *record, const char **starts, size_t step)
{
    const char *start = input->cursor.at;
    for (size_t i = 0; i < record->part_count; i++) {
        starts[i * step] = input->cursor.at;
        pass_value(input, record->parts[i].type, 0);
    }
    count_if_empty(input, start);
}

/* ---- Building values ---- */

static Value from_ticks(AvroInput *input, const AvroType *type, int64_t ticks)
{
    int64_t per_milli = MAX(type->ticks_per_day / MILLIS_PER_DAY, 1);
    input->cut_time |= ticks % per_milli != 0;
    return (Value){.kind = KIND_DATETIME,
                   .datetime = {type->ticks_per_day == 1 ? ticks * MILLIS_PER_DAY
                                                         : floor_divide(ticks, per_milli),
                                ZONE_UTC}};
}

/* A logical type of the writer's says what the number means, whatever the reader's is. */
static Value from_whole(AvroInput *input, const AvroReading *reading, int64_t number)
{
    const AvroType *writer = reading->writer, *reader = reading->reader;
    switch (reader->pig_kind) {
    case KIND_INT: return (Value){.kind = KIND_INT, .int32 = (int32_t)number};
    case KIND_FLOAT: return (Value){.kind = KIND_FLOAT, .float32 = (float)number};
    case KIND_DOUBLE: return (Value){.kind = KIND_DOUBLE, .float64 = (double)number};
    case KIND_DATETIME: return from_ticks(input, writer->ticks_per_day ? writer : reader, number);
    default: return (Value){.kind = KIND_LONG, .int64 = number};
    }
}

static Value from_bytes(Arena *arena, const AvroReading *reading, Str bytes)
{
    const AvroType *writer = reading->writer, *reader = reading->reader;
    if (reader->pig_kind != KIND_BIGDECIMAL)
        return value_text(reader->pig_kind, bytes);
    return (Value){
        .kind = KIND_BIGDECIMAL,
        .decimal = decimal_of_bytes(arena, bytes, (writer->precision ? writer : reader)->scale)};
}

static Value read_record(Arena *arena, AvroInput *input, const AvroReading *reading)
{
    size_t width = reading->reader->part_count;
    Value *fields = arena_copy(arena, reading->constants, width * sizeof *fields);
    for (size_t i = 0; i < reading->writer->part_count; i++) {
        if (reading->parts[i])
            fields[reading->targets[i]] = avro_read_value(arena, input, reading->parts[i]);
        else
            pass_value(input, reading->writer->parts[i].type, 0);
    }
    return value_list(KIND_TUPLE, fields, width);
}

Value avro_bag_item(Arena *arena, const AvroType *array, Value item)
{
    if (avro_without_null(array->parts->type)->kind != AVRO_RECORD)
        return value_list(KIND_TUPLE, CLONE(arena, &item), 1);
    return item.kind == KIND_NULL ? value_list(KIND_TUPLE, CLONE(arena, &item), 0) : item;
}

static Value read_list(Arena *arena, AvroInput *input, const AvroReading *reading)
{
    Cursor *cursor = &input->cursor;
    bool is_map = reading->writer->kind == AVRO_MAP;
    LIST(Value) items = {0};
    for (uint64_t count; (count = avro_read_count(cursor));) {
        while (count-- && !cursor->problem) {
            if (is_map)
                LIST_ADD(arena, items, value_text(KIND_CHARARRAY, avro_read_bytes(cursor)));
            Value item = avro_read_value(arena, input, reading->parts[0]);
            LIST_ADD(arena, items, is_map ? item : avro_bag_item(arena, reading->reader, item));
        }
    }
    return value_list(is_map ? KIND_MAP : KIND_BAG, items.items, items.count);
}

Value avro_read_value(Arena *arena, AvroInput *input, const AvroReading *reading)
{
    Cursor *cursor = &input->cursor;
    Value value = {0};
    if (cursor->problem)
        return value;
    if (reading->writer->kind == AVRO_UNION && !(reading = reading->parts[zigzag_read(cursor)])) {
        cursor_fail(cursor, "a union holds a type, or a null, that the reader's schema lacks");
        return value;
    }
    value.kind = reading->reader->pig_kind;
    switch (reading->writer->kind) {
    case AVRO_BOOLEAN: value.boolean = cursor_big_endian(cursor, 1); break;
    case AVRO_INT:
    case AVRO_LONG: return from_whole(input, reading, zigzag_read(cursor));
    case AVRO_FLOAT:
        store32(&value.float32, load32(cursor_take(cursor, sizeof(float)).data));
        if (value.kind == KIND_DOUBLE)
            return (Value){.kind = KIND_DOUBLE, .float64 = value.float32};
        break;
    case AVRO_DOUBLE:
        store64(&value.float64, load64(cursor_take(cursor, sizeof(double)).data));
        break;
    case AVRO_BYTES:
    case AVRO_STRING: return from_bytes(arena, reading, avro_read_bytes(cursor));
    case AVRO_FIXED: return from_bytes(arena, reading, cursor_take(cursor, reading->writer->size));
    case AVRO_ENUM:
        if ((value = reading->constants[zigzag_read(cursor)]).kind == KIND_NULL)
            cursor_fail(cursor, "an enum holds a symbol that the reader's schema lacks");
        break;
    case AVRO_RECORD: return read_record(arena, input, reading);
    case AVRO_ARRAY:
    case AVRO_MAP: return read_list(arena, input, reading);
    default: break;
    }
    return value;
}
