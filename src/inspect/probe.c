#include "inspect/probe.h"

#include "data/nested.h"
#include "data/value.h"
#include "io/compression.h"

#include <time.h>

/* ---- Rows in memory ---- */

typedef struct {
    const Values *rows;
    const Type *type;
    bool is_claimed;
    size_t done;
    Vector *batch;
} Feed;

static void *open_feed(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                       size_t *piece_count)
{
    *piece_count = 1;
    return CLONE(arena, (&(Feed){setup->data, setup->schema}));
}

static bool claim_feed(void *scan, Context *context, bool *claimed)
{
    Feed *feed = scan;
    *claimed = !feed->is_claimed;
    return feed->is_claimed = true;
}

static bool next_fed(void *scan, Context *context, size_t *row_count)
{
    Feed *feed = scan;
    *row_count = MIN(feed->rows->count - feed->done, context->settings->batch_rows);
    if (*row_count)
        feed->batch = vector_of_values(context->arena, feed->type, feed->rows->items + feed->done,
                                       *row_count);
    feed->done += *row_count;
    return true;
}

/* Without the optimizer a LOAD has no conditions, and so asks for all rows. */
static Vector *fed_column(void *scan, Context *context, size_t field, const uint32_t *rows,
                          size_t count)
{
    assert(!rows);
    return vector_field(context->arena, ((Feed *)scan)->batch, field);
}

static Vector *fed_rows(void *scan, Context *context, const uint32_t *rows, size_t count)
{
    assert(!rows);
    return ((Feed *)scan)->batch;
}

void probe_feed(Node *source, const Values *rows)
{
    static const Loader loader = {NULL,       open_feed, claim_feed,         next_fed,
                                  fed_column, fed_rows,  .finds_input = true};
    static const Format format = {"Feed", &loader};
    source->kind = NODE_LOAD;
    source->format = &format;
    source->setup = (FormatSetup){.schema = source->type, .data = (void *)rows};
    source->files = (InputFiles){0};
}

/* ---- Taps ---- */

typedef struct {
    Tap *tap;
    void *state;
} Tapping;

static bool hand_over(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    const Tapping *tapping = setup->data;
    return tapping->tap(tapping->state, context, rows);
}

Node *probe_tap(Graph *graph, Node *node, Tap *tap, void *state)
{
    static const Storer storer = {.encode = hand_over};
    static const Format format = {"Tap", NULL, &storer};
    Node *output = node_new(graph, NODE_STORE, node->span, node->type, node);
    output->format = &format;
    output->setup.data = CLONE(graph->arena, (&(Tapping){tap, state}));
    return output;
}

bool probe_run(const Graph *graph, const Nodes *outputs, const Settings *settings, Error *error)
{
    Arena arena = {0};
    Pool *pool = pool_new(1);
    RunPlan plan = run_plan_new(&arena, graph, outputs, settings);
    for (size_t i = 0; i < plan.nodes.count; i++)
        plan.nodes.items[i]->parallel = 1;
    optimize(&plan, ~0U);
    RunResult result = run_plan(&plan, settings, pool, true, NULL);
    const Error *failure = NULL;
    for (size_t i = 0; i < outputs->count && !failure; i++)
        failure = result.outcomes[i].error;
    if (failure)
        *error = *failure;
    pool_free(pool);
    arena_free(&arena);
    return !failure;
}

/* ---- Samples ----
 *
 * The first pieces are read, since that is where sorted inputs agree. Of a large input whose pieces
 * can be skipped, the others lie at even distances, and each has an equal share of the rows.
 */

enum { MOST_PIECES = 64, LEADING_PIECES = 8, MOST_SECONDS = 1 };

typedef struct {
    const Loader *loader;
    Arena *arena; /* for the rows */
    FormatSetup setup;
    Sample *sample;
    size_t most_rows;
    bool can_skip;
    bool is_small;   /* all of its files together, however many pieces they are */
    time_t deadline; /* for pieces that are large, or slow to pass over */

    void *scan;
    size_t piece_count, claimed_count, read_count;
} Sampler;

static void *open_sampled(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                          size_t *piece_count)
{
    Sampler *sampler = setup->data;
    sampler->scan = sampler->loader->open(&sampler->setup, files, arena, &sampler->piece_count);
    *piece_count = 1;
    return sampler;
}

