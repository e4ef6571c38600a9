/* CUBE: each row is repeated for every grouping, with nulls for the dimensions left out, and the
 * copies are grouped. */
#include "plan/operators.h"

#include "data/value.h"

enum { MOST_GROUPINGS = 1 << 16 };

typedef LIST(uint64_t) Masks; /* a bit for each dimension that is kept */

static bool bind_groupings(Operands *operands, Terms *dimensions, Masks *masks)
{
    Scope *scope = &operands->scope;
    const AstRelation *ast = operands->ast;
    LIST_ADD(scope->arena, *masks, 0);
    for (size_t i = 0; i < ast->groupings.count; i++) {
        size_t first = dimensions->count;
        if (!bind_all_terms(scope, &ast->groupings.items[i].dimensions, dimensions))
            return false;
        size_t count = dimensions->count - first, before = masks->count;
        bool is_rollup = ast->groupings.items[i].is_rollup;
        uint64_t choices = is_rollup ? count : low_bits(count);
        if (dimensions->count >= 64 || choices >= MOST_GROUPINGS / before)
            return error_at(scope->error, ast->span,
                            "this CUBE is past the limit of 63 dimensions and %d groupings",
                            MOST_GROUPINGS);
        for (uint64_t choice = 1; choice <= choices; choice++)
            for (size_t j = 0; j < before; j++)
                LIST_ADD(scope->arena, *masks,
                         masks->items[j] | (is_rollup ? low_bits(choice) : choice) << first);
    }
    return true;
}

/* For each grouping, a flag for each dimension, and then the mask itself. */
static const Expr *masks_as_bag(Arena *arena, const Masks *masks, size_t dimension_count)
{
    size_t width = dimension_count + 1;
    Value *tuples = NEW_ARRAY(arena, Value, masks->count);
    Field *fields = NEW_ARRAY(arena, Field, width);
    for (size_t i = 0; i < masks->count; i++) {
        Value *flags = NEW_ARRAY(arena, Value, width);
        for (size_t j = 0; j < dimension_count; j++)
            flags[j] = (Value){.kind = KIND_BOOLEAN, .boolean = masks->items[i] >> j & 1};
        flags[dimension_count] = (Value){.kind = KIND_LONG, .int64 = (int64_t)masks->items[i]};
        tuples[i] = value_list(KIND_TUPLE, flags, width);
    }
    for (size_t j = 0; j < width; j++)
        fields[j] = (Field){NULL, type_of(j < dimension_count ? KIND_BOOLEAN : KIND_LONG)};
    return expr_constant(arena, type_holding(arena, KIND_BAG, type_tuple(arena, fields, width)),
                         value_list(KIND_BAG, tuples, masks->count));
}

static bool has_word_for_null(const Type *type)
{
    return kind_is_text(type->kind) || type->kind == KIND_ANY;
}

/* Null text becomes `unknown`, to keep it apart from the totals. */
static const Expr *name_unknowns(Arena *arena, const Expr *dimension)
{
    Kind kind = dimension->type->kind;
    if (!has_word_for_null(dimension->type))
        return dimension;
    const Expr *unknown =
        expr_constant(arena, dimension->type,
                      value_text(kind == KIND_ANY ? KIND_CHARARRAY : kind, str_of("unknown")));
    dimension = expr_shared(arena, dimension);
    return expr_choose(arena, expr_unary(arena, EXPR_IS_NULL, type_of(KIND_BOOLEAN), dimension),
                       unknown, dimension);
}

static bool is_dimension(const Terms *dimensions, size_t field)
{
    for (size_t i = 0; i < dimensions->count; i++) {
        const Expr *expr = dimensions->items[i].expr;
        if (expr->kind == EXPR_FIELD && expr->args[0]->kind == EXPR_ROW && expr->index == field)
            return true;
    }
    return false;
}

/* The rows of the bags: the dimensions, then the other fields. With `marks_groupings`, the last
 * field tells the grouping. */
