#include "cluster/schedule.h"

#include "io/compression.h"
#include "stage/stream_shape.h"

const char *plan_needs_driver(const RunPlan *plan)
{
    for (size_t i = 0; i < plan->nodes.count; i++) {
        const Node *node = plan->nodes.items[i];
        for (size_t j = 0; j < node->files.count; j++)
            if (!node->files.items[j].regular)
                return "it loads a pipe, or a file of unknown size";
        if (node->kind == NODE_STREAM &&
            (node->command->log_folder || node->command->side_files.count))
            return "a command's logs or further outputs are kept with what is stored";
    }
    return NULL;
}

bool output_needs_driver(const Node *node)
{
    return node->kind == NODE_STORE &&
           (!format_writes_files(&node->setup) || node->format->storer->own_output);
}

size_t feeds_task_count(const Feeds *feeds)
{
    size_t count = 0;
    for (size_t i = 0; i < feeds->count; i++)
        count += feeds->items[i]->task_count;
    return count;
}

/* A node that ran beside one that failed had only some of its rows, so its own error is moot. */
static void spread_failures(Schedule *schedule)
{
    const Nodes *nodes = &schedule->plan->nodes;
    const Error *first = NULL;
    for (size_t i = 0; i < nodes->count; i++) {
        NodeState *state = &schedule->states[i];
        const Node *needed;
        const Error *before = NULL;
        for (size_t turn = 0; !before && (needed = node_prerequisite(nodes->items[i], turn));
             turn++)
            before = node_state(schedule, needed)->error;
        if (before && (state->runs || !state->is_done))
            state->error = before;
        first = first ? first : state->error;
    }
    for (size_t i = 0; i < nodes->count && schedule->stop_on_failure; i++) {
        NodeState *state = &schedule->states[i];
        if (!state->error && (state->runs || !state->is_done))
            state->error = first;
    }
}

void schedule_settle(Schedule *schedule)
{
    const Nodes *nodes = &schedule->plan->nodes;
    spread_failures(schedule);
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->items[i];
        NodeState *state = &schedule->states[i];
        state->is_done |=
            node->kind == NODE_SCALAR && node_state(schedule, node_input(node))->is_held;
        state->is_wanted = node->kind == NODE_STORE || node->kind == NODE_KEEP;
    }
    for (size_t i = nodes->count; i--;) {
        NodeState *state = &schedule->states[i];
        const Node *needed;
        state->is_wanted &= !state->error && !state->is_done;
        for (size_t turn = 0;
             state->is_wanted && (needed = node_prerequisite(nodes->items[i], turn)); turn++)
            node_state(schedule, needed)->is_wanted = true;
    }
}

/* ---- Sizes ---- */

static bool has_one_key(const Node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++)
        if (node->inputs.items[i].keys->flags & (EXPR_USES_ROW | EXPR_VOLATILE))
            return false;
    return true;
}

static double bytes_of_inputs(const Schedule *schedule, const Node *node)
{
    double bytes = 0;
    for (size_t i = 0; i < node->inputs.count; i++)
        bytes += node_state(schedule, node->inputs.items[i].node)->bytes;
    return bytes;
}

/* Like Pig, it takes a node to give as much as it gets, unless it surely gives few rows. */
static double guess_bytes(const Schedule *schedule, const Node *node)
{
    enum { USUAL_PACKING = 4, USUAL_ROW_BYTES = 100 };
    const NodeState *state = node_state(schedule, node);
    double bytes = bytes_of_inputs(schedule, node);
    if (state->is_held)
        return (double)files_bytes(&state->files);
    for (size_t i = 0; i < node->files.count; i++)
        bytes += (double)node->files.items[i].size *
                 (codec_for_path(node->files.items[i].path) ? USUAL_PACKING : 1);
    if ((node->kind == NODE_AGGREGATE || node->kind == NODE_TOP) && has_one_key(node))
        return MIN(bytes, USUAL_ROW_BYTES * (double)MAX(node->limit, 1));
    if (node->kind == NODE_LIMIT && node->expr->kind == EXPR_CONSTANT)
        return MIN(bytes, USUAL_ROW_BYTES * (double)MAX(node->expr->constant->longs[0], 0));
    return bytes;
}

/* The rows of a held side that find no partner are only known where all the others pass. */
static bool suits_broadcast(const Schedule *schedule, const Node *node)
{
    if (node->kind != NODE_JOIN)
        return false;
    const NodeInput *held = &node->inputs.items[node->build_input];
    return !held->kept &&
           (node->has_fixed_side || has_one_key(node) ||
            node_state(schedule, held->node)->bytes <= (double)schedule->tuning.broadcast_bytes);
}

