/* Decides, one job at a time, which nodes of a plan run where.
 *
 * A job has the shape of MapReduce. Map tasks push their splits through the nodes that pass rows on
 * at once. A node that holds rows runs in the job's reducers if all its rows come from map tasks,
 * and what follows it runs there too. Rows that a node of a later job needs wait in files, whose
 * sizes then guide the choices for that job. */
#pragma once

#include "cluster/fragment.h"
#include "cluster/splits.h"
#include "cluster/tuning.h"

typedef enum { FEED_LOAD, FEED_FILES, FEED_SHUFFLE } FeedKind;

/* A source of rows in a job, and with that a set of its tasks. */
typedef struct {
    FeedKind kind;
    const Node *node;
    size_t task_count;
    Splits splits; /* for the first two kinds */
    RouteKind route;
    Route *routes; /* by input */
    /* Once the job is built: */
    Fragment fragment;
    size_t first_task;
} Feed;

typedef LIST(Feed *) Feeds;

typedef struct {
    const Error *error;
    bool is_wanted, is_done;
    bool is_held; /* its rows are in `files`; of a STORE, those are its tasks' folders */
    InputFiles files;
    const char *folder; /* below which tasks write those */
    uint64_t row_count;
    bool reader_left;

    /* For the next job. */
    double bytes; /* a guess */
    bool is_delayed, runs, is_written, is_broadcast;
    bool may_differ; /* another attempt may give other rows */
    Feed *feed;      /* that starts at the node */
    Feeds feeds;     /* whose tasks have its rows, in their order */
} NodeState;

typedef struct {
    Arena *arena;
    const RunPlan *plan;
    const Graph *script;
    Tuning tuning;
    NodeState *states; /* by index */
    bool stop_on_failure;

    /* The next job. */
    bool is_for_driver;
    Feeds feeds; /* in the order of their nodes */
} Schedule;

static inline NodeState *node_state(const Schedule *schedule, const Node *node)
{
    return &schedule->states[node->index];
}

/* Spreads failures toward the outputs, and finds what is still wanted. */
void schedule_settle(Schedule *schedule);
/* Chooses the next job; false if there is nothing left to do. */
bool schedule_next(Schedule *schedule);
/* Why the whole plan must run on the driver, as the end of a sentence; NULL if it need not. */
const char *plan_needs_driver(const RunPlan *plan);
/* Whether the node is an output that only the driver can write. */
bool output_needs_driver(const Node *node);
size_t feeds_task_count(const Feeds *feeds);
