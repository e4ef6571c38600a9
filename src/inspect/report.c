#include "inspect/report.h"

#include <glib.h>

enum {
    MOST_RUNS = 50,
    MOST_WITH_FAILED_RUNS = 60,
    MOST_VARIANTS = 5, /* rounds of a loop that read differently, and are shown apart */
};

static bool write_page(const Report *report, ScriptState state, Error *error)
{
    Arena arena = {0};
    Buffer page = {0};
    GError *failure = NULL;
    report_page(&arena, report, state, &page);
    bool ok = g_file_set_contents(report->path, page.data, (gssize)page.size, &failure) ||
              error_set(error, "cannot write the report '%s': %s", report->path, failure->message);
    g_clear_error(&failure);
    buffer_free(&page);
    arena_free(&arena);
    return ok;
}

Report *report_start(Arena *arena, const char *path, const char *title, const Settings *settings,
                     Error *error)
{
    Report report = {arena, path, title, settings->threads, settings->memory_bytes};
    bool ok = write_page(&report, SCRIPT_UNFINISHED, error);
    report.start = measure_now();
    return ok ? CLONE(arena, &report) : NULL;
}

bool report_finish(const Report *report, bool has_failed, Error *error)
{
    return write_page(report, has_failed ? SCRIPT_FAILED : SCRIPT_DONE, error);
}

void report_add_message(Report *report, Str text, bool is_error)
{
    LIST_ADD(report->arena, report->messages,
             (ReportedMessage){str_to_c(report->arena, text), is_error});
}

/* ---- One run, in the arena of its plan ---- */

static void add_cost(Cost *sum, Cost more)
{
    sum->nanoseconds += more.nanoseconds;
    sum->peak_bytes = MAX(sum->peak_bytes, more.peak_bytes);
    sum->spilled_bytes += more.spilled_bytes;
}

static ReportedStep reported_step(Arena *arena, const Step *step, JobPlace job,
                                  const Measure *measures)
{
    const Node *node = step->node;
    bool gives_rows = node->consumers.count;
    ReportedStep reported = {
        step_statement(arena, step),
        step->remarks,
        node->span.source ? span_text(span_written(node->span)).data : NULL,
        .job = job,
        .row_count =
            measures[gives_rows || !node->inputs.count ? node->id : node_input(node)->id].row_count,
        .read_count = node->conditions.count ? measures[node->id].read_count : 0,
    };
    for (size_t i = 0; i < step->inputs.count; i++)
        LIST_ADD(arena, reported.inputs,
                 (ReportedInput){step->inputs.items[i].step->number, i >= node->inputs.count});
    return reported;
}

static ReportedRun reported_run(RunPlan *plan, const RunWatch *watch, const Steps *steps,
                                const Outcome *outcomes)
{
    Arena *arena = plan->graph.arena;
    Jobs jobs = jobs_of(plan, &watch->stages, steps);
    ReportedRun run = {.count = 1};
    for (size_t i = 0; i < steps->list.count; i++)
        LIST_ADD(arena, run.steps,
                 reported_step(arena, steps->list.items[i], jobs.places[i], watch->measures));
    for (size_t i = 0; i < plan->nodes.count; i++) {
        const Node *node = plan->nodes.items[i];
        const Measure *measure = &watch->measures[node->id];
        const Gauge *gauge = &measure->gauge;
        ReportedStep *step = &run.steps.items[steps->doing[node->id]->number];
        add_cost(&step->cost,
                 (Cost){measure->nanoseconds, gauge->peak_bytes, gauge->spilled_bytes});
        add_cost(&run.cost, (Cost){0, gauge->budget_peak_bytes, gauge->spilled_bytes});
        step->has_failed |= measure->has_failed || node->error;
    }
    for (size_t i = 0; i < plan->outputs.count; i++) {
        ReportedStep *step = &run.steps.items[steps->doing[plan->outputs.items[i]->id]->number];
        step->is_output = true;
        run.has_failed |= step->is_unfinished = outcomes[i].error != NULL;
    }
    return run;
}

