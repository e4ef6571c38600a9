/* Turns the pieces of a loader into rows, for LOAD and for the output of STREAM. */
#pragma once

#include "exec/operator.h"

typedef struct {
    Operator op;
    const Loader *loader;
    void *state;
    Demand **condition_demands;
    size_t claim_count;
    size_t width; /* of the rows as they are held */
} Scan;

/* Opens the node's loader in `arena`, and returns about how many pieces there are. */
size_t scan_open(Scan *scan, Arena *arena);
/* The Work that emits the piece which this thread has claimed. `state` is the Scan. */
bool scan_read_piece(void *state, Worker *worker, size_t index);
