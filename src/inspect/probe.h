/* Ways into and out of a real run, for a few rows: a loader of rows in memory, a loader that reads
 * a bounded part of what another would, and an output that hands rows to a function. */
#pragma once

#include "exec/run.h"

typedef LIST(Value) Values;

/* Turns a source into a LOAD of `rows`, which are tuples of its type and may change between runs.
 */
void probe_feed(Node *source, const Values *rows);

/* On failure it sets the context's error. */
typedef bool Tap(void *state, Context *context, const Vector *rows);
/* A new output, which stores nothing. */
Node *probe_tap(Graph *graph, Node *node, Tap *tap, void *state);
/* Runs the outputs on this thread with no optimizer, up to the first failure. */
MUST_USE bool probe_run(const Graph *graph, const Nodes *outputs, const Settings *settings,
                        Error *error);

typedef struct {
    Values rows;
    bool is_partial; /* the input has more */
    bool is_unread;  /* it can be read only once, and is left for the script */
} Sample;

/* Up to `most_rows` of a LOAD or of kept rows. They live in the graph's arena. */
MUST_USE bool probe_sample(Graph *graph, Node *source, const Settings *settings, size_t most_rows,
                           Sample *sample, Error *error);
