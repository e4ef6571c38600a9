/* Gives the records of a store in the order of their keys, and equal ones in the order of the
 * input.
 *
 * What fits in memory is sorted at once. A store that has spilled is first cut into ranges of keys,
 * by a sample, and the ranges are then sorted one after another. */
#pragma once

#include "exec/row_store.h"

typedef struct {
    const SortItem *items; /* the word is 1 where the key repeats the one before */
    size_t count;
    size_t rows_in_batch; /* for rows of the average size */
    size_t round, round_count;
} SortedRange;

RowStore *sorted_rows_store(Run *run);
/* Returns whether to go on. */
typedef bool SortedVisit(Operator *op, const SortedRange *range);
/* With `may_cut_keys`, the records of one key may come in several ranges. `*store` may be replaced.
 */
void sorted_rows_visit(Operator *op, RowStore **store, bool may_cut_keys, SortedVisit *visit);
