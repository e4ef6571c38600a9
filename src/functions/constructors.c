/* Making tuples, bags and maps. The planner builds (a, b) and TOTUPLE itself where it can. */
#include "functions/function.h"

#include "data/cast.h"
#include "data/map_text.h"
#include "data/nested.h"
#include "data/value.h"
#include "functions/shapes.h"

static const Type *as_tuple(Arena *arena, const Type *type)
{
    return kind_is_tuple(type->kind) ? type : type_tuple(arena, &(Field){NULL, type}, 1);
}

/* ---- TOBAG of fields without a schema, whose number differs from row to row ---- */

static bool bind_bag_of_fields(Binding *binding)
{
    Arena *arena = binding->arena;
    const Type *field = type_of(KIND_NULL);
    for (size_t i = 0; i < binding->arg_count; i++) {
        const Argument *arg = &binding->args[i];
        field = shared_type(field, arg->is_rest_of_row ? arg->type->element : arg->type);
    }
    field = field && field->kind == KIND_BYTES ? field : type_of(KIND_ANY);
    for (size_t i = 0; i < binding->arg_count; i++)
        binding->args[i].type =
            binding->args[i].is_rest_of_row ? type_holding(arena, KIND_OPEN_TUPLE, field) : field;
    binding->bound.data = field;
    binding->bound.result =
        field->kind == KIND_BYTES ? type_bag_of(arena, NULL, field) : type_of(KIND_BAG);
    return true;
}

static bool fields_to_bag(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    Vector **runs = NEW_ARRAY(arena, Vector *, call->arg_count);
    for (size_t i = 0; i < call->arg_count; i++)
        runs[i] =
            call->args[i]->kind == KIND_OPEN_TUPLE
                ? call->args[i]
                : list_of_columns(arena, KIND_OPEN_TUPLE, &call->args[i], 1, call->row_count, NULL);
    const Vector *rows = open_tuples_join(arena, runs, call->arg_count);
    Vector *fields = rows->children[0];
    out->ranges = rows->ranges;
    if (fields->kind == KIND_BYTES) {
        out->children[0] = vector_tuple(arena, &fields, 1, fields->count);
        return true;
    }
    Value *tuples = NEW_ARRAY(arena, Value, fields->count);
    for (size_t i = 0; i < fields->count; i++) {
        const Value *field = &fields->values[i];
        tuples[i] = field->kind == KIND_TUPLE ? *field : value_list(KIND_TUPLE, field, 1);
    }
    out->children[0] = vector_of_values(arena, call->bound->result->element, tuples, fields->count);
    return true;
}

/* ---- Bags, maps and tuples of a known number of values ---- */

static bool bind_bag(Binding *binding)
{
    Arena *arena = binding->arena;
    const Type *tuple = type_holding(arena, KIND_OPEN_TUPLE, type_of(KIND_NULL));
    for (size_t i = 0; i < binding->arg_count; i++) {
        if (binding->args[i].is_rest_of_row)
            return bind_bag_of_fields(binding);
        const Type *next = as_tuple(arena, binding->args[i].type);
        tuple = i ? shared_tuple(arena, tuple, next) : next;
    }
    binding->bound.result = type_holding(arena, KIND_BAG, tuple);
    return true;
}

static bool to_bag(Call *call, Vector *out)
{
    if (call->bound->data)
        return fields_to_bag(call, out);
    Arena *arena = call->context->arena;
    const Type *type = call->bound->result->element;
    Vector **tuples = NEW_ARRAY(arena, Vector *, call->arg_count);
    for (size_t i = 0; i < call->arg_count; i++) {
        Vector *tuple = kind_is_tuple(call->args[i]->kind)
                            ? call->args[i]
                            : vector_tuple(arena, &call->args[i], 1, call->row_count);
        if (!(tuples[i] = cast_vector(call->context, tuple, type)))
            return false;
        tuples[i] = CLONE(arena, tuples[i]); /* A bag holds no null tuple, but one of nulls. */
        tuples[i]->valid = out->valid;
    }
    *out = *list_of_columns(arena, KIND_BAG, tuples, call->arg_count, call->row_count,
                            vector_nulls(arena, type, 0));
    return true;
}

