/* The report as HTML. All text of the user's passes through markup_text(), and the page's own
 * policy forbids scripts and other resources besides. */
#include "base/embed.h"
#include "inspect/amounts.h"
#include "inspect/report.h"
#include "inspect/visible.h"

EMBED(report_style, "src/inspect/report.css");

const Figures figure_names = {{"rows", "time", "memory", "spill"}};

static const char *bytes_or_dash(Arena *arena, int64_t bytes)
{
    return bytes ? amount_bytes(arena, bytes) : "–";
}

Figures step_figures(Arena *arena, const ReportedStep *step)
{
    return (Figures){{amount_count(arena, step->row_count),
                      amount_time(arena, step->cost.nanoseconds),
                      bytes_or_dash(arena, step->cost.peak_bytes),
                      bytes_or_dash(arena, step->cost.spilled_bytes)}};
}

Strings step_comments(Arena *arena, const ReportedStep *step)
{
    Strings comments = {0};
    if (step->has_failed || step->is_unfinished)
        LIST_ADD(arena, comments, step->has_failed ? "failed here" : "stopped by a failure");
    if (step->read_count)
        LIST_ADD(arena, comments,
                 arena_printf(arena, "read %s", amount_of(arena, step->read_count, "row")));
    for (size_t i = 0; i < step->remarks.count; i++)
        LIST_ADD(arena, comments, step->remarks.items[i]);
    return comments;
}

const char *step_class(const ReportedStep *step)
{
    return step->has_failed      ? "failed"
           : step->is_unfinished ? "stopped"
           : step->is_output     ? "output"
           : step->inputs.count  ? "inner"
                                 : "input";
}

static void add_table(Arena *arena, const ReportedRun *run, bool is_open, Buffer *out)
{
    buffer_printf(out, "<details%s><summary>The steps in full</summary>\n<table><tr><th>step<th>at",
                  is_open ? " open" : "");
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        buffer_printf(out, "<th class=figure>%s", figure_names.texts[i]);
    for (size_t i = 0; i < run->steps.count; i++) {
        const ReportedStep *step = &run->steps.items[i];
        buffer_printf(out, "\n<tr class=%s><td><code>%s</code>", step_class(step),
                      markup_text(arena, str_of(step->statement)));
        Strings comments = step_comments(arena, step);
        for (size_t j = 0; j < comments.count; j++)
            buffer_printf(out, "<small>%s</small>", markup_text(arena, str_of(comments.items[j])));
        buffer_add_text(out, "<td>");
        if (step->file)
            buffer_printf(out, "%s:%zu", markup_text(arena, str_of(step->file)), step->line);
        Figures figures = step_figures(arena, step);
        for (size_t j = 0; j < FIGURE_COUNT; j++)
            buffer_printf(out, "<td class=figure>%s", figures.texts[j]);
    }
    buffer_add_text(out, "\n</table></details>\n");
}

static void add_run(Arena *arena, const ReportedRun *run, Buffer *out)
{
    buffer_printf(out, "<section><h2>Run %zu", run->number);
    if (run->count > 1)
        buffer_printf(out, " and %s more like it", amount_count(arena, run->count - 1));
    buffer_printf(out, " <span>%s</span>%s</h2>\n", amount_time(arena, run->cost.nanoseconds),
                  run->has_failed ? " <b class=failed>failed</b>" : "");
    if (run->count > 1)
        buffer_printf(out, "<p>Rows, time and spill are sums, and memory is the most in any.%s\n",
                      run->varies ? " The statements are shown as the first of them had them."
                                  : "");
    bool is_drawn = report_picture(arena, run, out);
    if (!is_drawn)
        buffer_add_text(out, "<p>This plan is too large to draw.\n");
    add_table(arena, run, !is_drawn, out);
    buffer_add_text(out, "</section>\n");
}

/* Line breaks and tabs stay, since a caret is placed by them. */
static void add_lines(Arena *arena, const char *text, Buffer *out)
{
    while (*text) {
        size_t size = strcspn(text, "\n\t");
        buffer_printf(out, "%s%.1s", markup_text(arena, (Str){text, size}), text + size);
        text += size + (text[size] != 0);
    }
}

static void add_messages(Arena *arena, const Report *report, bool errors, Buffer *out)
{
    size_t count = 0;
    for (size_t i = 0; i < report->messages.count; i++) {
        if (report->messages.items[i].is_error != errors)
            continue;
        if (!count++)
            buffer_printf(out, "<section><h2>%s</h2>\n", errors ? "Errors" : "Notes");
        buffer_printf(out, "<pre class=%s>", errors ? "error" : "note");
        add_lines(arena, report->messages.items[i].text, out);
        buffer_add_text(out, "</pre>\n");
    }
    buffer_add_text(out, count ? "</section>\n" : "");
}

static void add_totals(Arena *arena, const Report *report, Buffer *out)
{
    const char *const totals[][2] = {
        {"time", amount_time(arena, measure_now() - report->start)},
        {arena_printf(arena, "memory (budget %s)",
                      amount_bytes(arena, (int64_t)report->memory_bytes)),
         bytes_or_dash(arena, report->cost.peak_bytes)},
        {"spill", bytes_or_dash(arena, report->cost.spilled_bytes)},
        {report->run_count == 1 ? "run" : "runs", amount_count(arena, report->run_count)},
        {report->threads == 1 ? "thread" : "threads", amount_count(arena, report->threads)},
    };
    buffer_add_text(out, "<dl>");
    for (size_t i = 0; i < LENGTH(totals); i++)
        buffer_printf(out, "<div><dt>%s<dd>%s</div>", totals[i][0], totals[i][1]);
    buffer_add_text(out, "</dl>\n");
}

void report_page(Arena *arena, const Report *report, ScriptState state, Buffer *out)
{
    static const char *const states[] = {
        [SCRIPT_UNFINISHED] = "unfinished", [SCRIPT_DONE] = "done", [SCRIPT_FAILED] = "failed"};
    const char *title = markup_text(arena, str_of(report->title));
    buffer_printf(out,
                  "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                  "<meta http-equiv=Content-Security-Policy"
                  " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
                  "<title>%s · Trotter</title>\n<style>\n%s</style>\n"
                  "<header><h1>%s <b class=%s>%s</b></h1>\n",
                  title, report_style, title, states[state], states[state]);
    if (state == SCRIPT_UNFINISHED) {
        buffer_add_text(out, "</header>\n<p>The script is still running, or was killed.\n");
        return;
    }
    add_totals(arena, report, out);
    buffer_add_text(out, "</header>\n");
    add_messages(arena, report, true, out);
    add_messages(arena, report, false, out);
    for (size_t i = 0; i < report->runs.count; i++)
        add_run(arena, &report->runs.items[i], out);
    if (report->left_out_count)
        buffer_printf(out, "<p>Not shown: %s, which took %s.\n",
                      amount_of(arena, report->left_out_count, "more run"),
                      amount_time(arena, report->left_out_cost.nanoseconds));
    buffer_add_text(out, report->run_count ? "" : "<p>Nothing was run.\n");
    buffer_add_text(out,
                    "<footer>A step's time is summed over the threads, and its bar is its share "
                    "of the run's. Memory is the most that it held of rows and tables. "
                    "Trotter " TROTTER_VERSION "</footer>\n");
}
