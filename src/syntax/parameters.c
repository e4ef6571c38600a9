#include "syntax/parameters.h"

#include "syntax/outline.h"

static const char blanks[] = " \t\r\n";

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

static Span span_within(const Source *source, Str part)
{
    size_t offset = (size_t)(part.data - source->text.data);
    return span_of(source, offset, offset + part.size);
}

const ParameterScope *parameters_find(const ParameterScope *parameter, Str name)
{
    while (parameter && !str_is(name, parameter->name))
        parameter = parameter->outer;
    return parameter;
}

static const ParameterScope *push(Arena *arena, ParameterScope parameter)
{
    if (!parameter.value.size && !parameter.marks.count)
        LIST_ADD(arena, parameter.marks, (Mark){MARK_EMPTY, 0, parameter.name});
    return CLONE(arena, &parameter);
}

const ParameterScope *parameters_add(Arena *arena, const ParameterScope *outer, const char *name,
                                     Str value)
{
    return push(arena, (ParameterScope){outer, name, {str_to_c(arena, value), value.size}});
}

const ParameterScope *parameters_add_verbatim(Arena *arena, const ParameterScope *outer,
                                              const char *assignment)
{
    const char *value = strchr(assignment, '=') + 1;
    ParameterScope parameter = {outer, str_to_c(arena, str_between(assignment, value - 1)),
                                str_of(value), .is_verbatim = true};
    size_t word_size = strcspn(value, " \t\r\n;");
    if (value[word_size])
        LIST_ADD(arena, parameter.marks, (Mark){MARK_SPACE, word_size, parameter.name});
    return push(arena, parameter);
}

bool parameters_count_expansion(Substituter *substituter, Span at, size_t bytes)
{
    return (substituter->expanded_bytes += bytes) <= MOST_EXPANDED_BYTES ||
           error_at(substituter->error, at,
                    "parameters and expansions make the script grow past the limit of %d MB",
                    MOST_EXPANDED_BYTES >> 20);
}

/* ---- Replacing names ---- */

typedef struct {
    Substituter *substituter;
    const ParameterScope *parameters;
    const Source *source;
    size_t copied; /* the text before this offset is done */
    SourceBuilder builder;
    Marks marks;
    bool reads_escapes; /* in a command or a quoted value, as in a string */
} Substitution;

static Substitution substitution_start(Substituter *substituter, const ParameterScope *parameters,
                                       Span text)
{
    return (Substitution){substituter, parameters, text.source, text.offset, {substituter->arena}};
}

static void copy_up_to(Substitution *state, size_t offset)
{
    source_copy(&state->builder, span_of(state->source, state->copied, offset));
    state->copied = offset;
}

static void replace(Substitution *state, Span span, Str text)
{
    copy_up_to(state, span.offset);
    source_replace(&state->builder, span, text);
    state->copied += span.size;
}

/* Escapes in the value keep their meaning, as in Pig. Whatever would end the string gets one. */
static Str quoted(Arena *arena, const ParameterScope *parameter, char quote)
{
    Buffer text = {0};
    for (const char *c = parameter->value.data; *c; c++) {
        if (*c == '`' && !quote) {
            buffer_add_text(&text, "\\u0060");
            continue;
        }
        if (*c == '\\' && !parameter->is_verbatim && c[1] && c[1] != '\n' && c[1] != '\r')
            buffer_add_byte(&text, *c++);
        else if (*c == quote || strchr("\\\n\r", *c))
            buffer_add_byte(&text, '\\');
        buffer_add_byte(&text, *c == '\n' ? 'n' : *c == '\r' ? 'r' : *c);
    }
    return buffer_finish(&text, arena);
}

/* Returns a stand-in if the substitution is to go on, and otherwise NULL. */
static const ParameterScope *fail_unknown(Substitution *state, Span span, Str name)
{
    Substituter *substituter = state->substituter;
    Suggestion suggestion = {.typed = str_to_c(substituter->arena, name)};
    for (const ParameterScope *known = state->parameters; known; known = known->outer)
        suggestion_offer(&suggestion, known->name);
    error_at(substituter->error, span, "the parameter %s has no value", suggestion.typed);
    error_hint(substituter->error,
               "Give it one with -p %s=VALUE, or write \\$ for a plain dollar sign.",
               suggestion.typed);
    error_suggest(substituter->error, &suggestion);
    if (!substituter->tolerate_unknown(substituter->context, suggestion.typed))
        return NULL;
    ParameterScope stand_in = {.name = suggestion.typed, .value = str_of(suggestion.typed)};
    LIST_ADD(substituter->arena, stand_in.marks, (Mark){MARK_UNKNOWN, 0, stand_in.name});
    return CLONE(substituter->arena, &stand_in);
}