static Node *plan_copies(Operands *operands, const Terms *dimensions, const Masks *masks,
                         bool marks_groupings)
{
    Arena *arena = operands->scope.arena;
    Span span = operands->ast->span;
    Node *node = operands->inputs[0].node;
    Terms items = {0}, all = {0}, fields = {0};
    LIST_ADD(arena, items, (Term){masks_as_bag(arena, masks, dimensions->count)});
    for (size_t i = 0; i < dimensions->count; i++)
        LIST_ADD(
            arena, items,
            (Term){name_unknowns(arena, dimensions->items[i].expr), dimensions->items[i].name});
    terms_add_fields(arena, &all, operands->scope.row, NULL);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].is_spread || !is_dimension(dimensions, i))
            LIST_ADD(arena, items, all.items[i]);
    node = node_project(operands->graph, span, node, terms_parts(arena, &items));
    node = node_new(operands->graph, NODE_UNNEST, span, type_unnested(arena, node->type, 0), node);

    const Expr *row = node_row(operands->graph, node), *mask = expr_field(arena, row, 0);
    for (size_t i = 0; i + 1 < items.count; i++) {
        Term field = items.items[1 + i];
        field.expr = expr_field(arena, row, 1 + i);
        if (i < dimensions->count)
            field.expr = expr_choose(arena, expr_field(arena, mask, i), field.expr,
                                     expr_constant(arena, field.expr->type, (Value){0}));
        LIST_ADD(arena, fields, field);
    }
    if (marks_groupings)
        LIST_ADD(arena, fields, (Term){expr_field(arena, mask, dimensions->count)});
    return node_project(operands->graph, span, node, terms_tuple(arena, &fields));
}

static Terms leading_fields(Arena *arena, const Expr *tuple, size_t count)
{
    Terms fields = {0};
    for (size_t i = 0; i < count; i++)
        LIST_ADD(arena, fields, term_of_field(arena, tuple, i));
    return fields;
}

static Node *drop_marks(Operands *operands, Node *groups, size_t dimension_count)
{
    Arena *arena = operands->scope.arena;
    const Expr *row = node_row(operands->graph, groups), *bag = expr_field(arena, row, 1);
    Terms keys = leading_fields(arena, expr_field(arena, row, 0), dimension_count);
    Terms fields = leading_fields(arena, expr_row(arena, bag->type->element),
                                  bag->type->element->field_count - 1);
    const Expr *tuple = terms_parts(arena, &fields);
    const Expr *result[] = {
        dimension_count == 1 ? keys.items[0].expr : terms_parts(arena, &keys),
        expr_new(arena, (Expr){EXPR_BAG_MAP, type_holding(arena, KIND_BAG, tuple->type),
                               groups->span, &bag, 1, tuple}),
    };
    return node_project(operands->graph, groups->span, groups,
                        expr_tuple(arena, result, (const char *[]){"group", "cube"}, 2));
}

/* A null that is not text has no word to stand for it. Its rows must not be added to the totals a
 * second time, so then the grouping is a hidden part of the key. */
Node *plan_cube(Operands *operands)
{
    Arena *arena = operands->scope.arena;
    Terms dimensions = {0};
    Masks masks = {0};
    if (!bind_groupings(operands, &dimensions, &masks))
        return NULL;
    bool marks_groupings = false;
    for (size_t i = 0; i < dimensions.count; i++) {
        const Expr *dimension = dimensions.items[i].expr;
        if (dimensions.items[i].is_spread || dimension->type->kind == KIND_MAP ||
            dimension->type->kind == KIND_BAG) {
            error_at(operands->scope.error, operands->ast->span, "a %s cannot be a dimension",
                     dimensions.items[i].is_spread ? "row without a schema"
                                                   : kind_name(dimension->type->kind));
            return NULL;
        }
        marks_groupings |=
            !has_word_for_null(dimension->type) && operands->scope.row->type->kind == KIND_TUPLE;
    }
    Node *copies = plan_copies(operands, &dimensions, &masks, marks_groupings);
    const Expr *row = node_row(operands->graph, copies);
    Terms keys = leading_fields(arena, row, dimensions.count);
    if (marks_groupings)
        LIST_ADD(arena, keys, term_of_field(arena, row, row->type->field_count - 1));
    Node *groups = plan_group_node(operands, &(Alias){"cube", copies},
                                   (const Expr *[]){terms_parts(arena, &keys)}, 1);
    return marks_groupings ? drop_marks(operands, groups, dimensions.count) : groups;
}
