/* Turns the next job of a schedule into fragments and tasks, and takes in what those report. */
#pragma once

#include "cluster/schedule.h"

typedef struct {
    LIST(TaskSpec) tasks; /* by number: the map tasks, then the reducers */
    size_t map_count;
} Job;

/* Gives each feed its fragment, whose number is its place in the schedule. May read a sample of the
 * input, to choose ranges of keys. */
MUST_USE bool job_build(Schedule *schedule, Job *job, Error *error);
/* In place of the schedule's own choice: all that is wanted, as one task for the driver. */
Job job_of_everything(Schedule *schedule);
/* `reports` is by the number of the task. */
void job_finish(Schedule *schedule, const Job *job, const TaskReport *reports);
void job_fail(Schedule *schedule, const Error *error);