/* `quote` ends the string that the name stands in; it is 0 outside one. */
static bool substitute_at(Substitution *state, size_t offset, char quote)
{
    Arena *arena = state->substituter->arena;
    const char *dollar = state->source->text.data + offset;
    size_t braces = dollar[1] == '{';
    Str name = leading_name(dollar + 1 + braces);
    if (!name.size || (braces && *str_end(name) != '}'))
        return true;
    Span span = span_of(state->source, offset, offset + 1 + name.size + 2 * braces);
    const ParameterScope *parameter = parameters_find(state->parameters, name);
    if ((!parameter && !(parameter = fail_unknown(state, span, name))) ||
        !parameters_count_expansion(state->substituter, span,
                                    parameter->value.size + parameter->marks.count * sizeof(Mark)))
        return false;
    Str value = quote || (parameter->is_verbatim && state->reads_escapes)
                    ? quoted(arena, parameter, quote)
                    : parameter->value;
    replace(state, span, value);
    for (size_t i = 0; i < parameter->marks.count; i++) {
        Mark mark = parameter->marks.items[i];
        mark.offset += state->builder.text.size - value.size;
        LIST_ADD(arena, state->marks, mark);
    }
    return true;
}

/* A backslash is dropped before any of `escapable`. Names are replaced if that holds `$`. */
static bool substitute_within(Substitution *state, Span span, const char *escapable, char quote)
{
    const char *text = state->source->text.data;
    for (size_t at = MAX(span.offset, state->copied); at < span.offset + span.size; at++) {
        if (text[at] == '\\' && text[at + 1] && strchr(escapable, text[at + 1])) {
            replace(state, span_of(state->source, at, at + 2), (Str){text + at + 1, 1});
            at++;
        } else if (text[at] == '$' && strchr(escapable, '$') && !substitute_at(state, at, quote)) {
            return false;
        }
    }
    return true;
}

/* ---- Values ---- */

static bool is_quote(char c) { return c == '\'' || c == '"' || c == '`'; }

/* From the opening quote through the closing one; empty if there is none. */
static Str leading_quoted(const char *start)
{
    const char *c = start + 1;
    while (*c && *c != *start)
        c += *c == '\\' && c[1] ? 2 : 1;
    return str_between(start, *c ? c + 1 : start);
}

static bool run_command(Substituter *substituter, Span written, ParameterScope *parameter)
{
    for (size_t i = 0; i < parameter->marks.count; i++)
        if (parameter->marks.items[i].kind == MARK_UNKNOWN)
            return true; /* It is not the command that the user meant. */
    Str output;
    if (!substituter->run_command(substituter->context, parameter->value.data, &output))
        return error_place(substituter->error, written);
    output = str_trim(output);
    parameter->value = str_of(str_to_c(substituter->arena, output));
    parameter->marks = (Marks){0};
    return true;
}

/* Sets the value and marks from the way that the value is written. With `script`, that is a part
 * of it, and names are not replaced again. */
static bool evaluate(Substituter *substituter, const Script *script, Span written,
                     ParameterScope *parameter)
{
    Str text = span_text(written);
    bool has_quotes = text.size >= 2 && is_quote(*text.data) && str_end(text)[-1] == *text.data;
    char quote = (char)(has_quotes ? *text.data : 0);
    Span inner = {written.source, written.offset + has_quotes, written.size - 2U * has_quotes};
    Substitution state = substitution_start(substituter, parameter->outer, inner);
    state.reads_escapes = quote && quote != '`';
    bool ok = substitute_within(&state, inner, (char[]){'$', quote, 0} + (script != NULL), 0);
    copy_up_to(&state, MAX(state.copied, inner.offset + inner.size));
    parameter->value = buffer_finish(&state.builder.text, substituter->arena);
    parameter->marks = state.marks;
    for (size_t i = 0; script && i < script->marks.count; i++) {
        Mark mark = script->marks.items[i];
        mark.offset -= inner.offset;
        if (mark.offset <= inner.size)
            LIST_ADD(substituter->arena, parameter->marks, mark);
    }
    for (size_t i = 0; !quote && strpbrk(parameter->value.data, blanks) && i < text.size; i++) {
        if (text.data[i] == ' ') {
            Mark mark = {MARK_SPACE, strcspn(parameter->value.data, blanks), parameter->name};
            LIST_ADD(substituter->arena, parameter->marks, mark);
            break;
        }
    }
    return ok && (quote != '`' || run_command(substituter, written, parameter));
}

