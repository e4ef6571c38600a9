/* Exact quantiles. A state collects the values that are not null, as words in the order of their
 * doubles, and the wanted ranks are found by selection. So no bag is built, and none need be
 * sorted. */
#include "functions/shapes.h"

#include "data/key.h"
#include "data/number_parse.h"
#include "data/number_print.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_QUANTILES = 100001 };

typedef LIST(uint64_t) Sample;

typedef struct {
    double *fractions; /* one for each field of the result */
    bool averages;     /* a quantile that falls between two values is their mean, not the lower */
} Quantiles;

/* ---- Binding ---- */

static const char *fraction_name(Arena *arena, double fraction)
{
    char text[NUMBER_TEXT_BYTES];
    *print_double(text, fraction) = '\0';
    *strchr(text, '.') = '_';
    return arena_printf(arena, "quantile_%s", text);
}

/* Either the fractions, or how many there are at equal steps from 0 to 1. */
static bool bind_fractions(Binding *binding, const char *const *options, size_t count)
{
    Arena *arena = binding->arena;
    const char *name = binding->bound.function->name;
    double *fractions = NEW_ARRAY(arena, double, count);
    int64_t steps = 0;
    if (!count)
        return error_set(binding->error, "%s needs its quantiles in DEFINE, such as ('0.5', '0.9')",
                         name);
    for (size_t i = 0; i < count; i++) {
        bool is_number = parse_double(str_copy(arena, str_of(options[i])), &fractions[i]);
        if (is_number && count == 1 && fractions[0] > 1) {
            if (!option_whole(binding, 0, "number of quantiles", 2, MOST_QUANTILES, &steps))
                return false;
        } else if (!is_number || !(fractions[i] >= 0 && fractions[i] <= 1)) {
            return error_set(binding->error, "a quantile of %s must be from 0 to 1, not '%s'", name,
                             options[i]);
        }
    }
    if (steps)
        fractions = NEW_ARRAY(arena, double, count = (size_t)steps);
    Field *fields = NEW_ARRAY(arena, Field, count);
    for (size_t i = 0; i < count; i++) {
        if (steps)
            fractions[i] = (double)i / (double)(count - 1);
        fields[i] = (Field){steps ? arena_printf(arena, "quantile_%zu", i)
                                  : fraction_name(arena, fractions[i]),
                            type_of(KIND_DOUBLE)};
    }
    Quantiles quantiles = {fractions, !strstr(name, "Streaming")};
    binding->bound.data = CLONE(arena, &quantiles);
    binding->bound.result = type_tuple(arena, fields, count);
    return true;
}

static bool bind_quantiles(Binding *binding)
{
    return bind_fractions(binding, binding->options, binding->option_count);
}
static bool bind_median(Binding *binding)
{
    return bind_fractions(binding, (const char *[]){"0.5"}, 1);
}

/* ---- Collecting ---- */

static bool sample_update(Call *call, States states, const uint32_t *groups)
{
    const Vector input = *call->args[0];
    for (size_t i = 0; i < input.count; i++) {
        Sample *sample = state_of(states, groups[i]);
        if (input.valid[i])
            LIST_ADD(states.arena, *sample, double_order(input.doubles[i]));
    }
    return true;
}

static bool sample_save(Call *call, void *const *states, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        const Sample *sample = states[i];
        out->texts[i] = sample->count
                            ? (Str){(const char *)sample->items, sample->count * sizeof(uint64_t)}
                            : STR_EMPTY;
    }
    return true;
}

static bool sample_merge(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Sample *sample = state_of(states, groups[i]);
        Str saved = call->args[0]->texts[i];
        for (size_t at = 0; at < saved.size; at += sizeof(uint64_t))
            LIST_ADD(states.arena, *sample, load64(saved.data + at));
    }
    return true;
}

/* ---- Selecting ---- */

/* Puts in its place the word of each rank, where `ranks` ascend and `words` start at rank `base`.
 * Like a radix sort that enters only the buckets which hold a wanted rank, so it takes linear time
 * whatever the values are. */
