/* Kernels always run over dense vectors. Where AND, OR or ?: need only some rows, they open a
 * narrower frame, and the fields that it reads are gathered from the frame around it. */
#include "expr/evaluate.h"

#include "data/cast.h"
#include "data/map_text.h"
#include "data/nested.h"
#include "expr/kernels.h"

typedef struct {
    const Expr *expr;
    Vector *value;
} Remembered;

typedef struct Frame Frame;

struct Frame {
    Context *context;
    Vector *rows;             /* in the outermost frame */
    Frame *outer;             /* otherwise */
    const uint32_t *selected; /* of the outer frame's rows */
    size_t count;
    LIST(Remembered) remembered;
};

static bool evaluate(Frame *frame, const Expr *expr, Vector **result);

static bool evaluate_on(Frame *frame, const Expr *expr, const uint32_t *rows, size_t count,
                        Vector **result)
{
    if (count == frame->count)
        return evaluate(frame, expr, result);
    return evaluate(
        &(Frame){.context = frame->context, .outer = frame, .selected = rows, .count = count}, expr,
        result);
}

/* Cheaper to work out for all rows than to select some. */
static bool is_cheap(const Expr *expr)
{
    enum { FEW = 8 };
    if (expr->weight > FEW || expr->flags & (EXPR_CAN_FAIL | EXPR_VOLATILE) ||
        expr->kind >= EXPR_CALL || expr->kind == EXPR_LOOKUP)
        return false;
    for (size_t i = 0; i < expr->arg_count; i++)
        if (!expr->args[i] || !is_cheap(expr->args[i]))
            return false;
    return true;
}

/* A row is decided once an operand is false for AND, or true for OR. */
static Vector *evaluate_junction(Frame *frame, const Expr *expr)
{
    Arena *arena = frame->context->arena;
    size_t count = frame->count;
    uint8_t deciding = expr->kind == EXPR_OR;
    Vector *out = vector_new(arena, KIND_BOOLEAN, count), *operand;
    uint8_t *restrict open = memset(out->booleans, 1, count), *restrict known = out->valid;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, count);
    for (size_t arg = 0; arg < expr->arg_count; arg++) {
        size_t live = arg && !is_cheap(expr->args[arg]) ? select_flagged(open, count, rows) : count;
        if (!live)
            break;
        ArenaMark mark = arena_mark(arena);
        size_t remembered = frame->remembered.count;
        if (!evaluate_on(frame, expr->args[arg], rows, live, &operand))
            return NULL;
        const uint8_t *valid = operand->valid, *value = operand->booleans;
        for (size_t i = 0; i < live; i++) {
            size_t row = live == count ? i : rows[i];
            open[row] &= (valid[i] & (value[i] == deciding)) ^ 1;
            known[row] &= valid[i];
        }
        if (frame->remembered.count == remembered) /* so that a long IN needs no more memory */
            arena_rewind(arena, mark);
    }
    for (size_t i = 0; i < count; i++) {
        known[i] |= open[i] ^ 1;
        open[i] ^= deciding;
    }
    return out;
}

static size_t select_where(Arena *arena, const Vector *test, uint8_t wanted, uint32_t *rows)
{
    const uint8_t *valid = test->valid, *value = test->booleans;
    uint8_t *restrict flags = NEW_ARRAY(arena, uint8_t, test->count);
    for (size_t i = 0, count = test->count; i < count; i++)
        flags[i] = valid[i] & (value[i] == wanted);
    return select_flagged(flags, test->count, rows);
}

static Vector *evaluate_choice(Frame *frame, const Expr *expr)
{
    Arena *arena = frame->context->arena;
    Vector *test, *branches[2];
    if (!evaluate(frame, expr->args[0], &test))
        return NULL;
    if (!kind_is_complex(expr->type->kind) && is_cheap(expr->args[1]) && is_cheap(expr->args[2])) {
        bool ok = evaluate(frame, expr->args[1], &branches[0]) &&
                  evaluate(frame, expr->args[2], &branches[1]);
        return ok ? vector_blend(arena, test, branches[0], branches[1]) : NULL;
    }
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, frame->count), next = 0;
    uint32_t *sources =
        memset(NEW_ARRAY(arena, uint32_t, frame->count), 0xff, frame->count * sizeof *sources);
    size_t branch_count = 0;
    for (uint8_t side = 0; side < 2; side++) {
        size_t count = select_where(arena, test, !side, rows);
        if (count &&
            !evaluate_on(frame, expr->args[1 + side], rows, count, &branches[branch_count++]))
            return NULL;
        if (count && count == frame->count)
            return branches[0];
        for (size_t i = 0; i < count; i++)
            sources[rows[i]] = next++;
    }
    if (!branch_count)
        return vector_nulls(arena, expr->type, frame->count);
    return vector_take_or_null(arena, vector_concat(arena, branches, branch_count), sources,
                               frame->count);
}

static Vector *evaluate_scalar(Frame *frame, const Expr *expr)
{
    Context *context = frame->context;
    const Scalar *scalar = &context->scalars[expr->scalar];
    if (scalar->has_more_rows) {
        error_at(context->error, expr->span, "%s is used as a scalar, but has more than one row",
                 scalar->name);
        error_hint(context->error,
                   "If you meant a field after a JOIN, write %s::field, not %s.field.",
                   scalar->name, scalar->name);
        return NULL;
    }
    if (!scalar->row)
        return vector_nulls(context->arena, expr->type, frame->count);
    return vector_repeat(context->arena, vector_field(context->arena, scalar->row, expr->index),
                         frame->count);
}