static bool define(Substituter *substituter, const ParameterScope **parameters, Str name,
                   const Script *script, Span written)
{
    ParameterScope parameter = {*parameters, str_to_c(substituter->arena, name)};
    if (!evaluate(substituter, script, written, &parameter))
        return false;
    *parameters = push(substituter->arena, parameter);
    return true;
}

const ParameterScope *parameters_bind(Substituter *substituter, const ParameterScope *outer,
                                      const char *name, const Script *script, Span value)
{
    return define(substituter, &outer, str_of(name), script, value) ? outer : NULL;
}

/* Reads `name =`, and returns where the value starts; NULL on failure. */
static const char *read_assigned(Span assignment, Str *name, Error *error)
{
    *name = leading_name(span_text(assignment).data);
    const char *equals = str_end(*name) + strspn(str_end(*name), " \t");
    if (name->size && *equals == '=')
        return equals + 1 + strspn(equals + 1, " \t");
    error_at(error, assignment, "a parameter is given as name=value");
    return NULL;
}

bool parameters_pass(Substituter *substituter, const ParameterScope **parameters,
                     const Script *script, Span assignment)
{
    Str name;
    const char *start = read_assigned(assignment, &name, substituter->error);
    const char *end = str_end(span_text(assignment));
    return start &&
           define(substituter, parameters, name, script,
                  span_within(assignment.source, str_trim(str_between(MIN(start, end), end))));
}

bool parameters_assign(Substituter *substituter, const ParameterScope **parameters, Span assignment)
{
    return parameters_pass(substituter, parameters, NULL, assignment);
}

/* A value in a file ends with its quotes, or else at the end of the line or a ` #`. */
static Str value_in_file(const char *start)
{
    Str value = is_quote(*start) ? leading_quoted(start) : (Str){0};
    if (value.size)
        return value;
    const char *end = start;
    while (!strchr("\r\n", *end) && !(*end == '#' && strchr(" \t", end[-1])))
        end++;
    return str_trim(str_between(start, end));
}

bool parameters_load(Substituter *substituter, const ParameterScope **parameters,
                     const Source *file)
{
    const char *c = file->text.data;
    for (; *(c += strspn(c, blanks)); c += strcspn(c, "\r\n")) {
        if (*c == '#')
            continue;
        Str name;
        Span line = span_within(file, (Str){c, strcspn(c, "\r\n")});
        if (!(c = read_assigned(line, &name, substituter->error)))
            return false;
        Str value = value_in_file(c);
        if (!define(substituter, parameters, name, NULL, span_within(file, value)))
            return false;
        c = str_end(value) + strspn(str_end(value), " \t;");
        if (!strchr("#\r\n", *c))
            return error_at(substituter->error, span_within(file, (Str){c, 1}),
                            "the value of %.*s goes on after its closing quote", STR_ARGS(name));
    }
    return true;
}

/* ---- Scripts ---- */

static bool at_directive(Token token)
{
    if (!token_is(token, "%"))
        return false;
    Str word = leading_name(str_end(token.text));
    return str_is_ignoring_case(word, "declare") || str_is_ignoring_case(word, "default");
}

/* ( %declare | %default ) name value. A bare value runs to the next blank, and so takes a semicolon
 * with it, as in Pig. */
static bool apply_directive(Substitution *state, Token percent)
{
    Error *error = state->substituter->error;
    Str word = leading_name(str_end(percent.text));
    Str name = leading_name(str_end(word) + strspn(str_end(word), blanks));
    const char *start = str_end(name) + strspn(str_end(name), " \t");
    const char *later = start + strspn(start, blanks);
    Str value = is_quote(*later) ? leading_quoted(later) : (Str){start, strcspn(start, blanks)};
    if (!name.size || !value.size)
        return error_at(error, span_within(state->source, word),
                        name.size && is_quote(*later)
                            ? "the value of this %%%.*s has no closing quote"
                            : "%%%.*s takes a name and a value",
                        STR_ARGS(word));
    if ((str_is_ignoring_case(word, "declare") || !parameters_find(state->parameters, name)) &&
        !define(state->substituter, &state->parameters, name, NULL,
                span_within(state->source, value)))
        return false;
    const char *end = str_end(value) + (*str_end(value) == ';');
    replace(state, span_within(state->source, str_between(percent.text.data, end)), STR_EMPTY);
    return true;
}

