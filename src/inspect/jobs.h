/* A plan as map-reduce jobs: one for each step that brings rows together by a key, with the other
 * steps folded into the map before it or the reduce after it.
 *
 * It is a way to read the plan. Trotter runs it as stages (stage/stage.h), which write no files
 * between jobs. */
#pragma once

#include "inspect/step.h"
#include "stage/stage.h"

typedef LIST(const Step *) Phase;

typedef struct {
    const Step *shuffle; /* NULL for a job that only maps */
    Phase map, reduce;
} Job;

typedef struct {
    size_t job; /* from 1 */
    bool reduces;
} JobPlace;

typedef struct {
    LIST(Job) list;   /* in running order */
    JobPlace *places; /* by the number of the step */
} Jobs;

Jobs jobs_of(RunPlan *plan, const Stages *stages, const Steps *steps);
/* Whether all rows with one key must meet in it. */
bool step_shuffles(const Step *step);
