/* Pig's JsonLoader and elephant-bird's. Both read one object from each line. */
#include "base/simd_wide.h"
#include "data/nested.h"
#include "data/value.h"
#include "formats/json_columns.h"
#include "formats/lines.h"
#include "formats/pig_schema.h"
#include "syntax/parser.h"

enum { MOST_BATCH_FIELDS = 1 << 20 };

typedef struct {
    LinePiece piece;
    JsonIndex index;
    JsonShape *shape;
    JsonAt line; /* the next to read; JSON_NONE until the piece has been read */
    /* Of the batch: where field f of row r is, at f * step + r. */
    JsonAt *fields;
} THREAD_ALIGNED Reader;

typedef struct {
    Lines *lines;
    Reader *readers;
    size_t reader_count;
    const Type *type; /* a tuple, or the map that is elephant-bird's only field */
    size_t width, step;
} Scan;

#define ONE_PER_LINE                                                                               \
    "Each line must hold one whole object, nested at most 500 deep; `jq -c` rewrites a file so."
static const Cause cause_nulls = {"a line that is not a JSON object gave nulls", ONE_PER_LINE};
static const Cause cause_skipped = {"a line that is not a JSON object was skipped", ONE_PER_LINE};

static void close_scan(void *state)
{
    Scan *scan = state;
    for (size_t i = 0; i < scan->reader_count; i++)
        json_index_free(&scan->readers[i].index);
}

static void *open_scan(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                       size_t *piece_count)
{
    const Settings *settings = setup->settings;
    const Type *type = setup->data;
    size_t width = MAX(type->field_count, 1);
    Scan *scan = NEW(arena, Scan);
    *scan = (Scan){lines_open(arena, files, NULL, settings, piece_count),
                   NEW_ZEROS(arena, Reader, settings->threads), settings->threads, type, width,
                   /* Odd, so that the fields of a row do not compete for one set of the cache. */
                   (MIN(settings->batch_rows, divide_up(MOST_BATCH_FIELDS, width)) - 1) | 1};
    arena_defer(arena, close_scan, scan);
    return scan;
}

static bool claim_piece(void *state, Context *context, bool *claimed)
{
    Scan *scan = state;
    scan->readers[context->thread].line = JSON_NONE;
    return lines_claim(scan->lines, context, claimed);
}

static bool read_piece(const Scan *scan, Reader *reader, Context *context)
{
    LinePiece *piece = &reader->piece;
    if (!lines_read(scan->lines, context, piece))
        return false;
    json_index_build(&reader->index, (Str){piece->text, piece->size}, simd_best_level());
    if (reader->index.has_carriage_return) {
        lines_normalize(piece);
        json_index_build(&reader->index, (Str){piece->text, piece->size}, simd_best_level());
    }
    if (!reader->shape) {
        reader->shape = json_shape(context->lasting, scan->type);
        reader->fields = NEW_ARRAY(context->lasting, JsonAt, scan->width * scan->step);
    }
    reader->line = JSON_FIRST_LINE;
    return true;
}

static bool pass_bad_line(Reader *reader, Context *context, const Cause *cause)
{
    const JsonIndex *index = &reader->index;
    const char *start = index->text + index->ends[reader->line];
    while (json_token(index, ++reader->line) != '\n')
        continue;
    Str line = str_between(start, index->text + index->ends[reader->line] - 1);
    return (!line.size && cause == &cause_skipped) ||
           context_note(context, cause, value_text(KIND_BYTES, line));
}

static bool next_tuples(void *state, Context *context, size_t *row_count)
{
    const Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    if (!reader->line && !read_piece(scan, reader, context))
        return false;
    JsonIndex *index = &reader->index;
    size_t row = 0, step = scan->step;
    if (reader->line < index->last)
        memset(reader->fields, JSON_NONE, scan->width * step * sizeof(JsonAt));
    for (; row < step && reader->line < index->last; row++) {
        JsonAt *fields = reader->fields + row, line = reader->line;
        bool matched;
        JsonAt end =
            json_match_line(context->arena, index, reader->shape, line, fields, step, &matched);
        if (UNLIKELY(!end)) {
            for (size_t i = 0; i < scan->width; i++)
                fields[i * step] = JSON_NONE;
            if (!pass_bad_line(reader, context, &cause_nulls))
                return false;
            continue;
        }
        if (!matched && !json_match_in_order(context, index, reader->shape, line, fields, step))
            return false;
        reader->line = end;
    }
    *row_count = row;
    return true;
}

