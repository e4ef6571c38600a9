/* Takes a batch of rows apart into the levels and plain values of each column. These wait, as
 * bytes, until there are enough for a row group. */
#pragma once

#include "data/context.h"
#include "formats/cursor.h"
#include "formats/parquet/layout.h"

/* One column of one batch. */
typedef struct {
    size_t row_count, value_count;
    Str repetitions, definitions; /* a byte for each entry; the first is empty outside lists */
    Str values;
} Shred;

/* Appends a Shred for each column; for large rows, several such sets. */
MUST_USE bool shred_rows(Context *context, const Layout *layout, const Type *type,
                         const Vector *rows, Buffer *out);
Shred shred_take(Cursor *cursor);
