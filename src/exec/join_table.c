/* An entry of the directory is the number of its first item, and below it a filter of 16 bits that
 * turns most absent keys away before an item is read. */
#include "exec/join_table.h"

enum { FILTER_BITS = 16, LEAST_BITS = 8, LINEAR_MOST = 8, PARALLEL_LEAST = 1 << 14 };

static uint64_t filter_of(uint64_t hash) { return 1U << (hash & 15) | 1U << (hash >> 4 & 15); }
static size_t directory_bytes(const JoinTable *table)
{
    return (sizeof(uint64_t) << table->bits) + sizeof(uint64_t);
}

static void classify_by_hash(const void *rule, const SortItem *items, size_t count,
                             uint8_t *buckets)
{
    for (size_t i = 0; i < count; i++)
        buckets[i] = (uint8_t)(items[i].word >> 56);
}

typedef struct {
    JoinTable *table;
    size_t starts[SCATTER_BUCKETS + 1];
    size_t buckets_per_task;
} Building;

static void finish_bucket(const Building *job, size_t bucket)
{
    JoinTable *table = job->table;
    SortItem *items = table->index.items;
    size_t start = job->starts[bucket], end = job->starts[bucket + 1],
           entries = (size_t)1 << (table->bits - LEAST_BITS);
    sort_items(items + start, table->index.spare + start, end - start, NULL);
    uint64_t *directory =
        memset(table->directory + bucket * entries, 0, entries * sizeof *directory);
    for (size_t i = start; i < end; i++) {
        uint64_t *entry = &table->directory[items[i].word >> (64 - table->bits)];
        *entry = (*entry + (1 << FILTER_BITS)) | filter_of(items[i].word);
    }
    for (size_t i = 0; i < entries; i++) {
        size_t count = directory[i] >> FILTER_BITS;
        directory[i] = start << FILTER_BITS | (directory[i] & low_bits(FILTER_BITS));
        start += count;
    }
}

static void finish_buckets(void *state, size_t task, size_t thread)
{
    const Building *job = state;
    for (size_t i = 0; i < job->buckets_per_task; i++)
        finish_bucket(job, task * job->buckets_per_task + i);
}

bool join_table_build(Operator *op, const Blocks *blocks, JoinTable *table)
{
    Run *run = op->run;
    RecordIndex *index = &table->index;
    if (!record_index_build(op, blocks, NULL, index))
        return false;
    Building job = {table, .buckets_per_task = index->count < PARALLEL_LEAST ? SCATTER_BUCKETS : 1};
    SortItem *scattered = index->spare;
    scatter_items(run->pool, index->items, scattered, index->count, classify_by_hash, NULL,
                  job.starts);
    index->spare = index->items;
    index->items = scattered;
    table->bits = MAX(LEAST_BITS, bit_width(index->count) - (index->count > PARALLEL_LEAST));
    table->directory = memory_allocate(&run->budget, directory_bytes(table));
    table->directory[(size_t)1 << table->bits] = index->count << FILTER_BITS;
    pool_run(run->pool, SCATTER_BUCKETS / job.buckets_per_task, finish_buckets, &job);
    record_index_drop_spare(run, index);
    return true;
}

static size_t find_hash(const SortItem *items, size_t low, size_t end, uint64_t hash)
{
    for (size_t high = end; high - low > LINEAR_MOST;) {
        size_t middle = (low + high) / 2;
        if (items[middle].word < hash)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < end && items[low].word < hash)
        low++;
    return low < end && items[low].word == hash ? low : NO_MATCH;
}

/* Three passes, each of which prefetches for the next. */
void join_table_probe(const JoinTable *table, const uint64_t *hashes, size_t count, size_t *firsts)
{
    enum { CHUNK = 256 };
    const uint64_t *directory = table->directory;
    const SortItem *items = table->index.items;
    unsigned shift = 64 - table->bits;
    for (size_t start = 0; start < count; start += CHUNK) {
        size_t end = MIN(count, start + CHUNK), candidates[CHUNK], candidate_count = 0;
        for (size_t i = start; i < end; i++)
            __builtin_prefetch(&directory[hashes[i] >> shift]);
        for (size_t i = start; i < end; i++) {
            uint64_t entry = directory[hashes[i] >> shift];
            bool may_match = !(filter_of(hashes[i]) & ~entry);
            __builtin_prefetch(items + (entry >> FILTER_BITS & -(uint64_t)may_match));
            firsts[i] = NO_MATCH;
            candidates[candidate_count] = i;
            candidate_count += may_match;
        }
        for (size_t j = 0; j < candidate_count; j++) {
            size_t i = candidates[j];
            const uint64_t *entry = &directory[hashes[i] >> shift];
            firsts[i] =
                find_hash(items, entry[0] >> FILTER_BITS, entry[1] >> FILTER_BITS, hashes[i]);
            if (firsts[i] != NO_MATCH)
                __builtin_prefetch(items[firsts[i]].ref);
        }
    }
}

void join_table_free(Run *run, JoinTable *table)
{
    memory_free(&run->budget, table->directory, directory_bytes(table));
    record_index_free(run, &table->index);
    *table = (JoinTable){0};
}
