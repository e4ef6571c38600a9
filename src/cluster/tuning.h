/* The properties that say how work is cut up on a cluster. */
#pragma once

#include "base/error.h"
#include "data/settings.h"

typedef struct {
    uint64_t split_bytes;       /* of input for one task */
    uint64_t reducer_bytes;     /* of input to a job, for each reducer */
    uint64_t most_reducers;     /* unless PARALLEL asks for more */
    uint64_t broadcast_bytes;   /* the side of a join that every task may hold */
    uint64_t task_memory_bytes; /* as -memory */
    uint64_t is_verbose;
} Tuning;

Tuning tuning_of(const Settings *settings);
/* Refuses a wrong value for one of them. */
MUST_USE bool tuning_check(const Settings *settings, Error *error);
