/* ParquetLoader. A piece is a range of rows in a row group. Its thread reads a column only when a
 * batch asks for it, and keeps its place in each for as long as its pieces are of the same group.
 */
#include "formats/options.h"
#include "formats/parquet/assemble.h"
#include "formats/parquet/pruning.h"
#include "formats/pig_schema.h"
#include "io/file.h"
#include "syntax/parser.h"

#include <stdlib.h>

enum { MOST_BATCH_BYTES = 8 << 20, LEAST_SHARED_BYTES = 16 << 10 };

typedef struct {
    const Type *type; /* with the names that files are searched for; AS may give others */
    bool is_requested, by_position;
} Load;

/* A file that is being cut or read. Only claims, which take turns, change its count. */
typedef struct {
    ParquetFile *file;
    FileReading reading;
    size_t *order;    /* its columns, as they come in a row group */
    bool stays_whole; /* see piece_rows() */
    size_t user_count;
} OpenFile;

typedef struct {
    OpenFile *open;
    FileReader *bytes; /* of that file; NULL until they are needed */
    const ParquetGroup *group;
    bool has_started;        /* its columns are in that group */
    uint64_t row, end;       /* of the batch, and of the piece */
    size_t count, most_rows; /* of the batch */
    LIST(ColumnReader) columns;
} THREAD_ALIGNED Reader;

typedef struct {
    const FormatSetup *setup;
    InputFiles files;
    size_t next_file;
    OpenFile *open; /* NULL between files */
    size_t group;
    uint64_t row;
    Reader *readers;
} Scan;

static const Cause cause_lacking = {"a Parquet file lacks a field, which gave nulls",
                                    "Without a schema, DESCRIBE shows the fields that it has."};

static bool fail_in(const InputFile *file, Error *error)
{
    return error_prefix(error, "'%s' does not fit the schema: ", path_shown(file->path));
}

/* ---- The schema ---- */

/* The fields of all files. */
static const Type *type_of_files(const FormatSetup *setup, Error *error)
{
    InputFiles files = {0};
    if (!listing_expand(setup->arena, &setup->patterns, &files, error))
        return NULL;
    if (!files.count)
        error_set(error, "'%s' has no file to take the Parquet schema from",
                  path_shown(setup->patterns.items[0]));
    const Type *type = NULL;
    Str known = STR_EMPTY;
    for (size_t i = 0; i < files.count; i++) {
        ParquetFile *file = parquet_read_footer(&files.items[i], error);
        if (!file)
            return NULL;
        ParquetSchema schema;
        Str elements = file->footer.values[FOOTER_SCHEMA];
        if (!str_equal(elements, known)) { /* once more, into memory that lasts */
            known = str_copy(setup->arena, elements);
            parquet_schema_read(setup->arena, thrift_structs(&file->footer, FOOTER_SCHEMA),
                                &schema);
            type = type ? parquet_type_union(setup->arena, type, schema.row.type, error)
                        : schema.row.type;
        }
        parquet_free(file);
        if (!type) {
            fail_in(&files.items[i], error);
            error_hint(error, "Give the type for all files, as in ParquetLoader('id:chararray').");
            return NULL;
        }
    }
    return type;
}

static bool has_untyped_part(const Type *type)
{
    bool found = kind_is_untyped(type->kind) || (type->element && has_untyped_part(type->element));
    for (size_t i = 0; i < type->field_count && !found; i++)
        found = has_untyped_part(type->fields[i].type);
    return found;
}

/* Where AS takes a time for a number, the files must be asked for that. */
static const Type *with_declared_numbers(Arena *arena, const Type *stored, const Type *declared)
{
    Field *fields = arena_copy(arena, stored->fields, stored->field_count * sizeof *fields);
    for (size_t i = 0; i < stored->field_count; i++)
        if (fields[i].type->kind == KIND_DATETIME && kind_is_number(type_field(declared, i)->kind))
            fields[i].type = type_field(declared, i);
    return type_tuple(arena, fields, stored->field_count);
}

