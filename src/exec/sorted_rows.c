#include "exec/sorted_rows.h"

#include "exec/record_index.h"

RowStore *sorted_rows_store(Run *run)
{
    return row_store_new(run, (RowStoreOptions){1, true, 2 * sizeof(SortItem), true});
}

/* Partition 2i has the keys between bounds i - 1 and i, and partition 2i + 1 those equal to bound
 * i. So a key that is too frequent to fit in memory has a partition to itself, which needs no sort,
 * and every other partition is smaller than the whole. */
typedef struct {
    Str bounds[MOST_PARTITIONS / 2];
    size_t count;
} Ranges;

static Str sample_bytes(const void *key) { return *(const Str *)key; }

static bool choose_ranges(Run *run, Worker *worker, Arena *arena, const Blocks *blocks,
                          Ranges *ranges)
{
    enum { BLOCKS_FOR_RANGE = 4, KEYS_FOR_BLOCK = 16 };
    size_t range_count = MIN(partitions_needed(run, blocks), MOST_PARTITIONS / 2), count = 0,
           block_count = MIN(blocks->count, BLOCKS_FOR_RANGE * range_count);
    SortItem *samples = NEW_ARRAY(arena, SortItem, 2 * KEYS_FOR_BLOCK * block_count);
    ArenaMark mark = arena_mark(&worker->arena);
    for (size_t i = 0; i < block_count; i++, arena_rewind(&worker->arena, mark)) {
        const Block *block = blocks->items[(2 * i + 1) * blocks->count / (2 * block_count)];
        const char **records = NEW_ARRAY(&worker->arena, const char *, block->row_count);
        if (!block_read(run, worker, block, &worker->arena, records))
            return false;
        for (size_t j = 0; j < block->row_count; j += divide_up(block->row_count, KEYS_FOR_BLOCK)) {
            Str key = str_copy(arena, record_key(records[j]));
            samples[count++] = (SortItem){sort_word(key, 0), CLONE(arena, &key)};
        }
    }
    sort_items(samples, samples + count, count, sample_bytes);
    ranges->count = range_count - 1;
    for (size_t i = 0; i < ranges->count; i++)
        ranges->bounds[i] = sample_bytes(samples[(i + 1) * count / range_count].ref);
    return true;
}

static void partition_by_range(const void *rule, Arena *arena, const Key *keys, size_t count,
                               uint8_t *partitions)
{
    const Ranges *ranges = rule;
    for (size_t i = 0; i < count; i++) {
        size_t low = sorted_keys_below(ranges->bounds, ranges->count, key_bytes(&keys[i]));
        partitions[i] = (uint8_t)(2 * low + (low < ranges->count &&
                                             str_equal(ranges->bounds[low], key_bytes(&keys[i]))));
    }
}

typedef struct {
    Operator *op;
    Worker *worker;
    bool may_cut_keys;
    SortedVisit *visit;
    SortPlan plan;
    size_t row_count, done_count;
} Visiting;

/* These return whether to go on. */
static bool visit_sorted(Visiting *job, const Blocks *blocks, bool repeats_key)
{
    Run *run = job->op->run;
    RecordIndex index;
    bool go_on = record_index_build(job->op, blocks, &job->plan, &index);
    if (go_on && index.count) {
        sort_items_by_plan(run->pool, index.items, index.spare, index.count, record_sort_bytes,
                           &job->plan);
        record_index_drop_spare(run, &index);
        index.items[0].word = repeats_key;
        SortedRange range = {index.items, index.count,
                             1 + run->settings->piece_bytes * index.count / (blocks->size + 1),
                             stretch_of(job->done_count, index.count, job->row_count)};
        job->done_count += index.count;
        go_on = job->visit(job->op, &range);
    }
    record_index_free(run, &index);
    return go_on;
}

static bool visit_one_key(Visiting *job, Blocks rest)
{
    if (!job->may_cut_keys)
        return visit_sorted(job, &rest, false);
    bool go_on = true;
    for (bool repeats_key = false; rest.count && go_on; repeats_key = true) {
        Blocks some = blocks_take(job->op->run, &rest);
        go_on = visit_sorted(job, &some, repeats_key);
    }
    return go_on;
}

/* `owner`, if given, has the blocks, and is freed as soon as they are not needed. */
static bool visit_ranges(Visiting *job, Blocks blocks, RowStore **owner)
{
    Run *run = job->op->run;
    if (blocks_can_be_loaded(run, &blocks))
        return visit_sorted(job, &blocks, false);
    Arena arena = {0};
    Ranges *ranges = NEW(&arena, Ranges);
    RowStore *store = NULL;
    bool go_on = choose_ranges(run, job->worker, &arena, &blocks, ranges) &&
                 blocks_partition(job->op, &blocks, 2 * ranges->count + 1, partition_by_range,
                                  ranges, &store);
    size_t partition_count = 2 * ranges->count + 1;
    if (owner) {
        row_store_free(*owner);
        *owner = NULL;
    }
    for (size_t i = 0; i < partition_count && go_on; i++) {
        arena_free(&arena);
        blocks = row_store_blocks(store, i, &arena);
        go_on = i % 2 ? visit_one_key(job, blocks) : visit_ranges(job, blocks, NULL);
    }
    arena_free(&arena);
    row_store_free(store);
    return go_on;
}

bool sorted_rows_visit(Operator *op, Worker *worker, RowStore **store, bool may_cut_keys,
                       SortedVisit *visit)
{
    Arena arena = {0};
    Blocks blocks = row_store_blocks(*store, 0, &arena);
    Visiting job = {op, worker, may_cut_keys, visit, row_store_sort_plan(*store), blocks.row_count};
    bool went_on = row_store_has_spilled(*store) ? visit_ranges(&job, blocks, store)
                                                 : visit_sorted(&job, &blocks, false);
    arena_free(&arena);
    return went_on || !op->wanted;
}
