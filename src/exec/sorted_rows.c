#include "exec/sorted_rows.h"

#include "exec/record_index.h"

RowStore *sorted_rows_store(Run *run)
{
    return row_store_new(run, (RowStoreOptions){1, true, 2 * sizeof(SortItem)});
}

/* Partition 2i has the keys between bounds i - 1 and i, and partition 2i + 1 those equal to bound
 * i. So a key that is too frequent to fit in memory has a partition to itself, which needs no sort.
 */
typedef struct {
    Str bounds[MOST_PARTITIONS / 2];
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
        partitions[i] = (uint8_t)(2 * low + (low < ranges->count &&
                                             str_equal(ranges->bounds[low], key_bytes(&keys[i]))));
    }
}

static bool visit_blocks(Operator *op, const Blocks *blocks, SortedRange range, bool repeats_key,
                         SortedVisit *visit)
{
    Run *run = op->run;
    RecordIndex index;
    bool go_on = record_index_build(op, blocks, false, &index);
    if (go_on && index.count) {
        sort_items_in_parallel(run->pool, index.items, index.spare, index.count, record_sort_bytes);
        record_index_drop_spare(run, &index);
        index.items[0].word = repeats_key;
        range.items = index.items;
        range.count = index.count;
        range.rows_in_batch = 1 + run->settings->piece_bytes * index.count / (blocks->size + 1);
        go_on = visit(op, &range);
    }
    record_index_free(run, &index);
    return go_on;
}

/* Takes blocks from the front of `rest`, as many as fit in memory together. */
static Blocks take_blocks(const Run *run, Blocks *rest)
{
    Blocks taken = {rest->items};
    for (; rest->count && (!taken.count || blocks_fit_in_memory(run, &taken));
         rest->items++, rest->count--) {
        taken.count++;
        taken.size += rest->items[0]->size;
        taken.row_count += rest->items[0]->row_count;
    }
    return taken;
}

void sorted_rows_visit(Operator *op, RowStore **store, bool may_cut_keys, SortedVisit *visit)
{
    Run *run = op->run;
    Arena arena = {0};
    size_t round_count = 1;
    bool go_on = true;
    if (row_store_has_spilled(*store)) {
        Blocks blocks = row_store_blocks(*store, 0, &arena);
        Ranges *ranges = NEW(&arena, Ranges);
        choose_ranges(&arena, &blocks, MIN(partitions_needed(run, &blocks), MOST_PARTITIONS / 2),
                      ranges);
        round_count = 2 * ranges->count + 1;
        go_on = row_store_repartition(op, store, round_count, partition_by_range, ranges);
    }
    for (size_t round = 0; round < round_count && go_on; round++) {
        Blocks rest = row_store_blocks(*store, round, &arena);
        SortedRange range = {.round = round, .round_count = round_count};
        if (round % 2 == 0 || !may_cut_keys) {
            go_on = visit_blocks(op, &rest, range, false, visit);
        } else {
            for (bool repeats_key = false; rest.count && go_on; repeats_key = true) {
                Blocks some = take_blocks(run, &rest);
                go_on = visit_blocks(op, &some, range, repeats_key, visit);
            }
        }
        arena_free(&arena);
    }
    arena_free(&arena);
}
