/* SELECT, as the nodes that the operators of Pig would give:
 *
 *   FROM, WHERE      joins and filters (plan_from.c)
 *   GROUP BY         a group, then a projection to its keys and aggregates; so no bag is needed
 *   HAVING           a filter
 *   the items        a projection, which also holds what ORDER BY needs
 *   DISTINCT, ORDER BY, LIMIT, and a projection to the items alone */
#include "plan/select.h"

#include "plan/types.h"

#include <glib.h>

/* The rows so far, and the expressions that are still to be applied to them. */
typedef struct {
    Operands *operands;
    Arena *arena;
    Query query;
    Node *node;
    const Expr *having; /* may be NULL */
    Exprs sort_keys;
    LIST(bool) descending;
} Selection;

/* ---- Binding the clauses ---- */

static bool name_output(Selection *selection, const AstItem *item, size_t first)
{
    Scope *scope = &selection->operands->scope;
    Terms *outputs = &selection->query.outputs;
    Term *output = &outputs->items[outputs->count - 1];
    if (outputs->count != first + 1 || output->is_spread || item->schema->field_count != 1)
        return error_at(scope->error, item->expr->span, "AS in a SELECT gives one value one name");
    Field field = item->schema->fields[0];
    output->name = field.name;
    return field.type->kind == KIND_BYTES ||
           (output->expr = bind_explicit_cast(scope, *output, field.type, item->expr->span));
}

static bool bind_item(Selection *selection, const AstItem *item)
{
    Scope *scope = &selection->operands->scope;
    Query *query = &selection->query;
    size_t first = query->outputs.count;
    if (item->expr->kind == AST_ALL_OF) {
        const Table *table = query_find_table(query, item->expr->name);
        if (!table)
            return error_at(scope->error, item->expr->span, "there is no table named %s here",
                            item->expr->name);
        terms_add_fields(scope->arena, &query->outputs, table->row, NULL);
    } else if (!bind_terms(scope, item->expr, &query->outputs)) {
        return false;
    } else if (item->expr->kind == AST_NAME) {
        query->outputs.items[first].name = item->expr->name;
    }
    return !item->schema || name_output(selection, item, first);
}

/* The table that an output is a column of. */
static const char *table_of(const Selection *selection, const Expr *expr)
{
    const Query *query = &selection->query;
    for (size_t i = 0; expr->kind == EXPR_FIELD && i < query->tables.count; i++)
        if (expr_equal(selection->arena, expr->args[0], query->tables.items[i].row))
            return query->tables.items[i].name;
    return NULL;
}

/* Columns that would share a name, as in SELECT a.id, b.id, are named as after a JOIN. */
static void qualify_names(Selection *selection, const AstItem *const *items)
{
    Terms *outputs = &selection->query.outputs;
    GHashTable *seen = g_hash_table_new(g_str_hash, g_str_equal),
               *repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < outputs->count; i++)
        if (outputs->items[i].name && !g_hash_table_add(seen, (char *)outputs->items[i].name))
            g_hash_table_add(repeated, (char *)outputs->items[i].name);
    for (size_t i = 0; i < outputs->count; i++) {
        Term *output = &outputs->items[i];
        const char *table =
            output->name && !items[i]->schema && g_hash_table_contains(repeated, output->name)
                ? table_of(selection, output->expr)
                : NULL;
        output->name = table ? name_prefixed(selection->arena, table, output->name) : output->name;
    }
    g_hash_table_destroy(seen);
    g_hash_table_destroy(repeated);
}

/* Of outputs with one name, the one that has it from AS keeps it, or else the first. */
static bool separate_names(Selection *selection, const AstItem *const *items)
{
    Terms *outputs = &selection->query.outputs;
    GHashTable *taken = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = true;
    for (size_t i = 0; i < outputs->count && ok; i++)
        if (items[i]->schema && outputs->items[i].name &&
            !g_hash_table_add(taken, (char *)outputs->items[i].name))
            ok = error_at(selection->operands->scope.error, items[i]->expr->span,
                          "SELECT gives two fields the name %s", outputs->items[i].name);
    for (size_t i = 0; i < outputs->count; i++)
        if (!items[i]->schema && outputs->items[i].name &&
            !g_hash_table_add(taken, (char *)outputs->items[i].name))
            outputs->items[i].name = NULL;
    g_hash_table_destroy(taken);
    return ok;
}

