#include "syntax/macro.h"

#include "syntax/lexer.h"
#include "syntax/walk.h"

static bool holds(const Strings *names, Str name)
{
    for (size_t i = names->count; i--;)
        if (str_is(name, names->items[i]))
            return true;
    return false;
}

const char *macro_call_alias(const MacroCall *call, Arena *arena, Str name)
{
    if (holds(&call->shared, name) || str_is(name, "@"))
        return str_to_c(arena, name);
    return arena_printf(arena, "macro_%s_%.*s_%zu", call->macro->definition.name, STR_ARGS(name),
                        call->number);
}

/* A name in an expression is an alias only if the body has assigned it. In a::b, each part may be
 * one; after a dot the last part is left alone, as in Pig. */
static const char *inner_name(const MacroCall *call, const char *name, bool follows_dot)
{
    Buffer renamed = {0};
    for (const char *part = name, *end;; part = end + 2) {
        end = strchrnul(part, ':');
        Str word = str_between(part, end);
        if (holds(&call->assigned, word) && (*end || !follows_dot))
            word = str_of(macro_call_alias(call, call->arena, word));
        buffer_printf(&renamed, "%.*s%s", STR_ARGS(word), *end ? "::" : "");
        if (!*end)
            return buffer_finish(&renamed, call->arena).data;
    }
}

static void rename_at(MacroCall *call, Span span, const char **name, const char *renamed)
{
    if (strcmp(*name, renamed) != 0)
        LIST_ADD(call->arena, call->renamings, (Renaming){span, renamed});
    *name = renamed;
}

static void rename_relation(void *context, AstRelation *relation)
{
    MacroCall *call = context;
    if (relation->kind == RELATION_ALIAS)
        rename_at(call, relation->span, &relation->name,
                  macro_call_alias(call, call->arena, str_of(relation->name)));
    for (size_t i = 0; i < relation->select.tables.count; i++) {
        AstTable *table = &relation->select.tables.items[i];
        table->alias = table->alias ? inner_name(call, table->alias, false) : NULL;
    }
    for (size_t i = 0; i < relation->block.count; i++) {
        /* Renamed with its uses, so that it still hides the relation or bag of the same name. */
        const char **alias = &relation->block.items[i].alias;
        rename_at(call, relation->block.items[i].span, alias, inner_name(call, *alias, false));
    }
}

static void rename_expression(void *context, AstExpr *expr, const AstExpr *parent)
{
    bool follows_dot = parent && parent->kind == AST_DOT && parent->args.items[0] != expr;
    if (expr->kind == AST_NAME || expr->kind == AST_ALL_OF)
        rename_at(context, expr->span, &expr->name, inner_name(context, expr->name, follows_dot));
}

static void rename_assigned(MacroCall *call, Span span, const char **alias)
{
    if (!holds(&call->assigned, str_of(*alias)))
        LIST_ADD(call->arena, call->assigned, *alias);
    rename_at(call, span, alias, macro_call_alias(call, call->arena, str_of(*alias)));
}

void macro_call_rename(MacroCall *call, Statement *statement)
{
    call->renamings.count = 0;
    walk_statement(&(Visitor){call, rename_relation, rename_expression}, statement);
    if (statement->kind == STATEMENT_ASSIGN && statement->name)
        rename_assigned(call, statement->span, &statement->name);
    for (size_t i = 0; i < statement->branches.count; i++)
        rename_assigned(call, statement->branches.items[i].span,
                        &statement->branches.items[i].alias);
}

static bool check_count(const Statement *call, const char *verb, const char *noun, size_t wanted,
                        size_t given, Error *error)
{
    return wanted == given ||
           error_at(error, call->span, "the macro %s %s %zu %s%s, but this call has %zu",
                    call->name, verb, wanted, noun, wanted == 1 ? "" : "s", given);
}

static void share(MacroCall *call, const ParameterScope *parameter)
{
    call->parameters = parameter;
    LIST_ADD(call->arena, call->shared, parameter->value.data);
}

bool macro_call_start(MacroCall *call, Macro *macro, MacroCall *outer, Substituter *substituter,
                      const ParameterScope *parameters, const Script *script,
                      const Statement *statement)
{
    Arena *arena = substituter->arena;
    const Statement *definition = &macro->definition;
    if (!check_count(statement, "takes", "argument", definition->words.count,
                     statement->words.count, substituter->error) ||
        !check_count(statement, "returns", "relation", definition->results.count,
                     statement->results.count, substituter->error))
        return false;
    *call = (MacroCall){arena, macro, macro->call_count++, statement->span, parameters};
    for (size_t i = 0; i < statement->words.count; i++) {
        const char *name = str_to_c(arena, span_text(definition->words.items[i]));
        const ParameterScope *argument =
            parameters_bind(substituter, call->parameters, name, script, statement->words.items[i]);
        if (!argument)
            return false;
        Token written = token_at(script->source, statement->words.items[i].offset);
        if (outer && written.kind == TOKEN_WORD)
            argument = parameters_add(arena, call->parameters, name,
                                      str_of(inner_name(outer, argument->value.data, false)));
        share(call, argument);
    }
    for (size_t i = 0; i < statement->results.count; i++) {
        const char *alias = statement->results.items[i];
        if (outer)
            rename_assigned(outer, statement->span, &alias);
        share(call,
              parameters_add(arena, call->parameters, definition->results.items[i], str_of(alias)));
    }
    return true;
}

bool macro_call_finish(const MacroCall *call, Error *error)
{
    const Statement *definition = &call->macro->definition;
    const char *const *aliases = call->shared.items + definition->words.count;
    for (size_t i = 0; i < definition->results.count; i++)
        if (!holds(&call->assigned, str_of(aliases[i])))
            return error_at(error, definition->span, "the macro %s never assigns its result $%s",
                            definition->name, definition->results.items[i]);
    return true;
}
