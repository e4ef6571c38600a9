/* Rows as records: contiguous bytes with no pointers, which can be sorted, partitioned and spilled.
 *
 *   size | key size | key | fields of any size | fields of fixed size | tag
 *
 * Only demanded fields are kept. Tuples are taken apart, and other nested values are packed.
 * Records are not aligned, and the memory that holds them must be padded. */
#pragma once

#include "data/demand.h"
#include "data/key.h"

enum { RECORD_HEADER_BYTES = 8, NO_TAG = -1 };
#define RECORD_MOST_BYTES ((size_t)INT32_MAX)

static inline size_t record_size(const char *record) { return load32(record); }
static inline Str record_key(const char *record)
{
    return (Str){record + RECORD_HEADER_BYTES, load32(record + 4)};
}
/* For a layout that has one. */
static inline uint8_t record_tag(const char *record)
{
    return (uint8_t)record[record_size(record) - 1];
}
/* A SortKeyOf for records. */
Str record_sort_bytes(const void *record);

typedef struct RecordLayout RecordLayout;

/* `type` is that of the rows, which are never null. `tag` marks each record, unless it is NO_TAG.
 */
const RecordLayout *record_layout(Arena *arena, const Type *type, const Demand *demand, int tag);

/* A batch on its way to records: first the sizes, so that the caller can find a place for each. */
typedef struct {
    const RecordLayout *layout;
    const Key *keys; /* may be NULL */
    Vector **leaves;
    size_t *sizes;
    size_t count;
} RecordBatch;

RecordBatch records_measure(Arena *arena, const RecordLayout *layout, const Vector *rows,
                            const Key *keys);
/* Writes in order, and may spoil 32 bytes after each record: those must be a later record's, or
 * spare. */
void records_write(const RecordBatch *batch, char *const *places);
/* Text stays a view of the records. */
Vector *records_read(Arena *arena, const RecordLayout *layout, const char *const *records,
                     size_t count);
