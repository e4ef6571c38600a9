/* Cuts a plan into stages, and puts them in an order in which none waits for a later one.
 *
 * A stage pushes the rows of one source through all nodes that pass rows on at once, up to those
 * that hold them. So outputs that share a scan share its stage. Where one branch would have to wait
 * for another, as in a self-join or with a scalar, a buffer is put in front of it: no row is ever
 * read or worked out twice. */
#pragma once

#include "optimize/optimize.h"

/* Plain data: the ids of nodes. */
typedef struct {
    size_t source;
    LIST(size_t) reached; /* the nodes that receive its rows */
} Stage;

typedef LIST(Stage) Stages;

/* May add buffers to the plan. */
Stages stages_of(RunPlan *plan);

/* Whether the node gives rows in a stage of its own, once its inputs have ended. A join does, for
 * the rows of its table that found no partner, and a STREAM for what its command writes last. */
bool node_is_source(const Node *node);
/* Whether rows that enter by this input may leave the node in the same stage. */
bool node_streams(Consumer consumer);
