/* Writes one column of a row group: pages of the first version, after a dictionary where that makes
 * them smaller. */
#pragma once

#include "formats/parquet/shred.h"

enum { MOST_BOUND_BYTES = 64 };

typedef struct {
    uint32_t size;
    char bytes[MOST_BOUND_BYTES];
} Bound;

/* What the footer says of a chunk. */
typedef struct {
    uint64_t row_count, entry_count, null_count;
    uint64_t plain_bytes, packed_bytes; /* with the headers */
    uint64_t dictionary_bytes;          /* which come first; 0 for none */
    bool has_bounds;
    Bound least, most;
} ChunkSummary;

ChunkSummary chunk_write(const StoredColumn *column, const Shred *shreds, size_t shred_count,
                         Packing packing, bool tries_dictionary, Buffer *out);
