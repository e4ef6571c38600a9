#include "optimize/optimize.h"

#include "data/key.h"

#include <stdlib.h>

const Rule optimizer_rules[] = {
    {"FoldConstants", " ConstantCalculator FilterLogicExpressionSimplifier ", rule_fold_constants,
     "works out once what is the same for all rows"},
    {"PushFilters",
     " PushUpFilter SplitFilter MergeFilter PredicatePushdownOptimizer PartitionFilterOptimizer "
     "PushDownForEachFlatten ",
     rule_push_filters,
     "applies each filter as early as it can, so that later steps see fewer rows"},
    {"MergeProjections", " MergeForEach ", rule_merge_projections,
     "folds a renaming of groups into the FOREACH that reads it"},
    {"FlattenGroups", " ", rule_flatten_groups,
     "turns a GROUP whose bags are only flattened again into a sort"},
    {"TopRows", " LimitOptimizer NestedLimitOptimizer ", rule_top_rows,
     "drops most rows that cannot be among the first, before they are sorted"},
    {"Combine", " ", rule_combine, "works out aggregates as the rows arrive, and builds no bags"},
    {"TotalFirst", " ", rule_total_first,
     "aggregates by all dimensions of a CUBE before it repeats the rows"},
    {"SieveGroups", " ", rule_sieve_groups,
     "drops most rows whose key a later step would not match, before they are grouped"},
    {"JoinSide", " ", rule_join_side, "holds the side of a join that seems smaller in the table"},
    {"SharePlans", " ", rule_share_plans, "does once what the script asks for twice"},
    {"Prune", " ColumnMapKeyPrune AddForEach ", rule_prune,
     "leaves out the fields and map keys that nothing uses"},
    {"SkipOrdering", " ", rule_skip_ordering, "does not sort groups whose order no result shows"},
    {"PassLines", " ", rule_pass_lines, "passes whole lines to and from a command"},
    {0},
};

bool rules_named(const char *name, unsigned *rules, Error *error)
{
    static const char unneeded[] = " GroupByConstParallelSetter ";
    Arena arena = {0};
    const char *word = arena_printf(&arena, " %s ", name);
    bool all = str_is_ignoring_case(str_of(name), "All"), known = strcasestr(unneeded, word);
    Suggestion suggestion = {.typed = name};
    for (const Rule *rule = optimizer_rules; rule->name; rule++) {
        suggestion_offer(&suggestion, rule->name);
        if (all || str_is_ignoring_case(str_of(name), rule->name) ||
            strcasestr(rule->pig_names, word)) {
            *rules |= 1U << (rule - optimizer_rules);
            known = true;
        }
    }
    arena_free(&arena);
    return known || error_set(error, "the optimizer has no rule named %s", name) ||
           error_suggest(error, &suggestion);
}

static void find_scalars(Graph *graph, const Expr *expr, Nodes *scalars)
{
    if (!expr || !(expr->flags & EXPR_USES_SCALAR))
        return;
    if (expr->kind == EXPR_SCALAR)
        LIST_ADD(graph->arena, *scalars, graph->nodes.items[expr->scalar]);
    for (size_t i = 0; i < expr->arg_count; i++)
        find_scalars(graph, expr->args[i], scalars);
    find_scalars(graph, expr->body, scalars);
}

static Nodes scalars_of(Graph *graph, const Node *node)
{
    Nodes scalars = {0};
    Exprs exprs = node_expressions(graph->arena, node);
    for (size_t i = 0; i < exprs.count; i++)
        find_scalars(graph, exprs.items[i], &scalars);
    return scalars;
}

Node *node_prerequisite(const Node *node, size_t turn)
{
    if (turn < node->scalars.count)
        return node->scalars.items[turn];
    turn -= node->scalars.count;
    return turn < node->inputs.count ? node->inputs.items[turn ^ node->build_input].node : NULL;
}

typedef struct {
    Node *node;
    size_t turn;
} Visit;

/* Depth first, with a stack of its own, since a plan can be thousands of nodes deep. */
Nodes nodes_in_order(Graph *graph, const Nodes *outputs)
{
    bool *seen = NEW_ZEROS(graph->arena, bool, graph->nodes.count);
    Nodes order = {0};
    LIST(Visit) stack = {0};
    for (size_t output = 0; output < outputs->count || stack.count;) {
        Visit *top = stack.count ? &stack.items[stack.count - 1] : NULL;
        Node *next = top ? node_prerequisite(top->node, top->turn++) : outputs->items[output++];
        if (!next) {
            LIST_ADD(graph->arena, order, stack.items[--stack.count].node);
        } else if (!seen[next->id]) {
            seen[next->id] = true;
            next->scalars = scalars_of(graph, next);
            LIST_ADD(graph->arena, stack, (Visit){next});
        }
    }
    return order;
}

