#include "formats/delimited.h"

#include "data/nested.h"
#include "formats/field_index.h"
#include "formats/lines.h"
#include "formats/suspicions.h"
#include "io/file.h"

typedef struct {
    LinePiece piece;
    FieldIndex index;
    bool is_read, is_utf8;
    size_t even_width;           /* the number of fields, if all lines have the same; otherwise 0 */
    size_t first_line, end_line; /* of the batch */
} THREAD_ALIGNED Reader;

typedef struct {
    Lines *lines;
    const Type *schema; /* of the lines, which lack the tag */
    const DelimitedOptions *options;
    char delimiter;
    Reader *readers;
    size_t reader_count;
    bool passes_lines;
} Scan;

void delimited_prepare(FormatSetup *setup)
{
    if (!setup->schema)
        setup->schema = type_holding(setup->arena, KIND_OPEN_TUPLE, type_of(KIND_BYTES));
}

static void close_scan(void *state)
{
    Scan *scan = state;
    for (size_t i = 0; i < scan->reader_count; i++)
        field_index_free(&scan->readers[i].index);
}

void *delimited_open(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                     size_t *piece_count)
{
    const DelimitedOptions *options = setup->data;
    size_t threads = setup->settings->threads;
    const Type *schema = setup->schema;
    if (options->tag && schema->field_count)
        schema = type_tuple(arena, schema->fields + 1, schema->field_count - 1);
    Scan *scan = NEW(arena, Scan);
    *scan = (Scan){lines_open(arena, files, options->encoding, setup->settings, piece_count),
                   schema,
                   options,
                   options->delimiter,
                   NEW_ZEROS(arena, Reader, threads),
                   threads,
                   setup->passes_lines};
    arena_defer(arena, close_scan, scan);
    return scan;
}

bool delimited_claim(void *state, Context *context, bool *claimed)
{
    Scan *scan = state;
    scan->readers[context->thread].is_read = false;
    return lines_claim(scan->lines, context, claimed);
}

void delimited_offer(void *state, Context *context, Buffer *text, const InputFile *source,
                     uint64_t lines_before)
{
    Scan *scan = state;
    scan->readers[context->thread].is_read = false;
    lines_offer(scan->lines, context, text, source, lines_before);
}

static Str piece_text(const Reader *reader)
{
    return (Str){reader->piece.text, reader->piece.size};
}

/* A quoted delimiter would make a line wider than the others, so even lines need no search. */
static bool may_be_shifted(const Scan *scan, const Reader *reader)
{
    const FieldIndex *index = &reader->index;
    if (scan->delimiter == '\n' || scan->passes_lines || !index->line_count)
        return false;
    return reader->piece.starts_file || !reader->even_width ||
           (scan->schema->field_count && scan->schema->field_count != reader->even_width);
}

static bool read_piece(const Scan *scan, Reader *reader, Context *context)
{
    if (!lines_read(scan->lines, context, &reader->piece))
        return false;
    char delimiter = scan->delimiter;
    if (scan->passes_lines)
        delimiter = '\n';
    field_index_build(&reader->index, piece_text(reader), delimiter);
    if (reader->index.has_carriage_return) {
        lines_normalize(&reader->piece);
        field_index_build(&reader->index, piece_text(reader), delimiter);
    }
    reader->is_read = true;
    reader->is_utf8 = reader->index.is_ascii || text_is_utf8(piece_text(reader));
    if (scan->passes_lines && reader->is_utf8)
        field_index_join(&reader->index);
    else if (scan->passes_lines) /* A note names the field that is not UTF-8. */
        field_index_build(&reader->index, piece_text(reader), scan->delimiter);
    reader->even_width = field_index_even_width(&reader->index);
    reader->end_line =
        scan->options->skips_header && reader->piece.starts_file && reader->index.line_count;
    if (may_be_shifted(scan, reader) &&
        !suspect_quotes(context, piece_text(reader), scan->delimiter, reader->piece.starts_file))
        return false;
    return !reader->piece.starts_file || scan->delimiter == '\n' ||
           suspect_file_start(context, piece_text(reader), scan->delimiter, scan->schema);
}

bool delimited_next(void *state, Context *context, size_t *row_count)
{
    Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    if (!reader->is_read && !read_piece(scan, reader, context))
        return false;
    size_t left = reader->index.line_count - reader->end_line; /* in batches of equal size */
    *row_count = left ? divide_up(left, divide_up(left, context->settings->batch_rows)) : 0;
    reader->first_line = reader->end_line;
    reader->end_line += *row_count;
    return true;
}

/* Copies where the field starts and where the next does, as one word for each row. Returns whether
 * some line was too short. */
