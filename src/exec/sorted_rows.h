/* Gives the records of a store in the order of their keys, and equal ones in the order of the
 * input.
 *
 * What fits in memory is sorted at once. A store that has spilled is first cut into ranges of keys,
 * by a sample, and each range is treated in the same way. */
#pragma once

#include "exec/row_store.h"

typedef struct {
    const SortItem *items; /* the word is 1 where the key repeats the one before */
    size_t count;
    size_t rows_in_batch; /* for rows of the average size */
    Stretch stretch;
} SortedRange;

RowStore *sorted_rows_store(Run *run);
/* Returns whether to go on. */
typedef bool SortedVisit(Operator *op, const SortedRange *range);
/* With `may_cut_keys`, the records of one key may come in several ranges. May free `*store`, and
 * set it to NULL. */
MUST_USE bool sorted_rows_visit(Operator *op, Worker *worker, RowStore **store, bool may_cut_keys,
                                SortedVisit *visit);
