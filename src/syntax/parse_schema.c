/* Types and schemas. Where a script gives no type, the value is a loader's bytes. */
#include "syntax/parser.h"

static const Type *open_tuple(Parser *parser)
{
    return type_holding(parser->arena, KIND_OPEN_TUPLE, type_of(KIND_BYTES));
}

bool parser_at_type(Token token)
{
    return (token.kind == TOKEN_WORD && kind_named(token.text)) || token_is(token, "(") ||
           token_is(token, "{") || token_is(token, "[");
}

static bool at_name_and_colon(const Parser *parser)
{
    return parser->token.kind == TOKEN_WORD && token_is(token_after(parser->token), ":");
}

/* field = name [ ":" type ] | type */
static bool parse_field(Parser *parser, Field *field)
{
    *field = (Field){NULL, type_of(KIND_BYTES)};
    if (at_name_and_colon(parser)) {
        field->name = str_to_c(parser->arena, parser_advance(parser).text);
        parser_advance(parser);
    } else if (!parser_at_type(parser->token)) {
        return (field->name = parse_name(parser, "the name of a field"));
    }
    return (field->type = parse_type(parser));
}

static const Type *parse_fields(Parser *parser)
{
    Span first = parser->token.span;
    Fields fields = {0};
    do {
        Field field;
        if (!parse_field(parser, &field))
            return NULL;
        LIST_ADD(parser->arena, fields, field);
    } while (parser_take(parser, ","));
    const Type *tuple = type_tuple(parser->arena, fields.items, fields.count);
    const char *repeated = type_repeated_name(parser->arena, tuple);
    if (!repeated)
        return tuple;
    error_at(parser->error, parser_span_from(parser, first), "two fields are named %s", repeated);
    return NULL;
}

static const Type *parse_tuple(Parser *parser)
{
    parser_take(parser, "tuple");
    if (!parser_expect(parser, "("))
        return NULL;
    const Type *tuple = parser_at(parser, ")") ? open_tuple(parser) : parse_fields(parser);
    return tuple && parser_expect(parser, ")") ? tuple : NULL;
}

/* bag = "{" [ [ name ":" ] tuple ] "}" */
static const Type *parse_bag(Parser *parser)
{
    Type bag = {.kind = KIND_BAG};
    if (!parser_expect(parser, "{"))
        return NULL;
    if (at_name_and_colon(parser)) {
        bag.element_name = str_to_c(parser->arena, parser_advance(parser).text);
        parser_advance(parser);
    }
    bag.element = parser_at(parser, "}") ? open_tuple(parser) : parse_tuple(parser);
    return bag.element && parser_expect(parser, "}") ? CLONE(parser->arena, &bag) : NULL;
}

static const Type *parse_map(Parser *parser)
{
    Field value = {NULL, type_of(KIND_BYTES)};
    if (!parser_expect(parser, "[") || (!parser_at(parser, "]") && !parse_field(parser, &value)) ||
        !parser_expect(parser, "]"))
        return NULL;
    return type_holding(parser->arena, KIND_MAP, value.type);
}

static const Type *fail_type(Parser *parser)
{
    Token token = parser->token;
    parser_unexpected(parser, "a type");
    Suggestion suggestion = {.typed = str_to_c(parser->arena, token.text)};
    for (Kind kind = KIND_BOOLEAN; kind < KIND_ANY; kind++)
        suggestion_offer(&suggestion, kind_name(kind));
    if (token_is(token, "string") || token_is(token, "varchar") || token_is(token, "text"))
        suggestion.nearest = "chararray";
    if (token_is(token, "integer"))
        suggestion.nearest = "int";
    error_suggest(parser->error, &suggestion);
    return NULL;
}

const Type *parse_type(Parser *parser)
{
    if (!parser_at_type(parser->token))
        return fail_type(parser);
    if (!parser_enter(parser))
        return NULL;
    Kind kind = parser_at(parser, "(")   ? KIND_TUPLE
                : parser_at(parser, "{") ? KIND_BAG
                : parser_at(parser, "[") ? KIND_MAP
                                         : kind_named(parser_advance(parser).text);
    const Type *type = kind == KIND_TUPLE ? parse_tuple(parser)
                       : kind == KIND_BAG ? parse_bag(parser)
                       : kind == KIND_MAP ? parse_map(parser)
                                          : type_of(kind);
    parser->nesting--;
    return type;
}

const Type *parse_schema(Parser *parser)
{
    if (parser_take(parser, "(")) {
        const Type *tuple = parse_fields(parser);
        return tuple && parser_expect(parser, ")") ? tuple : NULL;
    }
    Field field;
    return parse_field(parser, &field) ? type_tuple(parser->arena, &field, 1) : NULL;
}

static const Type *parse_text(Arena *arena, const char *text, const Type *(*parse)(Parser *),
                              Error *error)
{
    Parser parser = parser_start(arena, source_new(arena, "schema", str_of(text)), error);
    const Type *type = parse(&parser);
    if (type && (parser.token.kind == TOKEN_END || parser_unexpected(&parser, "its end")))
        return type;
    error->span = (Span){0}; /* The caller knows where the string stands. */
    error_prefix(error, "in the schema '%.200s': ", text);
    return NULL;
}

const Type *parse_schema_text(Arena *arena, const char *text, Error *error)
{
    return parse_text(arena, text, parse_fields, error);
}

const Type *parse_type_text(Arena *arena, const char *text, Error *error)
{
    return parse_text(arena, text, parse_type, error);
}
