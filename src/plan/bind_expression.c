/* The type rules of operators. */
#include "plan/bind.h"

#include "data/cast.h"
#include "data/value.h"
#include "expr/fold.h"
#include "formats/suspicions.h"
#include "plan/types.h"
#include "syntax/parser.h"

/* Block aliases that use one another can stand for far more than the script spells out. */
enum { MOST_WEIGHT = 2000000, MOST_DEPTH = 2 * MOST_EXPRESSION_DEPTH };

const Expr *bind_finish(Scope *scope, const Expr *expr)
{
    if (expr && (expr->weight > MOST_WEIGHT || expr->depth > MOST_DEPTH)) {
        error_at(scope->error, expr->span,
                 "written out, this expression is past the limit of %d operators, %d deep",
                 MOST_WEIGHT, MOST_DEPTH);
        error_hint(scope->error, "Work out a part of it in an earlier FOREACH.");
        return NULL;
    }
    bool is_operator = expr && expr->kind >= EXPR_ARITHMETIC && expr->kind <= EXPR_CHOOSE;
    return expr && !expr->shared && !is_operator
               ? expr_fold_top(scope->arena, scope->planner->settings, expr)
               : expr;
}

const Expr *bind_constant(Scope *scope, const Expr *expr)
{
    const Settings *settings = scope->planner->settings;
    return expr->flags & (EXPR_USES_ROW | EXPR_USES_SCALAR)
               ? expr
               : expr_fold_top(scope->arena, settings, expr_fold(scope->arena, settings, expr));
}

static const char *shown(const Scope *scope, const Expr *expr)
{
    return type_text(scope->arena, expr->type);
}

const Expr *bind_implicit_cast(Scope *scope, Term term, const Type *type)
{
    return term.expr ? bind_finish(scope, expr_cast(scope->arena, term.expr, type, term.expr->span,
                                                    term.name))
                     : NULL;
}

const Expr *bind_explicit_cast(Scope *scope, Term term, const Type *type, Span span)
{
    if (!term.expr)
        return NULL;
    const Type *from = term.expr->type;
    if (type->kind != KIND_BYTES || kind_is_untyped(from->kind))
        type = type_declared(scope->arena, from, type);
    if (cast_is_allowed(from, type))
        return bind_finish(scope, expr_cast(scope->arena, term.expr, type, span, term.name));
    error_at(scope->error, span, "%s cannot be cast to %s", shown(scope, term.expr),
             type_text(scope->arena, type));
    if (type->kind == KIND_DATETIME || from->kind == KIND_DATETIME)
        error_hint(scope->error, "Use ToDate, ToString or ToMilliSeconds.");
    return NULL;
}

static const Expr *make_binary(Scope *scope, ExprKind kind, Operation operation, Term left,
                               Term right, const Type *operands, Span span)
{
    const Expr *args[] = {bind_implicit_cast(scope, left, operands),
                          bind_implicit_cast(scope, right, operands)};
    if (!args[0] || !args[1])
        return NULL;
    return expr_new(scope->arena,
                    (Expr){kind, kind == EXPR_COMPARE ? type_of(KIND_BOOLEAN) : operands, span,
                           args, 2, .operation = operation});
}

static const Expr *fail_operands(Scope *scope, Operation operation, Term left, Term right,
                                 Span span)
{
    error_at(scope->error, span, "%s cannot be applied to %s and %s", operation_symbols[operation],
             shown(scope, left.expr), shown(scope, right.expr));
    Kind a = left.expr->type->kind, b = right.expr->type->kind;
    if (a == KIND_BAG || b == KIND_BAG)
        error_hint(scope->error,
                   "A field of a bag is still a bag. Use an aggregate such as SUM, or FLATTEN it.");
    else if (a == KIND_DATETIME || b == KIND_DATETIME)
        error_hint(scope->error, "ToDate makes a datetime from text, and AddDuration adds to one.");
    else if (a == KIND_CHARARRAY || b == KIND_CHARARRAY)
        error_hint(scope->error,
                   "Cast text to a number with (int) or (double), or join texts with CONCAT.");
    return NULL;
}

