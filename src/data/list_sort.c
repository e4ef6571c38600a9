#include "data/list_sort.h"

#include "data/nested.h"

Key *keys_of_tuples(Arena *arena, Vector *tuples)
{
    bool closed = tuples->kind == KIND_TUPLE;
    return keys_encode(arena, closed ? tuples->children : &tuples, closed ? tuples->child_count : 1,
                       tuples->count, NULL, 0);
}

static const SortItem *sorted_items(Arena *arena, const Vector *lists, const Key *keys)
{
    size_t total = lists->children[0]->count;
    SortPlan plan;
    SortItem *items = keys_as_items(arena, keys, total, &plan);
    for (size_t i = 0; i < lists->count; i++)
        sort_items_by_plan(NULL, items + lists->ranges[i].start, items + total,
                           lists->ranges[i].size, key_sort_bytes, &plan);
    return items;
}

static uint32_t row_of(SortItem item, const Key *keys)
{
    return (uint32_t)((const Key *)item.ref - keys);
}

size_t list_sort(Arena *arena, const Vector *lists, const Key *keys, bool distinct, uint32_t *rows)
{
    const SortItem *items = sorted_items(arena, lists, keys);
    size_t count = 0;
    for (size_t i = 0; i < lists->children[0]->count; i++)
        if (!distinct || !items[i].word)
            rows[count++] = row_of(items[i], keys);
    return count;
}

uint32_t *list_first_equals(Arena *arena, const Vector *lists, const Key *keys)
{
    const SortItem *items = sorted_items(arena, lists, keys);
    size_t total = lists->children[0]->count;
    uint32_t *firsts = NEW_ARRAY(arena, uint32_t, total), first = 0;
    for (size_t i = 0; i < total; i++) {
        uint32_t row = row_of(items[i], keys);
        first = items[i].word ? first : row;
        firsts[row] = first;
    }
    return firsts;
}

Vector *bags_keep_firsts(Arena *arena, const Vector *bags, const uint32_t *firsts)
{
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, bags->children[0]->count);
    size_t kept = 0;
    for (uint32_t row = 0; row < bags->children[0]->count; row++) {
        rows[kept] = row;
        kept += firsts[row] == row;
    }
    return bags_keep(arena, bags, rows, kept);
}
