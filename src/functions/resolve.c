/* Reads signatures, and chooses the overload that needs the least converting. */
#include "functions/function.h"

#include "syntax/parser.h"

enum { COST_UNTYPED = 10, COST_ANY = 100, NO_FIT = 1 << 20 };

typedef struct Parameter Parameter;
typedef LIST(Parameter) Parameters;

struct Parameter {
    Kind kind; /* KIND_ANY for `any` */
    bool optional, repeats;
    bool lists_fields, has_more_fields; /* of a bag */
    Parameters fields;
};

static bool take(const char **c, const char *text)
{
    *c += strspn(*c, ", ");
    if (!str_starts_with(str_of(*c), text))
        return false;
    *c += strlen(text);
    return true;
}

static Parameter read_parameter(Arena *arena, const char **c)
{
    Parameter parameter = {.kind = KIND_BAG, .lists_fields = take(c, "{")};
    if (parameter.lists_fields) {
        while (!take(c, "}")) {
            if (take(c, "..."))
                parameter.has_more_fields = true;
            else
                LIST_ADD(arena, parameter.fields, read_parameter(arena, c));
        }
    } else {
        Str word = {*c, strspn(*c, "abcdefghijklmnopqrstuvwxyz")};
        parameter.kind = str_is(word, "any") ? KIND_ANY : kind_named(word);
        assert(parameter.kind != KIND_NULL);
        *c += word.size;
    }
    parameter.repeats = **c == '.' && take(c, "...");
    parameter.optional = parameter.repeats || take(c, "?");
    return parameter;
}

static Parameters read_parameters(Arena *arena, const char *signature)
{
    Parameters parameters = {0};
    for (const char *c = signature + 1; !take(&c, ")");)
        LIST_ADD(arena, parameters, read_parameter(arena, &c));
    return parameters;
}

static int fit(Arena *arena, const Parameter *parameter, const Type **type);

/* Sets `*inputs` to the listed fields, with the types that they are to be cast to. */
static int fit_fields(Arena *arena, const Parameter *bag, const Type *tuple, const Type **inputs)
{
    size_t count = bag->fields.count;
    if (tuple->kind == KIND_TUPLE &&
        (tuple->field_count < count || (tuple->field_count > count && !bag->has_more_fields)))
        return NO_FIT;
    Field *fields = NEW_ZEROS(arena, Field, count);
    int cost = 0;
    for (size_t i = 0; i < count; i++) {
        if (tuple->kind == KIND_TUPLE)
            fields[i] = tuple->fields[i];
        else
            fields[i].type = type_of(tuple->element->kind == KIND_BYTES ? KIND_BYTES : KIND_ANY);
        cost += fit(arena, &bag->fields.items[i], &fields[i].type);
    }
    *inputs = type_tuple(arena, fields, count);
    return cost;
}

/* Returns the cost, and changes `*type` to the one that the argument is to be cast to. */
static int fit(Arena *arena, const Parameter *parameter, const Type **type)
{
    Kind from = (*type)->kind, to = parameter->kind;
    if (to == KIND_ANY)
        return COST_ANY;
    if (kind_is_untyped(from)) {
        const Type *element = type_of(from == KIND_BYTES ? KIND_BYTES : KIND_ANY);
        const Type *tuple = type_holding(arena, KIND_OPEN_TUPLE, element);
        *type = to == KIND_TUPLE      ? tuple
                : kind_is_complex(to) ? type_holding(arena, to, to == KIND_BAG ? tuple : element)
                                      : type_of(to);
        return to == KIND_BYTES ? 0 : COST_UNTYPED;
    }
    if (kind_is_number(from) && from < to && to <= KIND_DOUBLE) {
        *type = type_of(to);
        return (int)(to - from);
    }
    return from == to || (kind_is_tuple(from) && to == KIND_TUPLE) ? 0 : NO_FIT;
}

/* Changes the binding's arguments to fit, as far as they do. */
static int fit_all(const Function *function, Binding *binding)
{
    Parameters parameters = read_parameters(binding->arena, function->signature);
    size_t next = 0;
    int cost = 0;
    for (size_t i = 0; i < binding->arg_count && cost < NO_FIT; i++) {
        if (next == parameters.count)
            return NO_FIT;
        const Parameter *parameter = &parameters.items[next];
        const Type **type = &binding->args[i].type;
        next += !parameter->repeats;
        cost += fit(binding->arena, parameter, type);
        if (cost >= NO_FIT || !parameter->lists_fields)
            continue;
        cost += fit_fields(binding->arena, parameter, (*type)->element, &binding->inputs);
        if (cost < NO_FIT && !function->aggregate && !parameter->has_more_fields)
            *type = type_holding(binding->arena, KIND_BAG, binding->inputs);
    }
    return next < parameters.count && !parameters.items[next].optional ? NO_FIT : cost;
}

