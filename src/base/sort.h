/* A stable sort of references by keys that compare as unsigned bytes.
 *
 * Each item caches seven bytes of its key as a word, and the words are radix sorted. Keys are read
 * again only where words tie, for the next seven bytes. */
#pragma once

#include "base/pool.h"
#include "base/str.h"

typedef struct {
    uint64_t word;
    const void *ref;
} SortItem;

/* The key of a reference. It must be padded. */
typedef Str SortKeyOf(const void *ref);

/* Bytes depth to depth + 6, and then the number of bytes from `depth` on, at most 8. */
static inline uint64_t sort_word(Str key, size_t depth)
{
    size_t left = MIN(key.size - depth, 8);
    uint64_t bytes = load64(key.data + depth) & (((uint64_t)1 << 8 * MIN(left, 7)) - 1);
    return __builtin_bswap64(bytes) | left;
}

/* The words must be sort_word(key, 0), and afterwards are 1 where a key repeats the one before it,
 * and 0 elsewhere. With a NULL `key_of`, the
 * words are the whole keys and are kept. `spare` has room for `count` items. */
void sort_items(SortItem *items, SortItem *spare, size_t count, SortKeyOf *key_of);
void sort_items_in_parallel(Pool *pool, SortItem *items, SortItem *spare, size_t count,
                            SortKeyOf *key_of);

enum { SCATTER_BUCKETS = 256 };

/* Moves the items from `from` to `to`, stably, so that bucket b is to[starts[b]] up to
 * to[starts[b + 1]]. `classify` writes the bucket of each item in a slice. */
typedef void Classify(const void *rule, const SortItem *items, size_t count, uint8_t *buckets);
void scatter_items(Pool *pool, const SortItem *from, SortItem *to, size_t count, Classify *classify,
                   const void *rule, size_t starts[SCATTER_BUCKETS + 1]);