/* ---- All runs ---- */

typedef enum { UNLIKE, SAME_STEPS, SAME_TEXT } Likeness;

static Likeness likeness(const ReportedRun *a, const ReportedRun *b)
{
    if (a->has_failed || b->has_failed || a->steps.count != b->steps.count)
        return UNLIKE;
    Likeness found = SAME_TEXT;
    for (size_t i = 0; i < a->steps.count; i++) {
        const ReportedStep *x = &a->steps.items[i], *y = &b->steps.items[i];
        bool is_same = x->written == y->written && x->inputs.count == y->inputs.count;
        for (size_t j = 0; is_same && j < x->inputs.count; j++)
            is_same = x->inputs.items[j].step == y->inputs.items[j].step;
        if (!is_same)
            return UNLIKE;
        is_same = strcmp(x->statement, y->statement) == 0 && x->remarks.count == y->remarks.count;
        for (size_t j = 0; is_same && j < x->remarks.count; j++)
            is_same = strcmp(x->remarks.items[j], y->remarks.items[j]) == 0;
        found = is_same ? found : SAME_STEPS;
    }
    return found;
}

/* Adds the run to an earlier round of the same loop, if there is one for that. */
static bool add_to_earlier(Report *report, const ReportedRun *run)
{
    for (size_t i = 0, variants = 0; i < report->runs.count; i++) {
        ReportedRun *earlier = &report->runs.items[i];
        Likeness like = likeness(earlier, run);
        if (like == UNLIKE || (like == SAME_STEPS && ++variants < MOST_VARIANTS))
            continue;
        earlier->count++;
        earlier->varies |= like == SAME_STEPS;
        add_cost(&earlier->cost, run->cost);
        for (size_t j = 0; j < run->steps.count; j++) {
            earlier->steps.items[j].row_count += run->steps.items[j].row_count;
            earlier->steps.items[j].read_count += run->steps.items[j].read_count;
            add_cost(&earlier->steps.items[j].cost, run->steps.items[j].cost);
        }
        return true;
    }
    return false;
}

static void keep_run(Report *report, ReportedRun run, const Steps *steps)
{
    Arena *arena = report->arena;
    run.steps.items = arena_copy(arena, run.steps.items, run.steps.count * sizeof(ReportedStep));
    for (size_t i = 0; i < run.steps.count; i++) {
        ReportedStep *step = &run.steps.items[i];
        Strings remarks = {0};
        for (size_t j = 0; j < step->remarks.count; j++)
            LIST_ADD(arena, remarks, str_to_c(arena, str_of(step->remarks.items[j])));
        step->remarks = remarks;
        step->statement = str_to_c(arena, str_of(step->statement));
        step->inputs.items =
            arena_copy(arena, step->inputs.items, step->inputs.count * sizeof(ReportedInput));
        if (step->written) {
            Place place = span_place(steps->list.items[i]->node->span);
            step->file = str_to_c(arena, str_of(place.name));
            step->line = place.line;
        }
    }
    LIST_ADD(arena, report->runs, run);
}

void report_add_run(Report *report, RunPlan *plan, const RunWatch *watch, const Outcome *outcomes,
                    int64_t nanoseconds)
{
    Steps steps = steps_of(plan);
    ReportedRun run = reported_run(plan, watch, &steps, outcomes);
    run.number = ++report->run_count;
    run.cost.nanoseconds = nanoseconds;
    add_cost(&report->cost, run.cost);
    if (add_to_earlier(report, &run))
        return;
    if (report->runs.count < (run.has_failed ? MOST_WITH_FAILED_RUNS : MOST_RUNS)) {
        keep_run(report, run, &steps);
    } else {
        report->left_out_count++;
        add_cost(&report->left_out_cost, run.cost);
    }
}
