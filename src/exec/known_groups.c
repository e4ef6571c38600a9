#include "exec/known_groups.h"

#include "exec/whole_keys.h"

enum { LEAST_REACH = 4096, REACH_PER_GROUP = 4, REST_BATCHES = 16, CACHED_GROUPS = 1 << 15 };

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

static void learn(KnownGroups *known, const KeyTable *table, const Vector *column,
                  const uint32_t *numbers)
{
    size_t reach = LEAST_REACH + REACH_PER_GROUP * table->count, learnt = 0;
    for (size_t i = 0; i < column->count; i++) {
        uint64_t key = (uint64_t)whole_at(column, i);
        if (key >= reach || !column->valid[i])
            continue;
        if (key + 1 >= known->capacity)
            grow(known, table->arena.budget, MAX(key + 2, 2 * known->capacity));
        known->numbers[key] = numbers[i];
        learnt++;
    }
    known->rest_count = learnt ? 0 : REST_BATCHES;
}

void known_groups_insert(KnownGroups *known, KeyTable *table, Arena *scratch, Vector *column,
                         uint8_t null_tag, uint32_t *numbers)
{
    if (!known->capacity)
        grow(known, table->arena.budget, 1);
    size_t count = column->count, unknown_count = 0;
    whole_keys_find(column, 0, known->numbers, known->capacity - 1, numbers);
    uint32_t *unknown = NEW_ARRAY(scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        unknown[unknown_count] = i;
        unknown_count += numbers[i] == NO_ROW;
    }
    for (size_t i = 0; table->count > CACHED_GROUPS && i < count; i++)
        __builtin_prefetch(key_table_state(table, numbers[i] == NO_ROW ? 0 : numbers[i]), 1, 2);
    if (!unknown_count)
        return;
    Vector *rest = vector_take(scratch, column, unknown, unknown_count);
    const Key *keys = keys_encode(scratch, &rest, 1, unknown_count, NULL, null_tag);
    uint32_t *found = NEW_ARRAY(scratch, uint32_t, unknown_count);
    key_table_insert(table, keys, keys_hash(scratch, keys, unknown_count), unknown_count, found);
    for (size_t i = 0; i < unknown_count; i++)
        numbers[unknown[i]] = found[i];
    learn(known, table, rest, found);
    if (2 * unknown_count < count) /* It paid, though the rest were null or large. */
        known->rest_count = 0;
}

void known_groups_free(KnownGroups *known, const KeyTable *table)
{
    memory_free(table->arena.budget, known->numbers, known->capacity * sizeof(uint32_t));
    *known = (KnownGroups){0};
}
