#include "syntax/lexer.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    const char *open, *close;
    TokenKind kind;
} Quote;

/* Slides and word processors turn 'this' into one of the last three. */
static const Quote quotes[] = {
    {"'", "'", TOKEN_STRING},           {"`", "`", TOKEN_COMMAND},
    {"\"", "\"", TOKEN_STRING},         {"\u2018", "\u2019", TOKEN_STRING},
    {"\u2019", "\u2019", TOKEN_STRING}, {"\u201c", "\u201d", TOKEN_STRING},
};

static bool starts(const char *text, const char *prefix)
{
    return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Stops at a comment that does not end. */
static const char *skip_blanks(const char *c, const char *end)
{
    while (c < end) {
        const char *close;
        if (isspace((uint8_t)*c))
            c++;
        else if (starts(c, "\u00a0"))
            c += strlen("\u00a0");
        else if (starts(c, "\ufeff"))
            c += strlen("\ufeff");
        else if (starts(c, "--") || starts(c, "#!"))
            c += strcspn(c, "\r\n");
        else if (starts(c, "/*") && (close = strstr(c + 2, "*/")))
            c = close + 2;
        else
            break;
    }
    return c;
}

static const char *skip_digits(const char *c)
{
    while (is_digit(*c))
        c++;
    return c;
}

static const char *skip_word(const char *c)
{
    while (is_word_character(*c) || (starts(c, "::") && is_word_character(c[2])))
        c += *c == ':' ? 2 : 1;
    return c;
}

static const char *skip_number(const char *c)
{
    static const char *const suffixes[] = {"bi", "bd", "l", "f"};
    c = skip_digits(c);
    if (c[0] == '.' && is_digit(c[1]))
        c = skip_digits(c + 1);
    if ((*c | 0x20) == 'e' && is_digit(c[1 + (c[1] == '-' || c[1] == '+')]))
        c = skip_digits(c + 2);
    for (size_t i = 0; i < LENGTH(suffixes); i++)
        if (str_is_ignoring_case(str_between(c, skip_word(c)), suffixes[i]))
            return skip_word(c);
    return c;
}

static TokenKind scan_quoted(const char **c, const char *end, Quote quote, bool spans_lines)
{
    for (*c += strlen(quote.open); *c < end && (spans_lines || (**c != '\n' && **c != '\r'));
         ++*c) {
        if (starts(*c, quote.close)) {
            *c += strlen(quote.close);
            return quote.kind;
        }
        *c += **c == '\\' && *c + 1 < end;
    }
    return TOKEN_UNCLOSED;
}

static TokenKind scan(const char **c, const char *end)
{
    static const char *const pairs[] = {"==", "!=", "<=", ">=", "=>", "..", "/*", "&&", "||", "<>"};
    const char *start = *c;
    if (start == end)
        return TOKEN_END;
    if (is_letter(*start) || *start == '_') {
        *c = skip_word(start);
        return TOKEN_WORD;
    }
    if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        *c = skip_number(start);
        return TOKEN_NUMBER;
    }
    if (*start == '$' && is_digit(start[1])) {
        *c = skip_digits(start + 1);
        return TOKEN_POSITION;
    }
    for (size_t i = 0; i < LENGTH(quotes); i++)
        if (starts(start, quotes[i].open))
            return scan_quoted(c, end, quotes[i], quotes[i].kind == TOKEN_COMMAND);
    for (++*c; (**c & 0xc0) == 0x80;)
        ++*c;
    for (size_t i = 0; i < LENGTH(pairs); i++)
        *c += starts(start, pairs[i]);
    return starts(start, "/*") ? TOKEN_UNCLOSED : TOKEN_SYMBOL;
}

Token token_at(const Source *source, size_t offset)
{
    const char *text = source->text.data, *end = str_end(source->text);
    const char *start = skip_blanks(text + offset, end), *c = start;
    TokenKind kind = scan(&c, end);
    return (Token){kind, span_of(source, (size_t)(start - text), (size_t)(c - text)),
                   str_between(start, c)};
}

