/* Evaluates expressions over a batch, a column at a time. Results live in the context's arena. */
#pragma once

#include "expr/expr.h"

MUST_USE bool expr_evaluate(Context *context, const Expr *expr, Vector *rows, Vector **result);
/* The numbers of the rows for which the condition is true. */
MUST_USE bool expr_select(Context *context, const Expr *condition, Vector *rows,
                          uint32_t **selected, size_t *count);