static void place_ranks(uint64_t *words, uint64_t *spare, size_t count, size_t base,
                        const size_t *ranks, size_t rank_count)
{
    enum { INSERTION_MOST = 16, MOST_BITS = 8 };
    if (count <= INSERTION_MOST) {
        for (size_t i = 1; i < count; i++) {
            uint64_t word = words[i];
            size_t at = i;
            for (; at && words[at - 1] > word; at--)
                words[at] = words[at - 1];
            words[at] = word;
        }
        return;
    }
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, words[i]);
        most = MAX(most, words[i]);
    }
    if (least == most)
        return;
    unsigned top = bit_width(most - least), bits = MIN(MIN(top, MOST_BITS), bit_width(count)),
             shift = top - bits;
    size_t ends[(1 << MOST_BITS) + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[((words[i] - least) >> shift) + 1]++;
    for (size_t digit = 1; digit < (size_t)1 << bits; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[(words[i] - least) >> shift]++] = words[i];
    memcpy(words, spare, count * sizeof *words);
    for (size_t digit = 0, start = 0; rank_count; start = ends[digit++]) {
        size_t inside = 0;
        while (inside < rank_count && ranks[inside] < base + ends[digit])
            inside++;
        if (inside)
            place_ranks(words + start, spare, ends[digit] - start, base + start, ranks, inside);
        ranks += inside;
        rank_count -= inside;
    }
}

/* The ranks, from 0, of the two values whose mean is a quantile. They are often the same. */
static void find_ranks(double fraction, size_t count, bool averages, size_t ranks[2])
{
    double place = fraction * (double)count;
    /* Quantile is defined by way of the half step, and rounds with it as DataFu does. Otherwise
     * 0.07 * 100, which is a little over 7, must count as 7. */
    double middle = place + 0.5, lower = averages ? middle - 0.5 : place - place * 0x1p-50;
    ranks[0] = (size_t)MAX(ceil(lower), 1) - 1;
    ranks[1] = averages ? MIN((size_t)(middle + 0.5), count) - 1 : ranks[0];
}

static int compare_ranks(const void *a, const void *b)
{
    size_t x = *(const size_t *)a, y = *(const size_t *)b;
    return (x > y) - (x < y);
}

static bool sample_finish(Call *call, void *const *states, Vector *out)
{
    Arena *arena = call->context->arena;
    const Quantiles *quantiles = call->bound->data;
    size_t width = out->child_count, largest = 0;
    for (size_t i = 0; i < call->row_count; i++)
        largest = MAX(largest, ((const Sample *)states[i])->count);
    for (size_t field = 0; field < width; field++)
        out->children[field] = vector_new(arena, KIND_DOUBLE, call->row_count);
    uint64_t *spare = NEW_ARRAY(arena, uint64_t, largest);
    size_t *ranks = NEW_ARRAY(arena, size_t, 4 * width), *ascending = ranks + 2 * width;
    for (size_t i = 0; i < call->row_count; i++) {
        Sample *sample = states[i];
        out->valid[i] = sample->count > 0;
        if (!sample->count) {
            for (size_t field = 0; field < width; field++)
                vector_set_null(out->children[field], i);
            continue;
        }
        for (size_t field = 0; field < width; field++)
            find_ranks(quantiles->fractions[field], sample->count, quantiles->averages,
                       ranks + 2 * field);
        qsort(memcpy(ascending, ranks, 2 * width * sizeof *ranks), 2 * width, sizeof *ranks,
              compare_ranks);
        place_ranks(sample->items, spare, sample->count, 0, ascending, 2 * width);
        for (size_t field = 0; field < width; field++) {
            double low = double_of_order(sample->items[ranks[2 * field]]),
                   high = double_of_order(sample->items[ranks[2 * field + 1]]);
            out->children[field]->doubles[i] = low == high ? low : low / 2 + high / 2;
        }
    }
    return true;
}

static const Aggregate sampling = {sizeof(Sample), sample_update, sample_save, sample_merge,
                                   sample_finish};

const Function quantile_functions[] = {
    {DATAFU "stats.Quantile", "({double}) -> ?", NULL,
     FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "A tuple of the quantiles that DEFINE lists, or of that many from 0 to 1; one that falls "
     "between two values is their mean.",
     bind_quantiles, &sampling},
    {DATAFU "stats.Median", "({double}) -> ?", NULL, FUNCTION_NEVER_FAILS,
     "A tuple of the middle value, or of the mean of the middle two.", bind_median, &sampling},
    {DATAFU "stats.StreamingQuantile", "({double}) -> ?", NULL,
     FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "Like Quantile, and as exact, but one that falls between two values is the lower.",
     bind_quantiles, &sampling},
    {DATAFU "stats.StreamingMedian", "({double}) -> ?", NULL, FUNCTION_NEVER_FAILS,
     "A tuple of the middle value, or of the lower of the middle two.", bind_median, &sampling},
    {.summary = "Quantiles"},
};
