#include "syntax/outline.h"

const char *const command_names[COMMAND_COUNT] = {
    [COMMAND_NONE] = "",
    [COMMAND_ALIASES] = "aliases",
    [COMMAND_CAT] = "cat",
    [COMMAND_CD] = "cd",
    [COMMAND_CLEAR] = "clear",
    [COMMAND_COPY_FROM_LOCAL] = "copyFromLocal",
    [COMMAND_COPY_TO_LOCAL] = "copyToLocal",
    [COMMAND_CP] = "cp",
    [COMMAND_EXEC] = "exec",
    [COMMAND_EXPLAIN] = "EXPLAIN",
    [COMMAND_FS] = "fs",
    [COMMAND_HELP] = "help",
    [COMMAND_HISTORY] = "history",
    [COMMAND_ILLUSTRATE] = "ILLUSTRATE",
    [COMMAND_KILL] = "kill",
    [COMMAND_LS] = "ls",
    [COMMAND_MKDIR] = "mkdir",
    [COMMAND_MV] = "mv",
    [COMMAND_PWD] = "pwd",
    [COMMAND_QUIT] = "quit",
    [COMMAND_REGISTER] = "REGISTER",
    [COMMAND_RM] = "rm",
    [COMMAND_RMF] = "rmf",
    [COMMAND_RUN] = "run",
    [COMMAND_SET] = "SET",
    [COMMAND_SH] = "sh",
    [COMMAND_SQL] = "sql",
};

CommandKind command_at(Token first)
{
    for (CommandKind command = COMMAND_NONE + 1; command < COMMAND_COUNT; command++) {
        if (!token_is(first, command_names[command]))
            continue;
        const char *after = str_end(first.text), *next = after + strspn(after, " \t\r\n");
        bool is_name = *next && strchr(command == COMMAND_SH ? "=," : "=,:(", *next);
        return strchr(" \t\r\n;'", *after) && !is_name ? command : COMMAND_NONE;
    }
    return COMMAND_NONE;
}

/* A quote that is not closed on its line is an ordinary character. */
static const char *skip_character(const char *c, bool escapes)
{
    if (!strchr("'\"`", *c))
        return c + 1;
    const char *close = c + 1;
    while (*close && *close != '\n' && *close != *c)
        close += escapes && *close == '\\' && close[1] ? 2 : 1;
    return *close == *c ? close + 1 : c + 1;
}

static const char *skip_to_word(const char *c)
{
    for (const char *close;; c = close + 2) {
        c += strspn(c, " \t");
        if (strncmp(c, "/*", 2) != 0 || !strchr(" \t\r\n*", c[2]) || !(close = strstr(c + 2, "*/")))
            return c;
    }
}

Token command_word_at(CommandKind command, const Source *source, size_t offset)
{
    const char *text = source->text.data, *start = skip_to_word(text + offset), *end = start;
    bool escapes = command == COMMAND_SET || command == COMMAND_REGISTER ||
                   command == COMMAND_EXEC || command == COMMAND_RUN;
    bool is_comment = strncmp(start, "--", 2) == 0 &&
                      (command != COMMAND_SH || !is_letter(start[2])); /* sh ls --all */
    while (!is_comment && !strchr(" \t\r\n;", *end))
        end = skip_character(end, escapes);
    Str word = str_between(start, end);
    TokenKind kind = !word.size                                  ? TOKEN_END
                     : escapes && memchr(start, '\'', word.size) ? TOKEN_STRING
                                                                 : TOKEN_WORD;
    return (Token){kind, span_of(source, (size_t)(start - text), (size_t)(end - text)), word};
}

static Token with_braced_name(Token token)
{
    const char *end = str_end(token.text);
    if (!token_is(token, "$") || *end != '{')
        return token;
    for (end++; is_word_character(*end);)
        end++;
    if (*end == '}') {
        token.text = str_between(token.text.data, end + 1);
        token.span.size = (uint32_t)token.text.size;
    }
    return token;
}

bool control_at(Token first)
{
    if (!token_is(first, "for") && !token_is(first, "while") && !token_is(first, "else"))
        return token_is(first, "if");
    Token token = token_after(first);
    if (!token_is(token, "("))
        return !token_is(token, "=") && !token_is(token, ",");
    /* The call of a macro with that name has no brace. */
    while (token.kind != TOKEN_END && !token_is(token, ";") && !token_is(token, "{"))
        token = with_braced_name(token_after(token));
    return token_is(token, "{");
}

/* DUMP and DESCRIBE need no semicolon, so they end with their line. */
static bool starts_statement(const Outline *outline, Token token)
{
    const char *gap = outline->text.source->text.data + outline->offset;
    return !outline->taken ||
           ((token_is(outline->first, "dump") || token_is(outline->first, "describe")) &&
            memchr(gap, '\n', token.span.offset - outline->offset));
}

static Token next_in_statement(Outline *outline)
{
    Token token = with_braced_name(token_at(outline->text.source, outline->offset));
    if (starts_statement(outline, token)) {
        outline->first = token;
        outline->taken = 0;
        outline->command = command_at(token);
        outline->has_body = control_at(token);
        outline->open_count = 0;
    }
    outline->has_body |= token_is(outline->first, "define") && token_is(token, "returns");
    outline->open_count += token_is(token, "(") - token_is(token, ")");
    bool in_condition = outline->has_body && outline->open_count > 0;
    outline->taken =
        token_is(token, ";") || (token_is(token, "}") && !in_condition) ? 0 : outline->taken + 1;
    return token;
}

Token outline_next(Outline *outline)
{
    outline->offset = MAX(outline->offset, outline->text.offset);
    Token token = {TOKEN_END};
    if (outline->command) {
        token = command_word_at(outline->command, outline->text.source, outline->offset);
        outline->taken = token.kind != TOKEN_END;
    }
    if (token.kind == TOKEN_END)
        token = next_in_statement(outline);
    size_t end = outline->text.offset + outline->text.size;
    if (token.span.offset >= end)
        return (Token){TOKEN_END, span_of(outline->text.source, end, end), STR_EMPTY};
    token.text.size = token.span.size = MIN(token.span.size, (uint32_t)(end - token.span.offset));
    outline->offset = token_end(token);
    return token;
}

bool outline_at_body(const Outline *outline, Token token)
{
    return outline->has_body && outline->open_count <= 0 && token_is(token, "{");
}

bool outline_body(Token open, Span *body, Error *error)
{
    const Source *source = open.span.source;
    Outline outline = {span_of(source, token_end(open), source->text.size)};
    size_t depth = 1;
    for (Token token; (token = outline_next(&outline)).kind != TOKEN_END;) {
        if (token_is(token, "{")) {
            depth++;
            outline.taken = 0;
        } else if (token_is(token, "}") && !--depth) {
            *body = span_of(source, token_end(open), token.span.offset);
            return true;
        }
    }
    return error_at(error, open.span, "this { is never closed");
}
