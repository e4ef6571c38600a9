/* STOREs wait in a batch, and run together so that they can share their scans. */
#pragma once

#include "exec/run.h"
#include "session/session.h"

/* Start with the first three members set. */
typedef struct {
    const Graph *graph;
    const SessionOptions *options;
    Arena *arena;
    Pool *pool;
    Nodes pending;
    Notes notes;
    size_t stored_count, failed_count;
    bool reader_left;
} Batch;

/* Refuses a path that another pending STORE has, or that `exists` and is not to be replaced. */
MUST_USE bool batch_add(Batch *batch, Node *store, bool exists, Error *error);
/* Runs the pending STOREs and reports those that fail. A LOAD of what one stores waits for it. */
void batch_run(Batch *batch);
/* Runs one DUMP, and reports its failure. */
MUST_USE bool batch_dump(Batch *batch, Node *dump);
/* Reports the notes of all runs, and frees the threads. */
void batch_finish(Batch *batch);
