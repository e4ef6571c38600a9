/* Visits the parts of a statement, each before those within it. */
#pragma once

#include "syntax/ast.h"

/* Any of the functions may be NULL. */
typedef struct {
    void *context;
    void (*relation)(void *context, AstRelation *relation);
    /* `parent` is NULL for a whole expression. */
    void (*expression)(void *context, AstExpr *expr, const AstExpr *parent);
} Visitor;

void walk_statement(const Visitor *visitor, const Statement *statement);
