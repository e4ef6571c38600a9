#include "expr/fold.h"

#include "expr/evaluate.h"

const Expr *expr_fold_top(Arena *arena, const Settings *settings, const Expr *expr)
{
    if (expr->flags & (EXPR_USES_ROW | EXPR_USES_SCALAR | EXPR_VOLATILE | EXPR_CALLS_USER))
        return expr;
    for (size_t i = 0; i < expr->arg_count; i++)
        if (expr->args[i]->kind != EXPR_CONSTANT)
            return expr;
    Settings strict = *settings;
    strict.strict = true;
    Context context = {
        .arena = arena, .lasting = arena, .error = &(Error){.span = {0}}, .settings = &strict};
    Vector *value;
    if (expr->kind == EXPR_CONSTANT ||
        !expr_evaluate(&context, expr, vector_tuple(arena, NULL, 0, 1), &value))
        return expr;
    return expr_new(arena, (Expr){EXPR_CONSTANT, expr->type, expr->span, .constant = value});
}

static bool is_truth(const Expr *expr, bool truth)
{
    return expr->kind == EXPR_CONSTANT && expr->constant->valid[0] &&
           expr->constant->booleans[0] == truth;
}

static const Expr *without_ruled_out(Arena *arena, const Expr *expr)
{
    if (expr->kind == EXPR_CHOOSE &&
        (is_truth(expr->args[0], true) || is_truth(expr->args[0], false)))
        return expr_cast(arena, expr->args[is_truth(expr->args[0], true) ? 1 : 2], expr->type,
                         expr->span, NULL);
    if (expr->kind != EXPR_AND && expr->kind != EXPR_OR)
        return expr;
    bool deciding = expr->kind == EXPR_OR;
    Exprs left = {0};
    for (size_t i = 0; i < expr->arg_count; i++) {
        if (!is_truth(expr->args[i], !deciding))
            LIST_ADD(arena, left, expr->args[i]);
        if (is_truth(expr->args[i], deciding))
            break;
    }
    return left.count == expr->arg_count ? expr
           : left.count                  ? expr_junction(arena, expr->kind, left.items, left.count)
                                         : expr->args[0];
}

typedef struct {
    Arena *arena;
    const Settings *settings;
} Folding;

static const Expr *fold_part(void *state, const Expr *expr)
{
    const Folding *folding = state;
    const Expr *body = expr->body ? expr_fold(folding->arena, folding->settings, expr->body) : NULL;
    if (body != expr->body) {
        Expr model = *expr;
        model.body = body;
        expr = expr_new(folding->arena, model);
    }
    if (expr->kind == EXPR_TUPLE || expr->shared)
        return expr;
    return expr_fold_top(folding->arena, folding->settings,
                         without_ruled_out(folding->arena, expr));
}

const Expr *expr_fold(Arena *arena, const Settings *settings, const Expr *expr)
{
    return expr_rewrite_upward(arena, expr, fold_part, &(Folding){arena, settings});
}
