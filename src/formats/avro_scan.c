/* A piece is a run of whole blocks. Its thread decompresses each, finds where the fields of a batch
 * start, and decodes a field only when it is asked for. */
#include "formats/avro_scan.h"

#include "data/value.h"
#include "formats/avro_decode.h"
#include "formats/avro_file.h"
#include "formats/chunks.h"
#include "io/file.h"

enum { MOST_BATCH_FIELDS = 1 << 20 };

typedef struct {
    Chunk chunk;
    const AvroReading *reading;
    Str codec;
    Buffer unpacked;
    const char *block; /* where it starts in the piece */
    AvroInput input;
    uint64_t rows_left;
    /* Of the batch: the writer's field f of row r is at starts[f * step + r]. */
    const char **starts;
    size_t step;
} THREAD_ALIGNED Reader;

typedef struct {
    Chunks *chunks;
    const AvroLoad *load;
    Arena *arena;
    Reader *readers;
    size_t reader_count;
    /* Of the file that is being cut: */
    char marker[AVRO_MARKER_BYTES];
    Str schema, codec;
    const AvroReading *reading;
} Scan;

static const Cause cause_cut_time = {
    "Avro timestamps were cut to whole milliseconds",
    "With the option '-nologicaltypes', AvroStorage gives the numbers as they are."};

static void close_scan(void *state)
{
    Scan *scan = state;
    for (size_t i = 0; i < scan->reader_count; i++) {
        buffer_free(&scan->readers[i].chunk.bytes);
        buffer_free(&scan->readers[i].unpacked);
    }
}

void *avro_open(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                size_t *piece_count)
{
    size_t threads = setup->settings->threads;
    Scan *scan = NEW(arena, Scan);
    *scan =
        (Scan){chunks_open(arena, files, "Avro", CHUNKS_WITH_HEADER, setup->settings, piece_count),
               setup->data, arena, NEW_ZEROS(arena, Reader, threads), threads};
    arena_defer(arena, close_scan, scan);
    return scan;
}

static void pass_block(void *state, Cursor *cursor, bool starts_file)
{
    Scan *scan = state;
    Str marker = starts_file ? avro_read_header(cursor).marker : avro_read_block(cursor).marker;
    if (starts_file)
        memcpy(scan->marker, marker.data, marker.size);
    else if (memcmp(scan->marker, marker.data, marker.size) != 0)
        cursor_fail(cursor, "the block that ends there lacks the file's marker");
}

static bool start_file(Scan *scan, AvroHeader header, Error *error)
{
    Arena *arena = scan->arena;
    scan->codec = str_copy(arena, header.codec);
    if (!avro_codec_open(header.codec, error))
        return false;
    if (scan->reading && str_equal(scan->schema, header.schema))
        return true;
    scan->schema = str_copy(arena, header.schema);
    const AvroType *writer = avro_schema_parse(arena, json_tree_parse(arena, header.schema),
                                               scan->load->has_logical_types, error);
    scan->reading =
        writer ? avro_resolve(arena, writer, scan->load->reader, scan->load->fills_gaps, error)
               : NULL;
    return scan->reading;
}

bool avro_claim(void *state, Context *context, bool *claimed)
{
    Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    Chunk *chunk = &reader->chunk;
    Error *error = context->error;
    if (!chunks_claim(scan->chunks, chunk, pass_block, scan, claimed, error))
        return false;
    reader->input = avro_input(STR_EMPTY);
    reader->rows_left = 0;
    if (*claimed && !chunk->offset) {
        if (!start_file(scan, avro_read_header(&reader->chunk.records), error))
            return error_prefix(error, "cannot read '%s': ", path_shown(chunk->file->path));
    }
    reader->reading = scan->reading;
    reader->codec = scan->codec;
    return true;
}

static bool check_block(const Scan *scan, Context *context, const char *problem)
{
    const Reader *reader = &scan->readers[context->thread];
    return !problem ||
           chunks_fail(scan->chunks, &reader->chunk, reader->block, problem, context->error);
}

static const char *start_block(Reader *reader)
{
    reader->block = reader->chunk.records.at;
    AvroBlock block = avro_read_block(&reader->chunk.records);
    const char *problem = avro_unpack(reader->codec, &block.bytes, &reader->unpacked);
    reader->input = avro_input(block.bytes);
    reader->rows_left = block.row_count;
    return problem;
}

bool avro_next(void *state, Context *context, size_t *row_count)
{
    const Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    AvroInput *input = &reader->input;
    for (*row_count = 0;
         !*row_count && (reader->rows_left || cursor_left(&reader->chunk.records));) {
        if (!reader->rows_left && !check_block(scan, context, start_block(reader)))
            return false;
        const AvroType *writer = reader->reading->writer;
        size_t most = MIN(context->settings->batch_rows,
                          divide_up(MOST_BATCH_FIELDS, writer->part_count + 1));
        size_t count = *row_count = MIN(reader->rows_left, most);
        reader->step = count | 1; /* so that a row's fields do not share a set of the cache */
        reader->starts =
            NEW_ARRAY(context->arena, const char *, (writer->part_count + 1) * reader->step);
        for (size_t row = 0; row < count && !input->cursor.problem; row++)
            avro_pass_record(input, writer, reader->starts + row, reader->step);
        if (!(reader->rows_left -= count) && cursor_left(&input->cursor))
            cursor_fail(&input->cursor, "the block has bytes left after its last row");
        if (!check_block(scan, context, input->cursor.problem))
            return false;
    }
    return true;
}

Vector *avro_column(void *state, Context *context, size_t field, const uint32_t *rows, size_t count)
{
    const Scan *scan = state;
    const Reader *reader = &scan->readers[context->thread];
    const AvroReading *reading = reader->reading;
    Arena *arena = context->arena;
    const Type *type = scan->load->type->fields[field].type;
    int source = reading->sources[field];
    if (source < 0) {
        Value fallback = value_copy(arena, reading->constants[field]);
        return vector_repeat(arena, vector_of_values(arena, type, &fallback, 1), count);
    }
    const char **starts = reader->starts + (size_t)source * reader->step;
    AvroInput input = {reader->input.cursor, INT64_MAX};
    Value *values = NEW_ARRAY(arena, Value, count);
    for (size_t i = 0; i < count && !input.cursor.problem; i++) {
        input.cursor.at = starts[rows ? rows[i] : i];
        values[i] = avro_read_value(arena, &input, reading->parts[source]);
    }
    if (!check_block(scan, context, input.cursor.problem) ||
        (input.cut_time && !context_note(context, &cause_cut_time, (Value){0})))
        return NULL;
    return vector_of_values(arena, type, values, count);
}
