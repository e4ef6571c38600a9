#include "syntax/code_blocks.h"

#include "syntax/outline.h"

static const char *const marks[LANGUAGE_COUNT] = {
    [LANGUAGE_PYTHON] = "PYTHON", [LANGUAGE_C] = "C",       [LANGUAGE_CS] = "CS",
    [LANGUAGE_JAVA] = "JAVA",     [LANGUAGE_RUBY] = "RUBY", [LANGUAGE_JS] = "JS",
};

static const char *next_line(const char *c)
{
    c += strcspn(c, "\n");
    return c + (*c == '\n');
}

static bool starts(const char *c, const char *prefix)
{
    return strncmp(c, prefix, strlen(prefix)) == 0;
}

/* The language whose mark, after `prefix`, is all of the line; otherwise LANGUAGE_COUNT. */
static Language mark_on(const char *line, const char *prefix)
{
    Str text = str_trim(str_between(line, next_line(line)));
    Language language = 0;
    while (language < LANGUAGE_COUNT && !(str_starts_with(text, prefix) &&
                                          str_is(str_from(text, strlen(prefix)), marks[language])))
        language++;
    return language;
}

/* A short string that is not closed ends with its line, and Python will say so. */
static const char *skip_python_string(const char *c)
{
    size_t quotes = c[1] == *c && c[2] == *c ? 3 : 1;
    const char *open = c;
    for (c += quotes; *c && (quotes == 3 || *c != '\n'); c++) {
        if (strncmp(c, open, quotes) == 0)
            return c + quotes;
        if (*c == '\\' && c[1])
            c += starts(c, "\\\r\n") ? 2 : 1;
    }
    return c;
}

/* Python's logical line, which brackets, strings and backslashes may carry over line ends. */
static const char *skip_python_line(const char *c, bool *ends_in_colon)
{
    for (int depth = 0; *c && (*c != '\n' || depth > 0);) {
        if (!strchr("# \t\r", *c))
            *ends_in_colon = *c == ':';
        if (*c == '\'' || *c == '"') {
            c = skip_python_string(c);
        } else if (*c == '#') {
            c += strcspn(c, "\n");
        } else if (*c == '\\') {
            c = next_line(c);
        } else {
            depth += !!strchr("([{", *c) - !!strchr(")]}", *c);
            c++;
        }
    }
    return next_line(c);
}

static bool is_python_comment(const char *line)
{
    return *line == '#' && mark_on(line, "#") == LANGUAGE_COUNT;
}

static const char *skip_python_statement(const char *c)
{
    bool has_body = false, ignored;
    while (*c == '@')
        for (c = skip_python_line(c, &ignored); is_python_comment(c) || *c == '\r' || *c == '\n';)
            c = next_line(c);
    c = skip_python_line(c, &has_body);
    while (*c && (is_python_comment(c) || strchr(has_body ? " \t\r\n" : "\r\n", *c)))
        c = skip_python_line(c, &ignored);
    return c;
}

/* Within a statement, `def` or `@` may be a relation or a field, with one of these after it. */
static bool continues_pig(Token previous, Token second)
{
    bool between = previous.kind == TOKEN_END || token_is(previous, ";") || token_is(previous, "}");
    return !between &&
           (token_is(previous, "define") || token_is_reserved(second) || token_is(second, "in") ||
            token_is(second, "when") || token_is(second, "then") || token_is(second, "else"));
}

static bool starts_python(Token previous, Token first)
{
    if (token_is(first, "#")) { /* comments above Python are part of it */
        const char *c = first.text.data, *text = first.span.source->text.data;
        while (is_python_comment(c))
            c = next_line(c);
        Token next = token_at(first.span.source, (size_t)(c - text));
        return !token_is(next, "#") && starts_python(previous, next);
    }
    Token second = token_after(first), third = token_after(second);
    const char *line_end = next_line(first.text.data);
    if (second.kind != TOKEN_WORD || second.text.data >= line_end ||
        continues_pig(previous, second))
        return false;
    if (str_is(first.text, "from")) {
        while (token_is(third, "."))
            third = token_after(token_after(third));
        return str_is(third.text, "import") && third.text.data < line_end;
    }
    return str_is(first.text, "import") ||
           (str_is(first.text, "@") && second.text.data == str_end(first.text)) ||
           (str_is(first.text, "def") && token_is(third, "(")) ||
           (str_is(first.text, "class") && (token_is(third, "(") || token_is(third, ":")));
}

/* Sets `*end` to the end of the block that `token` starts, if it starts one. */
static bool find_block(Token previous, Token token, CodeBlock *block, const char **end,
                       Error *error)
{
    const Source *source = token.span.source;
    const char *text = source->text.data, *start = token.text.data, *line = start, *code_end;
    while (line > text && (line[-1] == ' ' || line[-1] == '\t'))
        line--;
    if (line > text && line[-1] != '\n')
        return true;
    block->language = *start == '#' ? mark_on(line, "#") : LANGUAGE_COUNT;
    if (block->language != LANGUAGE_COUNT) {
        code_end = start = next_line(line);
        while (*code_end && mark_on(code_end, "#END") != block->language)
            code_end = next_line(code_end);
        if (!*code_end)
            return error_at(error, token.span, "this block has no line #END%s",
                            marks[block->language]);
        *end = next_line(code_end);
    } else if (start == line && starts_python(previous, token)) {
        block->language = LANGUAGE_PYTHON;
        *end = code_end = *start == '#' ? next_line(start) : skip_python_statement(start);
    } else {
        return true;
    }
    block->code = span_of(source, (size_t)(start - text), (size_t)(code_end - text));
    return true;
}

const Source *code_blocks_extract(Arena *arena, const Source *script, CodeBlocks *blocks,
                                  Error *error)
{
    SourceBuilder builder = {.arena = arena};
    size_t copied = 0;
    Token previous = {TOKEN_END};
    Outline outline = {span_of(script, 0, script->text.size)};
    for (Token token; (token = outline_next(&outline)).kind != TOKEN_END;) {
        CodeBlock block;
        const char *end = NULL;
        if (!find_block(previous, token, &block, &end, error)) {
            buffer_free(&builder.text);
            return NULL;
        }
        if (!end) {
            previous = token;
            continue;
        }
        LIST_ADD(arena, *blocks, block);
        source_copy(&builder, span_of(script, copied, token.span.offset));
        copied = (size_t)(end - script->text.data);
        source_replace(&builder, span_of(script, token.span.offset, copied), str_of(";\n"));
        previous = (Token){TOKEN_END};
        outline = (Outline){span_of(script, copied, script->text.size)};
    }
    if (!copied)
        return script;
    source_copy(&builder, span_of(script, copied, script->text.size));
    return source_finish(&builder, script->name);
}
