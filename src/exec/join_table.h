/* The records of one side of a join, found by key.
 *
 * Pointers to the records are sorted by hash, and a directory over the top bits of the hash says
 * where to look. It has no chains, and rows with one key lie together, in the order of the input.
 * Once built, any thread may probe it. */
#pragma once

#include "exec/record_index.h"

typedef struct {
    RecordIndex index;
    uint64_t *directory;
    unsigned bits;
} JoinTable;

#define NO_MATCH SIZE_MAX

/* Returns whether `op` is still wanted; free the table either way. */
bool join_table_build(Operator *op, const Blocks *blocks, JoinTable *table);
/* Writes for each hash the first item that has it, or NO_MATCH. Keys are still to be compared. */
void join_table_probe(const JoinTable *table, const uint64_t *hashes, size_t count, size_t *firsts);
void join_table_free(Run *run, JoinTable *table);
