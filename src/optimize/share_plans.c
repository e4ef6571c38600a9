/* Lets the consumers of steps that give the same rows read one of them.
 *
 * A step that passes rows on is left alone where a join or a scalar follows: one branch might have
 * to wait in a buffer there, which costs more than reading a file again. */
#include "optimize/optimize.h"

enum { MOST_COMPARED = 64 /* for each step, of the latest that read the same input */ };

static bool strings_equal(const char *const *a, const char *const *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(a[i], b[i]) != 0)
            return false;
    return true;
}

static bool loads_alike(const Node *a, const Node *b)
{
    if (a->format != b->format || a->setup.option_count != b->setup.option_count ||
        a->files.count != b->files.count ||
        !strings_equal(a->setup.options, b->setup.options, a->setup.option_count))
        return false;
    for (size_t i = 0; i < a->files.count; i++)
        if (!a->files.items[i].regular ||
            strcmp(a->files.items[i].path, b->files.items[i].path) != 0)
            return false;
    return true;
}

static bool expressions_alike(Arena *arena, const Node *a, const Node *b)
{
    Exprs ours = node_expressions(arena, a), theirs = node_expressions(arena, b);
    bool alike = ours.count == theirs.count;
    for (size_t i = 0; alike && i < ours.count; i++)
        alike = !(ours.items[i]->flags & (EXPR_VOLATILE | EXPR_CALLS_USER)) &&
                expr_equal(arena, ours.items[i], theirs.items[i]);
    return alike &&
           (!a->order.keys || !a->order.keys->arg_count ||
            memcmp(a->order.descending, b->order.descending, a->order.keys->arg_count) == 0);
}

static bool aggregations_alike(const Node *a, const Node *b)
{
    bool alike = a->aggregations.count == b->aggregations.count;
    for (size_t i = 0; alike && i < a->aggregations.count; i++) {
        const Aggregation *ours = &a->aggregations.items[i], *theirs = &b->aggregations.items[i];
        alike = ours->input == theirs->input && !ours->filter == !theirs->filter &&
                ours->function->function == theirs->function->function &&
                !(ours->function->function->flags & (FUNCTION_TAKES_OPTIONS | FUNCTION_HIDES));
    }
    return alike;
}

/* `firsts` has, by index, the first step that gives the same rows. */
static bool steps_alike(Arena *arena, Node *const *firsts, const Node *a, const Node *b)
{
    if (a->kind != b->kind || a->inputs.count != b->inputs.count || a->field != b->field ||
        a->limit != b->limit || a->numbering != b->numbering || a->parallel != b->parallel ||
        a->compound_key != b->compound_key || a->build_input != b->build_input ||
        a->has_fixed_side != b->has_fixed_side || a->shuffled != b->shuffled ||
        a->may_be_streamed != b->may_be_streamed)
        return false;
    for (size_t i = 0; i < a->inputs.count; i++) {
        const NodeInput *ours = &a->inputs.items[i], *theirs = &b->inputs.items[i];
        if (firsts[ours->node->index] != firsts[theirs->node->index] ||
            ours->kept != theirs->kept || ours->null_tag != theirs->null_tag)
            return false;
    }
    ArenaMark mark = arena_mark(arena);
    bool alike = (a->kind != NODE_LOAD || loads_alike(a, b)) && aggregations_alike(a, b) &&
                 expressions_alike(arena, a, b) &&
                 strcmp(type_text(arena, a->type), type_text(arena, b->type)) == 0;
    arena_rewind(arena, mark);
    return alike;
}

static bool may_be_shared(const Node *node)
{
    return !node->error && node->kind != NODE_STREAM && node->kind < NODE_SCALAR;
}

static Node **find_firsts(RunPlan *plan)
{
    Arena *arena = plan->graph.arena;
    Node **firsts = NEW_ARRAY(arena, Node *, plan->nodes.count);
    Nodes *readers = NEW_ZEROS(arena, Nodes, plan->nodes.count), loads = {0};
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = firsts[i] = plan->nodes.items[i];
        if (!may_be_shared(node))
            continue;
        Nodes *others =
            node->inputs.count ? &readers[firsts[node_input(node)->index]->index] : &loads;
        for (size_t j = others->count - MIN(others->count, MOST_COMPARED);
             j < others->count && firsts[i] == node; j++)
            if (steps_alike(arena, firsts, others->items[j], node))
                firsts[i] = others->items[j];
        if (firsts[i] == node)
            LIST_ADD(arena, *others, node);
    }
    return firsts;
}

/* By index: whether a join, a sieve or a scalar is among the steps that follow. */
static const bool *find_waits(RunPlan *plan)
{
    bool *waits = NEW_ZEROS(plan->graph.arena, bool, plan->nodes.count);
    for (size_t i = plan->nodes.count; i--;) {
        const Node *node = plan->nodes.items[i];
        for (size_t j = 0; j < node->inputs.count; j++)
            waits[node->inputs.items[j].node->index] |= waits[i] || node->kind == NODE_JOIN ||
                                                        node->kind == NODE_SIEVE ||
                                                        node->kind == NODE_SCALAR;
    }
    return waits;
}

void rule_share_plans(RunPlan *plan)
{
    Node **firsts = find_firsts(plan);
    const bool *waits = find_waits(plan);
    for (size_t i = 0; i < plan->nodes.count; i++) {
        const Node *node = plan->nodes.items[i];
        bool holds_rows = node->kind >= NODE_GROUP;
        if (!holds_rows && (waits[i] || waits[firsts[i]->index]))
            continue;
        for (size_t j = 0; j < node->consumers.count; j++) {
            Consumer consumer = node->consumers.items[j];
            consumer.node->inputs.items[consumer.input].node = firsts[i];
        }
    }
}