static bool bind_items(Selection *selection)
{
    const AstRelation *ast = selection->operands->ast;
    Terms *outputs = &selection->query.outputs;
    size_t *ends = NEW_ARRAY(selection->arena, size_t, ast->items.count);
    for (size_t i = 0; i < ast->items.count; i++) {
        if (!bind_item(selection, &ast->items.items[i]))
            return false;
        ends[i] = outputs->count;
    }
    const AstItem **items = NEW_ARRAY(selection->arena, const AstItem *, outputs->count);
    for (size_t i = 0, item = 0; i < outputs->count; i++) {
        while (ends[item] <= i)
            item++;
        items[i] = &ast->items.items[item];
        outputs->items[i].expr = expr_shared(selection->arena, outputs->items[i].expr);
    }
    if (selection->query.tables.count > 1)
        qualify_names(selection, items);
    return separate_names(selection, items);
}

/* In GROUP BY and ORDER BY, a number is the position of an output, from 1. */
static Term bind_key(Selection *selection, const AstExpr *ast)
{
    Scope *scope = &selection->operands->scope;
    const Terms *outputs = &selection->query.outputs;
    if (ast->kind != AST_CONSTANT || ast->value.kind != KIND_INT)
        return bind_term(scope, ast);
    size_t known = 0, position = (size_t)ast->value.int32;
    while (known < outputs->count && !outputs->items[known].is_spread)
        known++;
    if (position >= 1 && position <= known)
        return outputs->items[position - 1];
    error_at(scope->error, ast->span, "there is no item %d: they count from 1, and %zu are known",
             ast->value.int32, known);
    return (Term){0};
}

static bool bind_group_keys(Selection *selection)
{
    const AstExprs *asts = &selection->operands->ast->select.group_keys;
    Query *query = &selection->query;
    Error *error = selection->operands->scope.error;
    for (size_t i = 0; i < asts->count; i++) {
        Term key = bind_key(selection, asts->items[i]);
        if (!key.expr || !check_key(key.expr, error))
            return false;
        if (query_holds_aggregate(query, key.expr))
            return error_at(error, asts->items[i]->span, "an aggregate cannot stand in GROUP BY");
        LIST_ADD(selection->arena, query->keys, key);
    }
    return true;
}

static bool bind_sort_keys(Selection *selection)
{
    Arena *arena = selection->arena;
    const AstRelation *ast = selection->operands->ast;
    for (size_t i = 0; i < ast->sort_keys.count; i++) {
        AstSortKey key = ast->sort_keys.items[i];
        const Term *output = key.expr->kind == AST_NAME
                                 ? query_find_output(&selection->query, key.expr->name)
                                 : NULL;
        const Expr *value = output ? output->expr : bind_key(selection, key.expr).expr;
        if (!value)
            return false;
        if (key.null_is_greatest)
            LIST_ADD(arena, selection->sort_keys,
                     expr_unary(arena, EXPR_IS_NULL, type_of(KIND_BOOLEAN), value));
        LIST_ADD(arena, selection->sort_keys, value);
        while (selection->descending.count < selection->sort_keys.count)
            LIST_ADD(arena, selection->descending, key.descending);
    }
    return true;
}

static bool bind_clauses(Selection *selection)
{
    Arena *arena = selection->arena;
    Query *query = &selection->query;
    const AstExpr *having = selection->operands->ast->select.having;
    Field group[] = {{NULL, type_of(KIND_NULL)},
                     {NULL, type_holding(arena, KIND_BAG, selection->node->type)}};
    query->bag = expr_field(arena, expr_row(arena, type_tuple(arena, group, 2)), 1);
    query->bars_aggregates = NULL;
    if (!bind_items(selection))
        return false;
    query->sees_outputs = true;
    query->bars_aggregates = "GROUP BY";
    if (!bind_group_keys(selection))
        return false;
    query->bars_aggregates = NULL;
    return (!having || (selection->having = bind_condition(&selection->operands->scope, having))) &&
           bind_sort_keys(selection);
}

