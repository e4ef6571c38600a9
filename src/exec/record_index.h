/* A pointer to every record of some blocks, in their order, with a word made from its key: what a
 * sort or a join table is built from. */
#pragma once

#include "exec/row_store.h"

typedef struct {
    SortItem *items, *spare;
    size_t count;
    Arena *arenas; /* for each thread: the records that were read back */
    Arena arena;
} RecordIndex;

/* Words are by `plan`, or without one, hashes. Returns whether `op` is still wanted; free it either
 * way.
 */
bool record_index_build(Operator *op, const Blocks *blocks, const SortPlan *plan,
                        RecordIndex *index);
void record_index_drop_spare(Run *run, RecordIndex *index);
void record_index_free(Run *run, RecordIndex *index);
