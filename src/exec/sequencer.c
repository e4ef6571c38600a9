#include "exec/sequencer.h"

enum {
    PARKED_PER_THREAD = 4,
    LARGE_PIECES = 16,       /* So many pieces' worth of bytes are delivered before a piece ends, */
    MOST_EARLY_PIECES = 128, /* but if it is not their turn, a thread goes on up to this. */
};

typedef struct {
    Buffer bytes;
    double position;
    bool is_ready;
} THREAD_ALIGNED Slot;

struct Sequencer {
    Run *run;
    Delivery delivery;
    Slot *own, *parked; /* by thread; by piece, round and round */
    size_t parked_count;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    uint64_t next; /* the piece to deliver */
    bool has_failed;
};

Sequencer *sequencer_new(Run *run, Delivery delivery)
{
    size_t threads = pool_size(run->pool), parked = PARKED_PER_THREAD * threads;
    Sequencer sequencer = {run,
                           delivery,
                           NEW_ZEROS(run->arena, Slot, threads),
                           NEW_ZEROS(run->arena, Slot, parked),
                           parked,
                           PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_COND_INITIALIZER};
    return CLONE(run->arena, &sequencer);
}

void sequencer_release(Sequencer *sequencer)
{
    for (size_t i = 0; sequencer && i < pool_size(sequencer->run->pool); i++)
        buffer_free(&sequencer->own[i].bytes);
    for (size_t i = 0; sequencer && i < sequencer->parked_count; i++)
        buffer_free(&sequencer->parked[i].bytes);
}

Buffer *sequencer_buffer(Sequencer *sequencer, const Worker *worker)
{
    return &sequencer->own[worker->context.thread].bytes;
}

static Slot *seal(Sequencer *sequencer, const Worker *worker)
{
    Slot *slot = &sequencer->own[worker->context.thread];
    slot->position = worker->position;
    if (slot->bytes.size && sequencer->delivery.prepare)
        sequencer->delivery.prepare(sequencer->delivery.sink, &slot->bytes);
    return slot;
}

/* Returns with the lock held, once the piece is less than `distance` ahead of the next. */
static void await_distance(Sequencer *sequencer, uint64_t piece, size_t distance)
{
    pthread_mutex_lock(&sequencer->lock);
    sequencer->next = MAX(sequencer->next, sequencer->run->first_piece);
    while (piece - sequencer->next >= distance)
        measure_wait(&sequencer->advanced, &sequencer->lock);
}

/* Only for the slot of the piece `next`, without the lock. */
static bool deliver(Sequencer *sequencer, Slot *slot, Error *error)
{
    bool ok = !slot->bytes.size || sequencer->has_failed ||
              sequencer->delivery.deliver(sequencer->delivery.sink, buffer_str(&slot->bytes),
                                          slot->position, error);
    sequencer->has_failed |= !ok;
    slot->bytes.size = 0;
    return ok;
}

bool sequencer_appended(Sequencer *sequencer, Worker *worker)
{
    const Settings *settings = sequencer->run->settings;
    size_t size = sequencer_buffer(sequencer, worker)->size;
    if (size < LARGE_PIECES * settings->piece_bytes)
        return true;
    await_distance(sequencer, worker->piece, SIZE_MAX);
    bool is_early = worker->piece != sequencer->next;
    pthread_mutex_unlock(&sequencer->lock);
    if (is_early && size < MIN(MOST_EARLY_PIECES * settings->piece_bytes,
                               settings->memory_bytes / (8 * sequencer->parked_count)))
        return true;
    Slot *slot = seal(sequencer, worker);
    await_distance(sequencer, worker->piece, 1);
    pthread_mutex_unlock(&sequencer->lock);
    return deliver(sequencer, slot, &worker->error);
}

bool sequencer_end_piece(Sequencer *sequencer, Worker *worker, bool keeps_bytes)
{
    if (!sequencer)
        return true;
    if (!keeps_bytes)
        sequencer_buffer(sequencer, worker)->size = 0;
    Slot *slot = seal(sequencer, worker);
    bool ok = true;
    await_distance(sequencer, worker->piece, sequencer->parked_count);
    if (worker->piece != sequencer->next) {
        Slot *parked = &sequencer->parked[worker->piece % sequencer->parked_count], empty = *parked;
        *parked = *slot;
        parked->is_ready = true;
        *slot = empty;
        slot = NULL;
    }
    while (slot) {
        pthread_mutex_unlock(&sequencer->lock);
        ok &= deliver(sequencer, slot, &worker->error);
        pthread_mutex_lock(&sequencer->lock);
        slot->is_ready = false;
        slot = &sequencer->parked[++sequencer->next % sequencer->parked_count];
        slot = slot->is_ready ? slot : NULL;
        pthread_cond_broadcast(&sequencer->advanced);
    }
    pthread_mutex_unlock(&sequencer->lock);
    return ok;
}
