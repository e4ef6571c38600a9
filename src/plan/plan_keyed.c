/* GROUP, JOIN and CROSS. */
#include "plan/operators.h"

#include "data/key.h"
#include "data/value.h"
#include "plan/types.h"

Term key_of_all(Arena *arena)
{
    return (Term){
        expr_constant(arena, type_of(KIND_CHARARRAY), value_text(KIND_CHARARRAY, str_of("all")))};
}

bool check_key(const Expr *key, Error *error)
{
    Kind kind = key->type->kind;
    return (kind != KIND_MAP && kind != KIND_BAG) ||
           error_at(error, key->span, "a %s cannot be a key", kind_name(kind));
}

static bool bind_input_keys(Operands *operands, size_t input, Terms *keys)
{
    const AstInput *ast = &operands->ast->inputs.items[input];
    Scope scope = scope_new(operands->scope.planner, operands->inputs[input].node->type,
                            operands->scope.error);
    if (operands->ast->kind == RELATION_GROUP && !ast->keys.count)
        LIST_ADD(scope.arena, *keys, key_of_all(scope.arena));
    if (!bind_all_terms(&scope, &ast->keys, keys))
        return false;
    for (size_t i = 0; i < keys->count; i++)
        if (!check_key(keys->items[i].expr, scope.error))
            return false;
    return true;
}

/* The keys of each input as a tuple, cast to the types that all have in common. */
static const Expr **bind_keys(Operands *operands)
{
    Scope *scope = &operands->scope;
    Terms *keys = NEW_ZEROS(scope->arena, Terms, operands->input_count);
    for (size_t i = 0; i < operands->input_count; i++) {
        if (!bind_input_keys(operands, i, &keys[i]))
            return NULL;
        if (keys[i].count != keys[0].count) {
            error_at(scope->error, operands->ast->inputs.items[i].relation->span,
                     "the first input has %zu keys, and this one %zu", keys[0].count,
                     keys[i].count);
            return NULL;
        }
    }
    for (size_t part = 0; part < keys[0].count; part++) {
        const Type *type = keys[0].items[part].expr->type;
        for (size_t i = 1; i < operands->input_count; i++) {
            const Expr *key = keys[i].items[part].expr;
            const Type *common = type_common(scope->arena, type, key->type, true);
            if (!common) {
                error_at(scope->error, key->span, "this key is %s, and cannot meet one that is %s",
                         type_text(scope->arena, key->type), type_text(scope->arena, type));
                error_hint(scope->error, "Cast one of them.");
                return NULL;
            }
            type = common;
        }
        for (size_t i = 0; i < operands->input_count; i++)
            if (!(keys[i].items[part].expr = bind_implicit_cast(scope, keys[i].items[part], type)))
                return NULL;
    }
    const Expr **tuples = NEW_ARRAY(scope->arena, const Expr *, operands->input_count);
    for (size_t i = 0; i < operands->input_count; i++)
        tuples[i] = terms_parts(scope->arena, &keys[i]);
    return tuples;
}

static bool is_one_of(const char *name, const char *const *choices)
{
    while (*choices && !str_is_ignoring_case(str_of(name), *choices))
        choices++;
    return *choices;
}

static bool check_strategy(const Operands *operands, const char *const *known)
{
    const AstRelation *ast = operands->ast;
    if (!ast->name || is_one_of(ast->name, known))
        return true;
    Buffer names = {0};
    for (; *known; known++)
        buffer_printf(&names, "%s'%s'", names.size ? ", " : "", *known);
    error_at(operands->scope.error, ast->span, "there is no strategy named '%s'", ast->name);
    return error_hint(operands->scope.error, "USING takes %s.",
                      buffer_finish(&names, operands->scope.arena).data);
}

Node *plan_group_node(Operands *operands, const Alias *inputs, const Expr *const *keys,
                      size_t count)
{
    Arena *arena = operands->scope.arena;
    Node *group = node_new(operands->graph, NODE_GROUP, operands->ast->span, NULL, NULL);
    group->compound_key = keys[0]->arg_count != 1;
    group->parallel = operands->ast->parallel;
    Fields fields = {0};
    LIST_ADD(arena, fields,
             (Field){"group", group->compound_key ? keys[0]->type : keys[0]->args[0]->type});
    for (size_t i = 0; i < count; i++) {
        node_add_input(operands->graph, group, (NodeInput){inputs[i].node, keys[i], (uint8_t)i});
        LIST_ADD(arena, fields,
                 (Field){inputs[i].name, type_holding(arena, KIND_BAG, inputs[i].node->type)});
    }
    group->type = type_tuple(arena, fields.items, fields.count);
    return group;
}

