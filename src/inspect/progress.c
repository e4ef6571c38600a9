#include "inspect/progress.h"

#include "inspect/amounts.h"
#include "inspect/visible.h"
#include "io/file.h"
#include "io/status_line.h"

#include <unistd.h>

bool reads_pipe(const Node *node)
{
    for (size_t i = 0; i < node->files.count; i++)
        if (!node->files.items[i].regular)
            return true;
    return node->kind == NODE_STREAM;
}

static const char *doing(Arena *arena, const Node *source)
{
    if (source->kind == NODE_LOAD && source->setup.patterns.count)
        return arena_printf(arena, "reading '%s'", path_shown(source->setup.patterns.items[0]));
    const char *verb = source->kind == NODE_SORT                                      ? "sorting"
                       : source->kind == NODE_JOIN                                    ? "joining"
                       : source->kind == NODE_STREAM                                  ? "streaming"
                       : source->kind == NODE_GROUP || source->kind == NODE_AGGREGATE ? "grouping"
                                                                                      : "reading";
    return arena_printf(arena, "%s %s", verb, source->alias ? source->alias : "rows");
}

void progress_show(const RunPlan *plan, const RunWatch *watch, size_t run_number,
                   int64_t nanoseconds)
{
    static const char full[] = "############";
    const Stage *stage = watch->stage;
    if (!stage)
        return;
    const Node *source = plan->graph.nodes.items[stage->source];
    const Measure *measure = &watch->measures[source->id];
    double passed = watch->stage_passed;
    Arena arena = {0};
    Buffer text = {0}, shown = {0};
    buffer_printf(&text, "%s  ", amount_time(&arena, nanoseconds));
    if (run_number > 1)
        buffer_printf(&text, "run %zu, ", run_number);
    buffer_printf(&text, "stage %td of %zu  ", stage - watch->stages.items + 1,
                  watch->stages.count);
    if (passed >= 0 && !reads_pipe(source))
        buffer_printf(&text, "[%-*.*s] %2d%%  ", (int)strlen(full),
                      (int)(passed * (double)sizeof full), full, (int)(passed * 100));
    uint64_t row_count = MAX(measure->read_count, measure->row_count);
    if (row_count)
        buffer_printf(&text, "%s  ", amount_of(&arena, row_count, "row"));
    buffer_add_text(&text, doing(&arena, source));
    /* The terminal's echo of Ctrl-C must still fit on the line. */
    size_t columns =
        add_visible(&shown, buffer_str(&text), MAX(terminal_columns(STDERR_FILENO), 6) - 3);
    status_show(buffer_str(&shown), columns);
    buffer_free(&shown);
    buffer_free(&text);
    arena_free(&arena);
}
