/* Typed expressions over a row. They are plain data, and never change once they are built.
 *
 * The constructors check nothing: operands must already have the types that are described here.
 * An expression with a `body` evaluates it over the tuples of a bag, each as its row. */
#pragma once

#include "data/demand.h"
#include "functions/function.h"
#include "syntax/ast.h"

typedef enum {
    EXPR_ROW,
    EXPR_CONSTANT, /* `constant` */
    EXPR_SCALAR,   /* field `index` of the one row of the node `scalar` */
    EXPR_FIELD,    /* field `index` of a tuple */
    EXPR_TAIL,     /* an open tuple from field `index` on */
    EXPR_TUPLE,    /* of the args; one that is NULL is not used */
    EXPR_SPLICE,   /* open tuples of one type, joined */
    EXPR_LOOKUP,   /* in a map, of the key `constant` */
    EXPR_CAST,
    EXPR_NEGATE,
    EXPR_ARITHMETIC, /* `operation` on two operands of one type, like COMPARE */
    EXPR_COMPARE,
    EXPR_AND,
    EXPR_OR,
    EXPR_NOT,
    EXPR_IS_NULL,
    EXPR_CHOOSE, /* a test and two branches of one type */
    EXPR_CALL,   /* `function` */
    /* The rest take a bag as their first argument. */
    EXPR_AGGREGATE,  /* `function` of the fields of the tuple `body` */
    EXPR_BAG_MAP,    /* each tuple becomes `body` */
    EXPR_BAG_FILTER, /* by the condition `body` */
    EXPR_BAG_ORDER,  /* by the fields of the tuple `body`, and `descending` */
    EXPR_BAG_LIMIT,  /* to a long, its second argument */
    EXPR_BAG_DISTINCT,
    EXPR_BAG_UNNEST, /* FLATTEN of the bag or map in field `index`, which becomes a tuple */
    EXPR_BAG_CROSS,  /* with a second bag: pairs of their tuples */
} ExprKind;

/* These hold for an expression if they hold for any part of it. */
enum {
    EXPR_CAN_FAIL = 1, /* or leave a note: it must not run on rows that it would not have seen */
    EXPR_VOLATILE = 2,
    EXPR_USES_ROW = 4,
    EXPR_USES_SCALAR = 8,
    EXPR_CALLS_USER = 16, /* whose function may give another value each time, and not say so */
};

typedef struct Expr Expr;
typedef LIST(const Expr *) Exprs;

struct Expr {
    ExprKind kind;
    const Type *type;
    Span span;
    const Expr *const *args;
    size_t arg_count;
    const Expr *body;

    size_t index, scalar;
    Operation operation;
    const Vector *constant; /* of one row */
    const bool *descending;
    const BoundFunction *function;
    const char *subject; /* the field that a cast converts, for notes; may be NULL */
    bool undeclared;     /* see cast_undeclared() */
    bool shared;         /* several expressions use it, so a batch remembers its value */

    /* Set by expr_new(). */
    unsigned flags;
    size_t weight; /* the number of expressions in it, counting shared ones each time */
    size_t depth;
};

/* Copies `model` and its array of arguments. */
const Expr *expr_new(Arena *arena, Expr model);
const Expr *expr_unary(Arena *arena, ExprKind kind, const Type *type, const Expr *operand);

const Expr *expr_row(Arena *arena, const Type *type);
const Expr *expr_constant(Arena *arena, const Type *type, Value value);
/* The field as it is held; of an EXPR_TUPLE, its argument. */
const Expr *expr_field(Arena *arena, const Expr *tuple, size_t index);
/* `names` may be NULL. */
const Expr *expr_tuple(Arena *arena, const Expr *const *fields, const char *const *names,
                       size_t count);
const Expr *expr_cast(Arena *arena, const Expr *operand, const Type *type, Span span,
                      const char *subject);
const Expr *expr_choose(Arena *arena, const Expr *test, const Expr *if_true, const Expr *if_false);
/* `kind` is EXPR_AND or EXPR_OR, and there is at least one operand. */
const Expr *expr_junction(Arena *arena, ExprKind kind, const Expr *const *operands, size_t count);
const Expr *expr_map_bag(Arena *arena, const Expr *bag, const Expr *body, Span span);
const Expr *expr_shared(Arena *arena, const Expr *expr);

/* Adds the operands of an AND, at any depth; or else the condition itself. */
void expr_add_conjuncts(Arena *arena, Exprs *terms, const Expr *condition);
/* The row, or a field of a field ... of it. */
bool expr_is_path(const Expr *expr);
/* Whether they always give the same value. */
bool expr_equal(Arena *arena, const Expr *a, const Expr *b);
/* Replaces parts for which `rewrite` gives an expression, outside bodies, and rebuilds what holds
 * them. */
typedef const Expr *Rewrite(void *state, const Expr *expr);
const Expr *expr_rewrite(Arena *arena, const Expr *expr, Rewrite *rewrite, void *state);
/* The same from the leaves up: `rewrite` gets each part with its operands done, and returns it or
 * another. */
const Expr *expr_rewrite_upward(Arena *arena, const Expr *expr, Rewrite *rewrite, void *state);
/* The same expression of `row` in place of the row. */
const Expr *expr_substitute(Arena *arena, const Expr *expr, const Expr *row);

/* Adds to `row` what must be there for the `wanted` parts of the expression's value. */
void expr_demand(Arena *arena, const Expr *expr, const Demand *wanted, Demand *row);
/* What FLATTEN of field `index`, of the type `list`, needs of its input to give `wanted`. */
Demand *demand_before_unnest(Arena *arena, const Demand *wanted, size_t index, const Type *list);
