/* Works out constants, by evaluating a batch of one row. What fails or leaves a note is left for
 * the rows that reach it. */
#pragma once

#include "expr/expr.h"

/* The expression as a constant, if all its operands are constants. */
const Expr *expr_fold_top(Arena *arena, const Settings *settings, const Expr *expr);
/* Folds its parts at any depth, and drops those that a constant rules out of AND, OR or ?:. A tuple
 * stays one, so that its fields can be told apart. */
const Expr *expr_fold(Arena *arena, const Settings *settings, const Expr *expr);
