/* Works out which parts of the row an expression reads. */
#include "expr/expr.h"

static const Demand presence = {0};

Demand *demand_before_unnest(Arena *arena, const Demand *wanted, size_t index, const Type *list)
{
    Demand *before = NEW(arena, Demand);
    demand_add(arena, before, wanted);
    demand_enter(arena, before, index)->whole |= list->kind == KIND_MAP;
    return before;
}

/* What a bag operator needs of the tuples of its first argument. */
static const Demand *demand_of_bag(Arena *arena, const Expr *expr, const Demand *wanted)
{
    if (expr->kind == EXPR_BAG_DISTINCT)
        return &demand_whole;
    if (expr->kind == EXPR_BAG_UNNEST)
        return demand_before_unnest(arena, wanted, expr->index,
                                    type_field(expr->args[0]->type->element, expr->index));
    Demand *tuples = NEW(arena, Demand);
    if (expr->kind == EXPR_BAG_MAP) {
        expr_demand(arena, expr->body, wanted, tuples);
        return tuples;
    }
    if (expr->kind != EXPR_AGGREGATE)
        demand_add(arena, tuples, expr->kind == EXPR_BAG_CROSS ? demand_field(wanted, 0) : wanted);
    if (expr->body)
        expr_demand(arena, expr->body, &demand_whole, tuples);
    return tuples;
}

static const Demand *demand_of_argument(Arena *arena, const Expr *expr, size_t index,
                                        const Demand *wanted)
{
    switch (expr->kind) {
    case EXPR_FIELD: {
        if (!wanted)
            return NULL;
        Demand *tuple = NEW(arena, Demand);
        demand_add(arena, demand_enter(arena, tuple, expr->index), wanted);
        return tuple;
    }
    case EXPR_LOOKUP: {
        Demand *map = NEW(arena, Demand);
        demand_add_key(arena, map, expr->constant->texts[0]);
        return map;
    }
    case EXPR_TUPLE: return demand_field(wanted, index);
    case EXPR_IS_NULL: return &presence;
    case EXPR_BAG_CROSS:
        if (index)
            return demand_field(wanted, 1) ? demand_field(wanted, 1) : &presence;
        return demand_of_bag(arena, expr, wanted);
    default:
        return expr->kind >= EXPR_AGGREGATE && !index ? demand_of_bag(arena, expr, wanted)
                                                      : &demand_whole;
    }
}

static Demand *enter_path(Arena *arena, const Expr *path, Demand *row)
{
    return path->kind == EXPR_ROW
               ? row
               : demand_enter(arena, enter_path(arena, path->args[0], row), path->index);
}

/* An expression that is not wanted is evaluated all the same, so its operands are wanted. Only a
 * path may come out as a NULL vector. */
void expr_demand(Arena *arena, const Expr *expr, const Demand *wanted, Demand *row)
{
    if (expr_is_path(expr)) {
        if (wanted)
            demand_add(arena, enter_path(arena, expr, row), wanted);
        return;
    }
    for (size_t i = 0; i < expr->arg_count; i++)
        if (expr->args[i] && expr->args[i]->flags & EXPR_USES_ROW)
            expr_demand(arena, expr->args[i], demand_of_argument(arena, expr, i, wanted), row);
}