static const Expr *bind_arithmetic(Scope *scope, Operation operation, Term left, Term right,
                                   Span span)
{
    const Type *type = type_common(scope->arena, left.expr->type, right.expr->type, true);
    if (type && kind_is_untyped(type->kind))
        type = type_of(KIND_DOUBLE);
    Kind kind = type ? type->kind : KIND_NULL, divisor = right.expr->type->kind;
    bool has_remainder = (kind <= KIND_LONG || kind == KIND_BIGINTEGER) && divisor != KIND_BYTES &&
                         divisor != KIND_ANY;
    if (!kind_is_number(kind) || (operation == OPERATION_MODULO && !has_remainder))
        return fail_operands(scope, operation, left, right, span);
    return make_binary(scope, EXPR_ARITHMETIC, operation, left, right, type, span);
}

static const Cause cause_null_operand = {"a comparison with null is never true",
                                         "Write IS NULL or IS NOT NULL."};
static const Cause cause_untyped_order = {
    "two untyped values are compared as text, so 10 is less than 9",
    "Cast one of them to a number, or to chararray if text is meant."};

static bool check_meaning(Scope *scope, Operation operation, Kind left, Kind right, Span span)
{
    const Cause *cause =
        left == KIND_NULL || right == KIND_NULL ? &cause_null_operand
        : operation > OPERATION_NOT_EQUAL && left == KIND_BYTES && right == KIND_BYTES
            ? &cause_untyped_order
            : NULL;
    return !cause || planner_note(scope->planner, cause, span, scope->error);
}

const Expr *bind_comparison(Scope *scope, Operation operation, Term left, Term right, Span span)
{
    if (!left.expr || !right.expr)
        return NULL;
    const Type *type = type_common(scope->arena, left.expr->type, right.expr->type, false);
    bool is_ordered = type && type->kind != KIND_BOOLEAN && !kind_is_complex(type->kind);
    if (!type || type->kind == KIND_BAG || (operation > OPERATION_NOT_EQUAL && !is_ordered))
        return fail_operands(scope, operation, left, right, span);
    if (!check_meaning(scope, operation, left.expr->type->kind, right.expr->type->kind, span))
        return NULL;
    return make_binary(scope, EXPR_COMPARE, operation, left, right,
                       type->kind == KIND_NULL ? type_of(KIND_BYTES) : type, span);
}

static const Expr *bind_binary(Scope *scope, const AstExpr *ast)
{
    Term left = bind_term(scope, ast->args.items[0]),
         right = left.expr ? bind_term(scope, ast->args.items[1]) : left;
    if (!right.expr)
        return NULL;
    if (scope->query && ast->operation == OPERATION_ADD &&
        (left.expr->type->kind == KIND_CHARARRAY || right.expr->type->kind == KIND_CHARARRAY))
        return bind_joined_texts(scope, left, right, ast->span);
    return (ast->operation <= OPERATION_MODULO ? bind_arithmetic : bind_comparison)(
        scope, ast->operation, left, right, ast->span);
}

static const Expr *bind_literal(Scope *scope, const AstExpr *ast)
{
    static const Cause foreign = {"this string is not UTF-8, so it equals no text that is",
                                  "Save the script as UTF-8."};
    if (ast->value.kind == KIND_CHARARRAY && !text_is_utf8(ast->value.text) &&
        !planner_note(scope->planner, &foreign, ast->span, scope->error))
        return NULL;
    Expr constant = *expr_constant(scope->arena, type_of(ast->value.kind), ast->value);
    constant.span = ast->span;
    return CLONE(scope->arena, &constant);
}

static const Expr *bind_negation(Scope *scope, const AstExpr *ast)
{
    Term term = bind_term(scope, ast->args.items[0]);
    const Expr *operand = term.expr && kind_is_untyped(term.expr->type->kind)
                              ? bind_implicit_cast(scope, term, type_of(KIND_DOUBLE))
                              : term.expr;
    if (operand && kind_is_number(operand->type->kind))
        return expr_new(scope->arena, (Expr){EXPR_NEGATE, operand->type, ast->span, &operand, 1});
    if (operand)
        error_at(scope->error, ast->span, "- cannot be applied to %s", shown(scope, operand));
    return NULL;
}

