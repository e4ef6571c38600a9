#include "exec/dense_table.h"

enum {
    MOST_ROWS = 1 << 21, /* since one thread builds it */
    MOST_ROW_BYTES = 64, /* wider rows are read faster from records than from columns */
    MOST_SLOTS_PER_ROW = 8,
};

/* Fills `records` and `keys`, and finds the table's range. Stops as soon as that is too wide. */
static bool read_keys(Run *run, Worker *worker, const Type *parts, const Blocks *blocks,
                      const char **records, Vector *keys, DenseTable *table)
{
    Arena *arena = &worker->arena;
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    ArenaMark mark = arena_mark(arena);
    for (size_t i = 0, done = 0; i < blocks->count; i++, arena_rewind(arena, mark)) {
        size_t count = blocks->items[i]->row_count;
        if (!block_read(run, worker, blocks->items[i], NULL, records + done))
            return false;
        Vector *some;
        keys_decode(arena, keys_of_records(arena, records + done, count), count, parts->fields, 1,
                    1, &some);
        memcpy(keys->valid + done, some->valid, count);
        for (size_t row = 0; row < count; row++) {
            int64_t key = keys->longs[done++] = whole_at(some, row);
            lowest = some->valid[row] ? MIN(lowest, key) : lowest;
            highest = some->valid[row] ? MAX(highest, key) : highest;
        }
        if (lowest <= highest &&
            (uint64_t)highest - (uint64_t)lowest >= MOST_SLOTS_PER_ROW * blocks->row_count)
            return false;
    }
    *table = (DenseTable){lowest, (uint64_t)highest - (uint64_t)lowest + 1};
    return lowest <= highest;
}

/* Stops at the first key that repeats. */
static bool place_rows(Arena *arena, const Vector *keys, DenseTable *table)
{
    size_t bytes = (table->width + 1) * sizeof *table->rows;
    table->rows = memset(arena_allocate(arena, bytes), 0xff, bytes);
    for (uint32_t i = 0; i < keys->count; i++) {
        if (!keys->valid[i])
            continue;
        uint32_t *row = &table->rows[keys->longs[i] - table->lowest];
        if (*row != NO_ROW)
            return false;
        *row = i;
    }
    return true;
}

const char **dense_table_build(Run *run, Worker *worker, const Type *parts, const Blocks *blocks,
                               Arena *arena, DenseTable *table)
{
    size_t count = blocks->row_count;
    if (!is_one_whole_number(parts) || count > MOST_ROWS || blocks->size > MOST_ROW_BYTES * count ||
        !blocks_fit_in_memory(run, blocks))
        return NULL;
    const char **records = NEW_ARRAY(arena, const char *, count);
    Vector *keys = vector_new(arena, KIND_LONG, count);
    DenseTable built;
    if (!read_keys(run, worker, parts, blocks, records, keys, &built) ||
        !place_rows(arena, keys, &built))
        return NULL;
    *table = built;
    return records;
}
