/* .NET's string methods and SQL's own functions, each spelled out in Pig Latin. */
#include "plan/select.h"

#include "syntax/parser.h"

#define BUILTIN "org.apache.pig.builtin."
/* The text with a backslash before each sign, so that REPLACE takes it as it is. */
#define QUOTED(text) BUILTIN "REPLACE(" text ", '\\\\p{Punct}', '\\\\\\\\$0')"

/* $0 is the receiver. */
static const struct {
    const char *name, *parameters;
    size_t arg_count;
    const char *meaning;
} methods[] = {
    {"Length", "", 0, "(int)" BUILTIN "SIZE($0)"},
    {"Trim", "()", 0, BUILTIN "TRIM($0)"},
    {"ToUpper", "()", 0, BUILTIN "UPPER($0)"},
    {"ToLower", "()", 0, BUILTIN "LOWER($0)"},
    {"Substring", "(start)", 1, BUILTIN "SUBSTRING($0, (int)$1, 2147483647)"},
    {"Substring", "(start, length)", 2, BUILTIN "SUBSTRING($0, (int)$1, (int)$1 + (int)$2)"},
    {"IndexOf", "(text)", 1, BUILTIN "INDEXOF($0, $1)"},
    {"IndexOf", "(text, start)", 2, BUILTIN "INDEXOF($0, $1, (int)$2)"},
    {"StartsWith", "(text)", 1, BUILTIN "STARTSWITH($0, $1)"},
    {"EndsWith", "(text)", 1, BUILTIN "ENDSWITH($0, $1)"},
    {"Contains", "(text)", 1, BUILTIN "INDEXOF($0, $1) >= 0"},
    {"Replace", "(old, new)", 2,
     "$2 IS NULL ? null : " BUILTIN
     "REPLACE($0, ($1 == '' ? '(?!)' : " QUOTED("$1") "), " QUOTED("$2") ")"},
};

/* Binds `meaning` with the arguments as its fields. All of it has the place of the call. */
static Term expand(const Scope *outer, const char *meaning, Terms args, Span span)
{
    Arena *arena = outer->arena;
    SourceBuilder builder = {.arena = arena};
    source_replace(&builder, span, str_of(meaning));
    Parser parser = parser_start(arena, source_finish(&builder, span.source->name), outer->error);
    for (size_t i = 0; i < args.count; i++)
        args.items[i].expr = expr_shared(arena, args.items[i].expr);
    Scope scope = {outer->planner, arena, outer->error, terms_parts(arena, &args)};
    return (Term){bind_term(&scope, parse_expression(&parser)).expr};
}

bool is_method(const char *name)
{
    for (size_t i = 0; i < LENGTH(methods); i++)
        if (strcmp(methods[i].name, name) == 0)
            return true;
    return false;
}

static Term fail_method(Scope *scope, const char *name, size_t arg_count, Span span)
{
    Suggestion suggestion = {.typed = name};
    Buffer forms = {0};
    bool known = is_method(name);
    for (size_t i = 0; i < LENGTH(methods); i++) {
        suggestion_offer(&suggestion, methods[i].name);
        buffer_printf(&forms, "%s%s%s", i ? ", " : "", methods[i].name, methods[i].parameters);
    }
    if (known)
        error_at(scope->error, span, "%s does not take %zu argument%s", name, arg_count,
                 arg_count == 1 ? "" : "s");
    else
        error_at(scope->error, span, "a string has no method named %s", name);
    error_hint(scope->error, "Strings have %s.", buffer_finish(&forms, scope->arena).data);
    if (!known)
        error_suggest(scope->error, &suggestion);
    return (Term){0};
}

Term bind_method(Scope *scope, const char *name, Terms args, Span span)
{
    const Type *type = args.items[0].expr->type;
    if (type->kind != KIND_CHARARRAY && !kind_is_untyped(type->kind)) {
        error_at(scope->error, span, "only strings have methods such as %s, and this is %s", name,
                 type_text(scope->arena, type));
        return (Term){0};
    }
    if (!(args.items[0].expr = bind_implicit_cast(scope, args.items[0], type_of(KIND_CHARARRAY))))
        return (Term){0};
    for (size_t i = 0; i < LENGTH(methods); i++)
        if (strcmp(methods[i].name, name) == 0 && methods[i].arg_count + 1 == args.count)
            return expand(scope, methods[i].meaning, args, span);
    return fail_method(scope, name, args.count - 1, span);
}

const Expr *bind_joined_texts(Scope *scope, Term left, Term right, Span span)
{
    return expand(scope, BUILTIN "CONCAT((chararray)$0, (chararray)$1)",
                  (Terms){(Term[]){left, right}, 2}, span)
        .expr;
}

bool bind_sql_function(Scope *scope, const char *name, Terms args, Span span, Term *term)
{
    if (strcmp(name, "NULLIF") == 0 && args.count == 2) {
        *term = expand(scope, "($0 IS NULL OR $1 IS NULL OR $0 != $1) ? $0 : null", args, span);
        return true;
    }
    if (strcmp(name, "COALESCE") != 0 || !args.count)
        return false;
    *term = (Term){args.items[args.count - 1].expr};
    for (size_t i = args.count - 1; i-- && term->expr;)
        *term =
            expand(scope, "$0 IS NULL ? $1 : $0", (Terms){(Term[]){args.items[i], *term}, 2}, span);
    return true;
}
