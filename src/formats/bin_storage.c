/* BinStorage. A row is the bytes 1 2 3 and a tuple. A value is Pig's code for its type, and then
 * its contents or their count, big-endian. */
#include "data/value.h"
#include "formats/chunks.h"
#include "formats/pig_schema.h"

enum {
    ROW_MARK = 0x010203,
    NULL_CODE = 1,
    MOST_SHORT_BYTES = 65534,
    MOST_DEPTH = 500,
};

/* The bytes after the code, which hold the value or its size. */
static const uint8_t head_bytes[KIND_COUNT] = {
    [KIND_BOOLEAN] = 1,    [KIND_INT] = 4,        [KIND_LONG] = 8,  [KIND_FLOAT] = 4,
    [KIND_DOUBLE] = 8,     [KIND_DATETIME] = 8,   [KIND_BYTES] = 4, [KIND_CHARARRAY] = 2,
    [KIND_BIGINTEGER] = 4, [KIND_BIGDECIMAL] = 4, [KIND_MAP] = 4,   [KIND_TUPLE] = 4,
    [KIND_BAG] = 8,
};

/* Tables for the inner loops, made from pig_type_code(). */
typedef struct {
    uint8_t kinds[UINT8_MAX + 1], codes[KIND_COUNT];
} Codes;

/* ---- Loading ---- */

typedef struct {
    Chunk chunk;
    /* Of the batch: where each field starts, and the fields of each row. */
    const char **fields;
    Range *rows;
} THREAD_ALIGNED Reader;

typedef struct {
    Chunks *chunks;
    Codes codes;
    Reader *readers;
    size_t reader_count;
} Scan;

typedef struct {
    Kind kind;
    uint64_t number; /* the value's bits, or how many values follow */
    Str bytes;
} Head;

static ALWAYS_INLINE Head read_head(const Codes *codes, Cursor *cursor)
{
    uint8_t code = (uint8_t)cursor_big_endian(cursor, 1);
    Head head = {codes->kinds[code], .bytes = STR_EMPTY};
    if (head.kind == KIND_NULL) {
        if (code != NULL_CODE)
            cursor_fail(cursor, "a value has an unknown type");
        return head;
    }
    head.number =
        cursor_big_endian(cursor, code == LONG_CHARARRAY_CODE ? 4 : head_bytes[head.kind]);
    if (head.kind == KIND_MAP)
        head.number *= 2;
    else if (head.kind >= KIND_BIGINTEGER && head.kind <= KIND_CHARARRAY)
        head.bytes = cursor_take(cursor, head.kind == KIND_DATETIME ? 2 : head.number);
    return head;
}

static void skip_items(const Codes *codes, Cursor *cursor, Head list, int depth)
{
    if (depth > MOST_DEPTH)
        cursor_fail(cursor, "values are nested deeper than the limit of 500");
    cursor_has(cursor, list.number);
    for (uint64_t i = 0; i < list.number && !cursor->problem; i++) {
        Head item = read_head(codes, cursor);
        if (list.kind == KIND_BAG && item.kind != KIND_TUPLE && item.kind != KIND_NULL)
            cursor_fail(cursor, "a bag holds something other than tuples");
        else if (list.kind == KIND_MAP && i % 2 == 0 && item.kind != KIND_CHARARRAY)
            cursor_fail(cursor, "a map has a key that is no chararray");
        else if (kind_is_complex(item.kind))
            skip_items(codes, cursor, item, depth + 1);
    }
}

static Head read_row_head(const Codes *codes, Cursor *cursor)
{
    if (cursor_big_endian(cursor, 4) != (ROW_MARK << 8 | (unsigned)codes->codes[KIND_TUPLE]) &&
        !cursor->problem) {
        cursor->at -= 4;
        cursor_fail(cursor, "a row should start there");
    }
    return (Head){KIND_TUPLE, cursor_big_endian(cursor, 4)};
}

