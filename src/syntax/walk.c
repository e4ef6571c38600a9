#include "syntax/walk.h"

static void walk_expression(const Visitor *visitor, AstExpr *expr, const AstExpr *parent)
{
    if (!expr || !visitor->expression)
        return;
    visitor->expression(visitor->context, expr, parent);
    for (size_t i = 0; i < expr->args.count; i++)
        walk_expression(visitor, expr->args.items[i], expr);
}

static void walk_expressions(const Visitor *visitor, const AstExprs *exprs)
{
    for (size_t i = 0; i < exprs->count; i++)
        walk_expression(visitor, exprs->items[i], NULL);
}

static void walk_relation(const Visitor *visitor, AstRelation *relation)
{
    if (!relation)
        return;
    if (visitor->relation)
        visitor->relation(visitor->context, relation);
    for (size_t i = 0; i < relation->inputs.count; i++) {
        walk_relation(visitor, relation->inputs.items[i].relation);
        walk_expressions(visitor, &relation->inputs.items[i].keys);
    }
    walk_expression(visitor, relation->expr, NULL);
    for (size_t i = 0; i < relation->block.count; i++)
        walk_relation(visitor, relation->block.items[i].relation);
    for (size_t i = 0; i < relation->items.count; i++)
        walk_expression(visitor, relation->items.items[i].expr, NULL);
    for (size_t i = 0; i < relation->sort_keys.count; i++)
        walk_expression(visitor, relation->sort_keys.items[i].expr, NULL);
    for (size_t i = 0; i < relation->groupings.count; i++)
        walk_expressions(visitor, &relation->groupings.items[i].dimensions);
    for (size_t i = 0; i < relation->select.tables.count; i++)
        walk_expression(visitor, relation->select.tables.items[i].on, NULL);
    walk_expression(visitor, relation->select.where, NULL);
    walk_expressions(visitor, &relation->select.group_keys);
    walk_expression(visitor, relation->select.having, NULL);
}

void walk_statement(const Visitor *visitor, const Statement *statement)
{
    walk_relation(visitor, statement->relation);
    for (const Statement *arm = statement; arm; arm = arm->otherwise)
        walk_expression(visitor, arm->condition, NULL);
    for (size_t i = 0; i < statement->branches.count; i++)
        walk_expression(visitor, statement->branches.items[i].condition, NULL);
}
