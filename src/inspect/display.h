/* What a person at a terminal sees of the runs of a script, or of one entry in the shell: DUMP as a
 * table if standard output is a terminal; and if standard error is one, progress after the first
 * second, and then a line for each output.
 *
 * A thread draws the progress. It is started only once the runs have taken some time, or for a run
 * that may wait for something without a sign of life, so a small script has none.
 *
 * Order: new; begin and end for each run; finish, after which it may be used again; free. */
#pragma once

#include "exec/run.h"

typedef struct Display Display;

/* NULL if there is no terminal. */
Display *display_new(void);
/* Before the plan is run with `watch`, which this fills in. `calls_users` says that the script has
 * functions of its own. */
void display_begin_run(Display *display, RunPlan *plan, RunWatch *watch, bool calls_users);
/* Fails a DUMP whose last rows cannot be printed. The status line is left for the next run if the
 * run was only for a condition. */
void display_end_run(Display *display, Outcome *outcomes);
/* These two accept NULL. */
void display_finish(Display *display);
void display_free(Display *display);
