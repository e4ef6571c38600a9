#include "expr/expr.h"

#include "data/cast.h"
#include "data/value.h"
#include "data/wire.h"

static unsigned own_flags(const Expr *expr)
{
    Kind kind = expr->type->kind;
    switch (expr->kind) {
    case EXPR_ROW: return EXPR_USES_ROW;
    case EXPR_SCALAR: return EXPR_USES_SCALAR | EXPR_CAN_FAIL;
    case EXPR_CAST: return cast_is_safe(expr->args[0]->type, expr->type) ? 0 : EXPR_CAN_FAIL;
    case EXPR_NEGATE: return kind <= KIND_LONG ? EXPR_CAN_FAIL : 0;
    case EXPR_ARITHMETIC:
        return kind <= KIND_LONG || expr->operation >= OPERATION_DIVIDE ? EXPR_CAN_FAIL : 0;
    case EXPR_CALL:
    case EXPR_AGGREGATE: {
        unsigned flags = expr->function->function->flags;
        return (flags & FUNCTION_NEVER_FAILS ? 0 : EXPR_CAN_FAIL) |
               (flags & FUNCTION_VOLATILE ? EXPR_VOLATILE : 0) |
               (flags & FUNCTION_HIDES ? EXPR_CALLS_USER : 0);
    }
    default: return 0;
    }
}

static void absorb(Expr *expr, const Expr *part, unsigned mask)
{
    if (!part)
        return;
    expr->flags |= part->flags & mask;
    expr->weight = MIN(expr->weight + part->weight, SIZE_MAX / 2);
    expr->depth = MAX(expr->depth, part->depth + 1);
}

const Expr *expr_new(Arena *arena, Expr model)
{
    model.args = arena_copy(arena, model.args, model.arg_count * sizeof(const Expr *));
    model.flags = own_flags(&model);
    model.weight = model.depth = 1;
    for (size_t i = 0; i < model.arg_count; i++)
        absorb(&model, model.args[i], ~0U);
    absorb(&model, model.body, ~(unsigned)EXPR_USES_ROW);
    return CLONE(arena, &model);
}

const Expr *expr_unary(Arena *arena, ExprKind kind, const Type *type, const Expr *operand)
{
    return expr_new(arena, (Expr){kind, type, operand->span, &operand, 1});
}

const Expr *expr_row(Arena *arena, const Type *type)
{
    return expr_new(arena, (Expr){EXPR_ROW, type});
}

const Expr *expr_constant(Arena *arena, const Type *type, Value value)
{
    value = value_copy(arena, value);
    return expr_new(
        arena, (Expr){EXPR_CONSTANT, type, .constant = vector_of_values(arena, type, &value, 1)});
}

const Expr *expr_field(Arena *arena, const Expr *tuple, size_t index)
{
    if (tuple->kind == EXPR_TUPLE)
        return tuple->args[index];
    return expr_new(arena, (Expr){EXPR_FIELD, type_field(tuple->type, index), tuple->span, &tuple,
                                  1, .index = index});
}

const Expr *expr_tuple(Arena *arena, const Expr *const *fields, const char *const *names,
                       size_t count)
{
    Field *types = NEW_ARRAY(arena, Field, count);
    for (size_t i = 0; i < count; i++)
        types[i] = (Field){names ? names[i] : NULL, fields[i]->type};
    return expr_new(arena, (Expr){EXPR_TUPLE, type_tuple(arena, types, count), .args = fields,
                                  .arg_count = count});
}

const Expr *expr_cast(Arena *arena, const Expr *operand, const Type *type, Span span,
                      const char *subject)
{
    if (type_equal(operand->type, type) && !kind_is_complex(type->kind))
        return operand;
    if (type_equal(operand->type, type)) { /* Only the names differ. */
        Expr renamed = *operand;
        renamed.type = type;
        return operand->shared ? expr_unary(arena, EXPR_CAST, type, operand)
                               : expr_new(arena, renamed);
    }
    const Caster *caster = kind_is_untyped(type->kind) ? NULL : operand->type->caster;
    if (caster)
        operand = expr_new(arena, (Expr){EXPR_CALL, type_of(KIND_ANY), span, &operand, 1,
                                         .function = caster->bind(caster, arena, type)});
    bool was_boxed = operand->kind == EXPR_CAST && operand->type->kind == KIND_ANY;
    if (was_boxed)
        operand = operand->args[0];
    return expr_new(arena, (Expr){EXPR_CAST, type, span, &operand, 1, .subject = subject,
                                  .undeclared = was_boxed});
}

const Expr *expr_choose(Arena *arena, const Expr *test, const Expr *if_true, const Expr *if_false)
{
    return expr_new(arena, (Expr){EXPR_CHOOSE, if_true->type, test->span,
                                  (const Expr *[]){test, if_true, if_false}, 3});
}