bool parameters_run_commands(const Source *source)
{
    for (Token token = token_at(source, 0); token.kind != TOKEN_END; token = token_after(token))
        if (at_directive(token) &&
            token_after(token_after(token_after(token))).kind == TOKEN_COMMAND)
            return true;
    return false;
}

static bool keep_body(Substitution *state, Outline *outline, Token open, Script *script)
{
    Span body;
    if (!outline_body(open, &body, state->substituter->error))
        return false;
    copy_up_to(state, body.offset);
    LIST_ADD(state->substituter->arena, script->bodies,
             (BodyStart){state->builder.text.size, state->parameters});
    outline->offset = body.offset + body.size;
    return true;
}

bool parameters_substitute(Substituter *substituter, const ParameterScope *parameters, Span text,
                           Script *script)
{
    Substitution state = substitution_start(substituter, parameters, text);
    Outline outline = {text};
    *script = (Script){0};
    bool ok = true;
    while (ok) {
        Outline before = outline;
        Token token = outline_next(&outline);
        if (token.kind == TOKEN_END)
            break;
        if (at_directive(token)) {
            ok = apply_directive(&state, token);
            outline = before;
            outline.command = COMMAND_NONE;
            outline.taken = before.command || token_is(before.first, "dump") ? 0 : before.taken;
            outline.offset = state.copied;
        } else if (outline_at_body(&outline, token)) {
            ok = keep_body(&state, &outline, token, script);
        } else {
            const char *quote = token.kind != TOKEN_STRING ? ""
                                : *token.text.data == '"'  ? "\""
                                                           : "'";
            state.reads_escapes = token.kind == TOKEN_COMMAND;
            ok = substitute_within(&state, token.span, "$", *quote);
        }
    }
    copy_up_to(&state, MAX(state.copied, text.offset + text.size));
    script->source = source_finish(&state.builder, text.source->name);
    script->parameters = state.parameters;
    script->marks = state.marks;
    return ok;
}

const ParameterScope *script_parameters_at(const Script *script, Span body)
{
    for (size_t i = 0; i < script->bodies.count; i++)
        if (script->bodies.items[i].offset == body.offset)
            return script->bodies.items[i].parameters;
    return script->parameters;
}

static bool touches(Mark mark, Span span) { return mark.offset - span.offset <= span.size; }

bool script_has_unknown(const Script *script, Span part)
{
    for (size_t i = 0; i < script->marks.count; i++)
        if (script->marks.items[i].kind == MARK_UNKNOWN && touches(script->marks.items[i], part))
            return true;
    return false;
}

/* Whether the part of a path around `at` holds nothing but stars and dots. */
static bool is_in_empty_part(const char *text, const char *at)
{
    static const char ends[] = "/ \t\r\n;'\"";
    const char *start = at;
    while (start > text && strchr("*.", start[-1]))
        start--;
    return (start == text || strchr(ends, start[-1])) && strchr(ends, at[strspn(at, "*.")]);
}

bool script_check_deleted(const Script *script, Span path, Error *error)
{
    const char *text = script->source->text.data;
    for (size_t i = 0; i < script->marks.count; i++) {
        Mark mark = script->marks.items[i];
        if (!touches(mark, path))
            continue;
        Span at = span_of(script->source, mark.offset, mark.offset);
        if (mark.kind == MARK_EMPTY && is_in_empty_part(text, text + mark.offset)) {
            error_at(error, path,
                     "the parameter %s is empty, which leaves a part of this path to delete empty",
                     mark.name);
            return error_hint(error, "Give it a value, or write the path without it.");
        }
        if (mark.kind == MARK_SPACE && text[path.offset] != '\'') {
            error_at(error, at,
                     "the parameter %s holds a space, which splits this path to delete in two",
                     mark.name);
            return error_hint(error,
                              "For a list of paths, quote the value: -p \"%s='a b'\". For "
                              "one path, write fs -rm -r '$%s'.",
                              mark.name, mark.name);
        }
    }
    return true;
}
