/* ORDER and RANK. */
#pragma once

#include "exec/holder.h"
#include "exec/sorted_rows.h"

typedef struct {
    Holder holder;             /* with a sorted_rows_store() */
    int64_t rows_before, rank; /* at the end of the last range */
} Sorter;

/* Gives the held rows in the order of their keys. */
MUST_USE bool sorter_produce(Operator *op, Worker *worker);
