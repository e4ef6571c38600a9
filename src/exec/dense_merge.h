/* Merges the threads' arrays of groups, a stretch of keys at a time, and gives the results in the
 * order of the keys. */
#pragma once

#include "exec/aggregator.h"
#include "exec/dense_groups.h"

/* There is an array for each thread, and `range` has the keys of all. */
void dense_groups_emit(Operator *op, const Aggregator *aggregator, const DenseGroups *arrays,
                       KeyRange range);