static bool claim_sampled(void *scan, Context *context, bool *claimed)
{
    Sampler *sampler = scan;
    size_t wanted = sampler->read_count++, count = sampler->piece_count;
    bool is_past_limit = wanted >= MOST_PIECES && !sampler->is_small;
    if (sampler->can_skip && !sampler->is_small && count > MOST_PIECES && wanted > LEADING_PIECES &&
        !is_past_limit)
        wanted = LEADING_PIECES + (wanted - LEADING_PIECES) * (count - 1 - LEADING_PIECES) /
                                      (MOST_PIECES - 1 - LEADING_PIECES);
    for (*claimed = true; *claimed;) {
        if (!sampler->loader->claim(sampler->scan, context, claimed))
            return false;
        is_past_limit |= sampler->sample->rows.count && time(NULL) > sampler->deadline;
        if (sampler->claimed_count++ >= wanted || is_past_limit)
            break;
        sampler->sample->is_partial |= *claimed;
    }
    sampler->sample->is_partial |= *claimed && is_past_limit;
    *claimed &= !is_past_limit;
    return true;
}

static bool next_sampled(void *scan, Context *context, size_t *row_count)
{
    Sampler *sampler = scan;
    size_t shares = sampler->can_skip ? MIN(MAX(sampler->piece_count, 1), MOST_PIECES) : 1;
    if (!sampler->loader->next(sampler->scan, context, row_count))
        return false;
    if (*row_count &&
        sampler->sample->rows.count >= sampler->most_rows * sampler->read_count / shares) {
        sampler->sample->is_partial = true;
        *row_count = 0;
    }
    return true;
}

static Vector *sampled_column(void *scan, Context *context, size_t field, const uint32_t *rows,
                              size_t count)
{
    const Sampler *sampler = scan;
    return sampler->loader->column(sampler->scan, context, field, rows, count);
}

static Vector *sampled_rows(void *scan, Context *context, const uint32_t *rows, size_t count)
{
    const Sampler *sampler = scan;
    return sampler->loader->open_rows(sampler->scan, context, rows, count);
}

static bool copy_rows(void *state, Context *context, const Vector *rows)
{
    Sampler *sampler = state;
    const Value *values = vector_values(context->arena, rows);
    for (size_t i = 0; i < rows->count; i++)
        LIST_ADD(sampler->arena, sampler->sample->rows, value_copy(sampler->arena, values[i]));
    return true;
}

bool probe_sample(Graph *graph, Node *source, const Settings *settings, size_t most_rows,
                  Sample *sample, Error *error)
{
    static const Loader loader = {NULL,           open_sampled, claim_sampled,      next_sampled,
                                  sampled_column, sampled_rows, .finds_input = true};
    static const Format format = {"Sample", &loader};
    const Loader *own = source->kind == NODE_LOAD ? source->format->loader : NULL;
    Sampler sampler = {own,
                       graph->arena,
                       source->setup,
                       sample,
                       most_rows,
                       own && own->can_skip,
                       .deadline = time(NULL) + MOST_SECONDS};
    *sample = (Sample){0};
    uint64_t bytes = 0;
    for (size_t i = 0; i < source->files.count; i++) {
        sample->is_unread |= !source->files.items[i].regular;
        sampler.can_skip &= !codec_for_path(source->files.items[i].path);
        bytes += source->files.items[i].size;
    }
    sampler.is_small = bytes <= MOST_PIECES * settings->piece_bytes;
    if (sample->is_unread)
        return true;
    if (own) {
        source->format = &format;
        source->setup.data = &sampler;
        source->setup.patterns.count = 0; /* Its files are listed. */
    }
    Node *limit = node_new(graph, NODE_LIMIT, source->span, source->type, source);
    limit->expr = expr_constant(graph->arena, type_of(KIND_LONG),
                                (Value){KIND_LONG, .int64 = (int64_t)most_rows});
    Node *tap = probe_tap(graph, limit, copy_rows, &sampler);
    bool ok = probe_run(graph, &(Nodes){&tap, 1}, settings, error);
    sample->is_partial |= sample->rows.count == most_rows;
    return ok;
}
