/* The loops behind operators, for evaluate.c. Each returns NULL on failure. */
#pragma once

#include "expr/expr.h"

Vector *kernel_negate(Context *context, Vector *operand);
Vector *kernel_arithmetic(Context *context, Operation operation, const Vector *left,
                          const Vector *right);
Vector *kernel_compare(Context *context, Operation operation, const Vector *left,
                       const Vector *right);
Vector *kernel_call(Context *context, const Expr *call, Vector **args, size_t row_count);
/* For EXPR_AGGREGATE and the bag operators. */
Vector *kernel_bags(Context *context, const Expr *expr, Vector **args);

/* A result of `kind` that is null where either operand is. */
static inline Vector *kernel_result(Arena *arena, Kind kind, const Vector *left,
                                    const Vector *right)
{
    Vector *out = vector_new(arena, kind, left->count);
    uint8_t *restrict valid = out->valid;
    const uint8_t *a = left->valid, *b = right->valid;
    for (size_t i = 0, count = left->count; i < count; i++)
        valid[i] = a[i] & b[i];
    return out;
}
