#include "syntax/parser.h"

static bool parse_end(Parser *parser)
{
    const Source *source = parser->token.span.source;
    bool after_block = source->text.data[parser->previous_end - 1] == '}';
    if (parser_take(parser, ";") || after_block || parser->token.kind == TOKEN_END)
        return true;
    Str gap = span_text(span_of(source, parser->previous_end, parser->token.span.offset));
    if (!memchr(gap.data, '\n', gap.size))
        return parser_unexpected(parser, "';'");
    return error_at(parser->error, span_of(source, parser->previous_end, parser->previous_end),
                    "a ';' is missing here");
}

/* STORE input INTO string [ USING function ] */
static bool parse_store(Parser *parser, Statement *store)
{
    return (store->relation = parse_input(parser)) && parser_expect(parser, "INTO") &&
           (store->text = parse_string(parser, "a path in quotes")) &&
           (!parser_take(parser, "using") || parse_function(parser, &store->function)) &&
           (!parser_take(parser, "parallel") || parse_count(parser, &(size_t){0})) &&
           parse_end(parser);
}

/* SPLIT input INTO name IF condition { "," name IF condition } [ "," name OTHERWISE [ ALL ] ] */
static bool parse_split(Parser *parser, Statement *split)
{
    if (!(split->relation = parse_input(parser)) || !parser_expect(parser, "INTO"))
        return false;
    AstBranch branch;
    do {
        branch = (AstBranch){.alias = parse_name(parser, "the name of a relation")};
        if (!branch.alias)
            return false;
        if (split->branches.count && parser_take(parser, "otherwise"))
            branch.takes_nulls = parser_take(parser, "all");
        else if (!parser_expect(parser, "IF") || !(branch.condition = parse_expression(parser)))
            return false;
        LIST_ADD(parser->arena, split->branches, branch);
    } while (branch.condition && parser_take(parser, ","));
    if (split->branches.count == 1 && parser_at(parser, ";")) {
        error_at(parser->error, split->span, "SPLIT needs at least two branches");
        return error_hint(parser->error, "For one, use FILTER.");
    }
    return parse_end(parser);
}

/* ASSERT input BY condition [ "," string ] */
static bool parse_assert(Parser *parser, Statement *check)
{
    return (check->relation = parse_input(parser)) && parser_expect(parser, "BY") &&
           (check->condition = parse_expression(parser)) &&
           (!parser_take(parser, ",") ||
            (check->text = parse_string(parser, "a message in quotes"))) &&
           parse_end(parser);
}

/* DUMP and DESCRIBE are commands, which need no semicolon. */
static bool parse_shown(Parser *parser, Statement *statement)
{
    return (statement->relation = parse_input(parser));
}

static bool parse_define(Parser *parser, Statement *define)
{
    if (!(define->name = parse_name(parser, "a name")))
        return false;
    if (parser_at_program(parser))
        return (define->program = parse_program(parser)) && parse_end(parser);
    return parse_function(parser, &define->function) && parse_end(parser);
}

static bool parse_assigned(Parser *parser, Statement *assign)
{
    return (assign->relation = parse_relation(parser)) && parse_end(parser);
}

static const struct {
    const char *keyword;
    StatementKind kind;
    bool (*parse)(Parser *parser, Statement *statement);
} statements[] = {
    {"STORE", STATEMENT_STORE, parse_store},       {"SPLIT", STATEMENT_SPLIT, parse_split},
    {"ASSERT", STATEMENT_ASSERT, parse_assert},    {"DUMP", STATEMENT_DUMP, parse_shown},
    {"DESCRIBE", STATEMENT_DESCRIBE, parse_shown}, {"DEFINE", STATEMENT_DEFINE, parse_define},
    {"=>", STATEMENT_ASSIGN, parse_assigned},
};

bool parse_statement(Parser *parser, Statement *statement)
{
    while (parser_take(parser, ";"))
        continue;
    *statement = (Statement){.kind = STATEMENT_END, .span = parser->token.span};
    if (parser->token.kind == TOKEN_END)
        return true;
    if (token_is(token_after(parser->token), "=")) {
        statement->kind = STATEMENT_ASSIGN;
        if (!(statement->name = parse_name(parser, "the name of a relation")))
            return false;
        parser_advance(parser);
        if (!parser_at(parser,
                       "store")) /* Pig lets a STORE be given an alias, which names nothing. */
            return parse_assigned(parser, statement);
    }
    Suggestion suggestion = {.typed = str_to_c(parser->arena, parser->token.text)};
    for (size_t i = 0; i < LENGTH(statements); i++) {
        if (parser_take(parser, statements[i].keyword)) {
            statement->kind = statements[i].kind;
            return statements[i].parse(parser, statement);
        }
        suggestion_offer(&suggestion, statements[i].keyword);
    }
    parser_unexpected(parser, "a statement, such as name = LOAD ...");
    return error_suggest(parser->error, &suggestion);
}