static bool fail_overloads(const Function *const *families, const char *name,
                           const Binding *binding, bool ambiguous)
{
    Buffer given = {0}, forms = {0};
    bool wants_bag = false, has_bag = false;
    for (size_t i = 0; i < binding->arg_count; i++) {
        buffer_printf(&given, "%s%s", i ? ", " : "",
                      type_text(binding->arena, binding->args[i].type));
        has_bag |= binding->args[i].type->kind == KIND_BAG;
    }
    for (; *families; families++) {
        for (const Function *row = *families; row->name; row++) {
            if (strcmp(row->name, name) != 0)
                continue;
            buffer_printf(&forms, "\n    %s%s", name, row->signature);
            wants_bag |= row->aggregate != NULL;
        }
    }
    error_set(binding->error,
              ambiguous ? "more than one form of %s takes (%.*s)" : "%s does not take (%.*s)", name,
              STR_ARGS(buffer_str(&given)));
    error_hint(binding->error, "%sIts forms are:%.*s",
               ambiguous ? "Cast the untyped arguments. "
               : wants_bag && !has_bag
                   ? "It works on a bag, so GROUP the relation first, by a key or ALL. "
                   : "",
               STR_ARGS(buffer_str(&forms)));
    buffer_free(&given);
    buffer_free(&forms);
    return false;
}

static bool fail_unknown(const Function *const *families, const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    for (; *families; families++)
        for (const Function *row = *families; row->name; row++)
            suggestion_offer(&suggestion, row->name);
    error_set(error, "there is no function named %s", name);
    error->lacks_function = true;
    return error_suggest(error, &suggestion);
}

/* Leaves `*type` alone if the `bind` hook is to set it. */
static bool read_result(Arena *arena, const Function *function, const Type **type, Error *error)
{
    const char *arrow = strstr(function->signature, ") -> ");
    if (!arrow)
        return error_set(error, "the signature of %s has no result", function->name);
    const char *result = arrow + strlen(") -> ");
    return *result == '?' || (*type = parse_type_text(arena, result, error));
}

bool function_check_signature(Arena *arena, const Function *function, Error *error)
{
    const Type *result;
    read_parameters(arena, function->signature);
    return read_result(arena, function, &result, error);
}

static bool finish_binding(const Function *function, Binding *binding)
{
    fit_all(function, binding);
    if (binding->option_count && !(function->flags & FUNCTION_TAKES_OPTIONS))
        return error_set(binding->error, "%s takes no options in DEFINE", function->name);
    binding->bound =
        (BoundFunction){.function = function,
                        .state_bytes = function->aggregate ? function->aggregate->state_bytes : 0};
    if (!read_result(binding->arena, function, &binding->bound.result, binding->error))
        return false;
    return !function->bind || function->bind(binding);
}

static const char *short_name(const char *name)
{
    static const char package[] = "org.apache.pig.builtin.";
    return name + (str_starts_with(str_of(name), package) ? strlen(package) : 0);
}

static bool hides(const Function *family, const char *name)
{
    for (; family->name && family->flags & FUNCTION_HIDES; family++)
        if (strcmp(family->name, name) == 0)
            return true;
    return false;
}

/* The families in which to look for `*name`, which loses its package. */
static const Function *const *families_for(Arena *arena, const Function *const *families,
                                           const char **name)
{
    const char *given = *name;
    *name = short_name(given);
    if (!hides(families[0], given))
        return *name == given ? families : builtin_families;
    const Function *const own[] = {families[0], NULL};
    return arena_copy(arena, own, sizeof own);
}

FunctionKind function_kind(Arena *arena, const Function *const *families, const char *name)
{
    FunctionKind kind = FUNCTION_IS_UNKNOWN;
    for (families = families_for(arena, families, &name); *families; families++)
        for (const Function *row = *families; row->name && kind != FUNCTION_IS_PLAIN; row++)
            if (strcmp(row->name, name) == 0)
                kind = row->aggregate ? FUNCTION_IS_AGGREGATE : FUNCTION_IS_PLAIN;
    return kind;
}

bool function_resolve(const Function *const *families, const char *name, Binding *binding)
{
    families = families_for(binding->arena, families, &name);
    bool known = false, tied = false, has_null = false, has_type = false;
    for (size_t i = 0; i < binding->arg_count; i++) {
        has_null |= binding->args[i].type->kind == KIND_NULL;
        has_type |= !kind_is_untyped(binding->args[i].type->kind);
    }
    const Function *best = NULL;
    int best_cost = 0;
    for (const Function *const *family = families; *family; family++) {
        for (const Function *row = *family; row->name; row++) {
            if (strcmp(row->name, name) != 0)
                continue;
            known = true;
            Binding trial = *binding;
            trial.args = arena_copy(binding->arena, binding->args,
                                    binding->arg_count * sizeof *binding->args);
            int cost = fit_all(row, &trial);
            if (cost >= NO_FIT || (row->flags & FUNCTION_NEEDS_A_TYPE && !has_type))
                continue;
            cost = 2 * cost - !!(row->flags & FUNCTION_PREFERRED);
            if (!best || cost < best_cost) {
                best = row;
                best_cost = cost;
                tied = false;
            } else if (cost == best_cost) {
                tied = !has_null;
            }
        }
    }
    if (!known)
        return fail_unknown(families, name, binding->error);
    return best && !tied ? finish_binding(best, binding)
                         : fail_overloads(families, name, binding, tied);
}
