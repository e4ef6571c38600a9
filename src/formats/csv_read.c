/* The scan of CSV files. Values are views of the piece, unless quotes are doubled in them. */
#include "formats/csv.h"

#include "base/simd.h"
#include "data/value.h"
#include "formats/csv_total.h"
#include "formats/multiline.h"
#include "formats/suspicions.h"

static const Cause cause_unclosed = {
    "a quote is opened and never closed",
    "Close it. A quote that belongs to a value is doubled, and the value put in quotes."};
static const Cause cause_unclosed_line = {
    "a quote is opened and not closed on its line",
    "If values hold line breaks, load USING CSVExcelStorage(',', 'YES_MULTILINE'). Csv() also "
    "takes a quote in the middle of a value as it is."};
static const Cause cause_too_long = {"a quote is not closed within the limit of 256 MB",
                                     "Look for a missing quote."};
static const Cause cause_dropped_quote = {
    "quotes in the middle of a value were dropped",
    "Double them and put the value in quotes, or load USING Csv(), which keeps them."};
static const Cause cause_kept_quote = {
    "a value goes on after its closing quote, and was kept with its quotes",
    "Double the quotes that belong to the value."};
static const Cause cause_long = {
    "a row has more values than the header has names",
    "Its values may have shifted. Put those that hold the delimiter in quotes."};
static const Cause cause_title = {"a line above the header was taken for a title, and skipped",
                                  "Name the fields with AS to say which line is the header."};
static const Cause cause_total = {
    "a row at the foot of the file looks like a total, and was loaded as data",
    "If it is one, sums count everything twice. Drop it with a FILTER on its label."};

typedef struct {
    LinePiece piece;
    CsvIndex index;
    CsvDialect dialect;
    const CsvLayout *layout; /* NULL if fields go by position */
    bool is_read, is_utf8;
    size_t first_record, end_record; /* of the batch */
    CsvTotal total;                  /* that is still to be noted */
    const uint32_t *kept;            /* those of them that are rows; NULL for all */
} THREAD_ALIGNED Reader;

typedef struct {
    Arena *arena;
    Lines *lines;
    Multiline *multiline; /* NULL if a record is a line */
    const CsvOptions *options;
    const Type *schema;
    bool is_filtered;
    const CsvLayout *layout; /* of the file that is being claimed */
    Reader *readers;
    size_t reader_count;
} Scan;

static void close_scan(void *state)
{
    Scan *scan = state;
    for (size_t i = 0; i < scan->reader_count; i++)
        field_index_free(&scan->readers[i].index.fields);
}

void *csv_open(const FormatSetup *setup, const InputFiles *files, Arena *arena, size_t *piece_count)
{
    const CsvOptions *options = setup->data;
    const Settings *settings = setup->settings;
    Lines *lines = lines_open(arena, files, options->encoding, settings, piece_count);
    Scan *scan = NEW(arena, Scan);
    *scan = (Scan){arena,
                   lines,
                   options->dialect.is_multiline ? multiline_open(arena, lines, settings) : NULL,
                   options,
                   setup->schema,
                   setup->condition_count > 0,
                   .readers = NEW_ZEROS(arena, Reader, settings->threads),
                   .reader_count = settings->threads};
    arena_defer(arena, close_scan, scan);
    return scan;
}

static bool read_header(Scan *scan, Context *context, const InputFile *file)
{
    const char *title = scan->layout ? NULL : scan->options->title;
    CsvLayout *layout = NEW(scan->arena, CsvLayout);
    scan->layout = layout;
    if (!csv_find_layout(scan->arena, file, scan->options, scan->schema, layout, context->error))
        return false;
    lines_skip(scan->lines, layout->header_end);
    return !title || context_note(context, &cause_title, value_text(KIND_BYTES, str_of(title)));
}

