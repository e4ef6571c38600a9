/* Taking tokens, and the small pieces that all rules share. */
#include "syntax/parser.h"

#include "data/number_parse.h"

const char *const operation_symbols[OPERATION_COUNT] = {
    "+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">="};

Parser parser_start(Arena *arena, const Source *source, Error *error)
{
    return (Parser){.arena = arena, .error = error, .token = token_at(source, 0)};
}

void parser_seek(Parser *parser, size_t offset)
{
    parser->previous_end = offset;
    parser->token = token_at(parser->token.span.source, offset);
    if (*parser->token.text.data == '"' && !parser->in_select) { /* Pig has no such strings. */
        parser->token.kind = TOKEN_SYMBOL;
        parser->token.text.size = parser->token.span.size = 1;
    }
}

Token parser_advance(Parser *parser)
{
    Token taken = parser->token;
    parser_seek(parser, token_end(taken));
    return taken;
}

bool parser_take(Parser *parser, const char *spelling)
{
    if (!parser_at(parser, spelling))
        return false;
    parser_advance(parser);
    return true;
}

bool parser_expect(Parser *parser, const char *spelling)
{
    return parser_take(parser, spelling) ||
           parser_unexpected(parser, is_letter(*spelling)
                                         ? spelling
                                         : arena_printf(parser->arena, "'%s'", spelling));
}

bool parser_unexpected(Parser *parser, const char *wanted)
{
    Token token = parser->token;
    Error *error = parser->error;
    if (token.kind == TOKEN_END)
        return error_at(error,
                        span_of(token.span.source, parser->previous_end, parser->previous_end),
                        "expected %s, but the script ends here", wanted);
    if (token.kind == TOKEN_UNCLOSED)
        return error_at(error, token.span, "this %s",
                        token.text.data[0] == '/'   ? "comment has no */"
                        : token.text.data[0] == '`' ? "command has no closing `"
                                                    : "string is not closed on its line");
    error_at(error, token.span, "expected %s, found %.*s", wanted, STR_ARGS(token.text));
    if (token_is(token, "="))
        error_hint(error, "To compare two values, write ==.");
    if (token_is(token, "\""))
        error_hint(error, "Strings take single quotes.");
    return false;
}

Span parser_span_from(const Parser *parser, Span first)
{
    return span_of(first.source, first.offset, MAX(first.offset, parser->previous_end));
}

bool parser_enter(Parser *parser)
{
    return ++parser->nesting <= MOST_NESTING ||
           error_at(parser->error, parser->token.span,
                    "this is nested more deeply than the limit of %d levels", MOST_NESTING);
}

const char *parse_name(Parser *parser, const char *what)
{
    Token token = parser->token;
    if (token.kind == TOKEN_WORD && (!token_is_reserved(token) || token_is(token, "group")))
        return str_to_c(parser->arena, parser_advance(parser).text);
    parser_unexpected(parser, what);
    if (token.kind == TOKEN_WORD)
        error_hint(parser->error, "%.*s is a reserved word, and cannot be a name.",
                   STR_ARGS(token.text));
    return NULL;
}

const char *parse_string(Parser *parser, const char *what)
{
    Str text;
    if (parser->token.kind != TOKEN_STRING) {
        parser_unexpected(parser, what);
        return NULL;
    }
    return token_unquote(parser->arena, parser_advance(parser), &text, parser->error) ? text.data
                                                                                      : NULL;
}

bool parse_count(Parser *parser, size_t *count)
{
    int64_t value;
    if (parser->token.kind != TOKEN_NUMBER || !parse_exact_long(parser->token.text, &value) ||
        value > INT32_MAX)
        return parser_unexpected(parser, "a whole number");
    parser_advance(parser);
    *count = (size_t)value;
    return true;
}

const char *parse_class_name(Parser *parser)
{
    Buffer name = {0};
    while (parser->token.kind == TOKEN_WORD) {
        buffer_add_str(&name, parser_advance(parser).text);
        if (!parser_at(parser, ".") && !parser_at(parser, "$"))
            return buffer_finish(&name, parser->arena).data;
        buffer_add_str(&name, parser_advance(parser).text);
    }
    buffer_free(&name);
    parser_unexpected(parser, "the name of a function");
    return NULL;
}

/* function = class-name [ "(" [ string { "," string } ] ")" ] */
bool parse_function(Parser *parser, AstFunction *function)
{
    Span first = parser->token.span;
    if (!(function->name = parse_class_name(parser)))
        return false;
    function->span = parser_span_from(parser, first);
    if (!parser_take(parser, "(") || parser_take(parser, ")"))
        return true;
    do {
        /* Pig lets an option, such as an Avro schema, run over several lines. */
        if (parser->token.kind == TOKEN_UNCLOSED)
            parser->token = token_over_lines(parser->token);
        const char *option = parse_string(parser, "an option in quotes");
        if (!option)
            return false;
        LIST_ADD(parser->arena, function->options, option);
    } while (parser_take(parser, ","));
    return parser_expect(parser, ")");
}
