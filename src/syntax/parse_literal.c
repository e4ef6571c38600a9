/* Numbers, strings, true, false and null. */
#include "syntax/parser.h"

#include "data/number_parse.h"

static bool take_suffix(Str *text, const char *suffix)
{
    size_t size = strlen(suffix);
    if (text->size <= size || !str_is_ignoring_case(str_from(*text, text->size - size), suffix))
        return false;
    text->size -= size;
    return true;
}

static bool read_number(Arena *arena, Str text, Value *value)
{
    if (take_suffix(&text, "bi")) {
        value->kind = KIND_BIGINTEGER;
        return decimal_parse(arena, text, true, &value->decimal);
    }
    if (take_suffix(&text, "bd")) {
        value->kind = KIND_BIGDECIMAL;
        return decimal_parse(arena, text, false, &value->decimal);
    }
    if (take_suffix(&text, "f")) {
        value->kind = KIND_FLOAT;
        return parse_float(text, &value->float32);
    }
    if (take_suffix(&text, "l")) {
        value->kind = KIND_LONG;
        return parse_exact_long(text, &value->int64);
    }
    if (strspn(text.data, "-0123456789") < text.size) {
        value->kind = KIND_DOUBLE;
        return parse_double(text, &value->float64);
    }
    int64_t whole = 0;
    bool fits = parse_exact_long(text, &whole) && whole == (int32_t)whole;
    *value = (Value){.kind = KIND_INT, .int32 = (int32_t)whole};
    return fits;
}

/* literal = [ "-" ] number | string | TRUE | FALSE | NULL */
AstExpr *parse_literal(Parser *parser)
{
    Span first = parser->token.span;
    bool minus = parser_take(parser, "-");
    Token token = parser->token;
    Value value = {0};
    if (token.kind == TOKEN_NUMBER) {
        Str text =
            str_of(arena_printf(parser->arena, "%s%.*s", minus ? "-" : "", STR_ARGS(token.text)));
        if (!read_number(parser->arena, text, &value)) {
            error_at(parser->error, token.span, "%s does not fit the type %s", text.data,
                     kind_name(value.kind));
            error_hint(parser->error,
                       "A number that ends in L is a long, and one that ends in BI a biginteger.");
            return NULL;
        }
    } else if (token.kind == TOKEN_STRING && !minus) {
        value.kind = KIND_CHARARRAY;
        if (!token_unquote(parser->arena, token, &value.text, parser->error))
            return NULL;
    } else if (!minus && (token_is(token, "true") || token_is(token, "false"))) {
        value = (Value){.kind = KIND_BOOLEAN, .boolean = token_is(token, "true")};
    } else if (minus || !token_is(token, "null")) {
        parser_unexpected(parser, "a value");
        return NULL;
    }
    parser_advance(parser);
    AstExpr *constant = ast_new(parser, AST_CONSTANT, first, NULL, 0);
    constant->value = value;
    return constant;
}
