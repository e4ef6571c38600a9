/* SequenceFileLoader: the keys and values of Hadoop's sequence files, version 6.
 *
 * After the header come records, with the file's marker between some of them. In a file that is
 * compressed by blocks, a record is four compressed runs: the sizes of keys, the keys, and the same
 * for values. Otherwise it is one key and one value, and only the value may be compressed. */
#include "data/nested.h"
#include "data/value.h"
#include "formats/chunks.h"
#include "formats/pig_schema.h"
#include "io/file.h"

enum { MARKER_BYTES = 16, KEY = 0, VALUE = 1, FIELD_COUNT = 2, RUN_COUNT = 2 * FIELD_COUNT };

typedef struct {
    const char *name;
    Kind kind;
    size_t bytes; /* of the number, or of the text's size; 0 for a variable number */
} Writable;

static const Writable writables[] = {
    {"NullWritable", KIND_NULL},      {"BooleanWritable", KIND_BOOLEAN, 1},
    {"ByteWritable", KIND_INT, 1},    {"ShortWritable", KIND_INT, 2},
    {"IntWritable", KIND_INT, 4},     {"VIntWritable", KIND_INT},
    {"LongWritable", KIND_LONG, 8},   {"VLongWritable", KIND_LONG},
    {"FloatWritable", KIND_FLOAT, 4}, {"DoubleWritable", KIND_DOUBLE, 8},
    {"BytesWritable", KIND_BYTES, 4}, {"Text", KIND_CHARARRAY},
};

typedef struct {
    Str classes[FIELD_COUNT], codec, marker;
    bool has_blocks;
} Header;

typedef struct {
    Str classes[FIELD_COUNT];
    const Codec *codec; /* may be NULL */
    bool has_blocks;
} Layout;

typedef struct {
    Chunk chunk;
    Layout layout;
    const char *record; /* where the last one starts */
    Buffer unpacked[RUN_COUNT];
    Cursor runs[RUN_COUNT];
    uint64_t rows_left;       /* in the block */
    Str *fields[FIELD_COUNT]; /* of the batch */
} THREAD_ALIGNED Reader;

typedef struct {
    Chunks *chunks;
    Arena *arena;
    Reader *readers;
    size_t reader_count;
    /* Of the file that is being cut: */
    Layout layout;
    char marker[MARKER_BYTES];
} Scan;

/* The first byte is the number itself, or else tells its sign and size. */
static int64_t read_variable(Cursor *cursor)
{
    int first = (int)(cursor_big_endian(cursor, 1) ^ 0x80) - 0x80;
    if (first >= -112)
        return first;
    bool is_negative = first < -120;
    uint64_t bits = cursor_big_endian(cursor, (size_t)((is_negative ? -120 : -112) - first));
    return (int64_t)(is_negative ? ~bits : bits);
}

static Str read_sized(Cursor *cursor)
{
    return cursor_take(cursor, (uint64_t)read_variable(cursor));
}

static Header read_header(Cursor *cursor)
{
    static const char magic[] = "SEQ\6";
    if (memcmp(cursor->at, magic, MIN(cursor_left(cursor), strlen(magic))) != 0)
        cursor_fail(cursor, "it does not start as one of version 6 does");
    cursor_take(cursor, strlen(magic));
    Header header = {.codec = STR_EMPTY};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        header.classes[i] = read_sized(cursor);
    bool is_compressed = cursor_big_endian(cursor, 1);
    header.has_blocks = cursor_big_endian(cursor, 1);
    if (is_compressed)
        header.codec = read_sized(cursor);
    if (header.has_blocks && !header.codec.size)
        cursor_fail(cursor, "it has compressed blocks but no codec");
    for (uint64_t texts = 2 * cursor_big_endian(cursor, 4); texts && !cursor->problem; texts--)
        read_sized(cursor); /* of the metadata */
    header.marker = cursor_take(cursor, MARKER_BYTES);
    return header;
}

/* Gives a key and a value, or the runs of a block, and returns the number of rows. `marker` is
 * checked unless it is NULL. */
