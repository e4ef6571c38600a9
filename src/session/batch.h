/* STOREs wait in a batch, and run together so that they can share their scans. */
#pragma once

#include "cluster/cluster.h"
#include "inspect/display.h"
#include "inspect/report.h"
#include "session/session.h"

/* Start with the first nine members set. */
typedef struct {
    const Graph *graph;
    const SessionOptions *options;
    Arena *arena;
    void *context; /* for the two functions */
    /* Gives the outputs of a run, followed by a NODE_KEEP for all that should outlive it. */
    Nodes (*add_keeps)(void *context, Arena *arena, const Nodes *outputs);
    /* After the run, for each NODE_KEEP. */
    void (*adopt)(void *context, Node *keep, Outcome outcome);
    const Function *const *families; /* of which the first has the script's own functions */
    Report *report;                  /* these two may be NULL */
    Display *display;                /* which the batch frees */
    Cluster *cluster;                /* NULL to run on this machine */
    size_t kept_bytes;
    Pool *pool;
    Nodes pending;  /* STOREs; the last may be the NODE_KEEP of a condition instead */
    Strings places; /* where those write, with links followed */
    Notes notes;
    size_t stored_count, failed_count;
    bool reader_left;
    Buffer outputs; /* see outputs_path */
} Batch;

/* Refuses a path that another pending STORE has, or that `exists` and is not to be replaced. */
MUST_USE bool batch_add(Batch *batch, Node *store, bool exists, Error *error);
/* Runs the pending STOREs and reports those that fail. A LOAD of what one stores waits for it. */
void batch_run(Batch *batch);
/* Where the outputs from `first` on end that can run together: at the first LOAD that reads what
 * one of them writes. */
size_t outputs_independent_end(const Graph *graph, const Nodes *outputs, size_t first);
/* Runs one DUMP, and reports its failure. */
MUST_USE bool batch_dump(Batch *batch, Node *dump);
/* To standard error, and to the page of -report. */
void batch_report_error(Batch *batch, const Error *error);
/* Reports the notes of the runs since it was last called, and on a terminal their outputs. */
void batch_sum_up(Batch *batch);
/* Reports the notes and outputs of all runs, and frees the threads. False if that failed. */
MUST_USE bool batch_finish(Batch *batch);