static void pass_row(void *codes, Cursor *cursor, bool starts_file)
{
    skip_items(codes, cursor, read_row_head(codes, cursor), 0);
}

/* The value must have passed skip_items(). */
static Value read_value(Arena *arena, const Codes *codes, Cursor *cursor)
{
    Head head = read_head(codes, cursor);
    Value value = {.kind = head.kind, .int64 = (int64_t)head.number};
    if (kind_is_complex(head.kind)) {
        Value *items = NEW_ARRAY(arena, Value, head.number);
        for (size_t i = 0; i < head.number; i++)
            items[i] = read_value(arena, codes, cursor);
        return value_list(head.kind, items, head.number);
    }
    switch (head.kind) {
    case KIND_BOOLEAN: value.boolean = head.number; break;
    case KIND_BYTES:
    case KIND_CHARARRAY: value.text = head.bytes; break;
    case KIND_BIGINTEGER: value.decimal = decimal_of_bytes(arena, head.bytes, 0); break;
    case KIND_BIGDECIMAL:
        if (!decimal_parse(arena, head.bytes, false, &value.decimal))
            cursor_fail(cursor, "a bigdecimal is no number");
        break;
    case KIND_DATETIME:
        value.datetime.zone = 60 * (int16_t)__builtin_bswap16((uint16_t)load32(head.bytes.data));
        if (MAX(value.datetime.zone, -value.datetime.zone) >= MILLIS_PER_DAY / MILLIS_PER_SECOND ||
            !datetime_is_in_range(value.datetime))
            cursor_fail(cursor, "a datetime is out of range");
        break;
    default: break;
    }
    return value;
}

static void close_scan(void *state)
{
    Scan *scan = state;
    for (size_t i = 0; i < scan->reader_count; i++)
        buffer_free(&scan->readers[i].chunk.bytes);
}

static void *open_scan(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                       size_t *piece_count)
{
    size_t threads = setup->settings->threads;
    Scan *scan = NEW(arena, Scan);
    *scan =
        (Scan){chunks_open(arena, files, "BinStorage", CHUNKS_PLAIN, setup->settings, piece_count),
               *(const Codes *)setup->data, NEW_ZEROS(arena, Reader, threads), threads};
    arena_defer(arena, close_scan, scan);
    return scan;
}

static bool claim_piece(void *state, Context *context, bool *claimed)
{
    Scan *scan = state;
    return chunks_claim(scan->chunks, &scan->readers[context->thread].chunk, pass_row, &scan->codes,
                        claimed, context->error);
}

static bool next_rows(void *state, Context *context, size_t *row_count)
{
    const Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    Cursor cursor = reader->chunk.records;
    LIST(const char *) fields = {0};
    size_t count = 0, most = context->settings->batch_rows;
    reader->rows = NEW_ARRAY(context->arena, Range, most);
    for (; count < most && cursor_left(&cursor); count++) {
        uint32_t width = (uint32_t)read_row_head(&scan->codes, &cursor).number;
        reader->rows[count] = (Range){(uint32_t)fields.count, width};
        while (width--) {
            LIST_ADD(context->arena, fields, cursor.at);
            Head head = read_head(&scan->codes, &cursor);
            if (kind_is_complex(head.kind))
                skip_items(&scan->codes, &cursor, head, 1);
        }
    }
    reader->fields = fields.items;
    reader->chunk.records = cursor;
    *row_count = count;
    return true;
}

static bool read_field(const Scan *scan, Context *context, size_t index, Value *value)
{
    const Reader *reader = &scan->readers[context->thread];
    Cursor cursor = {reader->fields[index], reader->chunk.records.end};
    *value = read_value(context->arena, &scan->codes, &cursor);
    return !cursor.problem ||
           chunks_fail(scan->chunks, &reader->chunk, cursor.at, cursor.problem, context->error);
}

