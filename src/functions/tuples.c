/* Functions of the fields of a row. */
#include "functions/shapes.h"

#include "functions/regex.h"

static bool bind_arity(Binding *binding)
{
    bool *is_rest = NEW_ARRAY(binding->arena, bool, binding->arg_count);
    for (size_t i = 0; i < binding->arg_count; i++)
        is_rest[i] = binding->args[i].is_rest_of_row;
    binding->bound.data = is_rest;
    return true;
}

static bool arity(Call *call, Vector *out)
{
    const bool *is_rest = call->bound->data;
    memset(out->ints, 0, call->row_count * sizeof *out->ints);
    for (size_t arg = 0; arg < call->arg_count; arg++)
        for (size_t i = 0; i < call->row_count; i++)
            out->ints[i] += is_rest[arg] ? (int32_t)call->args[arg]->ranges[i].size : 1;
    return true;
}

/* Whether the name starts with the pattern or matches it. */
static bool test_name(Binding *binding, const Regex *regex, const char *name, uint8_t *is_named)
{
    Str text = str_copy(binding->arena, str_of(name ? name : ""));
    *is_named = str_starts_with(text, binding->options[0]);
    Context context = {binding->arena, binding->arena, binding->error, binding->settings};
    return *is_named || !regex || regex_match_rows(&context, regex, &text, 1, (Matches){is_named});
}

static bool bind_pluck(Binding *binding)
{
    Arena *arena = binding->arena;
    if (!binding->option_count || binding->option_count > 2)
        return error_set(binding->error, "PluckTuple needs a prefix or a pattern in DEFINE");
    bool keeps_named =
        binding->option_count < 2 || str_is_ignoring_case(str_of(binding->options[1]), "true");
    /* A prefix need not be a well-formed pattern. */
    const Regex *regex = regex_compile(arena, str_copy(arena, str_of(binding->options[0])),
                                       REGEX_WHOLE, NEW(arena, Error));
    size_t *kept = NEW_ARRAY(arena, size_t, binding->arg_count);
    Fields fields = {0};
    for (size_t i = 0; i < binding->arg_count; i++) {
        const Argument *arg = &binding->args[i];
        uint8_t is_named;
        if (arg->is_rest_of_row)
            return error_set(binding->error,
                             "PluckTuple needs a schema, since it chooses fields by name");
        if (!test_name(binding, regex, arg->name, &is_named))
            return false;
        if (is_named == keeps_named) {
            kept[fields.count] = i;
            LIST_ADD(arena, fields, (Field){arg->name, arg->type});
        }
    }
    binding->bound.data = kept;
    binding->bound.result = type_tuple(arena, fields.items, fields.count);
    binding->bound.result_name = "plucked";
    return true;
}

static bool pluck(Call *call, Vector *out)
{
    const size_t *kept = call->bound->data;
    for (size_t i = 0; i < out->child_count; i++)
        out->children[i] = call->args[kept[i]];
    return true;
}

/* With 'lazy', numbers widen and untyped values take the type of the others. */
static bool bind_coalesce(Binding *binding)
{
    bool is_lazy = binding->option_count && strcmp(binding->options[0], "lazy") == 0;
    if (binding->option_count && !is_lazy && strcmp(binding->options[0], "strict") != 0)
        return error_set(binding->error,
                         "the option of Coalesce must be 'strict' or 'lazy', not '%s'",
                         binding->options[0]);
    const Type *type = binding->args[0].type;
    for (size_t i = 1; i < binding->arg_count; i++) {
        const Type *next = binding->args[i].type, *shared = shared_type(type, next);
        bool untyped = kind_is_untyped(type->kind), next_untyped = kind_is_untyped(next->kind);
        if (shared || (untyped && next_untyped)) {
            type = shared ? shared : type_of(KIND_ANY);
        } else if (is_lazy && (untyped || next_untyped)) {
            type = untyped ? next : type;
        } else if (is_lazy && kind_is_number(type->kind) && kind_is_number(next->kind)) {
            type = type->kind < next->kind ? next : type;
        } else {
            error_set(binding->error, "Coalesce needs values of one type, not %s and %s",
                      type_text(binding->arena, type), type_text(binding->arena, next));
            return error_hint(binding->error,
                              "Cast them, or DEFINE it with 'lazy' to widen numbers.");
        }
    }
    for (size_t i = 0; i < binding->arg_count; i++)
        binding->args[i].type = type;
    binding->bound.result = type;
    binding->bound.result_name = "item";
    return true;
}

static bool coalesce(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    size_t count = call->row_count, used = 1;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        size_t arg = 0;
        while (arg + 1 < call->arg_count && !call->args[arg]->valid[i])
            arg++;
        rows[i] = (uint32_t)(arg * count + i);
        used = MAX(used, arg + 1);
    }
    *out = used == 1 ? *call->args[0]
                     : *vector_take(arena, vector_concat(arena, call->args, used), rows, count);
    return true;
}

const Function tuple_functions[] = {
    {"ARITY", "(any...) -> int", arity, FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS,
     "The number of its arguments, so `ARITY(*)` is the number of fields in the row.", bind_arity},
    {"PluckTuple", "(any...) -> ?", pluck,
     FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "A tuple of the fields whose names start with or match what DEFINE gives; of the others if it "
     "adds `'false'`.",
     bind_pluck},
    {DATAFU "util.Coalesce", "(any, any...) -> ?", coalesce,
     FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "The first argument that is not null. They must be of one type, unless DEFINE gives `'lazy'`.",
     bind_coalesce},
    {.summary = "Rows"},
};