void run_plan_link(RunPlan *plan)
{
    plan->nodes = nodes_in_order(&plan->graph, &plan->outputs);
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        node->index = i;
        node->consumers.count = 0;
        for (size_t input = 0; input < node->inputs.count; input++)
            LIST_ADD(plan->graph.arena, node->inputs.items[input].node->consumers,
                     (Consumer){node, input});
    }
}

void run_plan_insert(RunPlan *plan, Consumer consumer, Node *between)
{
    Node *producer = consumer.node->inputs.items[consumer.input].node;
    consumer.node->inputs.items[consumer.input].node = between;
    LIST_ADD(plan->graph.arena, between->consumers, consumer);
    for (size_t i = 0; i < producer->consumers.count; i++)
        if (producer->consumers.items[i].node == consumer.node &&
            producer->consumers.items[i].input == consumer.input)
            producer->consumers.items[i] = (Consumer){between, 0};
}

static void list_files(Arena *arena, Node *load)
{
    Error error;
    if (!listing_expand(arena, &load->setup.patterns, &load->files, &error) &&
        !error_place(&error, load->span))
        load->error = CLONE(arena, &error);
}

static void copy_needed(RunPlan *plan, const Graph *script)
{
    Arena *arena = plan->graph.arena;
    Graph originals = {arena, script->nodes};
    Node **copies = plan->graph.nodes.items;
    Nodes pending = {arena_copy(arena, plan->outputs.items, plan->outputs.count * sizeof(Node *)),
                     plan->outputs.count};
    while (pending.count) {
        Node *copy = pending.items[--pending.count], *needed;
        copy->inputs.items =
            arena_copy(arena, copy->inputs.items, copy->inputs.count * sizeof *copy->inputs.items);
        copy->inputs.capacity = copy->inputs.count;
        copy->scalars = scalars_of(&originals, copy);
        for (size_t turn = 0; (needed = node_prerequisite(copy, turn)); turn++)
            if (!copies[needed->id])
                LIST_ADD(arena, pending, copies[needed->id] = CLONE(arena, needed));
        for (size_t i = 0; i < copy->inputs.count; i++)
            copy->inputs.items[i].node = copies[copy->inputs.items[i].node->id];
    }
}

RunPlan run_plan_copy(Arena *arena, const Graph *script, const Nodes *outputs,
                      const Settings *settings)
{
    size_t count = script->nodes.count;
    RunPlan plan = {.graph = {arena, {NEW_ZEROS(arena, Node *, count), count, count}},
                    .settings = settings};
    for (size_t i = 0; i < outputs->count; i++)
        LIST_ADD(arena, plan.outputs,
                 plan.graph.nodes.items[outputs->items[i]->id] = CLONE(arena, outputs->items[i]));
    copy_needed(&plan, script);
    run_plan_link(&plan);
    const char *usual = settings_get(settings, "default_parallel");
    for (size_t i = 0; i < plan.nodes.count; i++) {
        Node *node = plan.nodes.items[i];
        if (!node->parallel)
            node->parallel = node->shuffled && usual ? (size_t)MAX(strtol(usual, NULL, 10), 1) : 1;
    }
    return plan;
}

RunPlan run_plan_new(Arena *arena, const Graph *script, const Nodes *outputs,
                     const Settings *settings)
{
    RunPlan plan = run_plan_copy(arena, script, outputs, settings);
    for (size_t i = 0; i < plan.nodes.count; i++)
        if (plan.nodes.items[i]->kind == NODE_LOAD)
            list_files(arena, plan.nodes.items[i]);
    return plan;
}

bool keys_have_one_spelling(const Expr *keys)
{
    for (size_t i = 0; i < keys->arg_count; i++)
        if (!key_is_reversible(keys->args[i]->type))
            return false;
    return true;
}

void optimize(RunPlan *plan, unsigned rules_off)
{
    for (const Rule *rule = optimizer_rules; rule->name; rule++) {
        if (rules_off >> (rule - optimizer_rules) & 1)
            continue;
        rule->apply(plan);
        run_plan_link(plan);
        if (plan->after_rule)
            plan->after_rule(plan->watcher, plan, rule);
    }
    for (size_t i = 0; i < plan->nodes.count; i++)
        if (!plan->nodes.items[i]->demand)
            plan->nodes.items[i]->demand = CLONE(plan->graph.arena, &demand_whole);
    order_groups_for_streams(plan);
}
