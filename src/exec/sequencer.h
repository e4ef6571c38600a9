/* Delivers the bytes that threads make for their pieces, in the order of the pieces.
 *
 * A thread that ends a piece before its turn parks the bytes and takes another; whoever ends the
 * earliest piece delivers all that are ready. Only a few pieces may be parked, and one that grows
 * large waits for its turn, so memory is bounded. The thread with the earliest piece never waits
 * for a later one, so this cannot deadlock. */
#pragma once

#include "exec/operator.h"

typedef struct Sequencer Sequencer;

typedef struct {
    /* Optional, on any thread: changes the bytes before they are delivered. */
    void (*prepare)(void *sink, Buffer *bytes);
    /* One thread at a time, and never again after it has failed. */
    bool (*deliver)(void *sink, Str bytes, double position, Error *error);
    void *sink;
} Delivery;

/* Lives in the run's arena; sequencer_release() frees the buffers. */
Sequencer *sequencer_new(Run *run, Delivery delivery);
/* Where the worker appends the bytes of its piece. */
Buffer *sequencer_buffer(Sequencer *sequencer, const Worker *worker);
/* After appending. */
MUST_USE bool sequencer_appended(Sequencer *sequencer, Worker *worker);
/* For every piece of the stage, even one without bytes. `sequencer` may be NULL. */
MUST_USE bool sequencer_end_piece(Sequencer *sequencer, Worker *worker, bool keeps_bytes);
void sequencer_release(Sequencer *sequencer);