static Vector *read_column(void *state, Context *context, size_t field, const uint32_t *rows,
                           size_t count)
{
    const Scan *scan = state;
    const Range *ranges = scan->readers[context->thread].rows;
    Value *values = NEW_ZEROS(context->arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        Range row = ranges[rows ? rows[i] : i];
        if (field < row.size && !read_field(scan, context, row.start + field, &values[i]))
            return NULL;
    }
    return vector_of_values(context->arena, type_of(KIND_ANY), values, count);
}

static Vector *read_open_rows(void *state, Context *context, const uint32_t *rows, size_t count)
{
    const Scan *scan = state;
    const Range *ranges = scan->readers[context->thread].rows;
    Value *tuples = NEW_ARRAY(context->arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        Range row = ranges[rows ? rows[i] : i];
        Value *fields = NEW_ARRAY(context->arena, Value, row.size);
        for (size_t field = 0; field < row.size; field++)
            if (!read_field(scan, context, row.start + field, &fields[field]))
                return NULL;
        tuples[i] = value_list(KIND_TUPLE, fields, row.size);
    }
    return vector_of_values(context->arena, type_of(KIND_OPEN_TUPLE), tuples, count);
}

/* ---- Storing ---- */

static void write_number(Buffer *out, uint64_t number, size_t size)
{
    store64(buffer_reserve(out, size), __builtin_bswap64(number << (64 - 8 * size)));
    out->size += size;
}

static void write_value(Arena *arena, const Codes *codes, Value value, Buffer *out)
{
    Kind kind = value.kind;
    Str bytes = kind_is_text(kind)        ? value.text
                : kind == KIND_BIGINTEGER ? decimal_bytes(arena, value.decimal)
                : kind == KIND_BIGDECIMAL ? decimal_text(arena, value.decimal)
                                          : (Str){0};
    bool is_long = kind == KIND_CHARARRAY && bytes.size > MOST_SHORT_BYTES;
    buffer_add_byte(out, is_long ? LONG_CHARARRAY_CODE : codes->codes[kind]);
    if (kind == KIND_NULL)
        return;
    write_number(out,
                 bytes.data              ? bytes.size
                 : kind_is_complex(kind) ? value.count >> (kind == KIND_MAP)
                                         : (uint64_t)value.int64,
                 is_long ? 4 : head_bytes[kind]);
    if (bytes.data)
        buffer_add_str(out, bytes);
    else if (kind == KIND_DATETIME)
        write_number(out, (uint64_t)(zone_offset(value.datetime.zone, value.datetime.millis) / 60),
                     2);
    else if (kind_is_complex(kind))
        for (size_t i = 0; i < value.count; i++)
            write_value(arena, codes, value.items[i], out);
}

static bool encode(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    const Value *tuples = vector_values(context->arena, rows);
    for (size_t i = 0; i < rows->count; i++) {
        write_number(out, ROW_MARK, 3);
        write_value(context->arena, setup->data, tuples[i].kind ? tuples[i] : (Value){KIND_TUPLE},
                    out);
    }
    return true;
}

static bool prepare_storer(FormatSetup *setup)
{
    Codes *codes = setup->data = NEW(setup->arena, Codes);
    for (size_t code = 0; code < LENGTH(codes->kinds); code++)
        codes->kinds[code] = (uint8_t)pig_type_of_code((int64_t)code);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        codes->codes[kind] = (uint8_t)pig_type_code(kind);
    /* Bytearrays are always read as text, which is what this converter does. */
    return !setup->option_count ||
           (setup->option_count == 1 &&
            str_ends_with(str_of(setup->options[0]), "Utf8StorageConverter")) ||
           error_set(setup->error, "the only option of BinStorage is 'Utf8StorageConverter'");
}

static bool prepare_loader(FormatSetup *setup)
{
    setup->schema = schema_of_tagged_values(setup->arena, setup->schema);
    return prepare_storer(setup);
}

const Format bin_storage = {
    "BinStorage",
    &(const Loader){prepare_loader, open_scan, claim_piece, next_rows, read_column, read_open_rows},
    &(const Storer){prepare_storer, encode}};
