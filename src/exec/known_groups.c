#include "exec/known_groups.h"

#include "exec/whole_keys.h"

enum { REST_BATCHES = 16, CACHED_GROUPS = 1 << 15 };

bool known_groups_suit(KnownGroups *known, const Type *parts)
{
    if (known->rest_count) {
        known->rest_count--;
        return false;
    }
    return is_one_whole_number(parts);
}

/* The last of the array stays unknown, for the keys past it. */
static void grow(KnownGroups *known, Budget *budget, size_t capacity)
{
    size_t old_bytes = known->capacity * sizeof(uint32_t), bytes = capacity * sizeof(uint32_t);
    known->numbers = memory_resize(budget, known->numbers, old_bytes, bytes);
    memset((char *)known->numbers + old_bytes, 0xff, bytes - old_bytes);
    known->capacity = capacity;
}

/* Keys below it get a place in the array. It rises with the groups, so a small job stays small. */
static size_t reach_of(const KeyTable *table)
{
    return MAX(MIN(4096 + 64 * table->count, 1 << 20), 4 * table->count);
}

static const Key *keys_at(Arena *arena, Vector *column, const uint32_t *rows, size_t count,
                          uint8_t null_tag)
{
    Vector *some = vector_take(arena, column, rows, count);
    return keys_encode(arena, &some, 1, count, NULL, null_tag);
}

/* Adds groups for the small keys in these rows. Leaves the other rows, and returns their count. */
static size_t add_small(KnownGroups *known, KeyTable *table, Arena *scratch, Vector *column,
                        uint32_t *rows, size_t count, uint32_t *numbers)
{
    size_t reach = reach_of(table), added_count = 0, left_count = 0;
    uint32_t *added = NEW_ARRAY(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows[i];
        uint64_t key = (uint64_t)whole_at(column, row);
        if (key >= reach || !column->valid[row]) {
            rows[left_count++] = row;
            continue;
        }
        if (key + 1 >= known->capacity)
            grow(known, table->arena.budget, MAX(key + 2, 2 * known->capacity));
        if (known->numbers[key] == NO_ROW) {
            known->numbers[key] = (uint32_t)(table->count + added_count);
            added[added_count++] = row;
        }
        numbers[row] = known->numbers[key];
    }
    key_table_append(table, keys_at(scratch, column, added, added_count, 0), added_count);
    return left_count;
}

void known_groups_insert(KnownGroups *known, KeyTable *table, Arena *scratch, Vector *column,
                         uint8_t null_tag, uint32_t *numbers)
{
    if (!known->capacity)
        grow(known, table->arena.budget, 1);
    size_t count = column->count, left_count = 0;
    whole_keys_find(column, 0, known->numbers, known->capacity - 1, numbers);
    uint32_t *left = NEW_ARRAY(scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        left[left_count] = i;
        left_count += numbers[i] == NO_ROW;
    }
    for (size_t i = 0; table->count > CACHED_GROUPS && i < count; i++)
        __builtin_prefetch(key_table_state(table, numbers[i] == NO_ROW ? 0 : numbers[i]), 1, 2);
    if (!left_count ||
        !(left_count = add_small(known, table, scratch, column, left, left_count, numbers)))
        return;
    const Key *keys = keys_at(scratch, column, left, left_count, null_tag);
    uint32_t *found = NEW_ARRAY(scratch, uint32_t, left_count);
    key_table_insert(table, keys, keys_hash(scratch, keys, left_count), left_count, found);
    for (size_t i = 0; i < left_count; i++)
        numbers[left[i]] = found[i];
    known->rest_count = left_count == count ? REST_BATCHES : 0;
}

void known_groups_free(KnownGroups *known, const KeyTable *table)
{
    memory_free(table->arena.budget, known->numbers, known->capacity * sizeof(uint32_t));
    *known = (KnownGroups){0};
}
