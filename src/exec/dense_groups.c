#include "exec/dense_groups.h"

enum { CACHED_BYTES = 512 << 10, KEYS_AT_ONCE = 2048 };

DenseGroups dense_groups_make(Kind kind, size_t state_bytes, size_t tag_count, Budget *budget)
{
    return (DenseGroups){kind, state_bytes, tag_count, budget, NO_KEYS};
}

void dense_groups_free(DenseGroups *groups)
{
    memory_free(groups->budget, groups->seen, groups->place_count + PADDING);
    memory_free(groups->budget, groups->states,
                groups->place_count * groups->state_bytes + PADDING);
    *groups =
        dense_groups_make(groups->kind, groups->state_bytes, groups->tag_count, groups->budget);
}

static size_t key_count(const DenseGroups *groups)
{
    return groups->place_count - groups->tag_count;
}

/* Keys wrap around, so that a base may lie below the lowest long. */
static bool covers(const DenseGroups *groups, int64_t key)
{
    return groups->seen && (uint64_t)key - groups->base < key_count(groups);
}

static void copy_places(DenseGroups *to, size_t place, const DenseGroups *from, size_t first,
                        size_t count)
{
    size_t bytes = to->state_bytes;
    memcpy(to->seen + place, from->seen + first, count);
    memcpy(to->states + place * bytes, from->states + first * bytes, count * bytes);
}

/* Leaves room on both sides, which costs nothing in a large array until it is touched. */
static void grow(DenseGroups *groups)
{
    uint64_t width = key_range_width(groups->range);
    DenseGroups old = *groups;
    groups->base = (uint64_t)groups->range.lowest - width / 2;
    groups->place_count = groups->tag_count + 2 * width;
    groups->seen = memory_allocate_zeros(groups->budget, groups->place_count + PADDING);
    groups->states =
        memory_allocate_zeros(groups->budget, groups->place_count * groups->state_bytes + PADDING);
    if (!old.seen)
        return;
    copy_places(groups, 0, &old, 0, old.tag_count);
    const uint8_t *keys = old.seen + old.tag_count, *first = memchr(keys, 1, key_count(&old));
    if (first)
        copy_places(groups, old.tag_count + old.base + (size_t)(first - keys) - groups->base, &old,
                    (size_t)(first - old.seen),
                    (size_t)((const uint8_t *)memrchr(keys, 1, key_count(&old)) + 1 - first));
    dense_groups_free(&old);
}

static void take_over(DenseGroups *groups, const KeyTable *table, Arena *arena, size_t first,
                      size_t count)
{
    Key *keys = NEW_ARRAY(arena, Key, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = *key_table_key(table, first + i);
    Vector *column;
    keys_decode(arena, keys, count, &(Field){NULL, type_of(groups->kind)}, 1, 1, &column);
    uint32_t *places = NEW_ARRAY(arena, uint32_t, count);
    whole_keys_place(column, groups->base, key_count(groups), (uint32_t)groups->tag_count, 0,
                     places);
    for (size_t i = 0; i < count; i++) {
        size_t place = column->valid[i] ? places[i] : key_null_tag(keys[i]);
        groups->seen[place] = 1;
        memcpy(groups->states + place * groups->state_bytes, key_table_state(table, first + i),
               groups->state_bytes);
    }
}

void dense_groups_cover(DenseGroups *groups, KeyTable *table, Arena *scratch)
{
    KeyRange range = groups->range;
    if (key_range_width(range) ? !covers(groups, range.lowest) || !covers(groups, range.highest)
                               : !groups->seen)
        grow(groups);
    if (!table->count)
        return;
    ArenaMark mark = arena_mark(scratch);
    for (size_t done = 0; done < table->count; done += KEYS_AT_ONCE, arena_rewind(scratch, mark))
        take_over(groups, table, scratch, done, MIN(KEYS_AT_ONCE, table->count - done));
    key_table_free(table);
}

void dense_groups_find(DenseGroups *groups, const Vector *keys, uint8_t null_tag, uint32_t *places)
{
    whole_keys_place(keys, groups->base, key_count(groups), (uint32_t)groups->tag_count, null_tag,
                     places);
    uint8_t *restrict seen = groups->seen;
    const char *states = groups->states;
    size_t bytes = groups->state_bytes;
    bool is_large = key_range_width(groups->range) * bytes > CACHED_BYTES;
    for (size_t i = 0, count = keys->count; i < count; i++) {
        seen[places[i]] = 1;
        if (is_large) {
            __builtin_prefetch(states + places[i] * bytes, 1, 2);
            __builtin_prefetch(states + places[i] * bytes + bytes - 1, 1, 2);
        }
    }
}

static SeenGroups seen_among(const DenseGroups *groups, Arena *arena, size_t first, size_t count,
                             uint32_t first_offset)
{
    SeenGroups seen = {.offsets = NEW_ARRAY(arena, uint32_t, count)};
    seen.count = select_flagged(groups->seen + first, count, seen.offsets);
    seen.states = NEW_ARRAY(arena, char *, seen.count);
    for (size_t i = 0; i < seen.count; i++) {
        seen.states[i] = groups->states + (first + seen.offsets[i]) * groups->state_bytes;
        seen.offsets[i] += first_offset;
    }
    return seen;
}

SeenGroups dense_groups_of_keys(const DenseGroups *groups, Arena *arena, KeyRange keys)
{
    KeyRange met = {MAX(keys.lowest, groups->range.lowest),
                    MIN(keys.highest, groups->range.highest)};
    if (!groups->seen || met.lowest > met.highest)
        return (SeenGroups){0};
    return seen_among(groups, arena, groups->tag_count + (uint64_t)met.lowest - groups->base,
                      key_range_width(met), (uint32_t)(met.lowest - keys.lowest));
}

SeenGroups dense_groups_of_nulls(const DenseGroups *groups, Arena *arena)
{
    return groups->seen ? seen_among(groups, arena, 0, groups->tag_count, 0) : (SeenGroups){0};
}

Vector *dense_groups_keys(const DenseGroups *groups, Arena *arena, int64_t first, SeenGroups seen)
{
    Vector *keys = vector_new(arena, groups->kind, seen.count);
    for (size_t i = 0; i < seen.count; i++) {
        if (keys->kind == KIND_INT)
            keys->ints[i] = (int32_t)(first + seen.offsets[i]);
        else
            keys->longs[i] = first + seen.offsets[i];
    }
    return keys;
}
