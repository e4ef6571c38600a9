/* -report: what the runs of a script did, as one page of HTML that needs nothing else.
 *
 * A run's plan is gone when the run ends, so its steps are copied. The rounds of a loop are added
 * up, and only so many runs are kept, so the report does not grow with their number. */
#pragma once

#include "exec/run.h"
#include "inspect/jobs.h"

/* Of a step, a run or all runs. */
typedef struct {
    int64_t nanoseconds, peak_bytes, spilled_bytes;
} Cost;

typedef struct {
    size_t step;
    bool is_scalar;
} ReportedInput;

typedef struct {
    const char *statement;
    Strings remarks;
    const char *written; /* where the script has it; only ever compared */
    const char *file;    /* NULL for no place */
    size_t line;
    JobPlace job;
    LIST(ReportedInput) inputs;
    uint64_t row_count;  /* that it gave, or for an output took */
    uint64_t read_count; /* see Measure */
    Cost cost;
    bool has_failed;
    bool is_output, is_unfinished; /* an output that a failure stopped */
} ReportedStep;

typedef struct {
    LIST(ReportedStep) steps; /* each after its inputs */
    size_t number;            /* among the script's runs, from 1 */
    size_t count;             /* of the runs that are added up here */
    bool varies;              /* their statements do not all read the same */
    bool has_failed;
    Cost cost;
} ReportedRun;

typedef struct {
    const char *text; /* as on standard error */
    bool is_error;
} ReportedMessage;

typedef struct {
    Arena *arena;
    const char *path, *title;
    size_t threads, memory_bytes;
    int64_t start;
    LIST(ReportedRun) runs;
    size_t run_count, left_out_count;
    Cost cost, left_out_cost;
    LIST(ReportedMessage) messages;
} Report;

/* Writes a page that says that the script has not ended, which is what a killed one leaves. So a
 * path that cannot be written fails here, and gives NULL. The report lives in `arena`. */
MUST_USE Report *report_start(Arena *arena, const char *path, const char *title,
                              const Settings *settings, Error *error);
void report_add_run(Report *report, RunPlan *plan, const RunWatch *watch, const Outcome *outcomes,
                    int64_t nanoseconds);
void report_add_message(Report *report, Str text, bool is_error);
MUST_USE bool report_finish(const Report *report, bool has_failed, Error *error);

/* ---- report_page.c and report_picture.c ---- */

typedef enum { SCRIPT_UNFINISHED, SCRIPT_DONE, SCRIPT_FAILED } ScriptState;

void report_page(Arena *arena, const Report *report, ScriptState state, Buffer *out);
/* As an svg element; false, and nothing is added, if there are too many steps. */
bool report_picture(Arena *arena, const ReportedRun *run, Buffer *out);

enum { FIGURE_COUNT = 4 };

typedef struct {
    const char *texts[FIGURE_COUNT];
} Figures;

extern const Figures figure_names;
Figures step_figures(Arena *arena, const ReportedStep *step);
/* Its remarks, and what came of it. */
Strings step_comments(Arena *arena, const ReportedStep *step);
/* For a class attribute. */
const char *step_class(const ReportedStep *step);