static Vector *flip(Arena *arena, const uint8_t *flags, uint8_t *valid, size_t count)
{
    Vector *out = vector_new(arena, KIND_BOOLEAN, count);
    out->valid = valid ? valid : out->valid;
    uint8_t *restrict flipped = out->booleans;
    for (size_t i = 0; i < count; i++)
        flipped[i] = flags[i] ^ 1;
    return out;
}

static Vector *apply(Context *context, const Expr *expr, Vector **args, size_t count)
{
    Arena *arena = context->arena;
    context->span = expr->span;
    context->subject = expr->subject;
    switch (expr->kind) {
    case EXPR_CONSTANT: return vector_repeat(arena, expr->constant, count);
    case EXPR_TAIL: return open_tuples_from(arena, args[0], expr->index);
    case EXPR_TUPLE: return vector_tuple(arena, args, expr->arg_count, count);
    case EXPR_SPLICE: return open_tuples_join(arena, args, expr->arg_count);
    case EXPR_LOOKUP: return map_lookup(arena, args[0], expr->constant->texts[0]);
    case EXPR_CAST:
        return (expr->undeclared ? cast_undeclared : cast_vector)(context, args[0], expr->type);
    case EXPR_NEGATE: return kernel_negate(context, args[0]);
    case EXPR_ARITHMETIC: return kernel_arithmetic(context, expr->operation, args[0], args[1]);
    case EXPR_COMPARE: return kernel_compare(context, expr->operation, args[0], args[1]);
    case EXPR_NOT: return flip(arena, args[0]->booleans, args[0]->valid, count);
    case EXPR_IS_NULL: return flip(arena, args[0]->valid, NULL, count);
    case EXPR_CALL: return kernel_call(context, expr, args, count);
    default: return kernel_bags(context, expr, args);
    }
}

/* Frees the steps on the way, so that a long chain of FOREACHs stays in the cache. */
static bool evaluate_field(Frame *frame, const Expr *expr, Vector **result)
{
    if (expr->kind != EXPR_ARITHMETIC || expr->type->kind > KIND_DOUBLE)
        return evaluate(frame, expr, result);
    Arena *arena = frame->context->arena;
    Vector *copy = vector_new(arena, expr->type->kind, frame->count);
    ArenaMark mark = arena_mark(arena);
    size_t remembered = frame->remembered.count;
    if (!evaluate(frame, expr, result))
        return false;
    if (frame->remembered.count == remembered) {
        vector_put(copy, 0, *result);
        *result = copy;
        arena_rewind(arena, mark);
    }
    return true;
}

static bool compute(Frame *frame, const Expr *expr, Vector **result)
{
    Context *context = frame->context;
    switch (expr->kind) {
    case EXPR_ROW: *result = frame->rows; return true;
    case EXPR_SCALAR: return (*result = evaluate_scalar(frame, expr));
    case EXPR_AND:
    case EXPR_OR: return (*result = evaluate_junction(frame, expr));
    case EXPR_CHOOSE: return (*result = evaluate_choice(frame, expr));
    default: break;
    }
    Vector **args = NEW_ZEROS(context->arena, Vector *, expr->arg_count);
    for (size_t i = 0; i < expr->arg_count; i++)
        if (expr->args[i] &&
            !(expr->kind == EXPR_TUPLE ? evaluate_field : evaluate)(frame, expr->args[i], &args[i]))
            return false;
    if (expr->kind == EXPR_FIELD) {
        *result = vector_field(context->arena, args[0], expr->index);
        return true;
    }
    return (*result = apply(context, expr, args, frame->count)) ||
           error_place(context->error, expr->span);
}

static bool recall(const Frame *frame, const Expr *expr, Vector **result)
{
    for (size_t i = 0; i < frame->remembered.count; i++) {
        if (frame->remembered.items[i].expr == expr) {
            *result = frame->remembered.items[i].value;
            return true;
        }
    }
    if (!frame->outer || !recall(frame->outer, expr, result))
        return false;
    *result = vector_take(frame->context->arena, *result, frame->selected, frame->count);
    return true;
}

static bool evaluate(Frame *frame, const Expr *expr, Vector **result)
{
    Arena *arena = frame->context->arena;
    if (frame->outer && expr_is_path(expr)) {
        /* Straight from the outermost frame: a long CASE opens a frame for each WHEN. */
        const uint32_t *rows = frame->selected;
        Frame *outer = frame->outer;
        for (uint32_t *composed = NULL; outer->outer; outer = outer->outer, rows = composed) {
            composed = composed ? composed : NEW_ARRAY(arena, uint32_t, frame->count);
            for (size_t i = 0; i < frame->count; i++)
                composed[i] = outer->selected[rows[i]];
        }
        if (!compute(outer, expr, result))
            return false;
        *result = vector_take(arena, *result, rows, frame->count);
        return true;
    }
    if (expr->shared && recall(frame, expr, result))
        return true;
    if (!compute(frame, expr, result))
        return false;
    if (expr->shared)
        LIST_ADD(arena, frame->remembered, (Remembered){expr, *result});
    return true;
}

bool expr_evaluate(Context *context, const Expr *expr, Vector *rows, Vector **result)
{
    return evaluate(&(Frame){.context = context, .rows = rows, .count = rows->count}, expr, result);
}

bool expr_select(Context *context, const Expr *condition, Vector *rows, uint32_t **selected,
                 size_t *count)
{
    Vector *test;
    *selected = NEW_ARRAY(context->arena, uint32_t, rows->count);
    ArenaMark mark = arena_mark(context->arena);
    if (!expr_evaluate(context, condition, rows, &test))
        return false;
    *count = select_where(context->arena, test, true, *selected);
    arena_rewind(context->arena, mark);
    return true;
}