const Expr *bind_condition(Scope *scope, const AstExpr *ast)
{
    Term term = bind_term(scope, ast);
    Kind kind = term.expr ? term.expr->type->kind : KIND_NULL;
    /* A function without a schema may well give booleans. */
    if (kind == KIND_BOOLEAN || kind == KIND_NULL || kind == KIND_ANY)
        return bind_implicit_cast(scope, term, type_of(KIND_BOOLEAN));
    error_at(scope->error, ast->span, "a condition must be boolean, and this is %s",
             shown(scope, term.expr));
    return NULL;
}

static const Expr *bind_logic(Scope *scope, const AstExpr *ast)
{
    const Expr **operands = NEW_ARRAY(scope->arena, const Expr *, ast->args.count);
    for (size_t i = 0; i < ast->args.count; i++)
        if (!(operands[i] = bind_condition(scope, ast->args.items[i])))
            return NULL;
    if (ast->kind == AST_NOT)
        return expr_unary(scope->arena, EXPR_NOT, type_of(KIND_BOOLEAN), operands[0]);
    return expr_junction(scope->arena, ast->kind == AST_AND ? EXPR_AND : EXPR_OR, operands,
                         ast->args.count);
}

static const Expr *bind_in(Scope *scope, const AstExpr *ast)
{
    Term value = bind_term(scope, ast->args.items[0]);
    if (!value.expr)
        return NULL;
    value.expr = expr_shared(scope->arena, value.expr);
    Term converted = value; /* once for each run of members of one type */
    Exprs tests = {0};
    for (size_t i = 1; i < ast->args.count; i++) {
        Term member = bind_term(scope, ast->args.items[i]);
        const Type *type =
            member.expr ? type_common(scope->arena, value.expr->type, member.expr->type, false)
                        : NULL;
        if (type && !type_equal(type, converted.expr->type))
            converted.expr = expr_shared(scope->arena, expr_cast(scope->arena, value.expr, type,
                                                                 value.expr->span, value.name));
        const Expr *test =
            bind_finish(scope, bind_comparison(scope, OPERATION_EQUAL, type ? converted : value,
                                               member, ast->args.items[i]->span));
        if (!test)
            return NULL;
        LIST_ADD(scope->arena, tests, test);
    }
    return expr_junction(scope->arena, EXPR_OR, tests.items, tests.count);
}

static const Expr *bind_choice(Scope *scope, const AstExpr *ast)
{
    const Expr *test = bind_condition(scope, ast->args.items[0]);
    Term yes = test ? bind_term(scope, ast->args.items[1]) : (Term){0},
         no = yes.expr ? bind_term(scope, ast->args.items[2]) : yes;
    if (!no.expr)
        return NULL;
    const Type *type = type_common(scope->arena, yes.expr->type, no.expr->type, true);
    if (!type) {
        error_at(scope->error, ast->span,
                 "the branches must be of one type, and these are %s and %s",
                 shown(scope, yes.expr), shown(scope, no.expr));
        return NULL;
    }
    yes.expr = bind_implicit_cast(scope, yes, type);
    no.expr = bind_implicit_cast(scope, no, type);
    return yes.expr && no.expr ? expr_choose(scope->arena, test, yes.expr, no.expr) : NULL;
}

static const Expr *bind_lookup(Scope *scope, const AstExpr *ast)
{
    Arena *arena = scope->arena;
    Term term = bind_term(scope, ast->args.items[0]);
    const Expr *map =
        term.expr && kind_is_untyped(term.expr->type->kind)
            ? bind_implicit_cast(scope, term, type_holding(arena, KIND_MAP, term.expr->type))
            : term.expr;
    if (!map)
        return NULL;
    if (map->type->kind != KIND_MAP) {
        error_at(scope->error, ast->span, "# looks up a key in a map, and this is %s",
                 shown(scope, map));
        return NULL;
    }
    if (ast->value.kind == KIND_NULL)
        return expr_constant(arena, map->type->element, ast->value);
    const Vector *key = expr_constant(arena, type_of(KIND_CHARARRAY), ast->value)->constant;
    return expr_new(arena,
                    (Expr){EXPR_LOOKUP, map->type->element, ast->span, &map, 1, .constant = key});
}