static uint64_t read_record(Cursor *cursor, bool has_blocks, const char *marker, Str *parts)
{
    uint64_t size = cursor_big_endian(cursor, 4);
    if (size != UINT32_MAX) {
        uint64_t key_size = cursor_big_endian(cursor, 4);
        if (has_blocks || key_size > size)
            cursor_fail(cursor, "the sizes before there are not those of a record");
        parts[KEY] = cursor_take(cursor, key_size);
        parts[VALUE] = cursor_take(cursor, size - key_size);
        return 1;
    }
    Str found = cursor_take(cursor, MARKER_BYTES);
    if (marker && memcmp(marker, found.data, found.size) != 0)
        cursor_fail(cursor, "the marker that ends there is not the file's");
    uint64_t row_count = has_blocks ? (uint64_t)read_variable(cursor) : 0;
    for (size_t i = 0; has_blocks && i < RUN_COUNT; i++)
        parts[i] = read_sized(cursor);
    return row_count;
}

static void pass_record(void *state, Cursor *cursor, bool starts_file)
{
    Scan *scan = state;
    if (!starts_file) {
        read_record(cursor, scan->layout.has_blocks, scan->marker, (Str[RUN_COUNT]){0});
        return;
    }
    Header header = read_header(cursor);
    scan->layout.has_blocks = header.has_blocks;
    memcpy(scan->marker, header.marker.data, header.marker.size);
}

static void close_scan(void *state)
{
    Scan *scan = state;
    for (Reader *reader = scan->readers; reader < scan->readers + scan->reader_count; reader++) {
        buffer_free(&reader->chunk.bytes);
        for (size_t i = 0; i < RUN_COUNT; i++)
            buffer_free(&reader->unpacked[i]);
    }
}

static void *open_scan(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                       size_t *piece_count)
{
    size_t threads = setup->settings->threads;
    Scan *scan = NEW(arena, Scan);
    *scan = (Scan){chunks_open(arena, files, "a sequence file", CHUNKS_WITH_HEADER, setup->settings,
                               piece_count),
                   arena, NEW_ZEROS(arena, Reader, threads), threads};
    arena_defer(arena, close_scan, scan);
    return scan;
}

static bool claim_piece(void *state, Context *context, bool *claimed)
{
    Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    Chunk *chunk = &reader->chunk;
    Error *error = context->error;
    if (!chunks_claim(scan->chunks, chunk, pass_record, scan, claimed, error))
        return false;
    reader->rows_left = 0;
    if (*claimed && !chunk->offset) {
        Header header = read_header(&reader->chunk.records);
        for (size_t i = 0; i < FIELD_COUNT; i++)
            scan->layout.classes[i] = str_copy(scan->arena, header.classes[i]);
        const Codec *codec = scan->layout.codec =
            header.codec.size ? codec_for_class(str_to_c(scan->arena, header.codec), error) : NULL;
        if (header.codec.size && (!codec || !codec_prepare(codec, error)))
            return error_set(error, "'%s' needs the codec %.*s, which is not available",
                             path_shown(chunk->file->path), STR_ARGS(header.codec));
    }
    reader->layout = scan->layout;
    return true;
}

/* Each of these returns what is wrong, or NULL. */
static const char *start_block(Reader *reader)
{
    Str packed[RUN_COUNT];
    reader->record = reader->chunk.records.at;
    reader->rows_left = read_record(&reader->chunk.records, true, NULL, packed);
    for (size_t i = 0; i < RUN_COUNT; i++) {
        const char *problem = record_unpack(reader->layout.codec, packed[i], &reader->unpacked[i]);
        if (problem)
            return problem;
        reader->runs[i] = cursor_over(buffer_str(&reader->unpacked[i]));
    }
    return NULL;
}

static const char *rows_from_block(Reader *reader, size_t most, size_t *count)
{
    const char *problem = reader->rows_left ? NULL : start_block(reader);
    reader->rows_left -= *count = MIN(reader->rows_left, most);
    for (size_t field = 0; field < FIELD_COUNT && !problem; field++) {
        Cursor *sizes = &reader->runs[2 * field], *bytes = sizes + 1;
        for (size_t i = 0; i < *count; i++)
            reader->fields[field][i] = cursor_take(bytes, (uint64_t)read_variable(sizes));
        if (sizes->problem || bytes->problem || (!reader->rows_left && cursor_left(bytes)))
            problem = "the sizes in the block do not add up";
    }
    return problem;
}

