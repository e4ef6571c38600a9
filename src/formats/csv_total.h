/* The row of sums that a spreadsheet has at its foot. It is never dropped, since "Total" may be
 * data.
 */
#pragma once

#include "formats/csv_index.h"

typedef struct {
    bool is_found;
    size_t record, column; /* of its label */
} CsvTotal;

/* Looks among the last few records, for one whose first value is such a label. */
CsvTotal csv_find_total(Arena *arena, const CsvIndex *index, const char *text, CsvDialect dialect);
