#include "cluster/job.h"

#include "cluster/task.h"

#include <stdlib.h>

#define NO_PART SIZE_MAX

typedef struct {
    Schedule *schedule;
    const Feed *feed;
    Fragment fragment;
    size_t *parts;    /* by the index of a node: the part that gives its rows */
    Consumer sampled; /* if it has a node, the only input that rows go to */
} Builder;

static Builder builder_start(Schedule *schedule, const Feed *feed)
{
    size_t count = schedule->plan->nodes.count;
    Builder builder = {schedule, feed, .parts = NEW_ARRAY(schedule->arena, size_t, count)};
    memset(builder.parts, 0xff, count * sizeof(size_t));
    return builder;
}

static size_t add(Builder *builder, Part part, size_t input)
{
    if (input != NO_PART)
        LIST_ADD(builder->schedule->arena, part.inputs, input);
    LIST_ADD(builder->schedule->arena, builder->fragment, part);
    return builder->fragment.count - 1;
}

static size_t add_all_rows(Builder *builder, const Node *node)
{
    return add(builder,
               (Part){PART_READ, node->index, .files = node_state(builder->schedule, node)->files},
               NO_PART);
}

static void add_scalars(Builder *builder, const Node *node)
{
    for (size_t i = 0; i < node->scalars.count; i++) {
        const Node *scalar = node->scalars.items[i];
        if (builder->parts[scalar->index] == NO_PART)
            builder->parts[scalar->index] = add(builder, (Part){PART_NODE, scalar->index},
                                                add_all_rows(builder, node_input(scalar)));
    }
}

/* A sample is the first pieces of splits from all over the input. */
static size_t add_source(Builder *builder, uint64_t sampled_bytes)
{
    enum { SAMPLED_PIECES = 2, MOST_SAMPLED_SPLITS = 64 };
    Schedule *schedule = builder->schedule;
    const Node *node = builder->feed->node;
    bool loads = builder->feed->kind == FEED_LOAD;
    Part source = {loads ? PART_NODE : PART_READ, node->index, .takes_split = !sampled_bytes};
    if (loads)
        add_scalars(builder, node);
    if (!sampled_bytes)
        return add(builder, source, NO_PART);
    Splits splits =
        splits_of(schedule->arena, loads ? &node->files : &node_state(schedule, node)->files,
                  node->kind == NODE_LOAD && loads ? node : NULL, sampled_bytes);
    Part merge = {PART_MERGE, node->index};
    source.piece_limit = SAMPLED_PIECES;
    for (size_t i = 0, count = MIN(splits.count, MOST_SAMPLED_SPLITS); i < count; i++) {
        source.files = splits.items[i * splits.count / count];
        LIST_ADD(schedule->arena, merge.inputs, add(builder, source, NO_PART));
    }
    return add(builder, merge, NO_PART);
}

static bool has_feed(const NodeState *state, const Feed *feed)
{
    for (size_t i = 0; i < state->feeds.count; i++)
        if (state->feeds.items[i] == feed)
            return true;
    return false;
}

static size_t add_node(Builder *builder, const Node *node)
{
    const NodeState *state = node_state(builder->schedule, node);
    Part part = {node->kind == NODE_KEEP ? PART_WRITE : PART_NODE, node->index,
                 .is_shared = feeds_task_count(&state->feeds) > 1, .folder = state->folder};
    add_scalars(builder, node);
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Node *input = node->inputs.items[i].node;
        size_t from = state->feed ? add(builder, (Part){PART_RECEIVE, node->index, i}, NO_PART)
                      : state->is_broadcast && i == node->build_input
                          ? add_all_rows(builder, input)
                          : builder->parts[input->index];
        if (from != NO_PART) /* A UNION has its other inputs in other tasks. */
            LIST_ADD(builder->schedule->arena, part.inputs, from);
    }
    return add(builder, part, NO_PART);
}

/* No task needs to send more rows than a LIMIT takes in all. */
static void add_sending(Builder *builder, const Node *node, size_t input, Route route)
{
    const NodeState *from = node_state(builder->schedule, node->inputs.items[input].node);
    size_t rows = builder->parts[node->inputs.items[input].node->index];
    if (rows == NO_PART)
        return;
    route.task_count = feeds_task_count(&from->feeds);
    for (size_t i = 0; from->feeds.items[i] != builder->feed; i++)
        route.tasks_before += from->feeds.items[i]->task_count;
    add_scalars(builder, node);
    if (node->kind == NODE_LIMIT)
        rows = add(builder, (Part){PART_NODE, node->index}, rows);
    add(builder, (Part){PART_SEND, node->index, input, .route = route}, rows);
}