static bool next_rows(void *state, Context *context, size_t *count)
{
    const Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    size_t most = context->settings->batch_rows;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        reader->fields[i] = NEW_ARRAY(context->arena, Str, most);
    const char *problem = NULL;
    for (*count = 0; !problem && (reader->rows_left || cursor_left(&reader->chunk.records));) {
        Str parts[RUN_COUNT];
        if (reader->layout.has_blocks) {
            problem = rows_from_block(reader, most, count);
        } else if (read_record(&reader->chunk.records, false, NULL, parts)) {
            reader->fields[KEY][*count] = parts[KEY];
            reader->fields[VALUE][(*count)++] = parts[VALUE];
        }
        if (reader->layout.has_blocks ? *count : *count == most)
            break;
    }
    return !problem ||
           chunks_fail(scan->chunks, &reader->chunk, reader->record, problem, context->error);
}

static bool read_writable(const Writable *writable, Str bytes, Value *value)
{
    Cursor cursor = cursor_over(bytes);
    unsigned spare_bits = 64 - 8 * (unsigned)writable->bytes;
    *value = (Value){writable->kind};
    if (writable->bytes)
        value->int64 =
            (int64_t)(cursor_big_endian(&cursor, writable->bytes) << spare_bits) >> spare_bits;
    else if (writable->kind != KIND_NULL)
        value->int64 = read_variable(&cursor);
    if (kind_is_text(writable->kind))
        value->text = cursor_take(&cursor, (uint64_t)value->int64);
    else if (writable->kind == KIND_BOOLEAN)
        value->boolean = value->int64 != 0;
    return !cursor.problem && !cursor_left(&cursor);
}

static const Writable *find_writable(Str name)
{
    static const char package[] = "org.apache.hadoop.io.";
    for (size_t i = 0; i < LENGTH(writables) && str_starts_with(name, package); i++)
        if (str_is(str_from(name, strlen(package)), writables[i].name))
            return &writables[i];
    return NULL;
}

static Vector *read_column(void *state, Context *context, size_t field, const uint32_t *rows,
                           size_t count)
{
    const Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    const Layout *layout = &reader->layout;
    Arena *arena = context->arena;
    if (field >= FIELD_COUNT)
        return vector_nulls(arena, type_of(KIND_NULL), count);
    const Writable *writable = find_writable(layout->classes[field]);
    if (!writable) {
        error_set(context->error, "'%s' holds objects of the class %.*s, which only Java can read",
                  path_shown(reader->chunk.file->path), STR_ARGS(layout->classes[field]));
        return NULL;
    }
    Value *values = NEW_ARRAY(arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        Str stored = reader->fields[field][rows ? rows[i] : i], bytes = stored;
        const char *problem = NULL;
        if (field == VALUE && layout->codec && !layout->has_blocks) {
            problem = record_unpack(layout->codec, stored, reader->unpacked);
            bytes = problem ? STR_EMPTY : str_copy(arena, buffer_str(reader->unpacked));
        }
        if (problem || !read_writable(writable, bytes, &values[i])) {
            chunks_fail(scan->chunks, &reader->chunk,
                        layout->has_blocks ? reader->record : stored.data,
                        problem ? problem : "a key or value has the wrong size", context->error);
            return NULL;
        }
    }
    return vector_of_values(arena, type_of(writable->kind), values, count);
}

static Vector *read_open_rows(void *state, Context *context, const uint32_t *rows, size_t count)
{
    Vector *fields[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!(fields[i] = read_column(state, context, i, rows, count)))
            return NULL;
        fields[i] = vector_boxed(context->arena, fields[i]);
    }
    return list_of_columns(context->arena, KIND_OPEN_TUPLE, fields, FIELD_COUNT, count, *fields);
}

static bool prepare(FormatSetup *setup)
{
    setup->schema = schema_of_tagged_values(setup->arena, setup->schema);
    return !setup->option_count || error_set(setup->error, "SequenceFileLoader takes no options");
}

const Format sequence_file_loader = {
    "SequenceFileLoader",
    &(const Loader){prepare, open_scan, claim_piece, next_rows, read_column, read_open_rows}};
