#include "inspect/explain.h"

#include "inspect/visible.h"

static void print_line(Buffer *out, size_t indent, const char *text)
{
    buffer_printf(out, "%*s", (int)indent, "");
    add_visible(out, str_of(text), SIZE_MAX);
    buffer_add_byte(out, '\n');
}

static void print_step(Arena *arena, const Step *step, size_t indent, Buffer *out)
{
    print_line(out, indent, step_statement(arena, step));
    for (size_t i = 0; i < step->remarks.count; i++)
        print_line(out, indent + 4, step->remarks.items[i]);
}

static Str steps_text(Arena *arena, const Steps *steps)
{
    Buffer text = {0};
    for (size_t i = 0; i < steps->list.count; i++)
        print_step(arena, steps->list.items[i], 2, &text);
    return buffer_finish(&text, arena);
}

/* A rule has fired if the plan reads differently after it. */
typedef struct {
    Explanation *explanation;
    Str before;
} Watch;

static void after_rule(void *state, const RunPlan *plan, const Rule *rule)
{
    Watch *watch = state;
    Steps steps = steps_of(plan);
    Str after = steps_text(plan->graph.arena, &steps);
    if (!str_equal(watch->before, after))
        LIST_ADD(plan->graph.arena, watch->explanation->fired, rule);
    watch->before = after;
}

Explanation explain(Arena *arena, const Graph *script, const Nodes *outputs,
                    const Settings *settings, unsigned rules_off)
{
    RunPlan written = run_plan_new(arena, script, outputs, settings),
            plan = run_plan_new(arena, script, outputs, settings);
    Explanation explanation = {arena, steps_of(&written)};
    plan.after_rule = after_rule;
    plan.watcher = &(Watch){&explanation, steps_text(arena, &explanation.written)};
    optimize(&plan, rules_off);
    Stages stages = stages_of(&plan);
    explanation.optimized = steps_of(&plan);
    explanation.jobs = jobs_of(&plan, &stages, &explanation.optimized);
    return explanation;
}

/* ---- The page ---- */

static void print_written(const Explanation *explanation, bool brief, Buffer *out)
{
    Arena *arena = explanation->arena;
    for (size_t i = 0; i < explanation->written.list.count; i++) {
        const Step *step = explanation->written.list.items[i];
        const Type *type = step->result->type;
        print_line(out, 2, step_statement(arena, step));
        if (brief || !step->result->alias ||
            (step->inputs.count && type == step->inputs.items[0].step->result->type))
            continue;
        Buffer fields = {0};
        if (type->kind == KIND_TUPLE)
            type_print_fields(type, &fields);
        print_line(out, 6,
                   arena_printf(arena, type->kind == KIND_TUPLE ? "gives (%s)" : "has no schema",
                                buffer_finish(&fields, arena).data));
    }
}

/* The rows that the job takes over from earlier ones. */
static void print_arrivals(const Explanation *explanation, size_t number, Buffer *out)
{
    const Job *job = &explanation->jobs.list.items[number - 1];
    bool *named = NEW_ZEROS(explanation->arena, bool, explanation->optimized.list.count);
    for (size_t i = 0; i < job->map.count + job->reduce.count; i++) {
        const Step *step =
            i < job->map.count ? job->map.items[i] : job->reduce.items[i - job->map.count];
        for (size_t j = 0; j < step->node->inputs.count; j++) {
            const Step *input = step->inputs.items[j].step;
            size_t from = explanation->jobs.places[input->number].job;
            if (from != number && !named[input->number])
                print_line(
                    out, 6,
                    arena_printf(explanation->arena, "take %s from job %zu", input->name, from));
            named[input->number] = true;
        }
    }
}

static void print_shuffle(const Explanation *explanation, const Step *step, Buffer *out)
{
    const JobPlace *places = explanation->jobs.places;
    for (size_t i = 0; i < step->node->inputs.count; i++) {
        StepInput input = step->inputs.items[i];
        JobPlace from = places[input.step->number];
        if (from.job != places[step->number].job || !from.reduces)
            print_line(out, 6,
                       arena_printf(explanation->arena,
                                    input.key ? "send %s by the key %s" : "send all of %s",
                                    input.step->name, input.key));
    }
}

static void print_job(const Explanation *explanation, size_t number, Buffer *out)
{
    Arena *arena = explanation->arena;
    const Job *job = &explanation->jobs.list.items[number - 1];
    buffer_printf(out, "%s  Job %zu\n    map\n", number > 1 ? "\n" : "", number);
    print_arrivals(explanation, number, out);
    for (size_t i = 0; i < job->map.count; i++)
        print_step(arena, job->map.items[i], 6, out);
    if (!job->shuffle)
        return;
    for (size_t i = 0; i < job->reduce.count; i++)
        if (step_shuffles(job->reduce.items[i]))
            print_shuffle(explanation, job->reduce.items[i], out);
    print_line(out, 4, "combiner");
    print_line(out, 6, job->shuffle->combiner ? job->shuffle->combiner : "none");
    print_line(out, 4, "reduce");
    for (size_t i = 0; i < job->reduce.count; i++)
        print_step(arena, job->reduce.items[i], 6, out);
}

void explanation_print(const Explanation *explanation, bool brief, Buffer *out)
{
    buffer_add_text(out, "Plan as written\n");
    print_written(explanation, brief, out);
    buffer_add_text(out, "\nRules that fired\n");
    for (size_t i = 0; i < explanation->fired.count; i++)
        buffer_printf(out, "  %s: %s\n", explanation->fired.items[i]->name,
                      explanation->fired.items[i]->summary);
    buffer_printf(out, "%s\nOptimized plan\n", explanation->fired.count ? "" : "  none\n");
    buffer_add_str(out, steps_text(explanation->arena, &explanation->optimized));
    buffer_add_text(out, "\nJobs in running order\n");
    for (size_t number = 1; number <= explanation->jobs.list.count; number++)
        print_job(explanation, number, out);
}
