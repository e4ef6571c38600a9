/* A relation that has one row whatever the data: what a SELECT without FROM reads, and what keeps
 * the group of all rows from vanishing when there are none. */
#include "formats/format.h"

typedef struct {
    bool claimed, read;
} Progress;

static void *open_row(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                      size_t *piece_count)
{
    *piece_count = 1;
    return NEW(arena, Progress);
}

static bool claim_row(void *scan, Context *context, bool *claimed)
{
    Progress *progress = scan;
    *claimed = !progress->claimed;
    progress->claimed = true;
    return true;
}

static bool next_row(void *scan, Context *context, size_t *row_count)
{
    Progress *progress = scan;
    *row_count = !progress->read;
    progress->read = true;
    return true;
}

static Vector *null_column(void *scan, Context *context, size_t field, const uint32_t *rows,
                           size_t count)
{
    return vector_nulls(context->arena, type_of(KIND_BYTES), count);
}

const Format one_row = {"OneRow",
                        &(const Loader){NULL, open_row, claim_row, next_row, null_column}};
