/* How far a run has come, in one line. */
#pragma once

#include "exec/measure.h"

/* Whether the node reads what another program writes, whose amount and pace are not known. */
bool reads_pipe(const Node *node);
/* Draws the status line, once the run has a stage. `run_number` counts the script's runs from 1. */
void progress_show(const RunPlan *plan, const RunWatch *watch, size_t run_number,
                   int64_t nanoseconds);
