/* Keys that are one int or long, which can index an array instead of a hash table. */
#pragma once

#include "data/vector.h"

static inline bool is_one_whole_number(const Type *parts)
{
    Kind kind = parts->field_count == 1 ? parts->fields[0].type->kind : KIND_NULL;
    return kind == KIND_INT || kind == KIND_LONG;
}

static inline int64_t whole_at(const Vector *keys, size_t row)
{
    return keys->kind == KIND_INT ? keys->ints[row] : keys->longs[row];
}

/* Writes array[key - lowest] for each key, and NO_ROW for a null. Keys outside the `width` places
 * get array[width]. */
static inline void whole_keys_find(const Vector *keys, int64_t lowest, const uint32_t *array,
                                   uint64_t width, uint32_t *restrict found)
{
    const Vector column = *keys;
    for (size_t i = 0; i < column.count; i++) {
        uint64_t place = MIN((uint64_t)whole_at(&column, i) - (uint64_t)lowest, width);
        found[i] = array[place] | ((uint32_t)column.valid[i] - 1);
    }
}
