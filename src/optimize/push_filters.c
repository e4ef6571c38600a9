/* Moves each term of a filter's AND toward the scan, as far as nothing else shares its rows.
 *
 * A term that can fail only moves where it sees the same rows as before: through projections, UNION
 * and ORDER, behind the terms before it. Nothing moves across what is volatile. */
#include "optimize/optimize.h"

enum { MOST_TERMS_MOVED = 32 };

/* Whether the term reads field `index` of the row, or any other. */
typedef struct {
    bool this_one, others;
} Reads;

static Reads reads_of(Arena *arena, const Expr *term, size_t index)
{
    Demand demand = {0};
    expr_demand(arena, term, &demand_whole, &demand);
    Reads reads = {demand_field(&demand, index), demand.whole};
    for (size_t i = 0; i < demand.fields.count; i++)
        reads.others |= i != index && demand.fields.items[i];
    return reads;
}

/* Only fields and constants, so that a term is no dearer with them in it. */
static bool is_plain(const Expr *expr, const Demand *demand)
{
    if (!demand || expr->kind == EXPR_CONSTANT || expr_is_path(expr))
        return true;
    for (size_t i = 0; expr->kind == EXPR_TUPLE && i < expr->arg_count; i++)
        if (!is_plain(expr->args[i], demand_field(demand, i)))
            return false;
    return expr->kind == EXPR_TUPLE;
}

static const Expr *through_projection(Arena *arena, const Expr *term, const Expr *projection)
{
    Demand demand = {0};
    expr_demand(arena, term, &demand_whole, &demand);
    return is_plain(projection, &demand) && !(projection->flags & EXPR_VOLATILE)
               ? expr_substitute(arena, term, projection)
               : NULL;
}

/* The term with `value` for field `index` of the row, which is all that it reads. */
static const Expr *with_field(Arena *arena, const Expr *term, size_t index, const Expr *value)
{
    const Expr *fields[] = {value, value};
    return expr_substitute(arena, term, expr_tuple(arena, fields, NULL, index + 1));
}

/* The term over the rows of one input of `node`, or NULL if it cannot go there. */
static const Expr *term_for_input(Graph *graph, const Expr *term, const Node *node, size_t index)
{
    Arena *arena = graph->arena;
    const NodeInput *input = &node->inputs.items[index];
    bool is_safe = !(term->flags & EXPR_CAN_FAIL);
    switch (node->kind) {
    case NODE_PROJECT: return through_projection(arena, term, node->expr);
    case NODE_UNION: return term;
    case NODE_SORT: return node->numbering ? NULL : term;
    case NODE_UNNEST: return is_safe && !reads_of(arena, term, node->field).this_one ? term : NULL;
    case NODE_JOIN: {
        Reads reads = reads_of(arena, term, index);
        bool is_padded = node->inputs.items[!index].kept;
        return is_safe && reads.this_one && !reads.others && !is_padded &&
                       !(input->keys->flags & EXPR_VOLATILE)
                   ? with_field(arena, term, index, node_row(graph, input->node))
                   : NULL;
    }
    case NODE_GROUP:
    case NODE_AGGREGATE:
        if (!is_safe || reads_of(arena, term, 0).others || input->keys->flags & EXPR_VOLATILE ||
            !keys_have_one_spelling(input->keys))
            return NULL;
        return with_field(arena, term, 0, node->compound_key ? input->keys : input->keys->args[0]);
    default: return NULL;
    }
}

/* The terms that wait at each node, to be applied to its rows. */
typedef struct {
    RunPlan *plan;
    Exprs *waiting; /* by the node's index */
} Pushing;

static void add_filter(Pushing *pushing, Consumer consumer, const Exprs *terms)
{
    Graph *graph = &pushing->plan->graph;
    Node *input = consumer.node->inputs.items[consumer.input].node;
    if (terms->count)
        run_plan_insert(
            pushing->plan, consumer,
            node_filter(graph, terms->items[0]->span, input,
                        expr_junction(graph->arena, EXPR_AND, terms->items, terms->count)));
}

static void hand_down(Pushing *pushing, Node *node, size_t index, Exprs terms)
{
    Node *input = node->inputs.items[index].node;
    if (input->consumers.count == 1)
        pushing->waiting[input->index] = terms;
    else
        add_filter(pushing, (Consumer){node, index}, &terms);
}

/* A join takes a term on either side; any other node, only on all inputs. */
static bool move_term(Graph *graph, const Expr *term, const Node *node, Exprs *moved)
{
    const Expr **forms = NEW_ARRAY(graph->arena, const Expr *, node->inputs.count);
    size_t taken = 0;
    for (size_t i = 0; i < node->inputs.count; i++)
        taken += (forms[i] = term_for_input(graph, term, node, i)) != NULL;
    if (!taken || (node->kind != NODE_JOIN && taken < node->inputs.count))
        return false;
    for (size_t i = 0; i < node->inputs.count; i++)
        if (forms[i])
            LIST_ADD(graph->arena, moved[i], forms[i]);
    return true;
}

/* The filter's own terms go first, and what is left of it passes every row on. */
static void dissolve_filter(Pushing *pushing, Node *filter, const Exprs *later)
{
    Graph *graph = &pushing->plan->graph;
    Exprs terms = {0};
    expr_add_conjuncts(graph->arena, &terms, filter->expr);
    for (size_t i = 0; i < later->count; i++)
        LIST_ADD(graph->arena, terms, later->items[i]);
    filter->kind = NODE_PROJECT;
    filter->expr = node_row(graph, filter);
    hand_down(pushing, filter, 0, terms);
}

static void push_through(Pushing *pushing, Node *node)
{
    Graph *graph = &pushing->plan->graph;
    const Exprs *terms = &pushing->waiting[node->index];
    if (node->kind == NODE_FILTER && !(node->expr->flags & EXPR_VOLATILE)) {
        /* Each step rewrites all terms, so a very long chain of filters moves in parts. */
        bool is_crowded = terms->count > MOST_TERMS_MOVED;
        add_filter(pushing, node->consumers.items[0], is_crowded ? terms : &(Exprs){0});
        dissolve_filter(pushing, node, is_crowded ? &(Exprs){0} : terms);
        return;
    }
    if (!terms->count)
        return;
    Exprs *moved = NEW_ZEROS(graph->arena, Exprs, node->inputs.count), staying = {0};
    for (size_t i = 0; i < terms->count; i++) {
        const Expr *term = terms->items[i];
        bool may_move = !staying.count || !(term->flags & EXPR_CAN_FAIL);
        if (may_move && node->kind == NODE_LOAD && !(term->flags & EXPR_USES_SCALAR))
            LIST_ADD(graph->arena, node->conditions, term);
        else if (!may_move || !move_term(graph, term, node, moved))
            LIST_ADD(graph->arena, staying, term);
    }
    add_filter(pushing, node->consumers.items[0], &staying);
    for (size_t i = 0; i < node->inputs.count; i++)
        hand_down(pushing, node, i, moved[i]);
}

void rule_push_filters(RunPlan *plan)
{
    Pushing pushing = {plan, NEW_ZEROS(plan->graph.arena, Exprs, plan->nodes.count)};
    for (size_t i = plan->nodes.count; i--;)
        push_through(&pushing, plan->nodes.items[i]);
}