static bool prepare_load(FormatSetup *setup)
{
    Arena *arena = setup->arena;
    const char *requested = option_at(setup, 0, "");
    size_t by_position;
    if (!options_count(setup, 0, 2, "ParquetLoader([schema [, 'true' to match by position]])") ||
        !option_word(setup, 1, (const char *const[]){"false", "true", NULL}, &by_position))
        return false;
    const Type *type = *requested ? parse_schema_text(arena, requested, setup->error)
                                  : type_of_files(setup, setup->error);
    if (!type)
        return false;
    /* Files that are not there yet, or are damaged, are left for the scan to report. */
    const Type *stored =
        *requested && has_untyped_part(type) ? type_of_files(setup, &(Error){0}) : NULL;
    if (stored)
        type = parquet_type_filled(arena, type, stored, by_position);
    if (!pig_schema_apply(setup, type))
        return error_hint(setup->error, "To pick fields by name, write ParquetLoader('a, b').");
    Load load = {with_declared_numbers(arena, type, setup->schema), *requested, by_position};
    setup->data = CLONE(arena, &load);
    return true;
}

/* ---- Cutting files ---- */

static void let_go(OpenFile **open)
{
    if (*open && !--(*open)->user_count)
        parquet_free((*open)->file);
    *open = NULL;
}

static void close_scan(void *state)
{
    Scan *scan = state;
    let_go(&scan->open);
    for (size_t i = 0; i < scan->setup->settings->threads; i++) {
        Reader *reader = &scan->readers[i];
        reader_close(reader->bytes);
        let_go(&reader->open);
        for (size_t column = 0; column < reader->columns.count; column++)
            column_free(&reader->columns.items[column]);
    }
}

static void *open_scan(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                       size_t *piece_count)
{
    Scan *scan = NEW(arena, Scan);
    *scan = (Scan){setup, *files, .readers = NEW_ZEROS(arena, Reader, setup->settings->threads)};
    arena_defer(arena, close_scan, scan);
    *piece_count = 0;
    for (size_t i = 0; i < files->count; i++)
        *piece_count +=
            1 + files->items[i].size / MIN(setup->settings->piece_bytes, LEAST_SHARED_BYTES);
    return scan;
}

static int compare_columns(const void *a, const void *b, void *columns)
{
    size_t x = ((const ParquetLeaf **)columns)[*(const size_t *)a]->index;
    size_t y = ((const ParquetLeaf **)columns)[*(const size_t *)b]->index;
    return (x > y) - (x < y);
}

static bool start_file(Scan *scan, Context *context)
{
    const Load *load = scan->setup->data;
    const InputFile *input = &scan->files.items[scan->next_file++];
    ParquetFile *file = parquet_read_footer(input, context->error);
    if (!file)
        return false;
    OpenFile *open = scan->open = CLONE(&file->arena, (&(OpenFile){file, .user_count = 1}));
    FileReading *reading = &open->reading;
    scan->group = scan->row = 0;
    if (!parquet_match(&file->arena, &file->schema.row, load->type, scan->setup->demand,
                       load->by_position, reading, context->error))
        return fail_in(input, context->error);
    open->stays_whole = !path_is_local(input->path);
    open->order = NEW_ARRAY(&file->arena, size_t, reading->columns.count);
    for (size_t i = 0; i < reading->columns.count; i++) {
        open->order[i] = i;
        open->stays_whole |= reading->columns.items[i]->most_repetition > 0;
    }
    qsort_r(open->order, reading->columns.count, sizeof *open->order, compare_columns,
            reading->columns.items);
    context->subject = reading->lacking;
    Str shown = str_copy(context->arena, str_of(path_shown(input->path)));
    return parquet_list_groups(file, context->error) &&
           (!reading->lacking || !load->is_requested ||
            context_note(context, &cause_lacking, (Value){KIND_CHARARRAY, .text = shown}));
}

/* Rows of lists or of remote files are slow to pass over, so their groups are cut only if there are
 * too few. */
static uint64_t piece_rows(const Scan *scan, uint64_t rows_left)
{
    const Settings *settings = scan->setup->settings;
    size_t group_count = MAX(scan->open->file->groups.count, scan->files.count);
    uint64_t most = divide_up(settings->piece_bytes, 2);
    if (group_count < settings->threads) {
        uint64_t rows = scan->open->file->groups.items[scan->group].row_count;
        uint64_t share = MAX(divide_up(rows, settings->threads), settings->batch_rows);
        most = scan->open->stays_whole ? share : MIN(most, share);
    } else if (scan->open->stays_whole) {
        return rows_left;
    }
    return divide_up(rows_left, divide_up(rows_left, most));
}

