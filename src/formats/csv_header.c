/* The header of a file for Csv(): which line it is, its delimiter, and the names in it.
 *
 * A scan takes the first line that names every field of the schema. Only without AS is there
 * anything to guess, once, while the script is planned. */
#include "formats/csv.h"

#include "formats/field_names.h"
#include "formats/lines.h"
#include "io/file.h"
#include "io/input.h"

#include <glib.h>
#include <stdlib.h>

enum { MOST_RECORDS = 100, FIRST_BYTES = 16 << 10, MOST_BYTES = 16 << 20 };

/* The first records of a file. */
typedef struct {
    Arena arena;
    Buffer text;
    size_t file_bytes; /* of the text; an LF may have been added */
    bool has_ended;
    const char *delimiters; /* that may be the file's */
    size_t delimiter_count;
    CsvDialect dialect;
    CsvIndex index;
    uint32_t records[MOST_RECORDS]; /* that are not blank */
    size_t record_count;
} Head;

static void head_free(Head *head)
{
    arena_free(&head->arena);
    buffer_free(&head->text);
    field_index_free(&head->index.fields);
}

static void head_split(Head *head, size_t delimiter)
{
    head->dialect.delimiter = head->delimiters[delimiter];
    csv_index_build(&head->index, buffer_str(&head->text), head->dialect);
    head->record_count = 0;
    for (uint32_t i = 0; i < head->index.fields.line_count && head->record_count < MOST_RECORDS;
         i++)
        if (!csv_is_blank(&head->index, head->text.data, i, head->dialect.delimiter))
            head->records[head->record_count++] = i;
}

static bool head_read(Head *head, const InputFile *file, const CsvOptions *options, Error *error)
{
    *head = (Head){.delimiters = options->finds_delimiter ? ",;\t|" : &options->dialect.delimiter,
                   .delimiter_count = options->finds_delimiter ? 4 : 1,
                   .dialect = options->dialect};
    Buffer *text = &head->text;
    Stream *stream = input_peek(file, options->encoding, error);
    bool ok = stream;
    while (ok && !head->has_ended && text->size < MOST_BYTES &&
           str_count(buffer_str(text), '\n') + str_count(buffer_str(text), '\r') <
               2 * (size_t)MOST_RECORDS) {
        size_t wanted = MAX(text->size, FIRST_BYTES), got = wanted;
        ok = stream_fill(stream, buffer_reserve(text, wanted), &got, error);
        text->size += ok ? got : 0;
        head->has_ended = got < wanted;
    }
    stream_close(stream);
    if (ok && !head->has_ended && !(text->size = lines_whole_size(buffer_str(text))))
        return error_set(error, "the header of '%s' is longer than the limit of 16 MB",
                         path_shown(file->path));
    head->file_bytes = text->size;
    if (text->size && text->data[text->size - 1] != '\n')
        buffer_add_byte(text, '\n');
    return ok;
}

/* These take the number of a record among those that are not blank. */
static const uint32_t *first_field(const Head *head, size_t record)
{
    return head->index.fields.firsts + head->records[record];
}

static size_t width_of(const Head *head, size_t record)
{
    return first_field(head, record)[1] - first_field(head, record)[0];
}

static Str cell(Head *head, size_t record, size_t column)
{
    Str field = csv_raw_field(head->text.data, head->index.fields.starts,
                              *first_field(head, record) + column);
    return str_trim(csv_unquote(&head->arena, field, head->dialect, &(bool){0}));
}

/* The width without the empty cells at the end. */
static size_t reach_of(Head *head, size_t record)
{
    size_t reach = width_of(head, record);
    while (reach && !cell(head, record, reach - 1).size)
        reach--;
    return reach;
}

static bool is_spaced(const Head *head, size_t record)
{
    const uint32_t *first = first_field(head, record);
    for (size_t n = first[0] + 1; n < first[1]; n++)
        if (head->text.data[head->index.fields.starts[n]] != ' ')
            return false;
    return width_of(head, record) > 1;
}

static const char *line_of(Arena *arena, const Head *head, size_t record)
{
    const uint32_t *first = first_field(head, record), *starts = head->index.fields.starts;
    Str line = {head->text.data + starts[first[0]], starts[first[1]] - starts[first[0]]};
    return str_to_c(arena, str_trim(line));
}

/* ---- Names ---- */

static Fields names_in(Arena *arena, Head *head, size_t record, size_t count)
{
    Fields fields = {0};
    for (size_t i = 0; i < count; i++)
        LIST_ADD(arena, fields,
                 (Field){name_from_heading(arena, cell(head, record, i), i), type_of(KIND_BYTES)});
    names_make_distinct(arena, fields.items, count);
    return fields;
}

/* What is left of a name when case and spacing do not count. No name starts like it. */
static char *key_of(Arena *arena, const char *name)
{
    char *key = arena_printf(arena, " %s", name), *to = key + 1;
    for (; *name; name++)
        if (*name != '_')
            *to++ = g_ascii_tolower(*name);
    *to = 0;
    return key;
}

/* ---- With a schema ---- */

typedef struct {
    size_t found_count;
    const char *missing; /* the first field that has no column */
    bool is_ambiguous;   /* because it has several */
    Fields names;
} Match;