static ALWAYS_INLINE bool find_bounds(const Reader *reader, uint32_t field, const uint32_t *rows,
                                      size_t count, uint32_t (*restrict bounds)[2])
{
    const uint32_t *starts = reader->index.starts,
                   *firsts = reader->index.firsts + reader->first_line;
    size_t width = reader->even_width;
    if (field < width) {
        starts += firsts[0] + field;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            memcpy(bounds[i], starts + (rows ? rows[i] : i) * width, sizeof bounds[i]);
        return false;
    }
    static const uint32_t empty[2] = {0, 1};
    bool some_short = false;
    for (size_t i = 0; i < count; i++) {
        size_t line = rows ? rows[i] : i, n = (size_t)firsts[line] + field;
        if (LIKELY(n < firsts[line + 1])) {
            memcpy(bounds[i], starts + n, sizeof bounds[i]);
        } else {
            memcpy(bounds[i], empty, sizeof empty);
            some_short = true;
        }
    }
    return some_short;
}

/* In two loops, so that the compiler can make vectors of the second. */
static ALWAYS_INLINE bool fill_column(const Reader *reader, Arena *arena, uint32_t field,
                                      const uint32_t *rows, const Vector *out)
{
    size_t count = out->count;
    ArenaMark mark = arena_mark(arena);
    uint32_t(*restrict bounds)[2] = arena_allocate(arena, count * sizeof *bounds);
    bool some_short = find_bounds(reader, field, rows, count, bounds);
    const char *text = reader->piece.text;
    Str *restrict texts = out->texts;
    uint8_t *restrict valid = out->valid;
    for (size_t i = 0; i < count; i++) {
        uint32_t size = bounds[i][1] - bounds[i][0] - 1;
        texts[i].data = text + bounds[i][0];
        texts[i].size = size;
        valid[i] = size > 0;
    }
    arena_rewind(arena, mark);
    return some_short;
}

static bool note_short_lines(const Reader *reader, Context *context, size_t field,
                             const uint32_t *rows, size_t count)
{
    const uint32_t *starts = reader->index.starts,
                   *firsts = reader->index.firsts + reader->first_line;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *line = &firsts[rows ? rows[i] : i];
        if (line[0] + field >= line[1] &&
            !note_short_line(context, (Str){reader->piece.text + starts[line[0]],
                                            starts[line[1]] - starts[line[0]] - 1}))
            return false;
    }
    return true;
}

static Vector *tag_column(const Scan *scan, Context *context, size_t count)
{
    const char *path = scan->readers[context->thread].piece.file->path;
    Vector *tag = vector_new(context->arena, KIND_BYTES, 1);
    tag->texts[0] =
        str_of(scan->options->tag == TAG_NAME
                   ? str_to_c(context->arena, str_of(path_base_name(path)))
                   : arena_printf(context->arena, "%s%s", *path == '/' ? "file:" : "", path));
    return vector_repeat(context->arena, tag, count);
}

FOR_EACH_VECTOR_WIDTH Vector *delimited_column(void *state, Context *context, size_t field,
                                               const uint32_t *rows, size_t count)
{
    const Scan *scan = state;
    const Reader *reader = &scan->readers[context->thread];
    if (scan->options->tag && field-- == 0)
        return tag_column(scan, context, count);
    Vector *out = vector_new(context->arena, KIND_BYTES, count);
    bool some_short = rows ? fill_column(reader, context->arena, (uint32_t)field, rows, out)
                           : fill_column(reader, context->arena, (uint32_t)field, NULL, out);
    if (scan->delimiter == '\n')
        memset(out->valid, field == 0, count);
    else if (some_short && scan->schema->kind == KIND_TUPLE &&
             !note_short_lines(reader, context, field, rows, count))
        return NULL;
    return reader->is_utf8 || note_foreign_bytes(context, out) ? out : NULL;
}

Vector *delimited_rows(void *state, Context *context, const uint32_t *rows, size_t count)
{
    const Scan *scan = state;
    const Reader *reader = &scan->readers[context->thread];
    const uint32_t *starts = reader->index.starts,
                   *firsts = reader->index.firsts + reader->first_line;
    Vector *tuples = vector_new(context->arena, KIND_OPEN_TUPLE, count);
    Vector *fields = vector_new(context->arena, KIND_BYTES,
                                firsts[reader->end_line - reader->first_line] - firsts[0]);
    uint32_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *line = &firsts[rows ? rows[i] : i];
        tuples->ranges[i] = (Range){next, line[1] - line[0]};
        for (uint32_t n = line[0]; n < line[1]; n++, next++) {
            fields->texts[next] =
                (Str){reader->piece.text + starts[n], starts[n + 1] - starts[n] - 1};
            fields->valid[next] = fields->texts[next].size || scan->delimiter == '\n';
        }
    }
    fields->count = next;
    tuples->children[0] = fields;
    if (scan->options->tag) {
        Vector *tag = tag_column(scan, context, count);
        Vector *parts[] = {list_of_columns(context->arena, KIND_OPEN_TUPLE, &tag, 1, count, tag),
                           tuples};
        tuples = open_tuples_join(context->arena, parts, LENGTH(parts));
    }
    return reader->is_utf8 || note_foreign_bytes(context, fields) ? tuples : NULL;
}

const Format pig_streaming = {
    "PigStreaming",
    &(const Loader){NULL, delimited_open, NULL, delimited_next, delimited_column, delimited_rows}};