Token token_over_lines(Token token)
{
    const char *c = token.text.data;
    if (*c != '\'' ||
        scan_quoted(&c, str_end(token.span.source->text), quotes[0], true) != TOKEN_STRING)
        return token;
    Str text = str_between(token.text.data, c);
    return (Token){TOKEN_STRING, {token.span.source, token.span.offset, (uint32_t)text.size}, text};
}

bool token_is(Token token, const char *spelling)
{
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           (token.text.data[0] | 0x20) == (spelling[0] | 0x20) &&
           str_is_ignoring_case(token.text, spelling);
}

const char *const reserved_words[] = {
    "all",        "and",      "as",       "asc",       "assert",    "bag",      "bigdecimal",
    "biginteger", "boolean",  "by",       "bytearray", "cache",     "case",     "chararray",
    "cogroup",    "cross",    "datetime", "define",    "dense",     "desc",     "distinct",
    "double",     "eq",       "false",    "filter",    "flatten",   "float",    "foreach",
    "full",       "generate", "group",    "gt",        "gte",       "if",       "import",
    "inner",      "input",    "int",      "into",      "is",        "join",     "left",
    "limit",      "load",     "long",     "lt",        "lte",       "map",      "mapreduce",
    "matches",    "neq",      "not",      "null",      "onschema",  "or",       "order",
    "otherwise",  "outer",    "output",   "parallel",  "partition", "register", "returns",
    "right",      "rollup",   "sample",   "ship",      "split",     "stderr",   "stdin",
    "stdout",     "store",    "stream",   "through",   "true",      "tuple",    "union",
    "using",
};
const size_t reserved_word_count = LENGTH(reserved_words);

bool token_is_reserved(Token token)
{
    for (size_t i = 0; i < reserved_word_count; i++)
        if (token_is(token, reserved_words[i]))
            return true;
    return false;
}

static bool read_code_unit(const char *c, const char *end, uint32_t *unit)
{
    char digits[5] = {0};
    if (end - c < 6 || !starts(c, "\\u") ||
        strspn(memcpy(digits, c + 2, 4), "0123456789abcdefABCDEF") != 4)
        return false;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

/* Returns the end of the escape at `c`, or NULL if it is none. */
static const char *unescape(const char *c, const char *end, char **to)
{
    static const char letters[] = "'\\tnrbf", meanings[] = "'\\\t\n\r\b\f";
    uint32_t unit, low;
    const char *letter = c[1] ? strchr(letters, c[1]) : NULL;
    if (letter) {
        *(*to)++ = meanings[letter - letters];
        return c + 2;
    }
    if (!read_code_unit(c, end, &unit))
        return NULL;
    if (unit >> 10 == 0xd800 >> 10 && read_code_unit(c + 6, end, &low) &&
        low >> 10 == 0xdc00 >> 10) {
        unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
        c += 6;
    }
    *to += utf8_encode(unit, *to);
    return c + 6;
}

Str token_quoted(Token token)
{
    size_t quote_size = (uint8_t)token.text.data[0] < 0x80 ? 1 : strlen("\u2018");
    return str_between(token.text.data + quote_size, str_end(token.text) - quote_size);
}

bool token_unquote(Arena *arena, Token token, Str *text, Error *error)
{
    const char *c = token_quoted(token).data, *end = str_end(token_quoted(token));
    char *start = arena_allocate(arena, token.text.size), *to = start;
    while (c < end) {
        if (starts(c, "\\\"") && *end == '"') {
            *to++ = '"';
            c += 2;
            continue;
        }
        const char *next = *c == '\\' ? unescape(c, end, &to) : NULL;
        if (!next && *c == '\\' && token.kind == TOKEN_STRING) {
            size_t offset = token.span.offset + (size_t)(c - token.text.data);
            error_at(error, span_of(token.span.source, offset, offset + 2),
                     "a string has no such escape");
            return error_hint(error, "For a backslash, as in a pattern, write two: \\\\d.");
        }
        if (!next)
            *to++ = *c;
        c = next ? next : c + 1;
    }
    *to = 0;
    *text = str_between(start, to);
    return true;
}
