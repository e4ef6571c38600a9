#include "exec/row_store.h"

enum {
    SLACK = 32, /* after a block, for records_write() */
    FIRST_BLOCK_BYTES = 256,
    MOST_OPEN_BYTES = 4 << 20, /* in the open blocks of one thread */
    MOST_BLOCK_BYTES = 128 << 10,
    MOST_RECORD_BYTES = 3 << 29,
    SPILL_FILES = 8, /* since the system lets one thread at a time write to a file */
};

/* The end of one chain of blocks. */
typedef struct {
    char *next, *end; /* the room that is left */
    size_t row_count; /* in the open block */
} Cursor;

typedef struct {
    Block *first, *last, *unspilled;
    size_t room_bytes;
} Chain;

typedef struct {
    Arena records, headers;
    Cursor *cursors;
    Chain *chains;
    SortSpread spread;
    uint64_t piece;
    size_t row_count, rows_in_memory;
    bool has_spilled;
} THREAD_ALIGNED Share;

struct RowStore {
    Run *run;
    RowStoreOptions options;
    Arena arena;
    Share *shares;
    size_t share_count;
    SpillFile spills[SPILL_FILES];
};

RowStore *row_store_new(Run *run, RowStoreOptions options)
{
    RowStore *store = memory_allocate(NULL, sizeof *store);
    *store = (RowStore){run, options};
    for (size_t i = 0; i < SPILL_FILES; i++)
        store->spills[i] = (SpillFile)SPILL_FILE_START;
    store->share_count = pool_size(run->pool);
    store->shares = NEW_ZEROS(&store->arena, Share, store->share_count);
    return store;
}

void row_store_free(RowStore *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->share_count; i++) {
        arena_free(&store->shares[i].records);
        arena_free(&store->shares[i].headers);
    }
    for (size_t i = 0; i < SPILL_FILES; i++)
        spill_close(&store->spills[i]);
    arena_free(&store->arena);
    memory_free(NULL, store, sizeof *store);
}

/* Closes the open block. Its room is kept for the next. */
static void close_block(Share *share, size_t partition)
{
    Chain *chain = &share->chains[partition];
    Cursor *cursor = &share->cursors[partition];
    if (!cursor->row_count)
        return;
    chain->last->size = (size_t)(cursor->next - chain->last->records);
    chain->last->row_count = cursor->row_count;
    cursor->row_count = 0;
}

static NEVER_INLINE void open_block(const RowStore *store, Share *share, size_t partition,
                                    size_t size)
{
    Chain *chain = &share->chains[partition];
    Cursor *cursor = &share->cursors[partition];
    close_block(share, partition);
    if (size > (uintptr_t)cursor->end - (uintptr_t)cursor->next) {
        size_t most =
            MIN(MOST_BLOCK_BYTES, MIN(MOST_OPEN_BYTES, store->run->budget.limit_bytes / 64) /
                                      store->options.partition_count);
        chain->room_bytes = MAX(FIRST_BLOCK_BYTES, MIN(most, 2 * chain->room_bytes));
        size_t room = MAX(size, chain->room_bytes - SLACK);
        cursor->next = arena_allocate(&share->records, room + SLACK);
        cursor->end = cursor->next + room;
    }
    Block *block = NEW(&share->headers, Block);
    *block = (Block){.piece = share->piece, .records = cursor->next};
    *(chain->last ? &chain->last->next : &chain->first) = block;
    chain->last = block;
    chain->unspilled = chain->unspilled ? chain->unspilled : block;
}

static Share *start_adding(const RowStore *store, const Worker *worker)
{
    Share *share = &store->shares[worker->context.thread];
    size_t partition_count = store->options.partition_count;
    if (!share->cursors) {
        share->records.budget = share->headers.budget = &store->run->budget;
        share->cursors = NEW_ZEROS(&share->headers, Cursor, partition_count);
        share->chains = NEW_ZEROS(&share->headers, Chain, partition_count);
    }
    for (size_t i = 0;
         store->options.keeps_order && share->piece != worker->context.piece && i < partition_count;
         i++)
        close_block(share, i);
    share->piece = worker->context.piece;
    return share;
}

static ALWAYS_INLINE char *take_room(const RowStore *store, Share *share, size_t partition,
                                     size_t size)
{
    Cursor *cursor = &share->cursors[partition];
    if (UNLIKELY(!cursor->row_count || size > (size_t)(cursor->end - cursor->next)))
        open_block(store, share, partition, size);
    char *place = cursor->next;
    cursor->next += size;
    cursor->row_count++;
    return place;
}

static bool spill_share(RowStore *store, Share *share, Worker *worker)
{
    for (size_t i = 0; i < store->options.partition_count; i++) {
        close_block(share, i);
        share->cursors[i] = (Cursor){0};
        for (Block *block; (block = share->chains[i].unspilled);
             share->chains[i].unspilled = block->next) {
            block->spill = &store->spills[worker->context.thread % SPILL_FILES];
            if (!spill_write(block->spill, &worker->arena, (Str){block->records, block->size},
                             &block->place, &worker->error))
                return false;
            block->records = NULL;
        }
    }
    arena_free(&share->records);
    share->rows_in_memory = 0;
    share->has_spilled = true;
    return true;
}

