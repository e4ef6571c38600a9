/* One side of a join whose keys are distinct whole numbers that lie close together, as ids do.
 *
 * A key less the lowest is an index into an array of rows, so nothing is encoded, hashed or
 * compared, and the table is a fraction of the size of a JoinTable. Any thread may read it, with
 * whole_keys_find(). */
#pragma once

#include "exec/row_store.h"
#include "exec/whole_keys.h"

typedef struct {
    int64_t lowest;
    uint64_t width;
    uint32_t *rows; /* NO_ROW for an absent key, and once more at `width`; NULL without a table */
} DenseTable;

/* `parts` is the type of the keys, and the blocks are in memory. Returns the records, in `arena`
 * like the table; or NULL if they do not suit one. */
const char **dense_table_build(Run *run, Worker *worker, const Type *parts, const Blocks *blocks,
                               Arena *arena, DenseTable *table);
