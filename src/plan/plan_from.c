/* FROM and WHERE of a SELECT. Tables are joined two at a time, so the rows nest to the left:
 * ((a, b), c). The equalities of a condition become the keys of its join. */
#include "plan/select.h"

#include "data/value.h"

enum { LEFT = 1, RIGHT = 2 };

typedef struct {
    Node *node;
    Exprs keys[2];
    bool takes_where; /* it has no ON, so WHERE may give it keys */
} Join;

/* An expression over a pair of rows. */
typedef struct {
    Arena *arena;
    unsigned sides;   /* that it reads */
    const Expr *expr; /* over the rows of that side, if it is one */
} OneSided;

static const Expr *leave_pair(void *state, const Expr *expr)
{
    OneSided *result = state;
    if (expr->kind != EXPR_FIELD || expr->args[0]->kind != EXPR_ROW)
        return NULL;
    result->sides |= expr->index ? RIGHT : LEFT;
    return expr_row(result->arena, expr->type);
}

static OneSided one_sided(Arena *arena, const Expr *expr)
{
    OneSided result = {arena};
    result.expr = expr_rewrite(arena, expr, leave_pair, &result);
    return result;
}

static bool take_as_key(Arena *arena, Join *join, const Expr *term)
{
    if (term->kind != EXPR_COMPARE || term->operation != OPERATION_EQUAL ||
        term->flags & EXPR_VOLATILE || term->args[0]->type->kind == KIND_MAP)
        return false;
    OneSided a = one_sided(arena, term->args[0]), b = one_sided(arena, term->args[1]);
    if (a.sides * b.sides != LEFT * RIGHT)
        return false;
    LIST_ADD(arena, join->keys[a.sides == RIGHT], a.expr);
    LIST_ADD(arena, join->keys[b.sides == RIGHT], b.expr);
    return true;
}

/* A term that reads one side of an outer join says which of its rows may find a partner. The others
 * are dropped; or if they are to be kept, given a key that the other side never has. */
static bool restrict_side(Operands *operands, Join *join, const Expr *term)
{
    Arena *arena = operands->scope.arena;
    OneSided test = one_sided(arena, term);
    if (test.sides == (LEFT | RIGHT)) {
        error_at(operands->scope.error, term->span,
                 "an outer join can only compare its two sides with =");
        return error_hint(operands->scope.error,
                          "ON takes equalities, and tests of one side, joined by AND.");
    }
    size_t side = test.sides == RIGHT;
    NodeInput *input = &join->node->inputs.items[side];
    if (!input->kept) {
        input->node = node_filter(operands->graph, term->span, input->node, test.expr);
        return true;
    }
    LIST_ADD(arena, join->keys[side], test.expr);
    LIST_ADD(arena, join->keys[!side],
             expr_constant(arena, term->type, (Value){.kind = KIND_BOOLEAN, .boolean = true}));
    return true;
}

static bool bind_conjuncts(Scope *scope, const AstExpr *ast, const char *clause, Exprs *terms)
{
    scope->query->bars_aggregates = clause;
    const Expr *condition = bind_condition(scope, ast);
    if (condition)
        expr_add_conjuncts(scope->arena, terms, condition);
    return condition;
}

static Node *filter_by_all(Operands *operands, Node *input, const Exprs *terms)
{
    return terms->count ? node_filter(operands->graph, terms->items[0]->span, input,
                                      expr_junction(operands->scope.arena, EXPR_AND, terms->items,
                                                    terms->count))
                        : input;
}

/* Scripts see the fields of all tables side by side, named as after a JOIN. */
static void see_tables(Scope *scope)
{
    const Query *query = scope->query;
    Terms fields = {0};
    for (size_t i = 0; i < query->tables.count; i++)
        terms_add_fields(scope->arena, &fields, query->tables.items[i].row,
                         query->tables.items[i].name);
    scope->row = terms_tuple(scope->arena, &fields);
}