static bool next_maps(void *state, Context *context, size_t *row_count)
{
    const Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    if (!reader->line && !read_piece(scan, reader, context))
        return false;
    JsonIndex *index = &reader->index;
    for (*row_count = 0; *row_count < scan->step && reader->line < index->last;) {
        JsonAt line = reader->line,
               end = json_is_object(index, line) ? json_check(index, line, 0) : JSON_NONE;
        if (end && json_token(index, end) == '\n') {
            reader->fields[(*row_count)++] = line;
            reader->line = end;
        } else if (!pass_bad_line(reader, context, &cause_skipped)) {
            return false;
        }
    }
    return true;
}

static Vector *read_column(void *state, Context *context, size_t field, const uint32_t *rows,
                           size_t count)
{
    const Scan *scan = state;
    const Reader *reader = &scan->readers[context->thread];
    if (field >= scan->width)
        return vector_nulls(context->arena, type_of(KIND_NULL), count);
    const JsonAt *values = reader->fields + field * scan->step;
    if (rows) {
        JsonAt *chosen = NEW_ARRAY(context->arena, JsonAt, count);
        for (size_t i = 0; i < count; i++)
            chosen[i] = values[rows[i]];
        values = chosen;
    }
    const JsonShape *shape = reader->shape;
    return json_column(context, &reader->index,
                       scan->type->kind == KIND_TUPLE ? json_shape_field(shape, field) : shape,
                       values, count);
}

static Vector *read_open_rows(void *state, Context *context, const uint32_t *rows, size_t count)
{
    Vector *maps = read_column(state, context, 0, rows, count);
    if (!maps)
        return NULL;
    Vector *boxed = vector_boxed(context->arena, maps);
    return list_of_columns(context->arena, KIND_OPEN_TUPLE, &boxed, 1, count, boxed);
}

static bool prepare_tuples(FormatSetup *setup)
{
    const Type *stored;
    if (setup->option_count > 1)
        return error_set(setup->error, "JsonLoader takes one option, the schema");
    if (setup->option_count
            ? !(stored = parse_schema_text(setup->arena, setup->options[0], setup->error))
            : !pig_schema_find(setup, &stored))
        return false;
    if (!stored && !(stored = setup->schema)) {
        error_set(setup->error, "JsonLoader needs a schema, and there is no .pig_schema file");
        return error_hint(setup->error,
                          "Name the fields, as in JsonLoader('id:int, name:chararray').");
    }
    setup->data = (void *)stored;
    return pig_schema_apply(setup, stored);
}

static bool prepare_maps(FormatSetup *setup)
{
    const char *setting = settings_get(setup->settings, "elephantbird.jsonloader.nestedLoad");
    bool nests = setting && str_is_ignoring_case(str_of(setting), "true");
    for (size_t i = 0; i < setup->option_count; i++) {
        Str option = str_trim(str_of(setup->options[i]));
        if (str_is(option, "-nestedLoad") || str_is(option, "-nestedLoad=true"))
            nests = true;
        else if (option.size && !str_is(option, "-nestedLoad=false"))
            return error_set(setup->error, "this JsonLoader has no option %s, only -nestedLoad",
                             setup->options[i]);
    }
    const Type *map =
        nests ? type_of(KIND_MAP) : type_holding(setup->arena, KIND_MAP, type_of(KIND_CHARARRAY));
    setup->data = (void *)map;
    setup->schema = schema_of_tagged_values(setup->arena, setup->schema);
    return true;
}

const Format json_loader = {"JsonLoader",
                            &(const Loader){prepare_tuples, open_scan, claim_piece, next_tuples,
                                            read_column, .can_skip = true}};
const Format elephant_bird_json = {"com.twitter.elephantbird.pig.load.JsonLoader",
                                   &(const Loader){prepare_maps, open_scan, claim_piece, next_maps,
                                                   read_column, read_open_rows, .can_skip = true}};