bool csv_claim(void *state, Context *context, bool *claimed)
{
    Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    const InputFile *file = lines_next_file(scan->lines);
    if (file && scan->options->by_name && !read_header(scan, context, file))
        return false;
    reader->is_read = false;
    reader->layout = scan->layout;
    reader->dialect = scan->options->dialect;
    if (reader->layout)
        reader->dialect.delimiter = reader->layout->delimiter;
    return lines_claim(scan->lines, context, claimed);
}

static size_t find_records(void *state, LinePiece *piece)
{
    Reader *reader = state;
    size_t whole =
        csv_index_build(&reader->index, (Str){piece->text, piece->size}, reader->dialect);
    const FieldIndex *fields = &reader->index.fields;
    if (reader->layout || !fields->has_quoted_break || !fields->has_carriage_return)
        return whole;
    lines_normalize(piece); /* Piggybank makes every line break in a value an LF. */
    return csv_index_build(&reader->index, (Str){piece->text, piece->size}, reader->dialect);
}

static Value rest_of_line(const char *c)
{
    return value_text(KIND_BYTES, str_between(c, rawmemchr(c, '\n')));
}

static bool check_quotes(Reader *reader, Context *context, Str unended)
{
    CsvIndex *index = &reader->index;
    if (index->unclosed)
        return reader->dialect.is_multiline
                   ? context_fail(context, &cause_unclosed, rest_of_line(index->unclosed))
                   : context_refuse(context, &cause_unclosed_line, rest_of_line(index->unclosed));
    if (!unended.size)
        return true;
    csv_index_slowly(index, unended, reader->dialect);
    return context_fail(context, reader->piece.ends_file ? &cause_unclosed : &cause_too_long,
                        rest_of_line(index->open));
}

static Value record_text(const Reader *reader, const uint32_t *first)
{
    return rest_of_line(reader->piece.text + reader->index.fields.starts[*first]);
}

static bool note_total(Reader *reader, Context *context)
{
    reader->total.is_found = false;
    const char *subject = context->subject;
    context->subject = NULL;
    bool ok = context_note(context, &cause_total,
                           record_text(reader, reader->index.fields.firsts + reader->total.record));
    context->subject = subject;
    return ok;
}

/* The last piece of a plain file may hold less than its foot, or nothing. */
static bool is_at_foot(const Reader *reader, const Context *context)
{
    enum { FOOT_BYTES = 256 };
    const LinePiece *piece = &reader->piece;
    return piece->ends_file ||
           (context->origin.offset &&
            context->origin.offset + piece->size + FOOT_BYTES >= piece->file->size);
}

static bool read_piece(const Scan *scan, Reader *reader, Context *context)
{
    LinePiece *piece = &reader->piece;
    Str unended = STR_EMPTY;
    if (scan->multiline
            ? !multiline_read(scan->multiline, context, find_records, reader, piece, &unended)
            : !lines_read(scan->lines, context, piece))
        return false;
    if (!scan->multiline)
        find_records(reader, piece);
    if (!check_quotes(reader, context, unended))
        return false;
    Str text = {piece->text, piece->size};
    bool at_start = piece->starts_file && text.size && !reader->layout;
    reader->is_read = true;
    reader->is_utf8 = reader->index.fields.is_ascii || text_is_utf8(text);
    reader->end_record = at_start && scan->options->has_header;
    reader->total =
        reader->layout && is_at_foot(reader, context)
            ? csv_find_total(context->arena, &reader->index, piece->text, reader->dialect)
            : (CsvTotal){0};
    if (reader->total.is_found && !scan->is_filtered && !note_total(reader, context))
        return false;
    const uint32_t *starts = reader->index.fields.starts, *firsts = reader->index.fields.firsts;
    return !at_start ||
           suspect_file_start(context, str_from(text, starts[firsts[reader->end_record]]),
                              reader->dialect.delimiter, scan->schema);
}

static bool has_values_past_header(const Reader *reader, const uint32_t *first)
{
    for (size_t n = first[0] + reader->layout->width; n < first[1]; n++)
        if (str_trim(csv_raw_field(reader->piece.text, reader->index.fields.starts, n)).size)
            return true;
    return false;
}