/* ---- Restating expressions over the rows that a step gives ---- */

typedef struct {
    Arena *arena;
    const Expr *parts; /* a tuple, made from a row before the step */
    const Expr *after; /* the same tuple, in a row after it */
    const Expr *stray; /* the first column that is not within one of the parts */
} Restating;

static const Expr *restate_part(void *state, const Expr *expr)
{
    Restating *restating = state;
    if (!(expr->flags & (EXPR_USES_ROW | EXPR_VOLATILE)))
        return expr;
    size_t count = restating->parts->arg_count;
    size_t index = find_equal(restating->arena, restating->parts->args, count, expr);
    if (index < count)
        return expr_field(restating->arena, restating->after, index);
    if (!expr_is_path(expr))
        return NULL;
    for (const Expr *within = expr;
         within->kind == EXPR_FIELD;) /* A field of a part is in reach. */
        if (find_equal(restating->arena, restating->parts->args, count, within = within->args[0]) <
            count)
            return NULL;
    restating->stray = restating->stray ? restating->stray : expr;
    return expr;
}

/* All in one go, so that what they share stays shared. */
static void restate(Restating *restating, const Expr ***exprs, size_t count)
{
    const Expr **all = NEW_ARRAY(restating->arena, const Expr *, count);
    for (size_t i = 0; i < count; i++)
        all[i] = *exprs[i];
    const Expr *tuple = expr_new(
        restating->arena, (Expr){EXPR_TUPLE, type_of(KIND_NULL), .args = all, .arg_count = count});
    tuple = expr_rewrite(restating->arena, tuple, restate_part, restating);
    for (size_t i = 0; i < count; i++)
        *exprs[i] = tuple->args[i];
}

static bool fail_stray(const Selection *selection, const Expr *stray, const char *fault,
                       const char *hint)
{
    Error *error = selection->operands->scope.error;
    const char *name = stray->kind == EXPR_FIELD
                           ? term_of_field(selection->arena, stray->args[0], stray->index).name
                           : "*";
    error_at(error, stray->span.source ? stray->span : selection->operands->ast->span, "%s %s",
             name ? name : arena_printf(selection->arena, "$%zu", stray->index), fault);
    return error_hint(error, "%s", hint);
}

/* ---- The steps ---- */

/* Without keys, a second input of one row makes the group exist even if the first has none. */
static Node *group_rows(Selection *selection)
{
    Operands *operands = selection->operands;
    Terms keys = selection->query.keys;
    if (keys.count)
        return plan_group_node(operands, &(Alias){NULL, selection->node},
                               (const Expr *[]){terms_parts(selection->arena, &keys)}, 1);
    LIST_ADD(selection->arena, keys, key_of_all(selection->arena));
    const Expr *all = terms_parts(selection->arena, &keys);
    return plan_group_node(operands,
                           (Alias[]){{NULL, selection->node}, {NULL, plan_one_row(operands)}},
                           (const Expr *[]){all, terms_parts(selection->arena, &keys)}, 2);
}

static bool plan_grouping(Selection *selection)
{
    Arena *arena = selection->arena;
    Graph *graph = selection->operands->graph;
    Query *query = &selection->query;
    Node *group = group_rows(selection);
    const Expr *row = node_row(graph, group), *key = expr_field(arena, row, 0);
    Terms before = {0}, after = {0};
    for (size_t i = 0; i < query->keys.count; i++) {
        LIST_ADD(arena, before, query->keys.items[i]);
        LIST_ADD(arena, after, (Term){group->compound_key ? expr_field(arena, key, i) : key});
    }
    for (size_t i = 0; i < query->aggregates.count; i++) {
        LIST_ADD(arena, before, (Term){query->aggregates.items[i]});
        LIST_ADD(arena, after, (Term){expr_substitute(arena, query->aggregates.items[i], row)});
    }
    selection->node = node_project(graph, group->span, group, terms_parts(arena, &after));

    LIST(const Expr **) exprs = {0};
    for (size_t i = 0; i < query->outputs.count; i++)
        LIST_ADD(arena, exprs, &query->outputs.items[i].expr);
    for (size_t i = 0; i < selection->sort_keys.count; i++)
        LIST_ADD(arena, exprs, &selection->sort_keys.items[i]);
    if (selection->having)
        LIST_ADD(arena, exprs, &selection->having);
    Restating restating = {arena, terms_parts(arena, &before), node_row(graph, selection->node)};
    restate(&restating, exprs.items, exprs.count);
    return !restating.stray ||
           fail_stray(selection, restating.stray, "is neither grouped nor aggregated",
                      "Add it to GROUP BY, or put it in an aggregate such as MAX.");
}

