/* The scan of loaders that take each line apart in a way of their own. These are the parts of a
 * Loader whose setup has LineOptions at the start of its `data`. */
#pragma once

#include "formats/delimited.h"

typedef struct LineOptions LineOptions;

struct LineOptions {
    DelimitedOptions lines; /* with LF as the delimiter */
    size_t width;
    /* Writes `width` fields for each line that is a row, and sets `*count` to the number of those.
     * A null field has NULL as its data. */
    bool (*split)(const LineOptions *options, Context *context, const Str *lines, size_t *count,
                  Str *fields);
};

void *line_fields_open(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                       size_t *piece_count);
bool line_fields_claim(void *state, Context *context, bool *claimed);
bool line_fields_next(void *state, Context *context, size_t *row_count);
Vector *line_fields_column(void *state, Context *context, size_t field, const uint32_t *rows,
                           size_t count);
Vector *line_fields_rows(void *state, Context *context, const uint32_t *rows, size_t count);

#define LINE_FIELDS_LOADER(prepare)                                                                \
    &(const Loader)                                                                                \
    {                                                                                              \
        prepare, line_fields_open, line_fields_claim, line_fields_next, line_fields_column,        \
            line_fields_rows, .can_skip = true                                                     \
    }