static Fragment build_fragment(Schedule *schedule, const Feed *feed, Consumer sampled,
                               uint64_t sampled_bytes)
{
    Builder builder = builder_start(schedule, feed);
    const Nodes *nodes = &schedule->plan->nodes;
    for (size_t i = feed->node->index; i < nodes->count; i++) {
        const Node *node = nodes->items[i];
        const NodeState *state = &schedule->states[i];
        if (node == feed->node && feed->kind != FEED_SHUFFLE)
            builder.parts[i] = add_source(&builder, sampled_bytes);
        else if (state->runs && has_feed(state, feed) && (!sampled.node || node->consumers.count))
            builder.parts[i] = add_node(&builder, node);
        else if (node == sampled.node)
            add_sending(&builder, node, sampled.input, (Route){ROUTE_SAMPLE, .reducer_count = 1});
        else if (state->feed && state->feed->kind == FEED_SHUFFLE && !sampled.node)
            for (size_t input = 0; input < node->inputs.count; input++)
                add_sending(&builder, node, input, state->feed->routes[input]);
        if (state->is_written && builder.parts[i] != NO_PART && !sampled.node)
            add(&builder, (Part){PART_WRITE, i, .folder = state->folder}, builder.parts[i]);
    }
    return builder.fragment;
}

/* ---- Samples. The driver reads them itself, which is quicker than a job. They only make the
 * reducers' shares even, so a failure here is left for the job to meet. ---- */

static int compare_keys(const void *a, const void *b)
{
    return str_compare(*(const Str *)a, *(const Str *)b);
}

/* Of one input, or with SIZE_MAX of all; in order. */
static Texts sample_keys(Schedule *schedule, const Node *node, size_t only)
{
    enum { SAMPLED_SPLITS = 48 };
    double bytes = 0;
    for (size_t i = 0; i < node->inputs.count; i++)
        bytes += node_state(schedule, node->inputs.items[i].node)->bytes;
    TaskPort port = {-1, -1, .sample_arena = schedule->arena};
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Feeds *feeds = &node_state(schedule, node->inputs.items[i].node)->feeds;
        for (size_t j = 0; j < feeds->count && (only == SIZE_MAX || i == only); j++) {
            Fragment fragment =
                build_fragment(schedule, feeds->items[j], (Consumer){(Node *)node, i},
                               1 + (uint64_t)(bytes / SAMPLED_SPLITS));
            Arena arena = {0};
            task_run(&arena, schedule->plan, &fragment, &(TaskSpec){0}, &port);
            arena_free(&arena);
        }
    }
    if (port.samples.count)
        qsort(port.samples.items, port.samples.count, sizeof(Str), compare_keys);
    return port.samples;
}

/* What a reducer of an aggregation gets grows with its keys, and not with their rows. */
static Texts choose_bounds(Schedule *schedule, const Feed *feed)
{
    Texts keys = sample_keys(schedule, feed->node, SIZE_MAX), bounds = {0};
    size_t count = 0;
    for (size_t i = 0; i < keys.count; i++)
        if (!count || feed->node->kind != NODE_AGGREGATE ||
            !str_equal(keys.items[i], keys.items[count - 1]))
            keys.items[count++] = keys.items[i];
    for (size_t i = 1; count && i < feed->task_count; i++)
        LIST_ADD(schedule->arena, bounds, keys.items[divide_up(i * count, feed->task_count) - 1]);
    return bounds;
}

/* A key of the streamed side that would fill half a reducer's share by itself. */
static Texts choose_hot_keys(Schedule *schedule, const Feed *feed)
{
    enum { LEAST_SAMPLES = 3 };
    const Node *join = feed->node;
    Texts hot = {0};
    if (join->inputs.items[join->build_input].kept)
        return hot;
    Texts keys = sample_keys(schedule, join, !join->build_input);
    for (size_t first = 0, end; first < keys.count; first = end) {
        for (end = first; end < keys.count && str_equal(keys.items[end], keys.items[first]);)
            end++;
        if (end - first >= LEAST_SAMPLES && 2 * feed->task_count * (end - first) > keys.count)
            LIST_ADD(schedule->arena, hot, keys.items[first]);
    }
    return hot;
}

static void choose_routes(Schedule *schedule, Feed *feed, size_t first_reducer)
{
    const Node *node = feed->node;
    bool is_join = feed->route == ROUTE_HASH && node->kind == NODE_JOIN;
    Route route = {feed->route, first_reducer, feed->task_count,
                   .keys = feed->route == ROUTE_RANGE ? choose_bounds(schedule, feed)
                           : is_join                  ? choose_hot_keys(schedule, feed)
                                                      : (Texts){0}};
    feed->routes = NEW_ARRAY(schedule->arena, Route, node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++)
        feed->routes[i] = route;
    if (is_join && route.keys.count)
        feed->routes[node->build_input].kind = ROUTE_COPY;
}