static bool claim_piece(void *state, Context *context, bool *claimed)
{
    Scan *scan = state;
    while (!scan->open || scan->group == scan->open->file->groups.count) {
        let_go(&scan->open);
        if (!(*claimed = scan->next_file < scan->files.count))
            return true;
        if (!start_file(scan, context))
            return false;
    }
    Reader *reader = &scan->readers[context->thread];
    const ParquetGroup *group = &scan->open->file->groups.items[scan->group];
    reader->has_started &= reader->group == group;
    if (reader->open != scan->open) {
        reader_close(reader->bytes);
        reader->bytes = NULL;
    }
    scan->open->user_count++;
    let_go(&reader->open);
    reader->open = scan->open;
    reader->group = group;
    reader->row = scan->row;
    reader->count = 0;
    reader->end = scan->row += piece_rows(scan, group->row_count - scan->row);
    if (scan->row == group->row_count) {
        scan->group++;
        scan->row = 0;
    }
    return *claimed = true;
}

/* ---- Reading pieces ---- */

/* A request to a remote store takes as long as megabytes do. */
static size_t least_read_bytes(const OpenFile *open)
{
    enum { LOCAL_BYTES = 32 << 10, REMOTE_BYTES = 32 << 20 /* for all columns */ };
    return path_is_local(open->file->input->path)
               ? LOCAL_BYTES
               : MAX(LOCAL_BYTES, REMOTE_BYTES / open->reading.columns.count);
}

static bool start_group(Reader *reader, Context *context)
{
    const OpenFile *open = reader->open;
    const ParquetGroup *group = reader->group;
    Cursor chunks = cursor_over(group->chunks);
    double bytes = 1;
    if (!reader->bytes &&
        !(reader->bytes = reader_open(open->file->input, READ_SPOTS, context->error)))
        return false;
    PageSource source = {open->file, reader->bytes, least_read_bytes(open)};
    while (reader->columns.count < open->reading.columns.count)
        LIST_ADD(context->lasting, reader->columns, (ColumnReader){0});
    for (size_t i = 0, passed = 0; i < open->reading.columns.count; i++) {
        const ParquetLeaf *leaf = open->reading.columns.items[open->order[i]];
        for (; passed < leaf->index; passed++)
            thrift_read(&chunks);
        ParquetChunk chunk;
        if (!parquet_read_chunk(open->file, group, (Cursor[]){chunks}, leaf, &chunk,
                                context->error))
            return false;
        column_start(&reader->columns.items[open->order[i]], source, leaf, chunk, group->row_count);
        bytes += (double)chunk.plain_bytes + (double)chunk.entry_count * sizeof(int64_t);
    }
    double rows = MOST_BATCH_BYTES * (double)group->row_count / bytes;
    reader->most_rows = (size_t)MAX(1, MIN(rows, (double)context->settings->batch_rows));
    return reader->has_started = true;
}

/* A condition that can fail must still see the rows that those after it would reject. */
static bool is_rejected(const FormatSetup *setup, const Reader *reader, Arena *arena)
{
    for (size_t i = 0; i < setup->condition_count; i++) {
        const Expr *condition = setup->conditions[i];
        size_t field = pruning_field(condition);
        if (condition->flags & (EXPR_CAN_FAIL | EXPR_VOLATILE))
            break;
        const Reading *reading = field == SIZE_MAX ? NULL : &reader->open->reading.row.parts[field];
        if (!reading || !reading->field || !reading->field->leaf)
            continue;
        const Pages *pages = &reader->columns.items[reading->first_column].pages;
        if (pruning_rejects(arena, condition, pages->leaf, &pages->chunk))
            return true;
    }
    return false;
}

static bool next_batch(void *state, Context *context, size_t *row_count)
{
    const Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    if (!reader->has_started && !start_group(reader, context))
        return false;
    if (!reader->count && is_rejected(scan->setup, reader, context->arena))
        reader->end = reader->row;
    reader->row += reader->count;
    *row_count = reader->count = MIN(reader->end - reader->row, reader->most_rows);
    return true;
}

static Vector *read_field(void *state, Context *context, size_t field, const uint32_t *rows,
                          size_t count)
{
    Reader *reader = &((Scan *)state)->readers[context->thread];
    const Reading *reading = &reader->open->reading.row.parts[field];
    for (size_t i = 0; i < reading->column_count; i++)
        if (!column_read(&reader->columns.items[reading->first_column + i], context, reader->row,
                         reader->count))
            return NULL;
    Vector *all = parquet_assemble(context, reading, reader->columns.items, reader->count);
    return rows ? vector_take(context->arena, all, rows, count) : all;
}

const Format parquet_loader = {
    "ParquetLoader", &(const Loader){prepare_load, open_scan, claim_piece, next_batch, read_field}};
