/* What names and calls mean within a SELECT. */
#include "plan/select.h"

#include <ctype.h>

const Table *query_find_table(const Query *query, const char *name)
{
    for (size_t i = 0; i < query->tables.count; i++)
        if (query->tables.items[i].name && strcmp(query->tables.items[i].name, name) == 0)
            return &query->tables.items[i];
    return NULL;
}

const Term *query_find_output(const Query *query, const char *name)
{
    for (size_t i = 0; i < query->outputs.count; i++)
        if (query->outputs.items[i].name && strcmp(query->outputs.items[i].name, name) == 0)
            return &query->outputs.items[i];
    return NULL;
}

size_t find_equal(Arena *arena, const Expr *const *exprs, size_t count, const Expr *wanted)
{
    size_t index = 0;
    while (index < count && !expr_equal(arena, exprs[index], wanted))
        index++;
    return index;
}

/* ---- Names ---- */

static size_t count_columns(const Scope *scope, const char *name)
{
    return scope->row ? count_fields_named(scope->row->type, name) : 0;
}

/* A column hides an output of the same name, unless grouping has put it out of reach. */
static const Term *find_output(Scope *scope, const AstExpr *ast)
{
    const Query *query = scope->query;
    const Term *output = query->sees_outputs ? query_find_output(query, ast->name) : NULL;
    if (!output || count_columns(scope, ast->name) != 1)
        return output;
    if (query->bars_aggregates || (!query->keys.count && !query->aggregates.count))
        return NULL;
    const Expr *column = bind_reference(scope, ast).expr;
    for (size_t i = 0; i < query->keys.count; i++)
        if (expr_equal(scope->arena, query->keys.items[i].expr, column))
            return NULL;
    return output;
}

/* The table that the left side of a dot names. A column of that name wins if the table lacks the
 * field. */
static const Table *find_qualifier(const Scope *scope, const AstExpr *dot)
{
    const AstExpr *base = dot->args.items[0], *field = dot->args.items[1];
    const Table *table = base->kind == AST_NAME && dot->args.count == 2
                             ? query_find_table(scope->query, base->name)
                             : NULL;
    bool is_column =
        table && count_columns(scope, base->name) &&
        !(field->kind == AST_NAME && count_fields_named(table->row->type, field->name));
    return is_column ? NULL : table;
}

static bool is_value_name(const Scope *scope, const char *name)
{
    return count_columns(scope, name) ||
           (scope->query->sees_outputs && query_find_output(scope->query, name));
}

static bool bind_sql_dot(Scope *scope, const AstExpr *ast, Term *term)
{
    const AstExpr *base = ast->args.items[0], *field = ast->args.items[1];
    const Table *table = find_qualifier(scope, ast);
    if (table) {
        Scope within = {scope->planner, scope->arena, scope->error, table->row};
        AstExpr column = *field;
        column.span = ast->span;
        *term = bind_reference(&within, &column);
        return true;
    }
    if (base->kind == AST_NAME && !is_value_name(scope, base->name)) {
        if (planner_find_alias(scope->planner, base->name)) /* a scalar */
            return false;
        return !error_at(scope->error, base->span, "there is no table or field named %s here",
                         base->name);
    }
    if (ast->args.count > 2 || field->kind != AST_NAME || strcmp(field->name, "Length") != 0)
        return false;
    Term text = bind_term(scope, base);
    if (text.expr && kind_is_complex(text.expr->type->kind))
        return false;
    *term = text.expr ? bind_method(scope, field->name, (Terms){&text, 1}, ast->span) : text;
    return true;
}

/* ---- Calls ---- */

/* The text of a.b.c if it cannot be a value, and so names a function's package; otherwise NULL. */
static const char *package_name(const Scope *scope, const AstExpr *ast, bool stands_alone)
{
    if (ast->kind == AST_NAME) {
        bool is_relation = query_find_table(scope->query, ast->name) ||
                           planner_find_alias(scope->planner, ast->name);
        return is_value_name(scope, ast->name) || (is_relation && !stands_alone) ? NULL : ast->name;
    }
    const char *outer = ast->kind == AST_DOT && ast->args.count == 2 && ast->args.items[1]->name
                            ? package_name(scope, ast->args.items[0], false)
                            : NULL;
    return outer ? arena_printf(scope->arena, "%s.%s", outer, ast->args.items[1]->name) : NULL;
}

static FunctionKind kind_of(const Scope *scope, const char *name)
{
    return function_kind(scope->arena, scope->planner->families,
                         planner_find_function(scope->planner, (AstFunction){.name = name}).name);
}

static const char *in_upper_case(Arena *arena, const char *name)
{
    char *upper = str_to_c(arena, str_of(name));
    for (char *c = upper; *c; c++)
        *c = (char)toupper((uint8_t)*c);
    return upper;
}

static bool is_star(const AstExpr *ast)
{
    return ast->kind == AST_RANGE && !ast->args.items[0] && !ast->args.items[1];
}

/* A call in a SELECT, with the function's name settled. */
typedef struct {
    const char *name;
    AstExprs args;
    bool distinct;
    Span span;
} SqlCall;

