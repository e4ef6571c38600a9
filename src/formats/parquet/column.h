/* Reads rows of one column chunk, going forward only. Rows that are passed over cost little, and
 * whole pages of them nothing, unless the column is in a list. */
#pragma once

#include "formats/parquet/pages.h"

/* One column of a batch. It is valid until the next read. */
typedef struct {
    size_t count;
    const uint8_t *repetitions, *definitions; /* NULL where the leaf has no such levels */
    void *values;                             /* of those that are not null, as a vector's data */
    size_t value_count;
} Entries;

/* Zeroed at first. */
typedef struct {
    Pages pages;
    Page page;               /* what is left of it */
    uint64_t row, row_count; /* the next, and all of the chunk */
    Buffer page_repetitions; /* all of the page's, since they say where rows end */
    Buffer repetitions, definitions, values;
    Entries entries;
} ColumnReader;

void column_start(ColumnReader *column, PageSource source, const ParquetLeaf *leaf,
                  ParquetChunk chunk, uint64_t row_count);
/* Sets the column's `entries`. */
MUST_USE bool column_read(ColumnReader *column, Context *context, uint64_t first_row,
                          size_t row_count);
void column_free(ColumnReader *column);
