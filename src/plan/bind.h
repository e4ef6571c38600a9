/* From syntax to typed expressions, for the files of the planner.
 * Functions that return an expression return NULL on failure, and pass a NULL operand on. */
#pragma once

#include "plan/planner.h"

/* An expression with the name that it gives a field. */
typedef struct {
    const Expr *expr;
    const char *name;
    bool is_spread; /* a tuple that stands for its fields, however many they are */
} Term;

typedef LIST(Term) Terms;

typedef struct {
    const char *alias;
    Term term;
} BlockAlias;

typedef struct Query Query;

typedef struct {
    Planner *planner;
    Arena *arena;
    Error *error;
    const Expr *row; /* NULL where no field may be used */
    LIST(BlockAlias) block;
    Query *query;      /* NULL outside a SELECT */
    bool reads_groups; /* the row is that of a GROUP */
} Scope;

/* `row` may be NULL. */
Scope scope_new(Planner *planner, const Type *row, Error *error);

/* ---- bind_name.c ---- */

/* A name, a position or a dot. */
Term bind_reference(Scope *scope, const AstExpr *ast);
/* Adds the expression; or for `*` and ranges, each of their fields. */
MUST_USE bool bind_terms(Scope *scope, const AstExpr *ast, Terms *terms);
MUST_USE bool bind_all_terms(Scope *scope, const AstExprs *asts, Terms *terms);
/* Field `index` as scripts see it. */
Term term_of_field(Arena *arena, const Expr *tuple, size_t index);
/* Adds the fields of a tuple, with `prefix::` before their names unless `prefix` is NULL. */
void terms_add_fields(Arena *arena, Terms *terms, const Expr *tuple, const char *prefix);
/* The tuple of the terms, which is open if any is spread. */
const Expr *terms_tuple(Arena *arena, const Terms *terms);
/* The same, with each spread term as one field. */
const Expr *terms_parts(Arena *arena, const Terms *terms);

/* How many fields answer to the name. */
size_t count_fields_named(const Type *tuple, const char *name);

/* ---- bind_expression.c ---- */

Term bind_term(Scope *scope, const AstExpr *ast);
const Expr *bind_condition(Scope *scope, const AstExpr *ast);
/* A number from constants and scalars alone, cast to `kind`. */
const Expr *bind_amount(Scope *scope, const AstExpr *ast, Kind kind);
MUST_USE bool bind_ordering(Scope *scope, const AstRelation *ast, Ordering *order);
/* Casts where the language does so unasked. */
const Expr *bind_implicit_cast(Scope *scope, Term term, const Type *type);
const Expr *bind_explicit_cast(Scope *scope, Term term, const Type *type, Span span);
const Expr *bind_comparison(Scope *scope, Operation operation, Term left, Term right, Span span);
/* Where the planner needs the value: the expression as a constant, if it is one. */
const Expr *bind_constant(Scope *scope, const Expr *expr);
/* Refuses the expression if it is too large. Folds a cast or call of constants, which is how most
 * types spell a literal; operators are left to the optimizer. */
const Expr *bind_finish(Scope *scope, const Expr *expr);

/* ---- bind_call.c ---- */

Term bind_call(Scope *scope, const char *name, Terms args, Span span);

/* ---- bind_select.c ---- */

/* Within a SELECT: false for syntax that means the same as elsewhere, and otherwise binds it. */
bool bind_in_select(Scope *scope, const AstExpr *ast, Term *term);
/* `+` of texts. */
const Expr *bind_joined_texts(Scope *scope, Term left, Term right, Span span);

/* ---- bind_foreach.c ---- */

Node *plan_foreach(Scope *scope, const AstRelation *ast, Node *input);
/* The type of rows after NODE_UNNEST or EXPR_BAG_UNNEST. */
const Type *type_unnested(Arena *arena, const Type *row, size_t field);
