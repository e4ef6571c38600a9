/* A SELECT while it is planned, for its files.
 *
 * Every clause is first bound over the rows of FROM, with each aggregate as a call on the bag that
 * a GROUP of those rows would have. Once all are bound, it is known whether the query groups, and
 * the clauses are restated in terms of its keys and aggregates. */
#pragma once

#include "plan/operators.h"

typedef struct {
    const char *name; /* may be NULL */
    const Expr *row;  /* its part of a row of FROM */
} Table;

struct Query {
    LIST(Table) tables;
    Terms keys; /* of GROUP BY */
    Exprs aggregates;
    const Expr *bag; /* the rows of a group */
    Terms outputs;
    /* Of the clause that is being bound. */
    const char *bars_aggregates; /* its name, if it may hold none */
    bool sees_outputs;
};

/* ---- plan_from.c ---- */

/* FROM and WHERE. Leaves `operands->scope`, which has its query, over the rows of the result. */
Node *plan_from(Operands *operands);
Node *plan_one_row(Operands *operands);

/* ---- bind_select.c ---- */

/* NULL if there is none. */
const Table *query_find_table(const Query *query, const char *name);
const Term *query_find_output(const Query *query, const char *name);
bool query_holds_aggregate(const Query *query, const Expr *expr);
/* The position of an equal expression, or `count`. */
size_t find_equal(Arena *arena, const Expr *const *exprs, size_t count, const Expr *wanted);

/* ---- bind_method.c ---- */

bool is_method(const char *name);
/* The first of `args` is the receiver. */
Term bind_method(Scope *scope, const char *name, Terms args, Span span);
/* COALESCE and NULLIF, in upper case. False if `name` is neither. */
bool bind_sql_function(Scope *scope, const char *name, Terms args, Span span, Term *term);
