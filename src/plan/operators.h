/* Lowers each relational operator, for planner.c. All return NULL on failure. */
#pragma once

#include "plan/bind.h"

/* An operator whose inputs are planned and valid. */
typedef struct {
    Scope scope; /* over the rows of the first input */
    Graph *graph;
    const AstRelation *ast;
    const Alias *inputs; /* an inline relation has no name */
    size_t input_count;
} Operands;

Node *plan_group(Operands *operands);
Node *plan_join(Operands *operands); /* and CROSS */
Node *plan_cube(Operands *operands);
Node *plan_stream(Operands *operands);
Node *plan_union(Operands *operands);
Node *plan_select(Operands *operands);

/* ---- Parts that SELECT uses too ---- */

Node *plan_limit(Operands *operands, Node *input);
/* `keys` has a tuple for each input. */
Node *plan_group_node(Operands *operands, const Alias *inputs, const Expr *const *keys,
                      size_t count);
Term key_of_all(Arena *arena);
MUST_USE bool check_key(const Expr *key, Error *error);
/* Of an input that an outer join may fill with nulls. */
MUST_USE bool check_padded_input(const Operands *operands, size_t input);