const Expr *expr_junction(Arena *arena, ExprKind kind, const Expr *const *operands, size_t count)
{
    return count == 1 ? operands[0]
                      : expr_new(arena, (Expr){kind, type_of(KIND_BOOLEAN), operands[0]->span,
                                               operands, count});
}

const Expr *expr_map_bag(Arena *arena, const Expr *bag, const Expr *body, Span span)
{
    return expr_new(arena, (Expr){EXPR_BAG_MAP, type_holding(arena, KIND_BAG, body->type), span,
                                  &bag, 1, body});
}

const Expr *expr_shared(Arena *arena, const Expr *expr)
{
    if (expr->shared || expr->kind == EXPR_CONSTANT || expr_is_path(expr))
        return expr;
    Expr *shared = CLONE(arena, expr);
    shared->shared = true;
    return shared;
}

void expr_add_conjuncts(Arena *arena, Exprs *terms, const Expr *condition)
{
    if (condition->kind != EXPR_AND)
        LIST_ADD(arena, *terms, condition);
    for (size_t i = 0; condition->kind == EXPR_AND && i < condition->arg_count; i++)
        expr_add_conjuncts(arena, terms, condition->args[i]);
}

bool expr_is_path(const Expr *expr)
{
    while (expr->kind == EXPR_FIELD)
        expr = expr->args[0];
    return expr->kind == EXPR_ROW;
}

static bool calls_alike(const Expr *a, const Expr *b)
{
    const Function *function = a->function->function;
    /* DEFINE may have given the function other options under another name. */
    return function == b->function->function && (!(function->flags & FUNCTION_TAKES_OPTIONS) ||
                                                 str_equal(span_text(a->span), span_text(b->span)));
}

bool expr_equal(Arena *arena, const Expr *a, const Expr *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (a->kind != b->kind || a->weight != b->weight || a->arg_count != b->arg_count ||
        a->index != b->index || a->scalar != b->scalar || a->operation != b->operation ||
        a->descending != b->descending || a->flags & EXPR_VOLATILE ||
        (a->function && !calls_alike(a, b)) || !expr_equal(arena, a->body, b->body))
        return false;
    for (size_t i = 0; i < a->arg_count; i++)
        if (!expr_equal(arena, a->args[i], b->args[i]))
            return false;
    return (a->type == b->type || type_equal(a->type, b->type)) &&
           (!a->constant || str_equal(wire_pack(arena, a->constant)->texts[0],
                                      wire_pack(arena, b->constant)->texts[0]));
}

typedef struct {
    const Expr *from, *to;
} Rewritten;

typedef struct {
    Arena *arena;
    Rewrite *rewrite;
    void *state;
    bool goes_upward;
    LIST(Rewritten) shared; /* so that what was shared stays shared */
} Rewriter;

static const Expr *rewrite_part(Rewriter *rewriter, const Expr *expr)
{
    for (size_t i = 0; expr->shared && i < rewriter->shared.count; i++)
        if (rewriter->shared.items[i].from == expr)
            return rewriter->shared.items[i].to;
    const Expr *result = rewriter->goes_upward ? NULL : rewriter->rewrite(rewriter->state, expr);
    if (!result) {
        const Expr **args = NEW_ARRAY(rewriter->arena, const Expr *, expr->arg_count);
        bool changed = false;
        for (size_t i = 0; i < expr->arg_count; i++) {
            args[i] = expr->args[i] ? rewrite_part(rewriter, expr->args[i]) : NULL;
            changed |= args[i] != expr->args[i];
        }
        Expr model = *expr;
        model.args = args;
        result = !changed                   ? expr
                 : expr->kind == EXPR_FIELD ? expr_field(rewriter->arena, args[0], expr->index)
                                            : expr_new(rewriter->arena, model);
    }
    if (rewriter->goes_upward)
        result = rewriter->rewrite(rewriter->state, result);
    if (expr->shared)
        LIST_ADD(rewriter->arena, rewriter->shared, (Rewritten){expr, result});
    return result;
}

const Expr *expr_rewrite(Arena *arena, const Expr *expr, Rewrite *rewrite, void *state)
{
    return rewrite_part(&(Rewriter){arena, rewrite, state}, expr);
}

const Expr *expr_rewrite_upward(Arena *arena, const Expr *expr, Rewrite *rewrite, void *state)
{
    return rewrite_part(&(Rewriter){arena, rewrite, state, true}, expr);
}

static const Expr *replace_row(void *row, const Expr *expr)
{
    return expr->kind == EXPR_ROW ? row : expr->flags & EXPR_USES_ROW ? NULL : expr;
}

const Expr *expr_substitute(Arena *arena, const Expr *expr, const Expr *row)
{
    return expr_rewrite(arena, expr, replace_row, (void *)row);
}
