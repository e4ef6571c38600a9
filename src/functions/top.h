/* Functions that pick the best tuples of a bag by one field. Of equal tuples the earlier wins. */
#pragma once

#include "functions/function.h"

typedef struct {
    size_t bag;   /* which argument it is */
    size_t limit; /* 0 unless it and the column are the same for all rows */
    size_t column;
    bool descending;
    bool nulls_last; /* in either direction; otherwise null is the smallest value */
} Ranking;

/* NULL if the function is not of this family. */
const Ranking *ranking_of(const BoundFunction *bound);
