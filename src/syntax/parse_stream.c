/* The commands of STREAM and DEFINE. */
#include "syntax/parser.h"

enum { USUAL_LOG_LIMIT = 100 };

bool parser_at_program(const Parser *parser)
{
    return parser->token.kind == TOKEN_COMMAND || parser->token.kind == TOKEN_STRING;
}

/* Text in backticks is unescaped like a string. Text in quotes is taken as it stands. */
static AstProgram *parse_program_text(Parser *parser)
{
    Token token = parser_advance(parser);
    Str text = token_quoted(token);
    if (token.kind == TOKEN_COMMAND && !token_unquote(parser->arena, token, &text, parser->error))
        return NULL;
    text = str_trim(text);
    if (!text.size || memchr(text.data, 0, text.size)) {
        error_at(parser->error, token.span, "this command %s",
                 text.size ? "holds a zero byte" : "is empty");
        return NULL;
    }
    return CLONE(parser->arena, (&(AstProgram){token.span, str_to_c(parser->arena, text)}));
}

/* channel { "," channel }, where channel = ( standard | string ) [ USING function ] */
static bool parse_channels(Parser *parser, const char *standard, AstChannels *channels)
{
    const char *wanted = arena_printf(parser->arena, "%s, or a file's name in quotes", standard);
    do {
        AstChannel channel = {parser->token.span};
        if ((!parser_take(parser, standard) && !(channel.file = parse_string(parser, wanted))) ||
            (parser_take(parser, "using") && !parse_function(parser, &channel.format)))
            return false;
        LIST_ADD(parser->arena, *channels, channel);
    } while (parser_take(parser, ","));
    return true;
}

/* [ string { "," string } ] */
static bool parse_paths(Parser *parser, Strings *paths)
{
    for (bool more = !parser_at(parser, ")"); more; more = parser_take(parser, ",")) {
        const char *path = parse_string(parser, "a path in quotes");
        if (!path)
            return false;
        LIST_ADD(parser->arena, *paths, path);
    }
    return true;
}

/* [ string [ LIMIT count ] ] */
static bool parse_log(Parser *parser, AstProgram *program)
{
    program->log_limit = USUAL_LOG_LIMIT;
    program->log_folder = parser_at(parser, ")") ? "." : parse_string(parser, "a folder in quotes");
    return program->log_folder &&
           (!parser_take(parser, "limit") || parse_count(parser, &program->log_limit));
}

typedef enum { INPUT, OUTPUT, SHIP, CACHE, STDERR, CLAUSE_COUNT } ProgramClause;

static bool parse_clause(Parser *parser, ProgramClause clause, AstProgram *program)
{
    switch (clause) {
    case INPUT: return parse_channels(parser, "stdin", &program->inputs);
    case OUTPUT: return parse_channels(parser, "stdout", &program->outputs);
    case SHIP: return parse_paths(parser, &program->shipped);
    case CACHE: return parse_paths(parser, &program->cached);
    default: return parse_log(parser, program);
    }
}

/* text { ( INPUT | OUTPUT | SHIP | CACHE | STDERR ) "(" ... ")" } */
AstProgram *parse_program(Parser *parser)
{
    static const char *const keywords[] = {"INPUT", "OUTPUT", "SHIP", "CACHE", "STDERR"};
    bool seen[CLAUSE_COUNT] = {0};
    for (AstProgram *program = parse_program_text(parser); program;) {
        ProgramClause clause = 0;
        while (clause < CLAUSE_COUNT && !parser_at(parser, keywords[clause]))
            clause++;
        if (clause == CLAUSE_COUNT)
            return program;
        Span span = parser_advance(parser).span;
        if (seen[clause]) {
            error_at(parser->error, span, "this command already has %s", keywords[clause]);
            break;
        }
        seen[clause] = true;
        if (!parser_expect(parser, "(") || !parse_clause(parser, clause, program) ||
            !parser_expect(parser, ")"))
            break;
    }
    return NULL;
}

/* THROUGH ( text | name ) [ AS schema ] */
bool parse_through(Parser *parser, AstRelation *stream)
{
    if (!parser_expect(parser, "THROUGH"))
        return false;
    bool ok;
    if (parser_at_program(parser))
        ok = (stream->program = parse_program_text(parser));
    else
        ok = (stream->name = parse_name(parser, "a command in backticks, or the name of one"));
    return ok && (!parser_take(parser, "as") || (stream->schema = parse_schema(parser)));
}
