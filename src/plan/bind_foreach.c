/* FOREACH: its block, and GENERATE with FLATTEN and AS.
 *
 * A GENERATE that flattens bags has three steps: a tuple of its items, an unnesting of each bag
 * among them, and a tuple of the final fields. The steps are nodes, or in a block, expressions. */
#include "plan/bind.h"

#include "data/value.h"
#include "plan/types.h"

typedef struct {
    const Expr *items; /* NULL if nothing is unnested */
    LIST(size_t) unnested;
    const Expr *fields;
} Generation;

const Type *type_unnested(Arena *arena, const Type *row, size_t field)
{
    Field *fields = arena_copy(arena, row->fields, row->field_count * sizeof *fields);
    const Type *list = fields[field].type;
    Field entry[] = {{"key", type_of(KIND_CHARARRAY)}, {"value", list->element}};
    fields[field].type = list->kind == KIND_MAP ? type_tuple(arena, entry, 2) : list->element;
    return type_tuple(arena, fields, row->field_count);
}

/* FLATTEN of a value whose type is only known at run time: a bag stays, and all else becomes one.
 */
static bool wrap_in_bags(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    Value *bags = NEW_ARRAY(arena, Value, call->row_count);
    for (size_t i = 0; i < call->row_count; i++) {
        const Value *value = &call->args[0]->values[i];
        Value tuple = value->kind == KIND_TUPLE ? *value : value_list(KIND_TUPLE, value, 1);
        bags[i] = value->kind == KIND_BAG ? *value : value_list(KIND_BAG, CLONE(arena, &tuple), 1);
    }
    *out = *vector_of_values(arena, type_of(KIND_BAG), bags, call->row_count);
    return true;
}

static const Expr *as_bags(Arena *arena, const Expr *any)
{
    static const Function function = {"FLATTEN", .kernel = wrap_in_bags,
                                      .flags = FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS};
    BoundFunction bound = {&function, type_of(KIND_BAG)};
    return expr_new(arena, (Expr){EXPR_CALL, bound.result, any->span, &any, 1,
                                  .function = CLONE(arena, &bound)});
}

/* Without a schema, a null tuple leaves one null field, as in Pig. */
static const Expr *null_as_one_field(Arena *arena, const Expr *tuple)
{
    const Expr *is_null = expr_unary(arena, EXPR_IS_NULL, type_of(KIND_BOOLEAN), tuple);
    return expr_choose(arena, is_null,
                       expr_constant(arena, tuple->type, value_list(KIND_TUPLE, &(Value){0}, 1)),
                       tuple);
}

static void add_flattened(Arena *arena, Terms *fields, Term term, const AstItem *item)
{
    const Expr *tuple = expr_shared(arena, term.expr);
    if (!kind_is_tuple(tuple->type->kind))
        LIST_ADD(arena, *fields, term);
    else if (tuple->type->kind == KIND_TUPLE || !item->schema)
        terms_add_fields(arena, fields,
                         tuple->type->kind == KIND_TUPLE ? tuple : null_as_one_field(arena, tuple),
                         term.name ? term.name : "null");
    else
        LIST_ADD(arena, *fields, (Term){tuple, NULL, true});
}

/* Applies AS to the fields of one item, which start at `first`. */
static bool declare_fields(Scope *scope, Terms *fields, size_t first, const AstItem *item)
{
    Arena *arena = scope->arena;
    const Type *schema = item->schema;
    Term only = fields->count > first ? fields->items[first] : (Term){0};
    if (only.is_spread) {
        fields->count = first;
        for (size_t i = 0; i < schema->field_count; i++)
            LIST_ADD(arena, *fields, term_of_field(arena, only.expr, i));
    } else if (fields->count == first + 1 && schema->field_count > 1 &&
               kind_is_tuple(only.expr->type->kind)) {
        schema = type_tuple(arena, &(Field){only.name, schema}, 1);
    }
    if (fields->count - first != schema->field_count)
        return error_at(scope->error, item->expr->span, "this gives %zu fields, and AS names %zu",
                        fields->count - first, schema->field_count);
    for (size_t i = 0; i < schema->field_count; i++) {
        Term *field = &fields->items[first + i];
        field->name = schema->fields[i].name ? schema->fields[i].name : field->name;
        if (schema->fields[i].type->kind != KIND_BYTES &&
            !(field->expr =
                  bind_explicit_cast(scope, *field, schema->fields[i].type, item->expr->span)))
            return false;
    }
    return true;
}

static bool check_item(Scope *scope, const AstExpr *ast)
{
    bool is_test = (ast->kind >= AST_AND && ast->kind <= AST_IN) ||
                   (ast->kind == AST_BINARY && ast->operation > OPERATION_MODULO);
    if (!is_test)
        return true;
    error_at(scope->error, ast->span, "a condition is not a value that GENERATE can give");
    return error_hint(scope->error, "Write (condition ? true : false).");
}

