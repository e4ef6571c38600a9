/* Calls of functions and aggregates. */
#include "plan/bind.h"

#include "data/value.h"

/* The tuple of what the aggregate receives, made from a tuple of its bag. */
static const Expr *aggregate_inputs(Scope *scope, const Binding *binding, const Expr *tuple,
                                    Span span)
{
    Arena *arena = scope->arena;
    if (!binding->inputs)
        return expr_tuple(arena, &tuple, NULL, 1);
    const Expr **inputs = NEW_ARRAY(arena, const Expr *, binding->inputs->field_count);
    for (size_t i = 0; i < binding->inputs->field_count; i++) {
        Term field = term_of_field(arena, tuple, i);
        if (binding->bound.function->flags & FUNCTION_TESTS_NULLS)
            inputs[i] =
                expr_unary(arena, EXPR_IS_NULL, type_of(KIND_BOOLEAN), expr_field(arena, tuple, i));
        else
            inputs[i] =
                expr_cast(arena, field.expr, binding->inputs->fields[i].type, span, field.name);
    }
    return expr_tuple(arena, inputs, NULL, binding->inputs->field_count);
}

/* An aggregate takes one bag, so f(b.x, b.y) becomes f(b.(x, y)). Arguments that are no bags are
 * left for the overloads to refuse. */
static bool join_bag_fields(Scope *scope, Terms *args, Span span)
{
    Arena *arena = scope->arena;
    const Expr *bag = NULL;
    Terms fields = {0};
    for (size_t i = 0; i < args->count; i++) {
        const Expr *arg = args->items[i].expr;
        if (arg->type->kind != KIND_BAG)
            return true;
        bool is_mapped = arg->kind == EXPR_BAG_MAP;
        if (bag && !expr_equal(arena, bag, is_mapped ? arg->args[0] : arg))
            return error_at(scope->error, span,
                            "the arguments of an aggregate must be fields of one bag");
        bag = is_mapped ? arg->args[0] : arg;
        terms_add_fields(arena, &fields,
                         is_mapped ? arg->body : expr_row(arena, arg->type->element), NULL);
    }
    *args = (Terms){0};
    LIST_ADD(arena, *args, (Term){expr_map_bag(arena, bag, terms_tuple(arena, &fields), span)});
    return true;
}

static void trace_to_group(const Scope *scope, const Expr *bag, Argument *argument)
{
    for (; bag->kind > EXPR_AGGREGATE; bag = bag->args[0])
        argument->is_sorted |= bag->kind == EXPR_BAG_ORDER;
    argument->is_of_group = scope->reads_groups && bag->type->kind == KIND_BAG &&
                            bag->kind == EXPR_FIELD && bag->index > 0 &&
                            bag->args[0]->kind == EXPR_ROW;
}

Term bind_call(Scope *scope, const char *name, Terms args, Span span)
{
    Arena *arena = scope->arena;
    AstFunction function = planner_find_function(scope->planner, (AstFunction){span, name});
    if (strcmp(function.name, "TOTUPLE") ==
        0) /* so that its fields can be pruned, and may be spread */
        return (Term){terms_tuple(arena, &args)};
    if (args.count > 1 && args.items[0].expr->type->kind == KIND_BAG &&
        function_kind(arena, scope->planner->families, function.name) == FUNCTION_IS_AGGREGATE &&
        !jars_find(scope->planner->jars, function.name, BEFORE_NATIVE) &&
        !join_bag_fields(scope, &args, span))
        return (Term){0};
    Binding binding = {arena,
                       scope->error,
                       scope->planner->settings,
                       function.options.items,
                       function.options.count,
                       NEW_ARRAY(arena, Argument, args.count),
                       args.count,
                       .directory = scope->planner->directory};
    for (size_t i = 0; i < args.count; i++) {
        args.items[i].expr = bind_constant(scope, args.items[i].expr);
        Term arg = args.items[i];
        const Value *constant =
            arg.expr->kind == EXPR_CONSTANT ? vector_values(arena, arg.expr->constant) : NULL;
        binding.args[i] = (Argument){arg.expr->type, arg.name, constant, arg.is_spread};
        trace_to_group(scope, arg.expr, &binding.args[i]);
    }
    if (!planner_resolve(scope->planner, function.name, span, &binding)) {
        error_place(scope->error, span);
        return (Term){0};
    }
    const Expr **exprs = NEW_ARRAY(arena, const Expr *, args.count);
    for (size_t i = 0; i < args.count; i++) {
        exprs[i] = args.items[i].expr;
        if (exprs[i]->type != binding.args[i].type &&
            !(exprs[i] = bind_implicit_cast(scope, args.items[i], binding.args[i].type)))
            return (Term){0};
    }
    Expr call = {EXPR_CALL, binding.bound.result, span,
                 exprs,     args.count,           .function = CLONE(arena, &binding.bound)};
    if (binding.bound.function->aggregate) {
        const Expr *tuple = expr_row(arena, exprs[0]->type->element);
        if (exprs[0]->kind == EXPR_BAG_MAP &&
            !(exprs[0]->flags & EXPR_VOLATILE)) { /* SUM(b.x) makes no bag b.x */
            tuple = exprs[0]->body;
            exprs[0] = exprs[0]->args[0];
        }
        call.kind = EXPR_AGGREGATE;
        call.body = aggregate_inputs(scope, &binding, tuple, span);
    }
    return (Term){expr_new(arena, call), binding.bound.result_name};
}