/* ---- The job ---- */

static void add_tasks(Schedule *schedule, Job *job, bool reduces)
{
    for (size_t i = 0; i < schedule->feeds.count; i++) {
        Feed *feed = schedule->feeds.items[i];
        if ((feed->kind == FEED_SHUFFLE) != reduces)
            continue;
        feed->first_task = job->tasks.count;
        for (size_t j = 0; j < feed->task_count; j++)
            LIST_ADD(schedule->arena, job->tasks,
                     (TaskSpec){i, job->tasks.count, j,
                                reduces ? (InputFiles){0} : feed->splits.items[j]});
    }
}

bool job_build(Schedule *schedule, Job *job, Error *error)
{
    *job = (Job){0};
    add_tasks(schedule, job, false);
    job->map_count = job->tasks.count;
    add_tasks(schedule, job, true);
    if (job->map_count >> TASK_BITS || (job->tasks.count - job->map_count) >> REDUCER_BITS) {
        error_set(error, "a job is past the limit of %d map tasks or %d reducers",
                  (1 << TASK_BITS) - 1, (1 << REDUCER_BITS) - 1);
        return error_hint(error, "Raise pig.maxCombinedSplitSize, or lower PARALLEL.");
    }
    for (size_t i = 0; i < schedule->feeds.count; i++) {
        Feed *feed = schedule->feeds.items[i];
        if (feed->kind == FEED_SHUFFLE)
            choose_routes(schedule, feed, feed->first_task - job->map_count);
    }
    for (size_t i = 0; i < schedule->feeds.count; i++)
        schedule->feeds.items[i]->fragment =
            build_fragment(schedule, schedule->feeds.items[i], (Consumer){0}, 0);
    return true;
}

Job job_of_everything(Schedule *schedule)
{
    Arena *arena = schedule->arena;
    Feed *feed = CLONE(arena, (&(Feed){FEED_LOAD, .task_count = 1}));
    Builder builder = builder_start(schedule, feed);
    const Nodes *nodes = &schedule->plan->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->items[i];
        NodeState *state = &schedule->states[i];
        if (state->is_held)
            builder.parts[i] = add_all_rows(&builder, node);
        else if (node->kind == NODE_SCALAR && state->is_done)
            builder.parts[i] =
                add(&builder, (Part){PART_NODE, i}, builder.parts[node_input(node)->index]);
        if (!(state->runs = state->is_wanted))
            continue;
        builder.parts[i] = add_node(&builder, node);
        builder.fragment.items[builder.parts[i]].files = node->files;
    }
    feed->fragment = builder.fragment;
    schedule->is_for_driver = true;
    LIST_ADD(arena, schedule->feeds, feed);
    return (Job){{NEW(arena, TaskSpec), 1}, 1};
}

static void take_report(Schedule *schedule, const Fragment *fragment, const TaskReport *report)
{
    for (size_t i = 0; i < report->outcomes.count; i++) {
        const PartOutcome *outcome = &report->outcomes.items[i];
        NodeState *state = &schedule->states[fragment->items[i].node];
        state->error = state->error ? state->error : outcome->error;
        state->row_count += outcome->row_count;
        state->reader_left |= outcome->reader_left;
        for (size_t j = 0; j < outcome->written.count; j++)
            LIST_ADD(schedule->arena, state->files, outcome->written.items[j]);
    }
}

static void mark_done(Schedule *schedule)
{
    for (size_t i = 0; i < schedule->plan->nodes.count; i++) {
        NodeState *state = &schedule->states[i];
        state->is_done |= state->runs;
        state->is_held |= state->is_written && !state->error;
    }
    schedule_settle(schedule);
}

void job_finish(Schedule *schedule, const Job *job, const TaskReport *reports)
{
    for (size_t i = 0; i < job->tasks.count; i++) {
        if (reports[i].error) {
            job_fail(schedule, reports[i].error);
            return;
        }
    }
    for (size_t i = 0; i < schedule->feeds.count; i++) {
        const Feed *feed = schedule->feeds.items[i];
        for (size_t j = 0; j < feed->task_count; j++)
            take_report(schedule, &feed->fragment, &reports[feed->first_task + j]);
    }
    mark_done(schedule);
}

void job_fail(Schedule *schedule, const Error *error)
{
    for (size_t i = 0; i < schedule->plan->nodes.count; i++)
        if (schedule->states[i].runs)
            schedule->states[i].error = error;
    mark_done(schedule);
}
