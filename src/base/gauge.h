/* Tells whose memory it is. All steps of a run share one budget, so while a run is measured, what a
 * thread charges to it is also counted on the gauge of the step that the thread is working on. */
#pragma once

#include "base/memory.h"

typedef struct {
    _Atomic int64_t held_bytes, peak_bytes;
    _Atomic int64_t budget_peak_bytes; /* the most that all steps held when this one took more */
    _Atomic int64_t spilled_bytes;     /* as written, so compressed */
} Gauge;

/* NULL unless a run is being measured. */
extern _Thread_local Gauge *thread_gauge;

/* A negative count gives memory back. `budget` may be NULL. */
void budget_charge(Budget *budget, int64_t bytes);