static Match match_names(Head *head, size_t record, const Type *schema, uint32_t *columns)
{
    static Field several;
    Match match = {.names = names_in(&head->arena, head, record, width_of(head, record))};
    GHashTable *named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < match.names.count; i++) {
        Field *column = &match.names.items[i];
        char *key = key_of(&head->arena, column->name);
        g_hash_table_insert(named, (char *)column->name, column);
        g_hash_table_insert(named, key, g_hash_table_contains(named, key) ? &several : column);
    }
    for (size_t i = 0; i < schema->field_count; i++) {
        const char *name = schema->fields[i].name;
        const Field *column = g_hash_table_lookup(named, name);
        column = column ? column : g_hash_table_lookup(named, key_of(&head->arena, name));
        match.found_count += column != NULL;
        if (column && column != &several) {
            columns[i] = (uint32_t)(column - match.names.items);
        } else if (!match.missing) {
            match.missing = name;
            match.is_ambiguous = column;
        }
    }
    g_hash_table_destroy(named);
    return match;
}

static bool fail_match(const InputFile *file, Match match, Error *error)
{
    error_set(error, "the header of '%s' has %s named %s", path_shown(file->path),
              match.is_ambiguous ? "more than one column" : "no column", match.missing);
    Buffer names = {0};
    for (size_t i = 0; i < match.names.count && names.size < 600; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", match.names.items[i].name);
    error_hint(error, "It names %s.%s", names.data,
               match.found_count ? "" : " Load a file without a header USING CSVExcelStorage().");
    buffer_free(&names);
    return false;
}

static bool find_layout(Head *head, const InputFile *file, const Type *schema, CsvLayout *layout,
                        Error *error)
{
    Match best = {0};
    for (size_t delimiter = 0; delimiter < head->delimiter_count; delimiter++) {
        head_split(head, delimiter);
        for (size_t record = 0; record < head->record_count; record++) {
            Match match = match_names(head, record, schema, layout->columns);
            if (!match.missing) {
                size_t end = head->index.fields.starts[first_field(head, record)[1]];
                *layout = (CsvLayout){head->dialect.delimiter, match.names.count, layout->columns,
                                      is_spaced(head, record), MIN(end, head->file_bytes)};
                return true;
            }
            best = !best.missing || match.found_count > best.found_count ? match : best;
        }
    }
    if (best.missing)
        return fail_match(file, best, error);
    return head->has_ended || error_set(error, "'%s' has no header in its first %d lines",
                                        path_shown(file->path), MOST_RECORDS);
}

bool csv_find_layout(Arena *arena, const InputFile *file, const CsvOptions *options,
                     const Type *schema, CsvLayout *layout, Error *error)
{
    Head head;
    *layout = (CsvLayout){options->dialect.delimiter,
                          .columns = NEW_ZEROS(arena, uint32_t, schema->field_count)};
    bool ok =
        head_read(&head, file, options, error) && find_layout(&head, file, schema, layout, error);
    head_free(&head);
    return ok;
}

/* ---- Without one ---- */

static int compare_sizes(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

/* The first record that reaches as far as most do, since a title is narrower than its table. */
static size_t guess_header(Head *head)
{
    size_t reaches[MOST_RECORDS], count = head->record_count, header = 0;
    for (size_t i = 0; i < count; i++)
        reaches[i] = reach_of(head, i);
    qsort(reaches, count, sizeof *reaches, compare_sizes);
    while (reach_of(head, header) < reaches[count / 2])
        header++;
    return header;
}

/* The one that gives the most records the width of the header. */
static size_t guess_delimiter(Head *head)
{
    size_t best = 0, best_count = 0, best_width = 0;
    for (size_t delimiter = 0; delimiter < head->delimiter_count; delimiter++) {
        head_split(head, delimiter);
        if (!head->record_count)
            continue;
        size_t header = guess_header(head), width = width_of(head, header), count = 0;
        for (size_t i = header; i < head->record_count && width > 1; i++)
            count += width_of(head, i) == width;
        if (count > best_count || (count && count == best_count && width > best_width)) {
            best = delimiter;
            best_count = count;
            best_width = width;
        }
    }
    return best;
}

static void guess_schema(FormatSetup *setup, Head *head)
{
    CsvOptions *options = setup->data;
    head_split(head, guess_delimiter(head));
    if (!head->record_count)
        return;
    size_t header = guess_header(head), count = 1;
    for (size_t i = header; i < head->record_count; i++)
        count = MAX(count, reach_of(head, i));
    Fields fields = names_in(setup->arena, head, header, MIN(count, width_of(head, header)));
    setup->schema = type_tuple(setup->arena, fields.items, fields.count);
    size_t title = str_starts_with(str_of(line_of(&head->arena, head, 0)), "sep="); /* Excel's */
    options->title = title < header ? line_of(setup->arena, head, title) : NULL;
}

bool csv_guess_schema(FormatSetup *setup)
{
    InputFiles files = {0};
    bool ok = listing_expand(setup->arena, &setup->patterns, &files, setup->error);
    for (size_t i = 0; ok && !setup->schema && i < files.count; i++) {
        Head head;
        ok = head_read(&head, &files.items[i], setup->data, setup->error);
        if (ok)
            guess_schema(setup, &head);
        head_free(&head);
    }
    return ok && (setup->schema || error_set(setup->error, "'%s' has no header to take names from",
                                             path_shown(setup->patterns.items[0])));
}
