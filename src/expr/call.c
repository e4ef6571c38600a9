/* Calls a function's kernel, keeping null rows from it unless it asks for them. */
#include "expr/kernels.h"

Vector *kernel_call(Context *context, const Expr *expr, Vector **args, size_t row_count)
{
    Arena *arena = context->arena;
    const Function *function = expr->function->function;
    Call call = {context, expr->function, args, expr->arg_count, row_count};
    uint8_t *complete = NULL;
    for (size_t arg = 0; !(function->flags & FUNCTION_SEES_NULLS) && arg < call.arg_count; arg++) {
        if (!vector_has_nulls(args[arg]))
            continue;
        const uint8_t *valid = args[arg]->valid;
        complete = complete ? complete : arena_copy(arena, valid, row_count);
        for (size_t i = 0; i < row_count; i++)
            complete[i] &= valid[i];
    }
    uint32_t *rows = complete ? NEW_ARRAY(arena, uint32_t, row_count) : NULL;
    if (complete) {
        call.row_count = select_flagged(complete, row_count, rows);
        for (size_t arg = 0; arg < call.arg_count; arg++)
            args[arg] = vector_take(arena, args[arg], rows, call.row_count);
    }
    if (!call.row_count)
        return vector_nulls(arena, expr->type, row_count);
    Vector *out = call_result(&call);
    if (!function->kernel(&call, out))
        return NULL;
    return complete ? vector_spread(arena, out, rows, row_count) : out;
}
