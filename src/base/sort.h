/* A stable sort of references by keys that compare as unsigned bytes.
 *
 * Each item caches seven bytes of its key as a word, and the words are radix sorted. Keys are read
 * again only where words tie, for the next seven bytes. With a plan, the first word leaves out the
 * bytes that all keys share, such as the top of a small number or the dashes of a date. */
#pragma once

#include "base/pool.h"
#include "base/simd.h"
#include "base/str.h"

typedef struct {
    uint64_t word;
    const void *ref;
} SortItem;

/* The key of a reference. It must be padded. */
typedef Str SortKeyOf(const void *ref);

enum { SORT_GOES_ON = 16 };

/* Bytes depth to depth + 6, and then how many of them the key has, or SORT_GOES_ON if it has more.
 */
static inline uint64_t sort_word(Str key, size_t depth)
{
    size_t left = MIN(key.size - depth, 8);
    uint64_t bytes = load64(key.data + depth) & (((uint64_t)1 << 8 * MIN(left, 7)) - 1);
    return __builtin_bswap64(bytes) | (left + (left & 8));
}

/* The first 15 bytes of a key, padded with zeros, and then its size or SORT_GOES_ON. */
typedef __m128i SortHead;

/* The bits that are set in any of some heads, and that are clear in any. Zeroed, it has none. */
typedef struct {
    __m128i set, clear;
} SortSpread;

static inline SortSpread sort_spread_join(SortSpread a, SortSpread b)
{
    return (SortSpread){_mm_or_si128(a.set, b.set), _mm_or_si128(a.clear, b.clear)};
}

static inline SortSpread sort_spread_of(SortHead head)
{
    return (SortSpread){head, _mm_xor_si128(head, _mm_set1_epi8(-1))};
}

typedef struct {
    __m128i picks; /* the place in a head of each byte of the word */
    size_t depth; /* of the first byte that the words do not cover; SIZE_MAX if keys have no more */
} SortPlan;

SortPlan sort_plan(SortSpread spread);

static inline uint64_t sort_word_by_plan(const SortPlan *plan, SortHead head)
{
    uint64_t word = (uint64_t)_mm_cvtsi128_si64(_mm_shuffle_epi8(head, plan->picks));
    return (word & 0xff) > plan->depth ? (word & ~(uint64_t)0xff) | SORT_GOES_ON : word;
}

/* The words must be sort_word(key, 0), and afterwards are 1 where a key repeats the one before it,
 * and 0 elsewhere. With a NULL `key_of`, the words are the whole keys and are kept. `spare` has
 * room for `count` items. */
void sort_items(SortItem *items, SortItem *spare, size_t count, SortKeyOf *key_of);
/* The same for words from sort_word_by_plan(). `pool` may be NULL. */
void sort_items_by_plan(Pool *pool, SortItem *items, SortItem *spare, size_t count,
                        SortKeyOf *key_of, const SortPlan *plan);

enum { SCATTER_BUCKETS = 256 };

/* Moves the items from `from` to `to`, stably, so that bucket b is to[starts[b]] up to
 * to[starts[b + 1]]. `classify` writes the bucket of each item in a slice. */
typedef void Classify(const void *rule, const SortItem *items, size_t count, uint8_t *buckets);
void scatter_items(Pool *pool, const SortItem *from, SortItem *to, size_t count, Classify *classify,
                   const void *rule, size_t starts[SCATTER_BUCKETS + 1]);
