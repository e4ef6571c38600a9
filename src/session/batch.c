#include "session/batch.h"

#include "io/file.h"
#include "io/status_line.h"

static bool paths_overlap(const char *a, const char *b)
{
    return path_within(a, b) || path_within(b, a);
}

bool batch_add(Batch *batch, Node *store, bool exists, Error *error)
{
    const char *target = store->setup.target;
    batch->places.count = batch->pending.count;
    const char *place = path_canonical(batch->arena, target);
    for (size_t i = 0; i < batch->pending.count; i++) {
        const Node *other = batch->pending.items[i];
        if (paths_overlap(target, other->setup.target) ||
            paths_overlap(place, batch->places.items[i]))
            return error_at(
                error, store->span, "'%s' clashes with '%s', which the STORE on line %zu writes",
                path_shown(target), path_shown(other->setup.target), span_place(other->span).line);
    }
    if (exists && format_writes_files(&store->setup) && !store->setup.overwrite) {
        error_at(error, store->span, "the output '%s' already exists", path_shown(target));
        return error_hint(
            error,
            "Remove it first, or replace it with USING PigStorage('\\t', '-overwrite true').");
    }
    LIST_ADD(batch->arena, batch->pending, store);
    LIST_ADD(batch->arena, batch->places, place);
    return true;
}

static bool same_error(const Error *a, const Error *b)
{
    return a && b && a->span.source == b->span.source && a->span.offset == b->span.offset &&
           strcmp(a->message, b->message) == 0;
}

static void list_output(Buffer *out, const Node *store, Outcome outcome)
{
    buffer_printf(out, "%s%c%s%c", store->name ? store->name : "", 0, store->setup.target, 0);
    if (!outcome.error)
        buffer_printf(out, "%zu", (size_t)outcome.row_count);
    buffer_printf(out, "%c%s%c%zu%c", 0, store->format->name, 0, store->setup.option_count, 0);
    for (size_t i = 0; i < store->setup.option_count; i++)
        buffer_printf(out, "%s%c", store->setup.options[i], 0);
}

void batch_report_error(Batch *batch, const Error *error)
{
    session_report(error);
    if (!batch->report)
        return;
    Buffer text = {0};
    error_report(error, "error", &text);
    report_add_message(batch->report, buffer_str(&text), true);
    buffer_free(&text);
}

/* A run is measured only if somebody will see the result. */
static RunResult run_watched(Batch *batch, RunPlan *plan)
{
    const SessionOptions *options = batch->options;
    RunWatch watch = {0};
    int64_t start = batch->report ? measure_now() : 0;
    if (batch->display)
        display_begin_run(batch->display, plan, &watch, batch->families[0]->name);
    RunResult result = run_plan(plan, &options->settings, batch->pool, options->stop_on_failure,
                                batch->display || batch->report ? &watch : NULL);
    if (batch->display)
        display_end_run(batch->display, result.outcomes);
    if (batch->report)
        report_add_run(batch->report, plan, &watch, result.outcomes, measure_now() - start);
    return result;
}

static RunResult run_here(Batch *batch, Arena *arena, const Nodes *outputs)
{
    const SessionOptions *options = batch->options;
    batch->pool = batch->pool ? batch->pool : pool_new(options->settings.threads);
    RunPlan *plan = NEW(arena, RunPlan);
    *plan = run_plan_new(arena, batch->graph, outputs, &options->settings);
    plan->kept_bytes = batch->kept_bytes;
    optimize(plan, options->rules_off);
    return run_watched(batch, plan);
}

/* Returns how many failed. */
static size_t run_outputs(Batch *batch, const Nodes *outputs)
{
    const SessionOptions *options = batch->options;
    Arena arena = {0};
    Nodes all = batch->add_keeps(batch->context, &arena, outputs);
    RunResult result = batch->cluster ? cluster_run(batch->cluster, &arena, &all,
                                                    options->rules_off, options->stop_on_failure)
                                      : run_here(batch, &arena, &all);
    notes_merge(batch->arena, &batch->notes, &result.notes);
    size_t failed = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        const Error *error = result.outcomes[i].error;
        bool is_new = error != NULL;
        for (size_t j = 0; j < i && is_new; j++)
            is_new = !same_error(error, result.outcomes[j].error);
        if (is_new)
            batch_report_error(batch, error);
        if (error && format_writes_files(&outputs->items[i]->setup))
            session_complain(str_of(arena_printf(&arena, "Nothing was stored in '%s'.\n",
                                                 path_shown(outputs->items[i]->setup.target))));
        if (options->outputs_path && outputs->items[i]->setup.target)
            list_output(&batch->outputs, outputs->items[i], result.outcomes[i]);
        failed += error != NULL;
        batch->reader_left |= result.outcomes[i].reader_left;
        if (outputs->items[i]->setup.target)
            ++*(error ? &batch->failed_count : &batch->stored_count);
    }
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->kind == NODE_KEEP)
            batch->adopt(batch->context, all.items[i], result.outcomes[i]);
    arena_free(&arena);
    return failed;
}

static bool reads_any(const Node *load, Node *const *stores, size_t count)
{
    for (size_t i = 0; i < load->setup.patterns.count; i++)
        for (size_t j = 0; j < count; j++)
            if (stores[j]->setup.target &&
                paths_overlap(load->setup.patterns.items[i], stores[j]->setup.target))
                return true;
    return false;
}

/* Nodes are numbered in the order of the script. */
size_t outputs_independent_end(const Graph *graph, const Nodes *outputs, size_t first)
{
    Node *const *stores = outputs->items;
    size_t end = first + 1;
    for (size_t id = stores[first]->id + 1; end < outputs->count; id++) {
        const Node *node = graph->nodes.items[id];
        if (node->kind == NODE_LOAD && reads_any(node, stores + first, end - first))
            break;
        end += node == stores[end];
    }
    return end;
}

void batch_run(Batch *batch)
{
    for (size_t first = 0, end; first < batch->pending.count; first = end) {
        Node **stores = batch->pending.items;
        end = outputs_independent_end(batch->graph, &batch->pending, first);
        size_t failed = run_outputs(batch, &(Nodes){stores + first, end - first});
        if (failed && batch->options->stop_on_failure)
            break;
    }
    batch->pending.count = 0;
}

bool batch_dump(Batch *batch, Node *dump) { return run_outputs(batch, &(Nodes){&dump, 1}) == 0; }

void batch_sum_up(Batch *batch)
{
    Buffer text = {0};
    for (size_t i = 0; i < batch->notes.count; i++, text.size = 0) {
        note_report(&batch->notes.items[i], &text);
        status_say(buffer_str(&text));
        if (batch->report)
            report_add_message(batch->report, buffer_str(&text), false);
    }
    buffer_free(&text);
    batch->notes.count = 0;
    display_finish(batch->display);
}

bool batch_finish(Batch *batch)
{
    batch_sum_up(batch);
    display_free(batch->display);
    pool_free(batch->pool);
    Error error;
    const char *path = batch->options->outputs_path;
    bool ok = !path || file_write_whole(path, 0666, buffer_str(&batch->outputs), &error);
    if (!ok)
        batch_report_error(batch, &error);
    buffer_free(&batch->outputs);
    return ok;
}