/* In the plan, a count that was not given has become 1. */
static bool has_parallel(const Schedule *schedule, const Node *node)
{
    bool is_given =
        node->parallel > 1 || settings_get(schedule->plan->settings, "default_parallel");
    for (size_t id = 0; id < schedule->script->nodes.count && !is_given; id++) {
        const Node *written = schedule->script->nodes.items[id];
        is_given = written->parallel && written->span.source == node->span.source &&
                   written->span.offset == node->span.offset && written->kind != NODE_LIMIT;
    }
    return is_given;
}

/* Both the map task and the reducer work out a row's key, so it must be the same each time. */
static bool has_steady_keys(const Node *node)
{
    unsigned flags = node->order.keys ? node->order.keys->flags : 0;
    for (size_t i = 0; i < node->inputs.count && node->inputs.items[i].keys; i++)
        flags |= node->inputs.items[i].keys->flags;
    return !(flags & (EXPR_VOLATILE | EXPR_CALLS_USER));
}

/* Among how many tasks the node's rows are to be shared; 0 if it takes them as they come. */
static size_t count_reducers(const Schedule *schedule, const Node *node, size_t task_count)
{
    switch (node->kind) {
    case NODE_STORE: return node->format->storer->names_files;
    case NODE_LIMIT:
    case NODE_BUFFER: return 1;
    case NODE_STREAM: {
        size_t copies = stream_shape(schedule->plan, node, schedule->plan->settings).copy_count;
        return task_count <= copies ? 0 : copies;
    }
    case NODE_JOIN:
    case NODE_GROUP:
    case NODE_AGGREGATE:
    case NODE_SORT: break;
    default: return 0;
    }
    if (node_state(schedule, node)->is_broadcast)
        return 0;
    if (node->numbering || node->has_fixed_side || !has_steady_keys(node) ||
        (node->kind != NODE_SORT && has_one_key(node)))
        return 1;
    if (has_parallel(schedule, node))
        return node->parallel;
    double count = bytes_of_inputs(schedule, node) / (double)schedule->tuning.reducer_bytes;
    return (size_t)MIN(count + 1, (double)schedule->tuning.most_reducers);
}

static RouteKind choose_route(const Node *node, size_t reducer_count)
{
    if (reducer_count == 1 || node->kind == NODE_STREAM)
        return ROUTE_STRETCH;
    return node->kind == NODE_JOIN || (node->kind != NODE_SORT && node->order_is_free)
               ? ROUTE_HASH
               : ROUTE_RANGE;
}

/* ---- One job ---- */

static void start_feed(Schedule *schedule, Feed feed)
{
    NodeState *state = node_state(schedule, feed.node);
    state->feed = CLONE(schedule->arena, &feed);
    state->feeds = (Feeds){0};
    LIST_ADD(schedule->arena, state->feeds, state->feed);
}

static void start_source(Schedule *schedule, const Node *node)
{
    const NodeState *state = node_state(schedule, node);
    Splits splits = splits_of(schedule->arena, state->is_held ? &state->files : &node->files,
                              !state->is_held && node->kind == NODE_LOAD ? node : NULL,
                              schedule->is_for_driver ? UINT64_MAX : schedule->tuning.split_bytes);
    start_feed(schedule,
               (Feed){state->is_held ? FEED_FILES : FEED_LOAD, node, splits.count, splits});
}

static void add_feeds(Arena *arena, Feeds *feeds, const Feeds *more)
{
    for (size_t i = 0; i < more->count; i++) {
        Feed *feed = more->items[i];
        size_t at = feeds->count;
        while (at && feeds->items[at - 1]->node->index > feed->node->index)
            at--;
        if (at && feeds->items[at - 1] == feed)
            continue;
        LIST_ADD(arena, *feeds, feed);
        memmove(&feeds->items[at + 1], &feeds->items[at], (feeds->count - 1 - at) * sizeof(Feed *));
        feeds->items[at] = feed;
    }
}

/* If one of its map tasks were run again and gave other rows, a reducer that has finished and one
 * that has not could both have a row, or neither. So such rows go to files first. */
static bool can_be_shuffled(const NodeState *state)
{
    bool can = !state->may_differ;
    for (size_t i = 0; i < state->feeds.count; i++)
        can &= state->feeds.items[i]->kind != FEED_SHUFFLE;
    return can;
}

static bool may_differ(Arena *arena, const Node *node)
{
    Exprs exprs = node_expressions(arena, node);
    bool may = node->kind == NODE_STREAM;
    for (size_t i = 0; i < exprs.count; i++)
        may |= (exprs.items[i]->flags & (EXPR_VOLATILE | EXPR_CALLS_USER)) != 0;
    return may;
}

static bool is_broadcast_input(const Schedule *schedule, const Node *node, size_t input)
{
    return node_state(schedule, node)->is_broadcast && input == node->build_input;
}

/* Runs the node in this job if it can. Returns whether it waits for something that a later job will
 * have, other than its rows being put in files. */
