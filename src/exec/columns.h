/* Rows of plain numbers as the vectors that operators take. Kept rows are read again and again, and
 * in this form that costs nothing; they also take about half the memory of records. */
#pragma once

#include "exec/row_store.h"

/* Zeroed, it has no rows. */
typedef struct {
    Vector **pieces;
    size_t count;
    Arena *arenas; /* one for each thread */
    size_t arena_count;
} Columns;

bool columns_suit(const Type *rows);
/* The blocks are in memory. Returns the bytes that the columns hold. */
size_t columns_fill(Columns *columns, Operator *op, Arena *arena, const RecordLayout *layout,
                    const Blocks *blocks);
void columns_emit(const Columns *columns, Operator *source);
void columns_free(Columns *columns);
