#include "exec/whole_keys.h"

#include "base/simd.h"

static ALWAYS_INLINE int64_t key_at(const void *keys, size_t row, Kind kind)
{
    return kind == KIND_INT ? ((const int32_t *)keys)[row] : ((const int64_t *)keys)[row];
}

static ALWAYS_INLINE KeyRange range_of(const Vector *keys, Kind kind)
{
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    for (size_t i = 0; i < keys->count; i++) {
        int64_t key = key_at(keys->data, i, kind), valid = -(int64_t)keys->valid[i];
        lowest = MIN(lowest, (key & valid) | (INT64_MAX & ~valid));
        highest = MAX(highest, (key & valid) | (INT64_MIN & ~valid));
    }
    return (KeyRange){lowest, highest};
}

FOR_EACH_VECTOR_WIDTH KeyRange whole_keys_range(const Vector *keys)
{
    return keys->kind == KIND_INT ? range_of(keys, KIND_INT) : range_of(keys, KIND_LONG);
}

FOR_EACH_VECTOR_WIDTH void whole_keys_place(const Vector *keys, uint64_t base, uint64_t width,
                                            uint32_t first, uint32_t other,
                                            uint32_t *restrict places)
{
    const Vector column = *keys;
    for (size_t i = 0; i < column.count; i++) {
        uint64_t offset = (uint64_t)key_at(column.data, i, column.kind) - base;
        places[i] = (offset < width) & column.valid[i] ? first + (uint32_t)offset : other;
    }
}