/* Leaves the blank records of the batch out. */
static bool choose_rows(Reader *reader, Context *context, size_t *count)
{
    const uint32_t *starts = reader->index.fields.starts,
                   *firsts = reader->index.fields.firsts + reader->first_record;
    const char *text = reader->piece.text;
    char delimiter = reader->dialect.delimiter;
    size_t width = reader->layout->width, total = *count, kept_count = 0;
    uint32_t *kept = NEW_ARRAY(context->arena, uint32_t, total);
    for (uint32_t i = 0; i < total; i++) {
        char first = text[starts[firsts[i]]];
        kept[kept_count++] = i;
        if (UNLIKELY((uint8_t)first <= ' ' || first == delimiter))
            kept_count -= csv_is_blank(&reader->index, text, reader->first_record + i, delimiter);
        if (UNLIKELY(firsts[i + 1] - firsts[i] > width) &&
            has_values_past_header(reader, firsts + i) &&
            !context_note(context, &cause_long, record_text(reader, firsts + i)))
            return false;
    }
    reader->kept = kept_count < total ? kept : NULL;
    *count = kept_count;
    return true;
}

bool csv_next(void *state, Context *context, size_t *row_count)
{
    Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    if (!reader->is_read && !read_piece(scan, reader, context))
        return false;
    size_t left;
    for (*row_count = 0;
         !*row_count && (left = reader->index.fields.line_count - reader->end_record);) {
        *row_count = divide_up(left, divide_up(left, context->settings->batch_rows));
        reader->first_record = reader->end_record;
        reader->end_record += *row_count;
        if (reader->layout && !choose_rows(reader, context, row_count))
            return false;
    }
    return true;
}

/* Takes off quotes that enclose the whole value, unless there are others that need a closer look.
 */
static ALWAYS_INLINE void set_value(const Vector *out, size_t row, Str field, bool strips,
                                    bool keeps_empty)
{
    size_t quoted = strips & (field.data[0] == '"');
    out->texts[row] = (Str){field.data + quoted, field.size - 2 * quoted};
    out->valid[row] = keeps_empty | (field.size > 0);
}

static bool has_quote(Str text)
{
    return text.size <= 16 ? simd_mask(simd_equal(simd_load(text.data), '"')) & low_bits(text.size)
                           : memchr(text.data, '"', text.size) != NULL;
}

static bool finish_values(const Reader *reader, Context *context, const Vector *values)
{
    const FieldIndex *fields = &reader->index.fields;
    if (!reader->is_utf8 && !note_foreign_bytes(context, values))
        return false;
    if (!fields->has_stray_quote && !fields->has_doubled_quote)
        return true;
    size_t stripped = !fields->has_stray_quote;
    for (size_t i = 0; i < values->count; i++) {
        Str field = values->texts[i];
        if (!has_quote(field))
            continue;
        bool is_malformed;
        field = (Str){field.data - stripped, field.size + 2 * stripped};
        values->texts[i] = csv_unquote(context->arena, field, reader->dialect, &is_malformed);
        if (is_malformed &&
            !context_note(context, reader->layout ? &cause_kept_quote : &cause_dropped_quote,
                          value_text(KIND_BYTES, field)))
            return false;
    }
    return true;
}

static bool is_dropped(const Scan *scan, const Reader *reader, size_t n, const uint32_t *first)
{
    if (!scan->options->drops_empty_last || n + 1 != first[1])
        return false;
    Str field = csv_raw_field(reader->piece.text, reader->index.fields.starts, n);
    return !field.size || str_is(field, "\"\"");
}