/* Pig gives functions' results names of its own, which keep what is flattened from them apart. */
static bool check_names(Scope *scope, const Type *row, Span span)
{
    Fields named = {0};
    for (size_t i = 0; i < row->field_count; i++)
        if (row->fields[i].name && !str_starts_with(str_of(row->fields[i].name), "null::"))
            LIST_ADD(scope->arena, named, row->fields[i]);
    const char *repeated =
        type_repeated_name(scope->arena, type_tuple(scope->arena, named.items, named.count));
    if (!repeated)
        return true;
    error_at(scope->error, span, "GENERATE gives two fields the name %s", repeated);
    return error_hint(scope->error, "Rename one with AS.");
}

static void plan_unnesting(Scope *scope, Terms *terms, const bool *flatten, Generation *generation)
{
    Arena *arena = scope->arena;
    for (size_t i = 0; i < terms->count; i++) {
        Term *term = &terms->items[i];
        if (flatten[i] && term->expr->type->kind == KIND_ANY)
            term->expr = as_bags(arena, term->expr);
        if (flatten[i] &&
            (term->expr->type->kind == KIND_BAG || term->expr->type->kind == KIND_MAP))
            LIST_ADD(arena, generation->unnested, i);
    }
    if (!generation->unnested.count)
        return;
    generation->items = terms_parts(arena, terms);
    const Type *type = generation->items->type;
    for (size_t i = 0; i < generation->unnested.count; i++)
        type = type_unnested(arena, type, generation->unnested.items[i]);
    const Expr *row = expr_row(arena, type);
    for (size_t i = 0; i < terms->count; i++)
        terms->items[i].expr = expr_field(arena, row, i);
}

static bool bind_generate(Scope *scope, const AstRelation *ast, Generation *generation)
{
    Arena *arena = scope->arena;
    Terms terms = {0}, fields = {0};
    LIST(bool) flatten = {0};
    size_t *ends = NEW_ARRAY(arena, size_t, ast->items.count);
    for (size_t i = 0; i < ast->items.count; ends[i++] = terms.count) {
        const AstItem *item = &ast->items.items[i];
        if (!check_item(scope, item->expr) || !bind_terms(scope, item->expr, &terms))
            return false;
        while (flatten.count < terms.count)
            LIST_ADD(arena, flatten, item->flatten);
    }
    *generation = (Generation){0};
    plan_unnesting(scope, &terms, flatten.items, generation);
    for (size_t i = 0, next = 0; i < ast->items.count; i++) {
        const AstItem *item = &ast->items.items[i];
        size_t first = fields.count;
        for (; next < ends[i]; next++) {
            if (item->flatten)
                add_flattened(arena, &fields, terms.items[next], item);
            else
                LIST_ADD(arena, fields, terms.items[next]);
        }
        if (item->schema && !declare_fields(scope, &fields, first, item))
            return false;
    }
    generation->fields = terms_tuple(arena, &fields);
    return check_names(scope, generation->fields->type, ast->span);
}

/* ---- The block ---- */

static const Expr *bag_operator(Arena *arena, ExprKind kind, const Type *tuple, const Expr *bag,
                                Expr more)
{
    more.kind = kind;
    more.type = tuple == bag->type->element ? bag->type : type_holding(arena, KIND_BAG, tuple);
    more.span = more.span.source ? more.span : bag->span;
    if (!more.arg_count) {
        more.args = &bag;
        more.arg_count = 1;
    }
    return expr_new(arena, more);
}

static const Expr *map_bag(Arena *arena, const Expr *bag, const Expr *body)
{
    return bag_operator(arena, EXPR_BAG_MAP, body->type, bag, (Expr){.body = body});
}

static Term bind_bag(Scope *scope, const AstInput *input)
{
    const AstExpr *ast = input->relation->expr;
    Term bag = bind_term(scope, ast);
    if (bag.expr && kind_is_untyped(bag.expr->type->kind))
        bag.expr = bind_implicit_cast(
            scope, bag,
            type_holding(scope->arena, KIND_BAG,
                         type_holding(scope->arena, KIND_OPEN_TUPLE, bag.expr->type)));
    if (!bag.expr || bag.expr->type->kind == KIND_BAG)
        return bag;
    error_at(scope->error, ast->span, "an operator in a block works on a bag, and this is %s",
             type_text(scope->arena, bag.expr->type));
    return (Term){0};
}

static const Expr *bind_nested_foreach(Scope *inner, const AstRelation *ast, const Expr *bag)
{
    Arena *arena = inner->arena;
    Generation generation;
    if (!bind_generate(inner, ast, &generation))
        return NULL;
    if (generation.items)
        bag = map_bag(arena, bag, generation.items);
    for (size_t i = 0; i < generation.unnested.count; i++) {
        size_t field = generation.unnested.items[i];
        bag = bag_operator(arena, EXPR_BAG_UNNEST, type_unnested(arena, bag->type->element, field),
                           bag, (Expr){.index = field});
    }
    return map_bag(arena, bag, generation.fields);
}

