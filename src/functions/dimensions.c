/* The combinations of keys that CUBE and ROLLUP group by, as bags. */
#include "functions/shapes.h"

#include "data/nested.h"
#include "data/value.h"

enum { MOST_CUBE_DIMENSIONS = 16 };

/* Only a field that can hold text takes the words below. DEFINE's marker makes all fields such. */
typedef struct {
    Value unknown, total; /* for a null key, and for a dimension that is left out */
    bool is_cube;
} Dimensions;

static bool holds_text(Kind kind) { return kind_is_text(kind) || kind == KIND_ANY; }

static bool bind_dimensions(Binding *binding, bool is_cube)
{
    Arena *arena = binding->arena;
    if (is_cube && binding->arg_count > MOST_CUBE_DIMENSIONS)
        return error_set(binding->error, "CubeDimensions is past the limit of %d dimensions",
                         MOST_CUBE_DIMENSIONS);
    Dimensions dimensions = {value_text(KIND_CHARARRAY, str_copy(arena, str_of("unknown"))),
                             .is_cube = is_cube};
    if (binding->option_count)
        dimensions.total = value_text(KIND_CHARARRAY, str_copy(arena, str_of(binding->options[0])));
    Field *fields = NEW_ARRAY(arena, Field, binding->arg_count);
    for (size_t i = 0; i < binding->arg_count; i++) {
        Argument *arg = &binding->args[i];
        if (arg->is_rest_of_row)
            return error_set(binding->error, "%s needs a schema to take all fields of a row",
                             binding->bound.function->name);
        if (binding->option_count && !holds_text(arg->type->kind))
            arg->type = type_of(KIND_ANY);
        fields[i] = (Field){arg->name, arg->type};
    }
    binding->bound.data = CLONE(arena, &dimensions);
    binding->bound.result =
        type_holding(arena, KIND_BAG, type_tuple(arena, fields, binding->arg_count));
    binding->bound.result_name = "dimensions";
    return true;
}

static bool bind_cube(Binding *binding) { return bind_dimensions(binding, true); }
static bool bind_rollup(Binding *binding) { return bind_dimensions(binding, false); }

static bool combine_dimensions(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Dimensions *dimensions = call->bound->data;
    const Type *tuple = call->bound->result->element;
    size_t width = call->arg_count, count = call->row_count;
    size_t size = dimensions->is_cube ? (size_t)1 << width : width + 1, total = size * count;
    if (!check_tuple_count(call->context, total))
        return false;
    out->children[0] = vector_tuple(arena, NULL, width, total);
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, total);
    for (size_t field = 0; field < width; field++) {
        const Type *type = tuple->fields[field].type;
        Value words[] = {holds_text(type->kind) ? dimensions->unknown : (Value){0},
                         dimensions->total};
        Vector *keys = call->args[field],
               *sources[] = {keys, vector_of_values(arena, type, words, 2)};
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < size; j++) {
                bool is_left_out =
                    dimensions->is_cube ? j >> (width - 1 - field) & 1 : field + j >= width;
                rows[i * size + j] = (uint32_t)(is_left_out      ? count + 1
                                                : keys->valid[i] ? i
                                                                 : count);
            }
        }
        out->children[0]->children[field] =
            vector_take(arena, vector_concat(arena, sources, 2), rows, total);
    }
    for (size_t i = 0; i < count; i++)
        out->ranges[i] = (Range){(uint32_t)(i * size), (uint32_t)size};
    return true;
}

const Function dimension_functions[] = {
    {"CubeDimensions", "(any, any...) -> ?", combine_dimensions,
     FUNCTION_SEES_NULLS | FUNCTION_TAKES_OPTIONS,
     "A bag of the keys with every choice of them replaced by null, or by the marker that DEFINE "
     "gives.",
     bind_cube},
    {"RollupDimensions", "(any, any...) -> ?", combine_dimensions,
     FUNCTION_SEES_NULLS | FUNCTION_TAKES_OPTIONS,
     "A bag of the keys with ever more of the last ones replaced by null, or by the marker that "
     "DEFINE gives.",
     bind_rollup},
    {.summary = "Cubes"},
};
