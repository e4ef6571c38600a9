#include "syntax/parameters.h"

#include "syntax/lexer.h"

/* The name that `text` starts with, which may be empty: _*[A-Za-z][A-Za-z0-9_]* */
static Str leading_name(const char *text)
{
    const char *end = text + strspn(text, "_");
    if (!is_letter(*end))
        return (Str){text, 0};
    while (is_word_character(*end))
        end++;
    return str_between(text, end);
}

bool parameters_assign(Arena *arena, Parameters *parameters, const char *assignment, Error *error)
{
    Str name = leading_name(assignment);
    const char *equals = str_end(name) + strspn(str_end(name), " ");
    if (!name.size || *equals != '=')
        return error_set(error, "a parameter is given as name=value, not as '%s'", assignment);
    Str value = str_trim(str_of(equals + 1));
    if (value.size >= 2 && strchr("'\"", value.data[0]) &&
        value.data[value.size - 1] == value.data[0])
        value = (Str){value.data + 1, value.size - 2};
    LIST_ADD(arena, *parameters, (Parameter){str_to_c(arena, name), str_to_c(arena, value)});
    return true;
}

typedef struct {
    SourceBuilder builder;
    const Source *source;
    const Parameters *parameters;
    Error *error;
    size_t copied; /* the text before this offset is done */
} Substitution;

static void replace(Substitution *state, Span span, Str text)
{
    source_copy(&state->builder, span_of(state->source, state->copied, span.offset));
    source_replace(&state->builder, span, text);
    state->copied = span.offset + span.size;
}

/* Escapes in the value keep their meaning, as in Pig. Whatever would end the string gets one. */
static Str quoted(Arena *arena, const char *value)
{
    Buffer text = {0};
    for (const char *c = value; *c; c++) {
        if (*c == '\\' && c[1] && c[1] != '\n' && c[1] != '\r')
            buffer_add_byte(&text, *c++);
        else if (strchr("'\\\n\r", *c))
            buffer_add_byte(&text, '\\');
        buffer_add_byte(&text, *c == '\n' ? 'n' : *c == '\r' ? 'r' : *c);
    }
    return buffer_finish(&text, arena);
}

static bool substitute_at(Substitution *state, size_t offset, bool in_string)
{
    const char *dollar = state->source->text.data + offset;
    size_t braces = dollar[1] == '{';
    Str name = leading_name(dollar + 1 + braces);
    if (!name.size || (braces && *str_end(name) != '}'))
        return true;
    Span span = span_of(state->source, offset, offset + 1 + name.size + 2 * braces);
    Suggestion suggestion = {.typed = str_to_c(state->builder.arena, name)};
    for (size_t i = state->parameters->count; i--;) {
        Parameter parameter = state->parameters->items[i];
        if (str_is(name, parameter.name)) {
            replace(state, span,
                    in_string ? quoted(state->builder.arena, parameter.value)
                              : str_of(parameter.value));
            return true;
        }
        suggestion_offer(&suggestion, parameter.name);
    }
    error_at(state->error, span, "the parameter %s has no value", suggestion.typed);
    error_hint(state->error, "Give it one with -p %s=VALUE, or write \\$ for a plain dollar sign.",
               suggestion.typed);
    return error_suggest(state->error, &suggestion);
}

const Source *parameters_substitute(Arena *arena, const Source *source,
                                    const Parameters *parameters, Error *error)
{
    Substitution state = {
        .builder = {.arena = arena}, .source = source, .parameters = parameters, .error = error};
    const char *text = source->text.data;
    for (Token token = token_at(source, 0); token.kind != TOKEN_END; token = token_after(token)) {
        for (size_t at = MAX(token.span.offset, state.copied); at < token_end(token); at++) {
            if (text[at] == '$' && at && text[at - 1] == '\\') {
                replace(&state, span_of(source, at - 1, at), STR_EMPTY);
            } else if (text[at] == '$' && !substitute_at(&state, at, token.kind == TOKEN_STRING)) {
                buffer_free(&state.builder.text);
                return NULL;
            }
        }
    }
    source_copy(&state.builder, span_of(source, state.copied, source->text.size));
    return source_finish(&state.builder, source->name);
}