/* Returns whether some record was too short. */
static ALWAYS_INLINE bool fill_column(const Reader *reader, size_t column, const uint32_t *rows,
                                      bool has_returns, Vector out)
{
    const uint32_t *starts = reader->index.fields.starts,
                   *firsts = reader->index.fields.firsts + reader->first_record;
    const char *text = reader->piece.text;
    bool strips = !reader->index.fields.has_stray_quote, keeps_empty = !reader->layout;
    bool some_short = false;
    for (size_t i = 0; i < out.count; i++) {
        size_t record = rows ? rows[i] : i, n = firsts[record] + column;
        if (LIKELY(n < firsts[record + 1])) {
            set_value(&out, i,
                      has_returns ? csv_raw_field(text, starts, n)
                                  : (Str){text + starts[n], starts[n + 1] - starts[n] - 1},
                      strips, keeps_empty);
        } else {
            set_value(&out, i, STR_EMPTY, false, false);
            some_short = true;
        }
    }
    return some_short;
}

/* Of values that were not in quotes, or still have them. */
static void drop_leading_spaces(const Reader *reader, const Vector *values)
{
    for (size_t i = 0; i < values->count; i++) {
        Str *text = &values->texts[i];
        if (!text->size || (text->data > reader->piece.text && text->data[-1] == '"'))
            continue;
        while (text->size && text->data[0] == ' ')
            *text = str_from(*text, 1);
        values->valid[i] = text->size > 0;
    }
}

static const uint32_t *records_of(const Reader *reader, Arena *arena, const uint32_t *rows,
                                  size_t count)
{
    if (!rows || !reader->kept)
        return rows ? rows : reader->kept;
    uint32_t *records = NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        records[i] = reader->kept[rows[i]];
    return records;
}

/* A filter on the label reads only that, so a script that drops the row gets no note. */
static bool uses_total(const Reader *reader, size_t column, const uint32_t *rows, size_t count)
{
    for (size_t i = 0; reader->total.is_found && column != reader->total.column && i < count; i++)
        if (reader->first_record + (rows ? rows[i] : i) == reader->total.record)
            return true;
    return false;
}

FOR_EACH_VECTOR_WIDTH Vector *csv_column(void *state, Context *context, size_t field,
                                         const uint32_t *rows, size_t count)
{
    const Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    size_t column = reader->layout ? reader->layout->columns[field] : field;
    Vector *out = vector_new(context->arena, KIND_BYTES, count);
    rows = records_of(reader, context->arena, rows, count);
    bool some_short = reader->index.fields.has_carriage_return
                          ? fill_column(reader, column, rows, true, *out)
                      : rows ? fill_column(reader, column, rows, false, *out)
                             : fill_column(reader, column, NULL, false, *out);
    for (size_t i = 0; (some_short || scan->options->drops_empty_last) && i < count; i++) {
        const uint32_t *first =
            reader->index.fields.firsts + reader->first_record + (rows ? rows[i] : i);
        size_t n = first[0] + column;
        if (is_dropped(scan, reader, n, first))
            vector_set_null(out, i);
        if (n >= first[1] && scan->schema->kind == KIND_TUPLE &&
            !note_short_line(context, record_text(reader, first).text))
            return NULL;
    }
    if (reader->layout && reader->layout->is_spaced)
        drop_leading_spaces(reader, out);
    if (uses_total(reader, column, rows, count) && !note_total(reader, context))
        return NULL;
    return finish_values(reader, context, out) ? out : NULL;
}

Vector *csv_rows(void *state, Context *context, const uint32_t *rows, size_t count)
{
    const Scan *scan = state;
    const Reader *reader = &scan->readers[context->thread];
    const FieldIndex *index = &reader->index.fields;
    const uint32_t *firsts = index->firsts + reader->first_record;
    Vector *tuples = vector_new(context->arena, KIND_OPEN_TUPLE, count);
    Vector *values = tuples->children[0] =
        vector_new(context->arena, KIND_BYTES, index->firsts[reader->end_record] - firsts[0]);
    uint32_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *first = &firsts[rows ? rows[i] : i], start = next;
        for (uint32_t n = first[0]; n < first[1]; n++) {
            set_value(values, next, csv_raw_field(reader->piece.text, index->starts, n),
                      !index->has_stray_quote, true);
            next += !is_dropped(scan, reader, n, first);
        }
        tuples->ranges[i] = (Range){start, next - start};
    }
    values->count = next;
    return finish_values(reader, context, values) ? tuples : NULL;
}
