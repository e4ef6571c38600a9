/* Keys that are one int or long, which can index an array instead of a hash table. */
#pragma once

#include "data/vector.h"

static inline bool is_one_whole_number(const Type *parts)
{
    Kind kind = parts->field_count == 1 ? parts->fields[0].type->kind : KIND_NULL;
    return kind == KIND_INT || kind == KIND_LONG;
}

/* Both ends belong to it. */
typedef struct {
    int64_t lowest, highest;
} KeyRange;

#define NO_KEYS ((KeyRange){INT64_MAX, INT64_MIN})

static inline KeyRange key_range_join(KeyRange a, KeyRange b)
{
    return (KeyRange){MIN(a.lowest, b.lowest), MAX(a.highest, b.highest)};
}

/* How many keys it has, or UINT64_MAX for all 2^64. */
static inline uint64_t key_range_width(KeyRange range)
{
    uint64_t span = (uint64_t)range.highest - (uint64_t)range.lowest;
    return range.lowest > range.highest ? 0 : span + (span < UINT64_MAX);
}

/* Its keys from number `start` on, and at most `count` of them. `start` is less than its width. */
static inline KeyRange key_range_part(KeyRange range, uint64_t start, uint64_t count)
{
    int64_t lowest = range.lowest + (int64_t)start;
    return (KeyRange){lowest, lowest + (int64_t)(MIN(count, key_range_width(range) - start) - 1)};
}

/* Of the keys that are not null. */
KeyRange whole_keys_range(const Vector *keys);
/* Writes first + key - base for each key among the `width` from `base` on, and `other` for the rest
 * and for nulls. */
void whole_keys_place(const Vector *keys, uint64_t base, uint64_t width, uint32_t first,
                      uint32_t other, uint32_t *places);
