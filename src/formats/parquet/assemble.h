/* Builds vectors from the levels and values of columns. */
#pragma once

#include "formats/parquet/column.h"
#include "formats/parquet/matching.h"

/* A field of `row_count` rows, whose columns have been read. The vector casts to the reading's
 * type. NULL on failure. */
Vector *parquet_assemble(Context *context, const Reading *field, const ColumnReader *columns,
                         size_t row_count);
