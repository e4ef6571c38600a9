/* The encodings that are read by turning a whole page into plain values first: differences of
 * numbers, of lengths or of prefixes, and values split into their bytes. */
#pragma once

#include "formats/parquet/schema.h"

/* Fills `out` from the values of a page of `entry_count` entries, or leaves a problem in the
 * cursor, as it does for any other encoding. */
void page_expand(const ParquetLeaf *leaf, int64_t encoding, Cursor *values, size_t entry_count,
                 Buffer *out);
