/* EXPLAIN -xml: the jobs, for programs to read. */
#include "inspect/explain.h"
#include "inspect/visible.h"

static void add_element(Arena *arena, const char *indent, const char *name, const char *text,
                        Buffer *out)
{
    buffer_printf(out, "%s<%s>%s</%s>\n", indent, name, markup_text(arena, str_of(text)), name);
}

static void add_phase(Arena *arena, const char *name, const Phase *phase, Buffer *out)
{
    if (!phase->count)
        return;
    buffer_printf(out, "      <%s>\n", name);
    for (size_t i = 0; i < phase->count; i++) {
        const Step *step = phase->items[i];
        buffer_printf(out, "        <step id=\"%zu\">\n", step->number);
        add_element(arena, "          ", "statement", step_statement(arena, step), out);
        for (size_t j = 0; j < step->inputs.count; j++)
            buffer_printf(out, "          <input step=\"%zu\"/>\n",
                          step->inputs.items[j].step->number);
        for (size_t j = 0; j < step->remarks.count; j++)
            add_element(arena, "          ", "remark", step->remarks.items[j], out);
        buffer_add_text(out, "        </step>\n");
    }
    buffer_printf(out, "      </%s>\n", name);
}

void explanation_mark_up(const Explanation *explanation, Buffer *out)
{
    Arena *arena = explanation->arena;
    buffer_add_text(out, "  <mapReducePlan>\n");
    for (size_t i = 0; i < explanation->fired.count; i++)
        add_element(arena, "    ", "rule", explanation->fired.items[i]->name, out);
    for (size_t i = 0; i < explanation->jobs.list.count; i++) {
        const Job *job = &explanation->jobs.list.items[i];
        buffer_printf(out, "    <mapReduceNode job=\"%zu\">\n", i + 1);
        add_phase(arena, "map", &job->map, out);
        if (job->shuffle && job->shuffle->combiner)
            add_element(arena, "      ", "combine", job->shuffle->combiner, out);
        add_phase(arena, "reduce", &job->reduce, out);
        buffer_add_text(out, "    </mapReduceNode>\n");
    }
    buffer_add_text(out, "  </mapReducePlan>\n");
}
