#include "exec/sorted_rows.h"

#include "exec/record_index.h"

RowStore *sorted_rows_store(Run *run)
{
    return row_store_new(run, (RowStoreOptions){1, true, 2 * sizeof(SortItem)});
}

typedef struct {
    Str bounds[MOST_PARTITIONS]; /* partition i has the keys above bounds[i - 1], up to bounds[i] */
    size_t count;
} Ranges;

static Str sample_bytes(const void *block)
{
    const Block *sampled = block;
    return sampled->records ? record_key(sampled->records) : sampled->first_key;
}

static void choose_ranges(Arena *arena, const Blocks *blocks, size_t partition_count,
                          Ranges *ranges)
{
    SortItem *samples = NEW_ARRAY(arena, SortItem, 2 * blocks->count);
    for (size_t i = 0; i < blocks->count; i++)
        samples[i] = (SortItem){sort_word(sample_bytes(blocks->items[i]), 0), blocks->items[i]};
    sort_items(samples, samples + blocks->count, blocks->count, sample_bytes);
    ranges->count = partition_count - 1;
    for (size_t i = 0; i < ranges->count; i++)
        ranges->bounds[i] =
            str_copy(arena, sample_bytes(samples[(i + 1) * blocks->count / partition_count].ref));
}

static void partition_by_range(const void *rule, Arena *arena, const Key *keys, size_t count,
                               uint8_t *partitions)
{
    const Ranges *ranges = rule;
    for (size_t i = 0; i < count; i++) {
        size_t low = 0, high = ranges->count;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (str_compare(ranges->bounds[middle], key_bytes(&keys[i])) < 0)
                low = middle + 1;
            else
                high = middle;
        }
        partitions[i] = (uint8_t)low;
    }
}

void sorted_rows_visit(Operator *op, RowStore **store,
                       bool (*visit)(Operator *op, const SortedRange *range))
{
    Run *run = op->run;
    Arena arena = {0};
    size_t round_count = 1;
    bool go_on = true;
    if (row_store_has_spilled(*store)) {
        Blocks blocks = row_store_blocks(*store, 0, &arena);
        Ranges *ranges = NEW(&arena, Ranges);
        round_count = partitions_needed(run, &blocks);
        choose_ranges(&arena, &blocks, round_count, ranges);
        go_on = row_store_repartition(op, store, round_count, partition_by_range, ranges);
    }
    for (size_t round = 0; round < round_count && go_on; round++) {
        Blocks blocks = row_store_blocks(*store, round, &arena);
        RecordIndex index;
        if ((go_on = record_index_build(op, &blocks, false, &index))) {
            sort_items_in_parallel(run->pool, index.items, index.spare, index.count,
                                   record_sort_bytes);
            record_index_drop_spare(run, &index);
            size_t rows_in_batch = 1 + run->settings->piece_bytes * index.count / (blocks.size + 1);
            go_on = visit(
                op, &(SortedRange){index.items, index.count, rows_in_batch, round, round_count});
        }
        record_index_free(run, &index);
        arena_free(&arena);
    }
    arena_free(&arena);
}