/* The position of `expr` among the columns, to which it is added if it is new. */
static size_t add_column(Arena *arena, Exprs *columns, const Expr *expr)
{
    size_t index = find_equal(arena, columns->items, columns->count, expr);
    if (index == columns->count)
        LIST_ADD(arena, *columns, expr);
    return index;
}

/* Works out the outputs, and leaves them and the sort keys as fields of the rows. */
static bool plan_outputs(Selection *selection)
{
    Arena *arena = selection->arena;
    Graph *graph = selection->operands->graph;
    const AstRelation *ast = selection->operands->ast;
    Terms *outputs = &selection->query.outputs;
    Exprs columns = {0};
    for (size_t i = 0; i < outputs->count; i++)
        LIST_ADD(arena, columns, outputs->items[i].expr);
    /* HAVING must see the very value that a volatile output takes. */
    bool filters_late = selection->having && selection->having->flags & EXPR_VOLATILE;
    size_t test = filters_late ? add_column(arena, &columns, selection->having) : 0;
    if (selection->having && !filters_late)
        selection->node =
            node_filter(graph, selection->having->span, selection->node, selection->having);
    LIST(const Expr **) keys = {0};
    for (size_t i = 0; i < selection->sort_keys.count; i++) {
        LIST_ADD(arena, keys, &selection->sort_keys.items[i]);
        if (!ast->select.distinct)
            add_column(arena, &columns, selection->sort_keys.items[i]);
    }
    const Expr *parts = expr_tuple(arena, columns.items, NULL, columns.count);
    selection->node = node_project(graph, ast->span, selection->node, parts);
    const Expr *row = node_row(graph, selection->node);
    if (filters_late)
        selection->node =
            node_filter(graph, ast->span, selection->node, expr_field(arena, row, test));
    if (ast->select.distinct) {
        parts = expr_tuple(arena, columns.items, NULL, outputs->count);
        selection->node =
            node_distinct(graph, ast->span, selection->node,
                          expr_tuple(arena, row_parts(arena, row)->args, NULL, outputs->count));
        selection->node->parallel = ast->parallel;
        row = expr_field(arena, node_row(graph, selection->node), 0);
    }
    for (size_t i = 0; i < outputs->count; i++)
        outputs->items[i].expr = expr_field(arena, row, i);
    Restating restating = {arena, parts, row};
    restate(&restating, keys.items, keys.count);
    return !restating.stray ||
           fail_stray(selection, restating.stray,
                      "is not selected, so it cannot order the rows of a SELECT DISTINCT",
                      "Select it too, or use GROUP BY and order by an aggregate of it.");
}

Node *plan_select(Operands *operands)
{
    const AstRelation *ast = operands->ast;
    Arena *arena = operands->scope.arena;
    Selection selection = {operands, arena};
    Query *query = operands->scope.query = &selection.query;
    if (!(selection.node = plan_from(operands)) || !bind_clauses(&selection) ||
        ((query->keys.count || query->aggregates.count) && !plan_grouping(&selection)) ||
        !plan_outputs(&selection))
        return NULL;
    Node *node = selection.node;
    if (selection.sort_keys.count) {
        node = node_new(operands->graph, NODE_SORT, ast->span, node->type, node);
        node->parallel = ast->parallel;
        node->order = (Ordering){
            expr_tuple(arena, selection.sort_keys.items, NULL, selection.sort_keys.count),
            selection.descending.items};
    }
    if (ast->expr && !(node = plan_limit(operands, node)))
        return NULL;
    return node_project(operands->graph, ast->span, node, terms_tuple(arena, &query->outputs));
}