/* A thread that holds little does not spill it: that would free nothing worth the writes. */
static bool finish_adding(RowStore *store, Share *share, Worker *worker, size_t count)
{
    const Budget *budget = &store->run->budget;
    size_t threads = pool_size(store->run->pool);
    share->row_count += count;
    share->rows_in_memory += count;
    bool is_full =
        budget->used_bytes + share->rows_in_memory * threads * store->options.index_bytes >
        budget->limit_bytes;
    return !is_full || share->records.held_bytes < budget->limit_bytes / (16 * threads) ||
           spill_share(store, share, worker);
}

bool row_store_add(RowStore *store, Worker *worker, const RecordLayout *layout, const Vector *rows,
                   const Key *keys, const uint8_t *partitions)
{
    Share *share = start_adding(store, worker);
    RecordBatch batch = records_measure(&worker->arena, layout, rows, keys);
    char **places = NEW_ARRAY(&worker->arena, char *, batch.count);
    for (size_t i = 0; i < batch.count; i++) {
        if (UNLIKELY(batch.sizes[i] > MOST_RECORD_BYTES))
            return error_set(&worker->error,
                             "a row that must be held here is larger than the limit of 1.5 GB");
        places[i] = take_room(store, share, partitions ? partitions[i] : 0, batch.sizes[i]);
        __builtin_prefetch(places[i] + 64, 1);
    }
    records_write(&batch, places);
    if (store->options.is_for_sorting)
        share->spread = sort_spread_join(share->spread, keys_spread(keys, batch.count));
    return finish_adding(store, share, worker, batch.count);
}

bool row_store_has_spilled(const RowStore *store)
{
    for (size_t i = 0; i < store->share_count; i++)
        if (store->shares[i].has_spilled)
            return true;
    return false;
}

size_t row_store_count(const RowStore *store)
{
    size_t count = 0;
    for (size_t i = 0; i < store->share_count; i++)
        count += store->shares[i].row_count;
    return count;
}

SortPlan row_store_sort_plan(const RowStore *store)
{
    SortSpread spread = {0};
    for (size_t i = 0; i < store->share_count; i++)
        spread = sort_spread_join(spread, store->shares[i].spread);
    return sort_plan(spread);
}

Blocks row_store_blocks(RowStore *store, size_t partition, Arena *arena)
{
    LIST(SortItem) order = {0};
    Blocks blocks = {0};
    for (size_t i = 0; i < store->share_count; i++) {
        Share *share = &store->shares[i];
        if (!share->chains)
            continue;
        close_block(share, partition);
        for (const Block *block = share->chains[partition].first; block; block = block->next) {
            LIST_ADD(arena, order, (SortItem){block->piece, block});
            blocks.row_count += block->row_count;
            blocks.size += block->size;
        }
    }
    if (store->options.keeps_order)
        sort_items(order.items, NEW_ARRAY(arena, SortItem, order.count), order.count, NULL);
    blocks.items = NEW_ARRAY(arena, const Block *, order.count);
    for (; blocks.count < order.count; blocks.count++)
        blocks.items[blocks.count] = order.items[blocks.count].ref;
    return blocks;
}

bool block_read(Run *run, Worker *worker, const Block *block, Arena *arena, const char **records)
{
    const char *record = block->records;
    if (!record) {
        char *loaded = arena_allocate(arena, block->size);
        if (!spill_read(block->spill, &worker->arena, block->place, loaded, block->size,
                        &worker->error))
            return false;
        record = loaded;
    }
    /* Each record's place follows from the one before, so without this the misses would not
     * overlap. */
    for (size_t at = 0; block->size <= 256 * block->row_count && at < MIN(block->size, 2048);
         at += 64)
        __builtin_prefetch(record + at);
    for (size_t i = 0; i < block->row_count; i++, record += record_size(record)) {
        __builtin_prefetch(record + 2048);
        records[i] = record;
    }
    return true;
}

BlockRuns block_runs(const Run *run, Arena *arena, const Blocks *blocks)
{
    LIST(size_t) firsts = {0};
    int64_t *rows_before = NEW_ZEROS(arena, int64_t, blocks->count + 1);
    for (size_t i = 0, bytes = 0; i < blocks->count; i++) {
        if (!i || bytes >= run->settings->piece_bytes / 2) {
            LIST_ADD(arena, firsts, i);
            bytes = 0;
        }
        bytes += blocks->items[i]->size;
        rows_before[i + 1] = rows_before[i] + (int64_t)blocks->items[i]->row_count;
    }
    LIST_ADD(arena, firsts, blocks->count);
    return (BlockRuns){*blocks, firsts.count - 1, firsts.items, rows_before};
}

