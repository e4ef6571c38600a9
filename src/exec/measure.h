/* Measures a run for whoever watches it: the rows, time, memory and spill of each node.
 *
 * A thread's time and memory go to the operator that it last entered. That is one reading of the
 * clock for each batch and operator, and for a run without a watch, one test of a pointer. */
#pragma once

#include "base/gauge.h"
#include "stage/stage.h"

#include <pthread.h>

typedef struct {
    _Atomic uint64_t row_count;  /* that it gave */
    _Atomic uint64_t read_count; /* of a LOAD: the rows before its conditions */
    /* Summed over the threads. It includes waiting for input or a program, but not for a turn. */
    _Atomic int64_t nanoseconds;
    Gauge gauge;
    bool has_failed; /* itself, and not by a failure elsewhere */
} THREAD_ALIGNED Measure;

/* The watcher sets the first members. The run sets the rest, which any thread may read once there
 * is a `stage`, and which live in the plan's arena. */
typedef struct {
    void *watcher;
    /* Optional: is called once, on any thread, if work goes on past the time `slow_at`. */
    void (*on_slow)(void *watcher);
    _Atomic int64_t slow_at;
    /* Optional: takes what outputs would write to standard output. Fails as file_write() does. */
    bool (*print)(void *watcher, Str bytes, Error *error);

    Stages stages;
    Measure *measures;           /* by the id of the node */
    const Stage *_Atomic stage;  /* the running one; NULL before the first */
    _Atomic double stage_passed; /* from 0 up to 1; negative if that is not known */
} RunWatch;

/* Nanoseconds on a clock that never goes back. */
int64_t measure_now(void);

void measure_start(RunWatch *watch, const RunPlan *plan, Stages stages);
void measure_stage(RunWatch *watch, const Stage *stage);
/* From now on this thread works for the node; or, after measure_leave(), for none. */
void measure_enter(RunWatch *watch, const Node *node);
void measure_leave(void);
void measure_rows(RunWatch *watch, Arena *arena, const Node *node, const Vector *rows);
/* As pthread_cond_wait(), for a thread that waits for others: the time is nobody's. */
void measure_wait(pthread_cond_t *condition, pthread_mutex_t *lock);