static const Cause cause_null_key = {"a map's key is null", "Filter such rows out first."};

static bool finish_maps(Call *call, Vector *maps, Vector *keys, Vector *values)
{
    if (vector_has_nulls(keys))
        return context_fail(call->context, &cause_null_key, (Value){0});
    maps->kind = KIND_MAP;
    maps->children = arena_copy(call->context->arena, (Vector *[]){keys, values}, 2 * sizeof keys);
    maps->child_count = 2;
    map_drop_repeats(call->context->arena, maps);
    return true;
}

static bool bind_map(Binding *binding)
{
    if (binding->arg_count % 2)
        return error_set(binding->error,
                         "TOMAP takes keys and values in turn, and one value is missing");
    const Type *values = type_of(KIND_NULL);
    for (size_t i = 0; i < binding->arg_count; i += 2) {
        if (!kind_is_untyped(binding->args[i].type->kind) &&
            binding->args[i].type->kind != KIND_CHARARRAY)
            return error_set(binding->error, "a map's key must be a chararray, not %s",
                             type_text(binding->arena, binding->args[i].type));
        values = shared_type(values, binding->args[i + 1].type);
    }
    values = values && values->kind != KIND_NULL ? values : type_of(KIND_ANY);
    for (size_t i = 0; i < binding->arg_count; i++)
        binding->args[i].type = i % 2 ? values : type_of(KIND_CHARARRAY);
    binding->bound.result = type_holding(binding->arena, KIND_MAP, values);
    return true;
}

static bool to_map(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    size_t size = call->arg_count / 2;
    Vector **parts = NEW_ARRAY(arena, Vector *, size), *lists[2];
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < size; i++)
            parts[i] = call->args[2 * i + side];
        lists[side] = list_of_columns(arena, KIND_BAG, parts, size, call->row_count,
                                      vector_new(arena, side ? KIND_ANY : KIND_CHARARRAY, 0));
    }
    *out = *lists[0];
    return finish_maps(call, out, lists[0]->children[0], lists[1]->children[0]);
}

static bool bind_map_of_pairs(Binding *binding)
{
    binding->bound.result = type_holding(binding->arena, KIND_MAP, binding->inputs->fields[1].type);
    return true;
}

static bool pairs_to_map(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    *out = *list_compact(arena, call->args[0]);
    out->ranges = arena_copy(arena, out->ranges, out->count * sizeof *out->ranges);
    Vector **fields = out->children[0]->children;
    return finish_maps(call, out, fields[0], fields[1]);
}

static bool bind_tuple(Binding *binding)
{
    Field *fields = NEW_ARRAY(binding->arena, Field, binding->arg_count);
    for (size_t i = 0; i < binding->arg_count; i++)
        fields[i] = (Field){binding->args[i].name, binding->args[i].type};
    binding->bound.result = type_tuple(binding->arena, fields, binding->arg_count);
    return true;
}

static bool to_tuple(Call *call, Vector *out)
{
    out->children = call->args;
    return true;
}

const Function constructor_functions[] = {
    {"TOTUPLE", "(any...) -> ?", to_tuple, FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS,
     "A tuple of the arguments; also written `(a, b)`.", bind_tuple},
    {"TOBAG", "(any...) -> ?", to_bag, FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS,
     "A bag of the arguments, each wrapped in a tuple unless it is one; also written `{a, b}`.",
     bind_bag},
    {"TOMAP", "(any...) -> ?", to_map, FUNCTION_SEES_NULLS,
     "A map of keys and values in turn, or of a bag of pairs; also written `[k, v]`.", bind_map},
    {"TOMAP", "({chararray, any}) -> ?", pairs_to_map, FUNCTION_PREFERRED, NULL, bind_map_of_pairs},
    {.summary = "Making tuples, bags and maps"},
};