static bool add_table(Operands *operands, size_t index, const Expr *row)
{
    Scope *scope = &operands->scope;
    const char *alias = operands->ast->select.tables.items[index].alias;
    Table table = {alias ? alias : operands->inputs[index].name, row};
    if (table.name && query_find_table(scope->query, table.name)) {
        error_at(scope->error, operands->ast->inputs.items[index].relation->span,
                 "two tables are named %s", table.name);
        return error_hint(scope->error, "Give one another name with AS.");
    }
    LIST_ADD(scope->arena, scope->query->tables, table);
    return true;
}

static bool check_padding(Operands *operands, size_t index)
{
    const AstTable *table = &operands->ast->select.tables.items[index];
    for (size_t i = 0; i <= index; i++)
        if ((i < index ? table->keeps_right : table->keeps_left) &&
            !check_padded_input(operands, i))
            return false;
    return true;
}

static Node *join_table(Operands *operands, Node *left, size_t index, Join *join)
{
    Scope *scope = &operands->scope;
    Arena *arena = scope->arena;
    Query *query = scope->query;
    const AstTable *table = &operands->ast->select.tables.items[index];
    join->takes_where = !table->on;
    join->node = node_join(operands->graph, operands->ast->span,
                           (NodeInput){left, .kept = table->keeps_left},
                           (NodeInput){operands->inputs[index].node, .kept = table->keeps_right});
    join->node->parallel = operands->ast->parallel;
    const Expr *pair = node_row(operands->graph, join->node);
    for (size_t i = 0; i < index; i++)
        query->tables.items[i].row =
            expr_substitute(arena, query->tables.items[i].row, expr_field(arena, pair, 0));
    if (!check_padding(operands, index) || !add_table(operands, index, expr_field(arena, pair, 1)))
        return NULL;
    see_tables(scope);
    Exprs terms = {0}, rest = {0};
    if (table->on && !bind_conjuncts(scope, table->on, "ON", &terms))
        return NULL;
    for (size_t i = 0; i < terms.count; i++) {
        if (take_as_key(arena, join, terms.items[i]))
            continue;
        if (!table->keeps_left && !table->keeps_right)
            LIST_ADD(arena, rest, terms.items[i]);
        else if (!restrict_side(operands, join, terms.items[i]))
            return NULL;
    }
    return filter_by_all(operands, join->node, &rest);
}

/* So that FROM a, b WHERE a.x = b.y does not try every pair. */
static bool give_to_join(Arena *arena, Join *joins, size_t count, const Expr *term)
{
    while (count--) {
        if (joins[count].takes_where && take_as_key(arena, &joins[count], term))
            return true;
        OneSided inner = one_sided(arena, term);
        if (inner.sides != LEFT || joins[count].node->inputs.items[1].kept)
            break;
        term = inner.expr;
    }
    return false;
}

Node *plan_one_row(Operands *operands)
{
    Node *load = node_new(operands->graph, NODE_LOAD, operands->ast->span,
                          type_tuple(operands->scope.arena, NULL, 0), NULL);
    load->format = &one_row;
    return load;
}

Node *plan_from(Operands *operands)
{
    Scope *scope = &operands->scope;
    Arena *arena = scope->arena;
    size_t join_count = MAX(operands->input_count, 1) - 1;
    Join *joins = NEW_ZEROS(arena, Join, join_count);
    Node *node = operands->input_count ? operands->inputs[0].node : plan_one_row(operands);
    if (operands->input_count && !add_table(operands, 0, scope->row))
        return NULL;
    for (size_t i = 0; i < join_count && node; i++)
        node = join_table(operands, node, i + 1, &joins[i]);
    const AstExpr *where = operands->ast->select.where;
    Exprs terms = {0}, rest = {0};
    if (!node || (where && !bind_conjuncts(scope, where, "WHERE", &terms)))
        return NULL;
    for (size_t i = 0; i < terms.count; i++)
        if (!give_to_join(arena, joins, join_count, terms.items[i]))
            LIST_ADD(arena, rest, terms.items[i]);
    for (size_t i = 0; i < join_count; i++)
        for (size_t side = 0; side < 2; side++)
            joins[i].node->inputs.items[side].keys =
                expr_tuple(arena, joins[i].keys[side].items, NULL, joins[i].keys[side].count);
    return filter_by_all(operands, node, &rest);
}
