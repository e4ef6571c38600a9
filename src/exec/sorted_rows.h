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

/* How many of some sorted keys are less than `key`. */
static inline size_t sorted_keys_below(const Str *keys, size_t count, Str key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (str_compare(keys[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

RowStore *sorted_rows_store(Run *run);
/* Returns whether to go on. */
typedef bool SortedVisit(Operator *op, const SortedRange *range);
/* With `may_cut_keys`, the records of one key may come in several ranges. May free `*store`, and
 * set it to NULL. */
MUST_USE bool sorted_rows_visit(Operator *op, Worker *worker, RowStore **store, bool may_cut_keys,
                                SortedVisit *visit);
