/* Reads lines of fields with one byte between them and no quoting. These are the parts of a Loader
 * whose setup has DelimitedOptions at the start of its `data`. */
#pragma once

#include "formats/format.h"

typedef struct {
    char delimiter;       /* LF for lines of one field, which is then never null */
    const char *encoding; /* may be NULL */
    enum { TAG_NONE, TAG_NAME, TAG_PATH } tag; /* of the file, as a first field */
    bool skips_header;
} DelimitedOptions;

/* Reads what delimited_offer() hands it, and no files. */
extern const Format pig_streaming;

/* Gives the rows no schema unless AS did. */
void delimited_prepare(FormatSetup *setup);
void *delimited_open(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                     size_t *piece_count);
bool delimited_claim(void *state, Context *context, bool *claimed);
/* In place of a claim; see lines_offer(). */
void delimited_offer(void *state, Context *context, Buffer *text, const InputFile *source,
                     uint64_t lines_before);
bool delimited_next(void *state, Context *context, size_t *row_count);
Vector *delimited_column(void *state, Context *context, size_t field, const uint32_t *rows,
                         size_t count);
Vector *delimited_rows(void *state, Context *context, const uint32_t *rows, size_t count);