static const Expr *bind_nested_cross(Scope *scope, const AstRelation *ast, Term left)
{
    Arena *arena = scope->arena;
    for (size_t i = 1; i < ast->inputs.count; i++) {
        Term right = bind_bag(scope, &ast->inputs.items[i]);
        if (!right.expr)
            return NULL;
        const Type *pair = type_tuple(
            arena, (Field[]){{NULL, left.expr->type->element}, {NULL, right.expr->type->element}},
            2);
        const Expr *row = expr_row(arena, pair), *both[] = {left.expr, right.expr};
        Terms fields = {0};
        terms_add_fields(arena, &fields, expr_field(arena, row, 0), left.name);
        terms_add_fields(arena, &fields, expr_field(arena, row, 1), right.name);
        const Expr *pairs = bag_operator(arena, EXPR_BAG_CROSS, pair, left.expr,
                                         (Expr){.span = ast->span, .args = both, .arg_count = 2});
        left = (Term){map_bag(arena, pairs, terms_tuple(arena, &fields))};
    }
    return left.expr;
}

static const Expr *bind_nested_operator(Scope *scope, const AstRelation *ast)
{
    Arena *arena = scope->arena;
    Term term = bind_bag(scope, &ast->inputs.items[0]);
    const Expr *bag = term.expr, *operand;
    if (!bag)
        return NULL;
    const Type *tuple = bag->type->element;
    Scope inner = scope_new(scope->planner, tuple, scope->error);
    Ordering order;
    switch (ast->kind) {
    case RELATION_FOREACH: return bind_nested_foreach(&inner, ast, bag);
    case RELATION_CROSS: return bind_nested_cross(scope, ast, term);
    case RELATION_FILTER:
        operand = bind_condition(&inner, ast->expr);
        return operand ? bag_operator(arena, EXPR_BAG_FILTER, tuple, bag, (Expr){.body = operand})
                       : NULL;
    case RELATION_ORDER:
        return bind_ordering(&inner, ast, &order)
                   ? bag_operator(arena, EXPR_BAG_ORDER, tuple, bag,
                                  (Expr){.body = order.keys, .descending = order.descending})
                   : NULL;
    case RELATION_LIMIT:
        operand = bind_amount(scope, ast->expr, KIND_LONG);
        return operand ? bag_operator(arena, EXPR_BAG_LIMIT, tuple, bag,
                                      (Expr){.span = ast->span,
                                             .args = (const Expr *[]){bag, operand},
                                             .arg_count = 2})
                       : NULL;
    default: return bag_operator(arena, EXPR_BAG_DISTINCT, tuple, bag, (Expr){0});
    }
}

/* An operator or a dot takes the name of its alias; any other expression keeps its own, as in Pig.
 */
static bool bind_block(Scope *scope, const AstRelation *ast)
{
    Planner *planner = scope->planner;
    for (size_t i = 0; i < ast->block.count; i++) {
        AstBinding binding = ast->block.items[i];
        const AstExpr *value =
            binding.relation->kind == RELATION_VALUE ? binding.relation->expr : NULL;
        Term term = value
                        ? bind_term(scope, value)
                        : (Term){bind_finish(scope, bind_nested_operator(scope, binding.relation))};
        if (!term.expr)
            return false;
        if (!value || value->kind == AST_DOT)
            term.name = binding.alias;
        term.expr = expr_shared(scope->arena, term.expr);
        LIST_ADD(scope->arena, scope->block, (BlockAlias){binding.alias, term});
        if (planner->assigning && term.expr->type->kind == KIND_BAG) {
            Node *shape = CLONE(scope->arena, &(Node){.type = term.expr->type->element});
            LIST_ADD(
                scope->arena, planner->nested,
                (Alias){name_prefixed(scope->arena, planner->assigning, binding.alias), shape});
        }
    }
    return true;
}

Node *plan_foreach(Scope *scope, const AstRelation *ast, Node *input)
{
    Graph *graph = &scope->planner->graph;
    Generation generation;
    if (!bind_block(scope, ast) || !bind_generate(scope, ast, &generation))
        return NULL;
    if (generation.items)
        input = node_project(graph, ast->span, input, generation.items);
    for (size_t i = 0; i < generation.unnested.count; i++) {
        size_t field = generation.unnested.items[i];
        input = node_new(graph, NODE_UNNEST, ast->span,
                         type_unnested(scope->arena, input->type, field), input);
        input->field = field;
    }
    return node_project(graph, ast->span, input, generation.fields);
}