Node *plan_group(Operands *operands)
{
    static const char *const strategies[] = {"collected", "merge", "regular", NULL};
    Arena *arena = operands->scope.arena;
    const AstRelation *ast = operands->ast;
    if (operands->input_count > KEY_MOST_TAGS) {
        error_at(operands->scope.error, ast->span, "COGROUP has more inputs than the limit of %d",
                 KEY_MOST_TAGS);
        return NULL;
    }
    const Expr **keys = check_strategy(operands, strategies) ? bind_keys(operands) : NULL;
    if (!keys)
        return NULL;
    Node *node = plan_group_node(operands, operands->inputs, keys, operands->input_count);
    Scope scope = scope_new(operands->scope.planner, node->type, operands->scope.error);
    for (size_t i = 0; i < operands->input_count; i++) {
        if (!ast->inputs.items[i].inner)
            continue;
        Term bag = term_of_field(arena, scope.row, 1 + i);
        const Expr *is_empty =
            bind_call(&scope, "org.apache.pig.builtin.IsEmpty", (Terms){&bag, 1}, ast->span).expr;
        node = node_filter(operands->graph, ast->span, node,
                           expr_unary(arena, EXPR_NOT, type_of(KIND_BOOLEAN), is_empty));
    }
    return node;
}

bool check_padded_input(const Operands *operands, size_t input)
{
    if (operands->inputs[input].node->type->kind != KIND_OPEN_TUPLE)
        return true;
    error_at(operands->scope.error, operands->ast->inputs.items[input].relation->span,
             "an outer join fills this side with nulls, so it needs a schema");
    return error_hint(operands->scope.error, "Name its fields with AS.");
}

static bool check_outer(const Operands *operands)
{
    const AstInput *inputs = operands->ast->inputs.items;
    Error *error = operands->scope.error;
    if (operands->input_count > 2 && (inputs[0].kept || inputs[1].kept))
        return error_at(error, operands->ast->span, "an outer join takes exactly two inputs");
    return (!inputs[1].kept || check_padded_input(operands, 0)) &&
           (!inputs[0].kept || check_padded_input(operands, 1));
}

/* Joins two at a time, so the rows nest to the left: ((a, b), c). */
Node *plan_join(Operands *operands)
{
    static const char *const strategies[] = {
        "replicated", "repl", "merge", "merge-sparse", "hash", "default", "skewed", "bloom", NULL};
    static const char *const map_side[] = {"replicated", "repl", "merge", "merge-sparse", NULL};
    Arena *arena = operands->scope.arena;
    const AstRelation *ast = operands->ast;
    const Expr **keys =
        check_strategy(operands, strategies) && check_outer(operands) ? bind_keys(operands) : NULL;
    if (!keys)
        return NULL;
    Node *left = operands->inputs[0].node;
    const Expr *left_keys = keys[0];
    for (size_t i = 1; i < operands->input_count; i++) {
        Node *join = node_join(
            operands->graph, ast->span,
            (NodeInput){left, left_keys, .kept = ast->inputs.items[i - 1].kept},
            (NodeInput){operands->inputs[i].node, keys[i], .kept = ast->inputs.items[i].kept});
        join->has_fixed_side = ast->name && is_one_of(ast->name, map_side);
        join->shuffled = !join->has_fixed_side || left->shuffled;
        join->parallel = join->has_fixed_side ? left->parallel : ast->parallel;
        left_keys =
            expr_substitute(arena, keys[i], expr_field(arena, node_row(operands->graph, join), 1));
        left = join;
    }
    const Expr **rows = NEW_ARRAY(arena, const Expr *, operands->input_count),
               *rest = node_row(operands->graph, left);
    for (size_t i = operands->input_count - 1; i; i--, rest = expr_field(arena, rest, 0))
        rows[i] = expr_field(arena, rest, 1);
    rows[0] = rest;
    Terms fields = {0};
    for (size_t i = 0; i < operands->input_count; i++)
        terms_add_fields(arena, &fields, rows[i],
                         operands->inputs[i].name ? operands->inputs[i].name
                                                  : arena_printf(arena, "1-%zu", i + 1));
    return node_project(operands->graph, ast->span, left, terms_tuple(arena, &fields));
}
