/* EXPLAIN -dot: the plan as written, beside the optimized one in its jobs. */
#include "inspect/explain.h"
#include "inspect/visible.h"

/* One line of a label, which is folded if it is long. In a quoted label Graphviz gives a meaning to
 * backslashes and to entities such as &lt;. */
static void add_label_line(Arena *arena, const char *text, Buffer *out)
{
    enum { FOLD_BYTES = 60, MOST_BYTES = 400 };
    size_t line_bytes = 0;
    for (const char *c = visible_text(arena, text); *c; c++) {
        if (*c == '"' || *c == '\\')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *c);
        buffer_add_text(out, *c == '&' ? "amp;" : "");
        if (++line_bytes >= (*c == ' ' ? FOLD_BYTES : MOST_BYTES) && (c[1] & 0xc0) != 0x80) {
            buffer_add_text(out, "\\l\" + \"    "); /* A single string is limited to 16 KB. */
            line_bytes = 0;
        }
    }
    buffer_add_text(out, "\\l");
}

static void draw_step(Arena *arena, const Step *step, bool is_optimized, Buffer *out)
{
    buffer_printf(out, "    %s%zu [label=\"", is_optimized ? "step" : "written", step->number);
    add_label_line(arena, step_statement(arena, step), out);
    for (size_t i = 0; is_optimized && i < step->remarks.count; i++)
        add_label_line(arena, arena_printf(arena, "    %s", step->remarks.items[i]), out);
    buffer_add_text(out, "\"];\n");
}

static void draw_edges(const Steps *steps, const char *prefix, Buffer *out)
{
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = steps->list.items[i];
        for (size_t j = 0; j < step->inputs.count; j++)
            buffer_printf(out, "  %s%zu -> %s%zu%s;\n", prefix, step->inputs.items[j].step->number,
                          prefix, i, j < step->node->inputs.count ? "" : " [style=dashed]");
    }
}

static void draw_phase(Arena *arena, size_t job, const char *name, const Phase *phase,
                       const char *combiner, Buffer *out)
{
    if (!phase->count)
        return;
    buffer_printf(out, "  subgraph cluster_%s%zu {\n    style=dashed; label=\"", name, job);
    add_label_line(arena, name, out);
    if (combiner)
        add_label_line(arena, arena_printf(arena, "after the combiner: %s", combiner), out);
    buffer_add_text(out, "\";\n");
    for (size_t i = 0; i < phase->count; i++)
        draw_step(arena, phase->items[i], true, out);
    buffer_add_text(out, "  }\n");
}

void explanation_draw(const Explanation *explanation, Buffer *out)
{
    Arena *arena = explanation->arena;
    buffer_add_text(out, "digraph plan {\n"
                         "  fontname=Helvetica; labeljust=l; label=\"Rules that fired:");
    for (size_t i = 0; i < explanation->fired.count; i++)
        buffer_printf(out, "%s %s", i ? "," : "", explanation->fired.items[i]->name);
    buffer_printf(out,
                  "%s\";\n"
                  "  node [shape=box, style=rounded, fontname=Courier, fontsize=11];\n"
                  "  subgraph cluster_written {\n    label=\"Plan as written\";\n",
                  explanation->fired.count ? "" : " none");
    for (size_t i = 0; i < explanation->written.list.count; i++)
        draw_step(arena, explanation->written.list.items[i], false, out);
    buffer_add_text(out, "  }\n");
    for (size_t number = 1; number <= explanation->jobs.list.count; number++) {
        const Job *job = &explanation->jobs.list.items[number - 1];
        buffer_printf(out, "  subgraph cluster_job%zu {\n  label=\"Job %zu\";\n", number, number);
        draw_phase(arena, number, "map", &job->map, NULL, out);
        draw_phase(arena, number, "reduce", &job->reduce,
                   job->shuffle ? job->shuffle->combiner : NULL, out);
        buffer_add_text(out, "  }\n");
    }
    draw_edges(&explanation->written, "written", out);
    draw_edges(&explanation->optimized, "step", out);
    buffer_add_text(out, "}\n");
}
