/* The store of records behind every operator that holds rows.
 *
 * Each thread appends to blocks of its own, one chain for each partition. When the budget is
 * exceeded, a thread writes its blocks to one of the store's spill files and starts afresh.
 *
 * Order: new; add, on any thread; then blocks, and reading them on any thread; free. */
#pragma once

#include "data/record.h"
#include "exec/operator.h"

enum { MOST_PARTITIONS = 256 };

typedef struct RowStore RowStore;
typedef struct Block Block;

struct Block {
    Block *next;
    uint64_t piece;
    size_t row_count, size;
    const char *records; /* NULL if they are spilled */
    SpillFile *spill;
    SpillPlace place;
};

typedef struct {
    const Block **items;
    size_t count, row_count;
    uint64_t size;
} Blocks;

typedef struct {
    size_t partition_count;
    bool keeps_order;   /* a block then holds rows of one piece only */
    size_t index_bytes; /* for each row, that its reader will need besides */
    bool is_for_sorting;

} RowStoreOptions;

RowStore *row_store_new(Run *run, RowStoreOptions options);
/* `keys` may be NULL. `partitions` has one for each row, or is NULL for partition 0. */
MUST_USE bool row_store_add(RowStore *store, Worker *worker, const RecordLayout *layout,
                            const Vector *rows, const Key *keys, const uint8_t *partitions);
bool row_store_has_spilled(const RowStore *store);
size_t row_store_count(const RowStore *store);
/* For the keys of a store that is for sorting. */
SortPlan row_store_sort_plan(const RowStore *store);
/* In the order of the input, if the store keeps it. */
Blocks row_store_blocks(RowStore *store, size_t partition, Arena *arena);
/* Lets a store outlive the run, after which it can only be freed, and its
 * blocks read. Spills all if it holds more than `most_bytes`. Returns the bytes that it then holds.
 */
size_t row_store_detach(Operator *op, RowStore *store, size_t most_bytes);
void row_store_free(RowStore *store);

/* Writes a pointer to each record. Spilled ones are first read into `arena`. */
MUST_USE bool block_read(Run *run, Worker *worker, const Block *block, Arena *arena,
                         const char **records);

/* Blocks in runs that each make a piece of work. */
typedef struct {
    Blocks blocks;
    size_t count;
    const size_t *firsts;       /* the first block of each run, and then their count */
    const int64_t *rows_before; /* for each block, and then for all */
} BlockRuns;

BlockRuns block_runs(const Run *run, Arena *arena, const Blocks *blocks);
/* The records of one run, in the worker's arena; NULL on failure. */
const char **block_run_read(Run *run, Worker *worker, const BlockRuns *runs, size_t index,
                            size_t *count);

/* With their index, in a quarter of the budget. */
bool blocks_fit_in_memory(const Run *run, const Blocks *blocks);
/* In half of it: so a partition need not be cut again for being somewhat larger than planned. */
bool blocks_can_be_loaded(const Run *run, const Blocks *blocks);
/* Takes from the front of `rest` as many as can be loaded, and at least one if there is any. */
Blocks blocks_take(const Run *run, Blocks *rest);
/* Enough partitions for each of them to fit in memory. */
size_t partitions_needed(const Run *run, const Blocks *blocks);
/* Copies the records to a new store that keeps order, and spills it. Returns whether `op` is still
 * wanted; free the store either way. */
typedef void Partitioner(const void *rule, Arena *arena, const Key *keys, size_t count,
                         uint8_t *partitions);
bool blocks_partition(Operator *op, const Blocks *blocks, size_t partition_count,
                      Partitioner *partitioner, const void *rule, RowStore **store);

Key *keys_of_records(Arena *arena, const char *const *records, size_t count);
/* How many of the records make a batch: not too many, nor too large to stay in the cache. */
size_t records_for_batch(const Run *run, const char *const *records, size_t count);
