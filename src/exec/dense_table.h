/* One side of a join whose keys are distinct whole numbers that lie close together, as ids do.
 *
 * A key less the lowest is an index into an array of rows, so nothing is encoded, hashed or
 * compared, and the table is a fraction of the size of a JoinTable. Any thread may read it. */
#pragma once

#include "exec/row_store.h"
#include "exec/whole_keys.h"

typedef struct {
    KeyRange range;
    Vector *numbers; /* of the row for each key, and then NO_ROW; NULL without a table */
    Vector *rows;    /* their text is a view of the blocks */
    bool *has_nulls; /* for each of their fields */
    Arena arena;
} DenseTable;

/* Whether such keys and rows can be held at all. */
bool dense_table_suits(const Type *parts, const Type *rows, const Demand *demand);
/* The blocks are in memory, and `range` is that of their keys. Returns whether they suit a table.
 */
bool dense_table_build(Operator *op, const Type *parts, const RecordLayout *layout,
                       const Blocks *blocks, KeyRange range, DenseTable *table);
/* The number of each key's row, or NO_ROW. */
uint32_t *dense_table_find(const DenseTable *table, Arena *arena, const Vector *keys);
Vector *dense_table_take(const DenseTable *table, Arena *arena, const uint32_t *numbers,
                         size_t count);
void dense_table_free(DenseTable *table);