/* Calls the aggregate on a bag of the arguments' values, one tuple for each row of the group. */
static Term aggregate_rows(Scope *scope, SqlCall call, const Terms *args)
{
    Arena *arena = scope->arena;
    Query *query = scope->query;
    Term bag = {query->bag};
    if (args->count)
        bag.expr = expr_map_bag(arena, query->bag, terms_tuple(arena, args), call.span);
    if (call.distinct)
        bag.expr = expr_unary(arena, EXPR_BAG_DISTINCT, bag.expr->type, bag.expr);
    const Expr *result = bind_call(scope, call.name, (Terms){&bag, 1}, call.span).expr;
    if (result && find_equal(arena, query->aggregates.items, query->aggregates.count, result) ==
                      query->aggregates.count)
        LIST_ADD(arena, query->aggregates, result);
    return (Term){result};
}

bool query_holds_aggregate(const Query *query, const Expr *expr)
{
    bool holds = expr == query->bag;
    for (size_t i = 0; i < expr->arg_count && !holds; i++)
        holds = query_holds_aggregate(query, expr->args[i]);
    return holds;
}

/* On a field that is a bag, an aggregate keeps the meaning that it has in Pig. */
static Term bind_aggregate(Scope *scope, SqlCall call)
{
    Query *query = scope->query;
    const char *clause = query->bars_aggregates;
    bool counts_rows =
        strcmp(call.name, "COUNT") == 0 && call.args.count == 1 && is_star(call.args.items[0]);
    Terms args = {0};
    query->bars_aggregates = "the argument of another";
    bool ok = (counts_rows && !call.distinct) || bind_all_terms(scope, &call.args, &args);
    query->bars_aggregates = clause;
    if (!ok)
        return (Term){0};
    if (!counts_rows && !call.distinct &&
        (!args.count || args.items[0].expr->type->kind == KIND_BAG))
        return bind_call(scope, call.name, args, call.span);
    for (size_t i = 0; i < args.count; i++) /* by the name of an output */
        clause =
            query_holds_aggregate(query, args.items[i].expr) ? "the argument of another" : clause;
    if (clause) {
        error_at(scope->error, call.span, "an aggregate cannot stand in %s", clause);
        if (strcmp(clause, "WHERE") == 0)
            error_hint(scope->error, "HAVING filters the groups.");
        return (Term){0};
    }
    call.name = counts_rows ? "org.apache.pig.builtin.COUNT_STAR" : call.name;
    return aggregate_rows(scope, call, &args);
}

/* As in SQL, count and sum are COUNT and SUM, unless the script has functions of those names. */
static Term bind_function(Scope *scope, SqlCall call)
{
    const char *upper = in_upper_case(scope->arena, call.name);
    FunctionKind kind = kind_of(scope, call.name);
    if (!kind && (kind = kind_of(scope, upper)))
        call.name = upper;
    if (kind == FUNCTION_IS_AGGREGATE)
        return bind_aggregate(scope, call);
    Terms args = {0};
    Term term = {0};
    if (call.distinct && kind)
        error_at(scope->error, call.span, "DISTINCT needs an aggregate, and %s is none", call.name);
    else if (bind_all_terms(scope, &call.args, &args) &&
             (kind || call.distinct || !bind_sql_function(scope, upper, args, call.span, &term)))
        term = bind_call(scope, call.name, args, call.span);
    return term;
}

static Term bind_sql_call(Scope *scope, const AstExpr *ast, bool distinct)
{
    SqlCall call = {ast->name, ast->args, distinct, ast->span};
    if (ast->kind == AST_CALL)
        return bind_function(scope, call);
    const char *package = package_name(scope, ast->args.items[0], true);
    if (package) {
        call.name = arena_printf(scope->arena, "%s.%s", package, ast->name);
        call.args = (AstExprs){ast->args.items + 1, ast->args.count - 1};
        /* name.Trim() with the name mistyped is more likely than a package that is not there. */
        if (kind_of(scope, call.name) || !is_method(ast->name))
            return bind_function(scope, call);
    }
    Terms args = {0};
    if (distinct)
        error_at(scope->error, ast->span, "DISTINCT needs an aggregate, and %s is none", ast->name);
    return !distinct && bind_all_terms(scope, &ast->args, &args)
               ? bind_method(scope, ast->name, args, ast->span)
               : (Term){0};
}

static const Expr *bind_is_true(Scope *scope, const AstExpr *ast)
{
    Arena *arena = scope->arena;
    const Type *boolean = type_of(KIND_BOOLEAN);
    const Expr *test = bind_condition(scope, ast->args.items[0]);
    if (!test)
        return NULL;
    test = expr_shared(arena, test);
    const Expr *known =
        expr_unary(arena, EXPR_NOT, boolean, expr_unary(arena, EXPR_IS_NULL, boolean, test));
    return expr_junction(arena, EXPR_AND, (const Expr *[]){test, known}, 2);
}

bool bind_in_select(Scope *scope, const AstExpr *ast, Term *term)
{
    const Term *output;
    switch (ast->kind) {
    case AST_NAME:
        if ((output = find_output(scope, ast)))
            *term = *output;
        return output;
    case AST_DOT: return bind_sql_dot(scope, ast, term);
    case AST_CALL:
    case AST_METHOD: *term = bind_sql_call(scope, ast, false); return true;
    case AST_DISTINCT: *term = bind_sql_call(scope, ast->args.items[0], true); return true;
    case AST_IS_TRUE: term->expr = bind_is_true(scope, ast); return true;
    default: return false;
    }
}
