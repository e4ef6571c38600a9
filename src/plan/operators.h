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
Node *plan_union(Operands *operands);
