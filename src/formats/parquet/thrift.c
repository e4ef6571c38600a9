#include "formats/parquet/thrift.h"

enum { MOST_DEPTH = 32, LONG_LIST = 15 };

static unsigned read_byte(Cursor *cursor) { return (uint8_t)*cursor_take(cursor, 1).data; }

static uint64_t read_list_head(Cursor *cursor, unsigned *item)
{
    unsigned head = read_byte(cursor);
    *item = head & 15;
    return head >> 4 == LONG_LIST ? varint_read(cursor) : head >> 4;
}

static void read_struct(Cursor *cursor, ThriftStruct *fields, int depth);

/* Every value takes a byte at least, so the loops end with the bytes. */
static void pass_value(Cursor *cursor, unsigned type, int depth)
{
    unsigned item;
    uint64_t count;
    switch (depth < MOST_DEPTH ? type : THRIFT_STOP) {
    case THRIFT_TRUE:
    case THRIFT_FALSE:
    case THRIFT_BYTE: cursor_take(cursor, 1); break;
    case THRIFT_I16:
    case THRIFT_I32:
    case THRIFT_I64: varint_read(cursor); break;
    case THRIFT_DOUBLE: cursor_take(cursor, sizeof(double)); break;
    case THRIFT_UUID: cursor_take(cursor, 16); break;
    case THRIFT_BINARY: cursor_take(cursor, varint_read(cursor)); break;
    case THRIFT_LIST:
    case THRIFT_SET:
        for (count = read_list_head(cursor, &item); count && !cursor->problem; count--)
            pass_value(cursor, item, depth + 1);
        break;
    case THRIFT_MAP:
        count = varint_read(cursor);
        for (item = count ? read_byte(cursor) : 0; count && !cursor->problem; count--) {
            pass_value(cursor, item >> 4, depth + 1);
            pass_value(cursor, item & 15, depth + 1);
        }
        break;
    case THRIFT_STRUCT: read_struct(cursor, NULL, depth + 1); break;
    default: cursor_fail(cursor, "the metadata there is corrupt");
    }
}

static void read_struct(Cursor *cursor, ThriftStruct *fields, int depth)
{
    uint64_t id = 0;
    for (unsigned head; (head = read_byte(cursor));) {
        unsigned type = head & 15;
        id = head >> 4 ? id + (head >> 4) : (uint64_t)zigzag_read(cursor);
        const char *start = cursor->at;
        if (type != THRIFT_TRUE && type != THRIFT_FALSE)
            pass_value(cursor, type, depth);
        if (fields && id < THRIFT_IDS && !cursor->problem) {
            fields->types[id] = (uint8_t)type;
            fields->values[id] = str_between(start, cursor->at);
        }
    }
}

ThriftStruct thrift_read(Cursor *cursor)
{
    ThriftStruct fields = {0};
    read_struct(cursor, &fields, 0);
    return fields;
}

static Cursor value_of(const ThriftStruct *fields, int id, ThriftType type)
{
    return cursor_over(fields->types[id] == type ? fields->values[id] : STR_EMPTY);
}

int64_t thrift_number(const ThriftStruct *fields, int id)
{
    ThriftType type = fields->types[id];
    if (type == THRIFT_STOP || type > THRIFT_I64)
        return -1;
    Cursor cursor = value_of(fields, id, type);
    return type <= THRIFT_FALSE  ? type == THRIFT_TRUE
           : type == THRIFT_BYTE ? read_byte(&cursor)
                                 : zigzag_read(&cursor);
}

Str thrift_bytes(const ThriftStruct *fields, int id)
{
    Cursor cursor = value_of(fields, id, THRIFT_BINARY);
    return cursor_take(&cursor, varint_read(&cursor));
}

ThriftStruct thrift_struct(const ThriftStruct *fields, int id)
{
    Cursor cursor = value_of(fields, id, THRIFT_STRUCT);
    return thrift_read(&cursor);
}

ThriftStructs thrift_structs(const ThriftStruct *fields, int id)
{
    Cursor cursor = value_of(fields, id, THRIFT_LIST);
    unsigned item;
    size_t count = read_list_head(&cursor, &item);
    return (ThriftStructs){cursor, item == THRIFT_STRUCT ? count : 0};
}

int thrift_choice(const ThriftStruct *fields)
{
    int id = THRIFT_IDS - 1;
    while (id && !thrift_has(fields, id))
        id--;
    return id;
}

/* ---- Writing ---- */

void thrift_put_field(ThriftWriter *writer, int id, ThriftType type)
{
    assert(id > writer->last_id && id < THRIFT_IDS);
    buffer_add_byte(writer->out, (id - writer->last_id) << 4 | (int)type);
    writer->last_id = id;
}

void thrift_put_i32(ThriftWriter *writer, int id, int64_t number)
{
    thrift_put_field(writer, id, THRIFT_I32);
    zigzag_write(writer->out, number);
}

void thrift_put_i64(ThriftWriter *writer, int id, uint64_t number)
{
    thrift_put_field(writer, id, THRIFT_I64);
    zigzag_write(writer->out, (int64_t)number);
}

void thrift_write_bytes(Buffer *out, Str bytes)
{
    varint_write(out, bytes.size);
    buffer_add_str(out, bytes);
}

void thrift_put_bytes(ThriftWriter *writer, int id, Str bytes)
{
    thrift_put_field(writer, id, THRIFT_BINARY);
    thrift_write_bytes(writer->out, bytes);
}

ThriftWriter thrift_put_struct(ThriftWriter *writer, int id)
{
    thrift_put_field(writer, id, THRIFT_STRUCT);
    return (ThriftWriter){writer->out};
}

void thrift_put_empty_struct(ThriftWriter *writer, int id)
{
    thrift_put_field(writer, id, THRIFT_STRUCT);
    thrift_end(writer);
}

void thrift_put_list(ThriftWriter *writer, int id, ThriftType item, size_t count)
{
    thrift_put_field(writer, id, THRIFT_LIST);
    buffer_add_byte(writer->out, (int)(MIN(count, LONG_LIST) << 4 | item));
    if (count >= LONG_LIST)
        varint_write(writer->out, count);
}
