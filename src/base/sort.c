#include "base/sort.h"

enum {
    INSERTION_MOST = 24,
    PARALLEL_LEAST = 1 << 15,
    WORD_BYTES = 7,
    PREFETCH_AHEAD = 16,
    SPLITTERS = SCATTER_BUCKETS / 2 - 1,
    SAMPLES_PER_SPLITTER = 16,
};

static void insertion_sort(const SortItem *from, SortItem *to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        SortItem item = from[i];
        size_t at = i;
        for (; at && to[at - 1].word > item.word; at--)
            to[at] = to[at - 1];
        to[at] = item;
    }
}

/* Most significant digit first, starting at the highest bit in which the words differ. The two
 * arrays swap roles at each level; `result` is either of them. */
static void sort_words(SortItem *items, SortItem *spare, SortItem *result, size_t count)
{
    enum { MOST_BITS = 12 };
    uint64_t differing = 0;
    if (count > INSERTION_MOST)
        for (size_t i = 1; i < count; i++)
            differing |= items[i].word ^ items[0].word;
    if (!differing) {
        insertion_sort(items, result, count);
        return;
    }
    unsigned top = bit_width(differing), bits = MIN(MIN(top, MOST_BITS), bit_width(count));
    unsigned shift = top - bits;
    size_t mask = ((size_t)1 << bits) - 1, ends[1 << MOST_BITS];
    memset(ends, 0, (mask + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[items[i].word >> shift & mask]++;
    for (size_t digit = 0, start = 0; digit <= mask; digit++) {
        size_t size = ends[digit];
        ends[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        spare[ends[items[i].word >> shift & mask]++] = items[i];

    /* Neighbouring small buckets are finished by one insertion sort, which never crosses them. */
    size_t unsorted = 0;
    for (size_t digit = 0, start = 0; digit <= mask; start = ends[digit++]) {
        if (ends[digit] - start <= INSERTION_MOST)
            continue;
        insertion_sort(spare + unsorted, result + unsorted, start - unsorted);
        sort_words(spare + start, items + start, result + start, ends[digit] - start);
        unsorted = ends[digit];
    }
    insertion_sort(spare + unsorted, result + unsorted, count - unsorted);
}

SortPlan sort_plan(SortSpread spread)
{
    enum { SIZE_PLACE = 15, ZERO = 0x80 };
    uint8_t picks[16], sizes[16];
    memset(picks, ZERO, sizeof picks);
    memcpy(sizes, &spread.set, sizeof sizes);
    unsigned varying = simd_mask(simd_equal(_mm_and_si128(spread.set, spread.clear), 0)) ^ 0xffff;
    bool is_whole = !(varying >> SIZE_PLACE) && sizes[SIZE_PLACE] != SORT_GOES_ON &&
                    __builtin_popcount(varying) <= 8;
    varying |= 1U << SIZE_PLACE;
    for (size_t byte = 8; byte-- > !is_whole && lowest_bit(varying) < SIZE_PLACE;
         varying &= varying - 1)
        picks[byte] = (uint8_t)lowest_bit(varying);
    if (!is_whole)
        picks[0] = SIZE_PLACE;
    return (SortPlan){simd_load(picks), is_whole ? SIZE_MAX : lowest_bit(varying)};
}

/* `depth` is where the words end. */
static bool key_goes_on(uint64_t word, size_t depth)
{
    return (word & 0xff) == SORT_GOES_ON && depth != SIZE_MAX;
}

static void load_words(SortItem *items, size_t count, SortKeyOf *key_of, size_t depth)
{
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count)
            __builtin_prefetch(items[i + PREFETCH_AHEAD].ref);
        items[i].word = sort_word(key_of(items[i].ref), depth);
    }
}

/* Finishes items that are sorted by their words. The largest tie is handled by the loop and not by
 * recursion, so the stack stays shallow however long the keys are. */
static void break_ties(SortItem *items, SortItem *spare, size_t count, SortKeyOf *key_of,
                       size_t depth)
{
    while (key_of && count) {
        size_t largest = 0, largest_size = 0;
        for (size_t start = 0, end; start < count; start = end) {
            for (end = start + 1; end < count && items[end].word == items[start].word;)
                end++;
            if (end - start == 1 || !key_goes_on(items[start].word, depth)) {
                for (size_t i = start; i < end; i++)
                    items[i].word = i > start;
                continue;
            }
            for (size_t i = end; i < MIN(count, end + PREFETCH_AHEAD / 2); i++)
                __builtin_prefetch(items[i].ref);
            load_words(items + start, end - start, key_of, depth);
            sort_words(items + start, spare + start, items + start, end - start);
            if (end - start > count / 2) {
                largest = start;
                largest_size = end - start;
            } else {
                break_ties(items + start, spare + start, end - start, key_of, depth + WORD_BYTES);
            }
        }
        depth += WORD_BYTES;
        items += largest;
        spare += largest;
        count = largest_size;
    }
}

void sort_items(SortItem *items, SortItem *spare, size_t count, SortKeyOf *key_of)
{
    sort_words(items, spare, items, count);
    break_ties(items, spare, count, key_of, WORD_BYTES);
}

/* ---- Scattering ---- */

typedef struct {
    const SortItem *from;
    SortItem *to;
    size_t count, slice_size;
    Classify *classify;
    const void *rule;
    uint8_t *buckets;
    size_t (*cursors)[SCATTER_BUCKETS]; /* for each slice */
} Scatter;

static void count_slice(void *job, size_t slice, size_t thread)
{
    Scatter *scatter = job;
    size_t start = slice * scatter->slice_size,
           end = MIN(scatter->count, start + scatter->slice_size);
    scatter->classify(scatter->rule, scatter->from + start, end - start, scatter->buckets + start);
    for (size_t i = start; i < end; i++)
        scatter->cursors[slice][scatter->buckets[i]]++;
}

static void move_slice(void *job, size_t slice, size_t thread)
{
    Scatter scatter = *(Scatter *)job;
    size_t start = slice * scatter.slice_size, end = MIN(scatter.count, start + scatter.slice_size);
    size_t *cursors = scatter.cursors[slice];
    for (size_t i = start; i < end; i++)
        scatter.to[cursors[scatter.buckets[i]]++] = scatter.from[i];
}

void scatter_items(Pool *pool, const SortItem *from, SortItem *to, size_t count, Classify *classify,
                   const void *rule, size_t starts[SCATTER_BUCKETS + 1])
{
    Arena arena = {0};
    size_t slice_size = MAX(PARALLEL_LEAST, divide_up(count, 4 * pool_size(pool)));
    size_t slices = divide_up(count, slice_size);
    Scatter scatter = {from,
                       to,
                       count,
                       slice_size,
                       classify,
                       rule,
                       NEW_ARRAY(&arena, uint8_t, count),
                       arena_zeros(&arena, slices * sizeof *scatter.cursors, 64)};
    pool_run(pool, slices, count_slice, &scatter);
    size_t total = 0;
    for (size_t bucket = 0; bucket < SCATTER_BUCKETS; bucket++) {
        starts[bucket] = total;
        for (size_t slice = 0; slice < slices; slice++) {
            size_t size = scatter.cursors[slice][bucket];
            scatter.cursors[slice][bucket] = total;
            total += size;
        }
    }
    starts[SCATTER_BUCKETS] = total;
    pool_run(pool, slices, move_slice, &scatter);
    arena_free(&arena);
}

/* ---- Sample sort ----
 *
 * Even buckets hold the words between two splitters, and odd ones the words equal to a splitter.
 * An odd bucket that is too large for one thread is sample sorted in its turn, by the next word. */

typedef struct {
    SortItem *items, *spare;
    size_t count, depth; /* where the words end */
    SortKeyOf *key_of;
    uint64_t splitters[SPLITTERS + 1];
    size_t starts[SCATTER_BUCKETS + 1];
    size_t heavy_size;
} SampleSort;

static void choose_splitters(SampleSort *sort)
{
    enum { SAMPLES = (SPLITTERS + 1) * SAMPLES_PER_SPLITTER };
    SortItem *samples = sort->spare;
    for (size_t i = 0; i < SAMPLES; i++)
        samples[i] = sort->items[(size_t)((UInt128)(i * 0x9e3779b97f4a7c15) * sort->count >> 64)];
    sort_words(samples, samples + SAMPLES, samples, SAMPLES);
    for (size_t i = 0; i < SPLITTERS; i++)
        sort->splitters[i] = samples[(i + 1) * SAMPLES_PER_SPLITTER].word;
    sort->splitters[SPLITTERS] = UINT64_MAX;
}

static void classify_by_splitters(const void *rule, const SortItem *items, size_t count,
                                  uint8_t *buckets)
{
    const uint64_t *splitters = rule;
    for (size_t i = 0; i < count; i++) {
        size_t below = 0;
        for (size_t step = (SPLITTERS + 1) / 2; step; step /= 2)
            below += step & -(size_t)(splitters[below + step - 1] < items[i].word);
        buckets[i] = (uint8_t)(2 * below + (splitters[below] == items[i].word));
    }
}

static bool is_heavy(const SampleSort *sort, size_t bucket)
{
    return bucket % 2 && sort->starts[bucket + 1] - sort->starts[bucket] > sort->heavy_size &&
           sort->key_of && key_goes_on(sort->splitters[bucket / 2], sort->depth);
}

static void sort_bucket(void *job, size_t bucket, size_t thread)
{
    SampleSort *sort = job;
    size_t start = sort->starts[bucket], count = sort->starts[bucket + 1] - start;
    sort_words(sort->spare + start, sort->items + start, sort->items + start, count);
    if (!is_heavy(sort, bucket))
        break_ties(sort->items + start, sort->spare + start, count, sort->key_of, sort->depth);
}

static void load_slice(void *job, size_t slice, size_t thread)
{
    SampleSort *sort = job;
    size_t start = slice * PARALLEL_LEAST;
    load_words(sort->items + start, MIN(PARALLEL_LEAST, sort->count - start), sort->key_of,
               sort->depth - WORD_BYTES);
}

static void sample_sort(Pool *pool, SortItem *items, SortItem *spare, size_t count,
                        SortKeyOf *key_of, size_t depth, bool has_words)
{
    enum { DEEPEST = 32 * WORD_BYTES };
    SampleSort sort = {
        .items = items, .spare = spare, .count = count, .depth = depth, .key_of = key_of};
    sort.heavy_size =
        depth < DEEPEST ? MAX(PARALLEL_LEAST, count / (4 * pool_size(pool))) : SIZE_MAX;
    if (!has_words)
        pool_run(pool, divide_up(count, PARALLEL_LEAST), load_slice, &sort);
    choose_splitters(&sort);
    scatter_items(pool, items, spare, count, classify_by_splitters, sort.splitters, sort.starts);
    pool_run(pool, SCATTER_BUCKETS, sort_bucket, &sort);
    for (size_t bucket = 1; bucket < SCATTER_BUCKETS; bucket += 2) {
        size_t start = sort.starts[bucket];
        if (is_heavy(&sort, bucket))
            sample_sort(pool, items + start, spare + start, sort.starts[bucket + 1] - start, key_of,
                        depth + WORD_BYTES, false);
    }
}

void sort_items_by_plan(Pool *pool, SortItem *items, SortItem *spare, size_t count,
                        SortKeyOf *key_of, const SortPlan *plan)
{
    if (pool && count >= PARALLEL_LEAST) {
        sample_sort(pool, items, spare, count, key_of, plan->depth, true);
    } else {
        sort_words(items, spare, items, count);
        break_ties(items, spare, count, key_of, plan->depth);
    }
}
