/* Runs a plan on all threads. */
#pragma once

#include "base/pool.h"
#include "exec/measure.h"

typedef struct {
    const Error *error; /* NULL if the output is complete */
    bool reader_left;   /* standard output is a pipe that was closed, which is no error */
    uint64_t row_count;
} Outcome;

typedef struct {
    Outcome *outcomes; /* for each of the plan's outputs */
    Notes notes;
} RunResult;

/* An output that fails does not stop those that do not depend on the failure, unless
 * `stop_on_failure`. The result lives in the plan's arena. `watch` may be NULL. */
RunResult run_plan(RunPlan *plan, const Settings *settings, Pool *pool, bool stop_on_failure,
                   RunWatch *watch);

/* Rows that outlive their run: a NODE_KEEP fills them, and a NODE_KEPT gives them again. */
KeptRows *kept_rows_new(void);
/* The memory that they hold, for RunPlan.kept_bytes. */
size_t kept_rows_bytes(const KeptRows *kept);
void kept_rows_free(KeptRows *kept);