static Term bind_arguments_for(Scope *scope, const char *name, const AstExpr *ast)
{
    Terms args = {0};
    return bind_all_terms(scope, &ast->args, &args) ? bind_call(scope, name, args, ast->span)
                                                    : (Term){0};
}

static const Expr *bind_operator(Scope *scope, const AstExpr *ast)
{
    Arena *arena = scope->arena;
    const Expr *operand;
    switch (ast->kind) {
    case AST_CONSTANT: return bind_literal(scope, ast);
    case AST_NEGATE: return bind_negation(scope, ast);
    case AST_BINARY: return bind_binary(scope, ast);
    case AST_IS_NULL:
        operand = bind_term(scope, ast->args.items[0]).expr;
        return operand ? expr_unary(arena, EXPR_IS_NULL, type_of(KIND_BOOLEAN), operand) : NULL;
    case AST_MATCHES: return bind_arguments_for(scope, "MATCHES", ast).expr;
    case AST_IN: return bind_in(scope, ast);
    case AST_CHOICE: return bind_choice(scope, ast);
    case AST_LOOKUP: return bind_lookup(scope, ast);
    case AST_TUPLE: return bind_arguments_for(scope, "TOTUPLE", ast).expr;
    case AST_MAP:
        return bind_implicit_cast(scope, bind_arguments_for(scope, "TOMAP", ast),
                                  type_of(KIND_MAP));
    case AST_RANGE:
        error_at(scope->error, ast->span, "one value is needed here, not a range of fields");
        return NULL;
    default: return bind_logic(scope, ast);
    }
}

Term bind_term(Scope *scope, const AstExpr *ast)
{
    Term term = {0};
    if (scope->query && bind_in_select(scope, ast, &term))
        return (Term){bind_finish(scope, term.expr), term.name};
    if (ast->kind == AST_NAME || ast->kind == AST_POSITION || ast->kind == AST_DOT) {
        term = bind_reference(scope, ast);
    } else if (ast->kind == AST_CALL) {
        term = bind_arguments_for(scope, ast->name, ast);
    } else if (ast->kind == AST_CAST) {
        term = bind_term(scope, ast->args.items[0]);
        term.expr = bind_explicit_cast(scope, term, ast->type, ast->span);
    } else {
        term.expr = bind_operator(scope, ast);
    }
    term.expr = bind_finish(scope, term.expr);
    return term;
}

const Expr *bind_amount(Scope *scope, const AstExpr *ast, Kind kind)
{
    Scope bare = scope_new(scope->planner, NULL, scope->error);
    Term term = bind_term(&bare, ast);
    Kind given = term.expr ? term.expr->type->kind : KIND_NULL;
    if (kind_is_untyped(given) || (kind_is_number(given) && given <= kind))
        return bind_implicit_cast(scope, term, type_of(kind));
    error_at(scope->error, ast->span, "this must be %s, and is %s",
             kind == KIND_LONG ? "an int or a long" : "a number", shown(scope, term.expr));
    return NULL;
}

bool bind_ordering(Scope *scope, const AstRelation *ast, Ordering *order)
{
    Terms keys = {0};
    LIST(bool) descending = {0};
    for (size_t i = 0; i < ast->sort_keys.count; i++) {
        if (!bind_terms(scope, ast->sort_keys.items[i].expr, &keys))
            return false;
        while (descending.count < keys.count)
            LIST_ADD(scope->arena, descending, ast->sort_keys.items[i].descending);
    }
    *order = (Ordering){terms_parts(scope->arena, &keys), descending.items};
    return true;
}
