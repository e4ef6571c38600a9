#include "formats/line_fields.h"

#include "data/nested.h"

typedef struct {
    const Str *fields; /* of the batch, row after row */
} THREAD_ALIGNED Reader;

typedef struct {
    void *lines;
    const LineOptions *options;
    Reader *readers;
} Scan;

void *line_fields_open(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                       size_t *piece_count)
{
    Scan scan = {delimited_open(setup, files, arena, piece_count), setup->data,
                 NEW_ZEROS(arena, Reader, setup->settings->threads)};
    return CLONE(arena, &scan);
}

bool line_fields_claim(void *state, Context *context, bool *claimed)
{
    return delimited_claim(((Scan *)state)->lines, context, claimed);
}

bool line_fields_next(void *state, Context *context, size_t *row_count)
{
    const Scan *scan = state;
    do {
        if (!delimited_next(scan->lines, context, row_count))
            return false;
        if (!*row_count)
            return true;
        const Vector *lines = delimited_column(scan->lines, context, 0, NULL, *row_count);
        Str *fields = NEW_ARRAY(context->arena, Str, *row_count * scan->options->width);
        scan->readers[context->thread].fields = fields;
        if (!lines ||
            !scan->options->split(scan->options, context, lines->texts, row_count, fields))
            return false;
    } while (!*row_count);
    return true;
}

Vector *line_fields_column(void *state, Context *context, size_t field, const uint32_t *rows,
                           size_t count)
{
    const Scan *scan = state;
    size_t width = scan->options->width;
    if (field >= width)
        return vector_nulls(context->arena, type_of(KIND_BYTES), count);
    const Str *fields = scan->readers[context->thread].fields;
    Vector *out = vector_new(context->arena, KIND_BYTES, count);
    for (size_t i = 0; i < count; i++) {
        Str text = fields[(rows ? rows[i] : i) * width + field];
        out->valid[i] = text.data != NULL;
        out->texts[i] = text.data ? text : STR_EMPTY;
    }
    return out;
}

Vector *line_fields_rows(void *state, Context *context, const uint32_t *rows, size_t count)
{
    size_t width = ((const Scan *)state)->options->width;
    Vector **columns = NEW_ARRAY(context->arena, Vector *, width);
    for (size_t i = 0; i < width; i++)
        columns[i] = line_fields_column(state, context, i, rows, count);
    return list_of_columns(context->arena, KIND_OPEN_TUPLE, columns, width, count,
                           vector_new(context->arena, KIND_BYTES, 0));
}
