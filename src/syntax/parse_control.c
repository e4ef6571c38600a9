/* FOR, IF and WHILE. Their bodies stay text until they are expanded, like a macro's. */
#include "syntax/parser.h"

/* FIELDS "(" relation ")" */
static bool parse_fields(Parser *parser, Statement *loop)
{
    parser_advance(parser);
    return parser_expect(parser, "(") && (loop->relation = parse_relation(parser)) &&
           parser_expect(parser, ")");
}

/* sum ".." sum */
static bool parse_range(Parser *parser, Statement *loop)
{
    for (size_t i = 0; i < 2; i++) {
        AstExpr *bound = parse_sum(parser);
        if (!bound)
            return false;
        LIST_ADD(parser->arena, loop->bounds, bound);
        if (!i && !parser_take(parser, "..")) {
            parser_unexpected(parser, "'..'");
            return error_hint(parser->error,
                              "FOR takes a list (a, b), a range 1..9 or FIELDS(relation).");
        }
    }
    return true;
}

/* Whether one pair of parentheses holds all up to the body, unlike in (a + 1)..b or (a) AND (b). */
static bool at_enclosed(Token token)
{
    if (!token_is(token, "("))
        return false;
    for (int depth = 1; depth && token.kind != TOKEN_END;) {
        token = token_after(token);
        depth += token_is(token, "(") - token_is(token, ")");
    }
    return token_is(token_after(token), "{");
}

/* FOR name [ "," name ] IN ( arguments | range | fields ) body. The names are those of parameters,
 * so they may be reserved words. */
static bool parse_for(Parser *parser, Statement *loop)
{
    loop->kind = STATEMENT_FOR;
    Token name;
    do {
        name = parser->token;
        if (name.kind != TOKEN_WORD)
            return parser_unexpected(parser, "the name of a loop variable");
        LIST_ADD(parser->arena, loop->results,
                 str_to_c(parser->arena, parser_advance(parser).text));
    } while (loop->results.count < 2 && parser_take(parser, ","));
    if (!parser_expect(parser, "IN"))
        return false;
    bool over_fields = parser_at(parser, "fields");
    if (loop->results.count > 1 && !over_fields)
        return error_at(parser->error, name.span, "only a FOR over FIELDS has a second variable");
    return (over_fields                  ? parse_fields(parser, loop)
            : at_enclosed(parser->token) ? parse_macro_words(parser, loop)
                                         : parse_range(parser, loop)) &&
           parse_body(parser, &loop->body);
}

/* condition body. As an expression, (true) would be a tuple. */
static bool parse_guarded(Parser *parser, Statement *statement)
{
    bool is_enclosed = at_enclosed(parser->token) && parser_take(parser, "(");
    return (statement->condition = parse_expression(parser)) &&
           (!is_enclosed || parser_expect(parser, ")")) && parse_body(parser, &statement->body);
}

/* IF condition body { ELSE IF condition body } [ ELSE body ] */
static bool parse_if(Parser *parser, Statement *arm)
{
    arm->kind = STATEMENT_IF;
    while (parse_guarded(parser, arm)) {
        if (!parser_at(parser, "else") || !control_at(parser->token))
            return true;
        arm = arm->otherwise =
            CLONE(parser->arena, (&(Statement){STATEMENT_IF, parser_advance(parser).span}));
        if (!parser_take(parser, "if"))
            return parse_body(parser, &arm->body);
    }
    return false;
}

bool parse_control(Parser *parser, Statement *statement)
{
    if (parser_take(parser, "for"))
        return parse_for(parser, statement);
    if (parser_take(parser, "if"))
        return parse_if(parser, statement);
    if (!parser_take(parser, "while"))
        return error_at(parser->error, parser->token.span,
                        "this ELSE does not follow the closing brace of an IF");
    statement->kind = STATEMENT_WHILE;
    return parse_guarded(parser, statement);
}