const char **block_run_read(Run *run, Worker *worker, const BlockRuns *runs, size_t index,
                            size_t *count)
{
    size_t first = runs->firsts[index], end = runs->firsts[index + 1];
    *count = (size_t)(runs->rows_before[end] - runs->rows_before[first]);
    const char **records = NEW_ARRAY(&worker->arena, const char *, *count);
    for (size_t i = first; i < end; i++)
        if (!block_read(run, worker, runs->blocks.items[i], &worker->arena,
                        records + (runs->rows_before[i] - runs->rows_before[first])))
            return NULL;
    return records;
}

Key *keys_of_records(Arena *arena, const char *const *records, size_t count)
{
    Key *keys = NEW_ARRAY(arena, Key, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of_bytes(record_key(records[i]));
    return keys;
}

size_t records_for_batch(const Run *run, const char *const *records, size_t count)
{
    enum { AHEAD = 24 };
    size_t taken = 0;
    count = MIN(count, run->settings->batch_rows);
    for (size_t bytes = 0; taken < count && bytes < run->settings->piece_bytes; taken++) {
        __builtin_prefetch(records[MIN(taken + AHEAD, count - 1)]);
        __builtin_prefetch(records[MIN(taken + AHEAD, count - 1)] + 64);
        bytes += record_size(records[taken]);
    }
    return taken;
}

/* ---- Repartitioning ---- */

/* How many times the blocks and their index fill a quarter of the budget. */
static size_t times_filled(const Run *run, const Blocks *blocks)
{
    return (blocks->size + blocks->row_count * 2 * sizeof(SortItem)) /
           MAX(run->budget.limit_bytes / 4, 1);
}

bool blocks_fit_in_memory(const Run *run, const Blocks *blocks)
{
    return times_filled(run, blocks) == 0;
}

bool blocks_can_be_loaded(const Run *run, const Blocks *blocks)
{
    return times_filled(run, blocks) < 2 || blocks->size <= run->settings->piece_bytes;
}

Blocks blocks_take(const Run *run, Blocks *rest)
{

    Blocks taken = {rest->items};
    while (taken.count < rest->count && (!taken.count || blocks_can_be_loaded(run, &taken))) {
        taken.size += taken.items[taken.count]->size;
        taken.row_count += taken.items[taken.count++]->row_count;
    }
    *rest = (Blocks){rest->items + taken.count, rest->count - taken.count,
                     rest->row_count - taken.row_count, rest->size - taken.size};
    return taken;
}

size_t partitions_needed(const Run *run, const Blocks *blocks)
{
    return MIN(MOST_PARTITIONS, 2 + times_filled(run, blocks));
}

typedef struct {
    RowStore *store;
    Blocks blocks;
    size_t blocks_per_task;
    Partitioner *partitioner;
    const void *rule;
} Repartition;

static bool copy_blocks(void *state, Worker *worker, size_t task)
{
    const Repartition *job = state;
    Arena *arena = &worker->arena;
    worker->context.piece = task;
    for (size_t i = task * job->blocks_per_task;
         i < MIN(job->blocks.count, (task + 1) * job->blocks_per_task); i++) {
        ArenaMark mark = arena_mark(arena);
        size_t count = job->blocks.items[i]->row_count;
        const char **records = NEW_ARRAY(arena, const char *, count);
        uint8_t *partitions = NEW_ARRAY(arena, uint8_t, count);
        if (!block_read(job->store->run, worker, job->blocks.items[i], arena, records))
            return false;
        job->partitioner(job->rule, arena, keys_of_records(arena, records, count), count,
                         partitions);
        Share *share = start_adding(job->store, worker);
        for (size_t j = 0; j < count; j++)
            memcpy(take_room(job->store, share, partitions[j], record_size(records[j])), records[j],
                   record_size(records[j]));
        if (!finish_adding(job->store, share, worker, count))
            return false;
        arena_rewind(arena, mark);
    }
    return true;
}

static bool spill_rest(void *state, Worker *worker, size_t thread)
{
    RowStore *store = state;
    return !store->shares[thread].cursors || spill_share(store, &store->shares[thread], worker);
}

bool blocks_partition(Operator *op, const Blocks *blocks, size_t partition_count,
                      Partitioner *partitioner, const void *rule, RowStore **store)
{
    size_t threads = pool_size(op->run->pool);
    Repartition job = { *store = row_store_new(op->run, (RowStoreOptions){partition_count, true}),
                        *blocks, divide_up(blocks->count, 8 * threads), partitioner, rule};
    return run_tasks(op, divide_up(blocks->count, job.blocks_per_task), copy_blocks, &job) &&
           run_tasks(op, threads, spill_rest, *store);
}

static size_t held_bytes(const RowStore *store)
{
    size_t bytes = 0;
    for (size_t i = 0; i < store->share_count; i++)
        bytes += store->shares[i].records.held_bytes;
    return bytes;
}

size_t row_store_detach(Operator *op, RowStore *store, size_t most_bytes)
{
    if (held_bytes(store) > most_bytes)
        run_tasks(op, store->share_count, spill_rest, store);
    for (size_t i = 0; i < store->share_count; i++)
        store->shares[i].records.budget = store->shares[i].headers.budget = NULL;
    store->run = NULL;
    return held_bytes(store);
}
