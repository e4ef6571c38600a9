/* What operators are, and what the scheduler does for them.
 *
 * A source cuts its rows into numbered pieces, and threads take them in order. A thread pushes each
 * batch of its piece through all operators of the stage, depth first, so an operator that
 * multiplies rows just emits several times. Piece numbers grow from stage to stage: sorting by them
 * restores the order of the input wherever it can be seen. */
#pragma once

#include "data/key.h"
#include "exec/run.h"
#include "exec/spill.h"

#include <pthread.h>

typedef struct Run Run;
typedef struct Operator Operator;

#define NO_PIECE UINT64_MAX

typedef struct {
    Context context; /* its arena is rewound after each push */
    Arena arena, lasting;
    Error error;
    _Atomic uint64_t piece; /* being worked on, or NO_PIECE */
    double position;        /* how far through the source that piece is, from 0 up to 1 */
} THREAD_ALIGNED Worker;

/* `index` counts from 0. */
typedef bool Work(void *job, Worker *worker, size_t index);

/* A share of the rows of a source that gives them in several calls. Zeroed, it is all. */
typedef struct {
    double start, size;
} Stretch;

static inline Stretch stretch_of(size_t before, size_t count, size_t total)
{
    return (Stretch){(double)before / (double)total, (double)count / (double)total};
}

typedef struct {
    size_t count;
    Work *produce;
    void *job;
    /* If given, decides when the pieces end, and `count` is only a guess. One thread at a time. */
    bool (*claim)(void *job, Worker *worker, bool *claimed);
    Stretch stretch;
} Pieces;

/* On failure, each function fills in the worker's error and returns false. All are optional. */
typedef struct OperatorClass {
    size_t size; /* of a struct that starts with an Operator, and is zeroed */
    bool (*open)(Operator *op, Worker *worker);
    /* On any thread. The rows are only valid during the call, and there is at least one. */
    bool (*push)(Operator *op, Worker *worker, size_t input, Vector *rows);
    /* Once for each piece of a stage that reaches the operator, even after a failure. */
    bool (*end_piece)(Operator *op, Worker *worker);
    /* These two run on the main thread, and may use the pool. */
    bool (*end_input)(Operator *op, Worker *worker, size_t input);
    bool (*produce)(Operator *op, Worker *worker); /* the stage of a source */
    /* Once, when the operator has nothing more to do, even if it was never opened. */
    void (*release)(Operator *op);
    /* For rows that it gets from elsewhere while its input flows. Before each piece of the stage's
     * source, its claim is asked for one of these, and may wait, to hold the source back. */
    Pieces (*own_pieces)(Operator *op);
} OperatorClass;

struct Operator {
    const OperatorClass *class;
    Run *run;
    const Node *node;
    atomic_bool wanted; /* some output still needs its work */
    bool satisfied, released;
    size_t open_inputs;
    Outcome outcome;
};

struct Run {
    const RunPlan *plan;
    const Settings *settings;
    Pool *pool;
    Arena *arena; /* for the main thread */
    Budget budget;
    SpillFile spill; /* for what is not in a row store */
    Worker *workers;
    Operator **operators; /* by the id of the node */
    Scalar *scalars;
    bool stop_on_failure;
    size_t kept_bytes; /* in memory for later runs, by this one and those before */
    RunWatch *watch;   /* NULL unless the run is measured */

    const Stage *stage;
    uint64_t first_piece, next_piece; /* of the pieces being run */
    pthread_mutex_t claim_lock;
    pthread_mutex_t lock; /* for turns and failures */
    pthread_cond_t piece_ended;
    atomic_size_t
        waiting_count; /* for their turn; while there are none, a piece ends without the lock */
};

/* Pushes the rows to each consumer. One that fails is cut off, with the outputs that need it. */
void operator_emit(Operator *op, Worker *worker, Vector *rows);
/* The operator will give no more rows, so what only feeds it can stop. */
void operator_satisfy(Operator *op);
/* Waits until all earlier pieces have ended. */
void worker_await_turn(Run *run, Worker *worker);

/* Both record any failure as the operator's, and return whether it is still wanted. */
bool run_pieces(Operator *source, Pieces pieces);
/* For work that emits nothing. */
bool run_tasks(Operator *op, size_t count, Work *work, void *job);

/* Which of `count` equal stretches a worker's position lies in. */
static inline size_t part_at(double position, size_t count)
{
    return MIN((size_t)(position * (double)count + 1e-9), count - 1);
}
/* The folder that a STORE is writing; NULL if it has none. */
Draft *store_draft(const Operator *store);

/* How many rows a source should put in a piece, so that each part of a STORE gets some. */
size_t rows_for_piece(const Operator *source, size_t row_count);

/* The key of each row, or NULL on failure. `parts` receives the tuple of its parts unless NULL. */
Key *evaluate_keys(Worker *worker, const NodeInput *input, Vector *rows, Vector **parts);
Key *evaluate_order(Worker *worker, Ordering order, Vector *rows);

extern const OperatorClass scan_operator, project_operator, filter_operator, unnest_operator,
    union_operator, limit_operator, top_operator, sieve_operator, join_operator, group_operator,
    aggregate_operator, sort_operator, buffer_operator, scalar_operator, store_operator,
    stream_operator, keep_operator, kept_operator;