static bool place_node(Schedule *schedule, const Node *node)
{
    NodeState *state = node_state(schedule, node);
    if (node->kind == NODE_SCALAR || output_needs_driver(node) != schedule->is_for_driver)
        return false;
    bool waits = false, can_shuffle = true, differs = false;
    for (size_t i = 0; i < node->scalars.count; i++)
        waits |= !node_state(schedule, node->scalars.items[i])->is_done;
    Feeds feeds = {0};
    for (size_t i = 0; i < node->inputs.count; i++) {
        const NodeState *input = node_state(schedule, node->inputs.items[i].node);
        bool is_broadcast = is_broadcast_input(schedule, node, i);
        waits |= is_broadcast ? !input->is_held : !input->feeds.count;
        if (is_broadcast)
            continue;
        add_feeds(schedule->arena, &feeds, &input->feeds);
        can_shuffle &= can_be_shuffled(input);
        differs |= input->may_differ;
    }
    if (waits || (!node->inputs.count && state->is_delayed))
        return true;
    size_t task_count = feeds_task_count(&feeds),
           reducers = count_reducers(schedule, node, task_count);
    bool shuffles = reducers && (task_count > 1 || reducers > 1);
    if (shuffles && !can_shuffle)
        return true;
    state->runs = true;
    state->feeds = feeds;
    state->may_differ = differs || may_differ(schedule->arena, node);
    if (!node->inputs.count)
        start_source(schedule, node);
    else if (shuffles)
        start_feed(schedule,
                   (Feed){FEED_SHUFFLE, node, reducers, .route = choose_route(node, reducers)});
    return false;
}

/* Sources whose rows would go to files only to wait there had better be read later. Returns whether
 * there are any. */
static bool delay_inputs(Schedule *schedule, const Node *node)
{
    bool delays = false;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const NodeState *input = node_state(schedule, node->inputs.items[i].node);
        if (!input->runs || is_broadcast_input(schedule, node, i) || !can_be_shuffled(input))
            continue;
        for (size_t j = 0; j < input->feeds.count; j++)
            delays = node_state(schedule, input->feeds.items[j]->node)->is_delayed = true;
    }
    return delays;
}

/* Returns whether any node runs. */
static bool try_job(Schedule *schedule, bool may_delay)
{
    const Nodes *nodes = &schedule->plan->nodes;
    bool any = false;
    for (bool again = true; again;) {
        again = any = false;
        for (size_t i = 0; i < nodes->count && !again; i++) {
            const Node *node = nodes->items[i];
            NodeState *state = &schedule->states[i];
            state->runs = state->may_differ = false;
            state->feed = NULL;
            state->feeds = (Feeds){0};
            if (state->is_held && !state->is_delayed && !state->error && node->consumers.count)
                start_source(schedule, node);
            if (state->is_wanted && place_node(schedule, node) && may_delay)
                again = delay_inputs(schedule, node);
            any |= state->runs;
        }
    }
    return any;
}

/* With `only` past the end, none is delayed. */
static void delay_all_but(Schedule *schedule, size_t only)
{
    size_t count = schedule->plan->nodes.count;
    for (size_t i = 0; i < count; i++)
        schedule->states[i].is_delayed = only < count && i != only;
}

/* Where every source would have to wait for itself, as in a self-join, one goes first all the same.
 */
static bool choose_job(Schedule *schedule)
{
    const Nodes *nodes = &schedule->plan->nodes;
    delay_all_but(schedule, nodes->count);
    if (try_job(schedule, true))
        return true;
    for (size_t i = 0; i <= nodes->count; i++) {
        if (i < nodes->count && !schedule->states[i].is_held &&
            !(schedule->states[i].is_wanted && !nodes->items[i]->inputs.count))
            continue;
        delay_all_but(schedule, i);
        if (try_job(schedule, false))
            return true;
    }
    return false;
}

bool schedule_next(Schedule *schedule)
{
    const Nodes *nodes = &schedule->plan->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        schedule->states[i].bytes = guess_bytes(schedule, nodes->items[i]);
        schedule->states[i].is_broadcast = suits_broadcast(schedule, nodes->items[i]);
    }
    schedule->is_for_driver = false;
    if (!choose_job(schedule)) {
        schedule->is_for_driver = true;
        if (!choose_job(schedule))
            return false;
    }
    schedule->feeds = (Feeds){0};
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->items[i];
        NodeState *state = &schedule->states[i];
        bool is_used = state->runs;
        state->is_written = false;
        for (size_t j = 0; j < node->consumers.count; j++) {
            Consumer consumer = node->consumers.items[j];
            const NodeState *next = node_state(schedule, consumer.node);
            state->is_written |= state->runs && next->is_wanted && !next->runs;
            is_used |= next->runs && !is_broadcast_input(schedule, consumer.node, consumer.input);
        }
        if (state->feed && is_used)
            LIST_ADD(schedule->arena, schedule->feeds, state->feed);
    }
    return true;
}
