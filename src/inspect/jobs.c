/* A step joins the reduce that feeds it if it can. Otherwise it waits, and goes into the map of the
 * first job that needs it. Outputs that are left over join the map that feeds them, or get a job.
 */
#include "inspect/jobs.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Jobs jobs;
    size_t *visits; /* by the number of the step */
    size_t visit_count;
} Placing;

/* A step with all that it needs which is in no job yet. */
typedef struct {
    Phase steps;
    JobPlace latest; /* of the rest that they need; job 0 for none */
} Waiting;

bool step_shuffles(const Step *step)
{
    NodeKind kind = step->node->kind;
    return kind == NODE_GROUP || kind == NODE_AGGREGATE || kind == NODE_SORT ||
           (kind == NODE_JOIN && !step->node->has_fixed_side);
}

/* A JOIN of three inputs is two nodes, and one job. */
static bool is_inner_join(const Node *join)
{
    if (join->kind != NODE_JOIN || join->origin == RELATION_SELECT)
        return false;
    const Node *next = join;
    do
        next = next->consumers.count ? next->consumers.items[0].node : NULL;
    while (next && !next->origin);
    return next && next->kind == NODE_JOIN;
}

static int compare_numbers(const void *a, const void *b)
{
    size_t x = (*(const Step *const *)a)->number, y = (*(const Step *const *)b)->number;
    return (x > y) - (x < y);
}

static Waiting waiting_for(Placing *placing, const Step *step)
{
    Waiting waiting = {0};
    size_t visit = ++placing->visit_count;
    LIST_ADD(placing->arena, waiting.steps, step);
    for (size_t i = 0; i < waiting.steps.count; i++) {
        for (size_t j = 0; j < waiting.steps.items[i]->inputs.count; j++) {
            const Step *input = waiting.steps.items[i]->inputs.items[j].step;
            JobPlace place = placing->jobs.places[input->number];
            if (place.job > waiting.latest.job ||
                (place.job == waiting.latest.job && place.reduces))
                waiting.latest = place;
            if (!place.job && placing->visits[input->number] != visit)
                LIST_ADD(placing->arena, waiting.steps, input);
            placing->visits[input->number] = visit;
        }
    }
    qsort(waiting.steps.items, waiting.steps.count, sizeof(Step *), compare_numbers);
    return waiting;
}

static void place_all(Placing *placing, const Phase *steps, JobPlace where)
{
    Job *job = &placing->jobs.list.items[where.job - 1];
    for (size_t i = 0; i < steps->count; i++) {
        const Step *step = steps->items[i];
        JobPlace place = {where.job, where.reduces || step_shuffles(step)};
        for (size_t j = 0; j < step->inputs.count; j++) {
            JobPlace input = placing->jobs.places[step->inputs.items[j].step->number];
            place.reduces |= input.job == where.job && input.reduces;
        }
        placing->jobs.places[step->number] = place;
        LIST_ADD(placing->arena, *(place.reduces ? &job->reduce : &job->map), step);
    }
}

static JobPlace new_job(Placing *placing, const Step *shuffle)
{
    LIST_ADD(placing->arena, placing->jobs.list, (Job){shuffle});
    return (JobPlace){placing->jobs.list.count};
}

static void fold_into_reduce(Placing *placing, const Step *step)
{
    const Node *node = step->node;
    if (!node->inputs.count)
        return;
    size_t streamed = node->kind == NODE_JOIN && !node->build_input;
    JobPlace place = placing->jobs.places[step->inputs.items[streamed].step->number];
    for (size_t i = 0; node->kind == NODE_UNION && i < node->inputs.count; i++)
        place.reduces &= placing->jobs.places[step->inputs.items[i].step->number].job == place.job;
    /* A scalar is only known once its job has ended. */
    for (size_t i = node->inputs.count; i < step->inputs.count; i++)
        place.reduces &= placing->jobs.places[step->inputs.items[i].step->number].job < place.job;
    if (!place.reduces)
        return;
    Waiting waiting = waiting_for(placing, step);
    if (waiting.latest.job == place.job)
        place_all(placing, &waiting.steps, place);
}

Jobs jobs_of(RunPlan *plan, const Stages *stages, const Steps *steps)
{
    Arena *arena = plan->graph.arena;
    Placing placing = {arena,
                       {.places = NEW_ZEROS(arena, JobPlace, steps->list.count)},
                       NEW_ZEROS(arena, size_t, steps->list.count)};
    Nodes ends = {0};
    for (size_t i = 0; i < stages->count; i++)
        LIST_ADD(arena, ends, plan->graph.nodes.items[stages->items[i].source]);
    for (size_t i = 0; i < plan->outputs.count; i++)
        LIST_ADD(arena, ends, plan->outputs.items[i]);
    Nodes order = nodes_in_order(&plan->graph, &ends);
    for (size_t i = 0; i < order.count; i++) {
        const Step *step = steps->by_node[order.items[i]->id];
        if (step->node != order.items[i] || is_inner_join(step->node))
            continue;
        if (step_shuffles(step)) {
            Waiting waiting = waiting_for(&placing, step);
            place_all(&placing, &waiting.steps, new_job(&placing, step));
        } else {
            fold_into_reduce(&placing, step);
        }
    }
    for (size_t i = 0; i < plan->outputs.count; i++) {
        const Step *output = steps->by_node[plan->outputs.items[i]->id];
        if (placing.jobs.places[output->number].job)
            continue;
        Waiting waiting = waiting_for(&placing, output);
        bool shares_map = waiting.latest.job && !waiting.latest.reduces;
        place_all(&placing, &waiting.steps, shares_map ? waiting.latest : new_job(&placing, NULL));
    }
    return placing.jobs;
}
