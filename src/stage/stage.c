#include "stage/stage.h"

bool node_is_source(const Node *node)
{
    return node->kind == NODE_LOAD || node->kind == NODE_KEPT ||
           (node->kind >= NODE_STREAM && node->kind <= NODE_BUFFER);
}

static bool holds_one_side(const Node *node)
{
    return node->kind == NODE_JOIN || node->kind == NODE_SIEVE;
}

bool node_streams(Consumer consumer)
{
    const Node *node = consumer.node;
    return holds_one_side(node) ? consumer.input != node->build_input : node->kind < NODE_JOIN;
}

typedef struct {
    Nodes nodes;
    LIST(Consumer) blocked; /* inputs that cannot take rows yet */
} Reach;

typedef struct {
    RunPlan *plan;
    Arena *arena;
    /* By id, with room for a buffer on every edge: */
    bool *ended;
    size_t *visit;
    size_t visit_count;
} Staging;

static bool inputs_ended(const Staging *staging, const Node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++)
        if (!staging->ended[node->inputs.items[i].node->id])
            return false;
    return true;
}

static bool is_blocked(const Staging *staging, Consumer consumer)
{
    const Node *node = consumer.node;
    for (size_t i = 0; i < node->scalars.count; i++)
        if (!staging->ended[node->scalars.items[i]->id])
            return true;
    return holds_one_side(node) && node_streams(consumer) &&
           !staging->ended[node->inputs.items[node->build_input].node->id];
}

static Reach reach_from(Staging *staging, Node *source)
{
    Reach reach = {0};
    Nodes pending = {0};
    size_t visit = ++staging->visit_count;
    for (Node *node = source; node; node = pending.count ? pending.items[--pending.count] : NULL) {
        for (size_t i = 0; i < node->consumers.count; i++) {
            Consumer consumer = node->consumers.items[i];
            if (is_blocked(staging, consumer)) {
                LIST_ADD(staging->arena, reach.blocked, consumer);
            } else if (staging->visit[consumer.node->id] != visit) {
                staging->visit[consumer.node->id] = visit;
                LIST_ADD(staging->arena, reach.nodes, consumer.node);
                if (node_streams(consumer))
                    LIST_ADD(staging->arena, pending, consumer.node);
            }
        }
    }
    return reach;
}

static void end_source(Staging *staging, Node *source)
{
    Nodes pending = {0};
    for (Node *node = source; node; node = pending.count ? pending.items[--pending.count] : NULL) {
        staging->ended[node->id] = true;
        for (size_t i = 0; i < node->consumers.count; i++) {
            Node *next = node->consumers.items[i].node;
            if (!node_is_source(next) && inputs_ended(staging, next))
                LIST_ADD(staging->arena, pending, next);
        }
    }
}

/* The first source that can run without a new buffer; or else the first that can run with some. */
static size_t choose_source(Staging *staging, const Nodes *waiting, Reach *reach)
{
    size_t fallback = waiting->count;
    for (size_t i = 0; i < waiting->count; i++) {
        if (!inputs_ended(staging, waiting->items[i]))
            continue;
        *reach = reach_from(staging, waiting->items[i]);
        if (!reach->blocked.count)
            return i;
        if (fallback == waiting->count && (waiting->items[i]->kind != NODE_BUFFER ||
                                           waiting->items[i]->numbering || reach->nodes.count))
            fallback = i;
    }
    assert(fallback < waiting->count);
    *reach = reach_from(staging, waiting->items[fallback]);
    return fallback;
}

static Node *insert_buffer(RunPlan *plan, Consumer consumer)
{
    Node *input = consumer.node->inputs.items[consumer.input].node;
    Node *buffer = node_new(&plan->graph, NODE_BUFFER, consumer.node->span, input->type, input);
    buffer->demand = input->demand;
    run_plan_insert(plan, consumer, buffer);
    return buffer;
}

Stages stages_of(RunPlan *plan)
{
    Arena *arena = plan->graph.arena;
    size_t most_ids = plan->graph.nodes.count;
    Nodes waiting = {0};
    for (size_t i = 0; i < plan->nodes.count; i++) {
        most_ids += plan->nodes.items[i]->inputs.count;
        if (node_is_source(plan->nodes.items[i]))
            LIST_ADD(arena, waiting, plan->nodes.items[i]);
    }
    Staging staging = {plan, arena, NEW_ZEROS(arena, bool, most_ids),
                       NEW_ZEROS(arena, size_t, most_ids)};
    Stages stages = {0};
    while (waiting.count) {
        Reach reach;
        size_t chosen = choose_source(&staging, &waiting, &reach);
        Node *source = waiting.items[chosen];
        memmove(&waiting.items[chosen], &waiting.items[chosen + 1],
                (--waiting.count - chosen) * sizeof source);
        for (size_t i = 0; i < reach.blocked.count; i++) {
            Node *buffer = insert_buffer(plan, reach.blocked.items[i]);
            LIST_ADD(arena, waiting, buffer);
            LIST_ADD(arena, reach.nodes, buffer);
        }
        end_source(&staging, source);
        Stage stage = {source->id};
        for (size_t i = 0; i < reach.nodes.count; i++)
            LIST_ADD(arena, stage.reached, reach.nodes.items[i]->id);
        LIST_ADD(arena, stages, stage);
    }
    run_plan_link(plan);
    return stages;
}
