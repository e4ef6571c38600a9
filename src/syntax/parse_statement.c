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
    if (!(store->relation = parse_input(parser)) || !parser_expect(parser, "INTO"))
        return false;
    LIST_ADD(parser->arena, store->words, parser->token.span);
    return (store->text = parse_string(parser, "a path in quotes")) &&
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
        branch = (AstBranch){.span = parser->token.span};
        if (!(branch.alias = parse_name(parser, "the name of a relation")))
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

/* name { "," name } */
static bool parse_results(Parser *parser, Statement *statement)
{
    do {
        const char *name = parse_name(parser, "the name of a relation");
        if (!name)
            return false;
        LIST_ADD(parser->arena, statement->results, name);
    } while (parser_take(parser, ","));
    return true;
}

/* "(" [ word { "," word } ] ")". A parameter is a name; an argument may also be a number, a
 * position, a string or a star. */
bool parse_macro_words(Parser *parser, Statement *statement)
{
    bool is_call = statement->kind != STATEMENT_MACRO;
    if (!parser_expect(parser, "("))
        return false;
    if (parser_take(parser, ")"))
        return true;
    do {
        Span first = parser->token.span;
        if (is_call && token_after(parser->token).kind == TOKEN_NUMBER)
            parser_take(parser, "-");
        if (parser->token.kind == TOKEN_UNCLOSED)
            parser->token = token_over_lines(parser->token);
        TokenKind kind = parser->token.kind;
        if (kind != TOKEN_WORD && !(is_call && (kind == TOKEN_NUMBER || kind == TOKEN_POSITION ||
                                                kind == TOKEN_STRING || parser_at(parser, "*"))))
            return parser_unexpected(parser, is_call ? "a name, a number or a string" : "a name");
        parser_advance(parser);
        LIST_ADD(parser->arena, statement->words, parser_span_from(parser, first));
    } while (parser_take(parser, ","));
    return parser_expect(parser, ")");
}

/* "{" text "}", which is parsed when it is expanded. */
bool parse_body(Parser *parser, Span *body)
{
    Token open = parser->token;
    if (!parser_expect(parser, "{") || !outline_body(open, body, parser->error))
        return false;
    parser_seek(parser, body->offset + body->size + 1);
    return true;
}

/* DEFINE name ( function | parameters RETURNS ( void | results ) body ) */
static bool parse_define(Parser *parser, Statement *define)
{
    if (!(define->name = parse_name(parser, "a name")))
        return false;
    if (parser_at_program(parser))
        return (define->program = parse_program(parser)) && parse_end(parser);
    if (!parser_at(parser, "("))
        return parse_function(parser, &define->function) && parse_end(parser);
    define->kind = STATEMENT_MACRO;
    return parse_macro_words(parser, define) && parser_expect(parser, "RETURNS") &&
           (parser_take(parser, "void") || parse_results(parser, define)) &&
           parse_body(parser, &define->body);
}

/* Some operators are not reserved, and may be followed by a parenthesis. A call ends with it. */
static bool at_call(Token token)
{
    Token next = token_after(token);
    if (token.kind != TOKEN_WORD || token_is_reserved(token) || token_is(token, "dump") ||
        token_is(token, "describe") || !token_is(next, "("))
        return false;
    if (!token_is(token, "select") && !token_is(token, "rank") && !token_is(token, "cube"))
        return true;
    while (next.kind != TOKEN_END && !token_is(next, ")") && !token_is_reserved(next))
        next = token_after(next);
    return token_is(next, ")") && token_is(token_after(next), ";");
}

/* [ results "=" ] name arguments */
static bool parse_call(Parser *parser, Statement *call)
{
    call->kind = STATEMENT_CALL;
    if (!at_call(parser->token) && !(parse_results(parser, call) && parser_expect(parser, "=")))
        return false;
    call->span = parser->token.span;
    return (call->name = parse_name(parser, "the name of a macro")) &&
           parse_macro_words(parser, call) && parse_end(parser);
}

static bool parse_import(Parser *parser, Statement *import)
{
    return (import->text = parse_string(parser, "a path in quotes")) && parse_end(parser);
}

static bool parse_assigned(Parser *parser, Statement *assign)
{
    return (assign->relation = parse_relation(parser)) && parse_end(parser);
}

const char *parse_word_text(Arena *arena, Span word, Error *error)
{
    Token token = token_at(word.source, word.offset);
    Str text = span_text(word);
    if (token.kind != TOKEN_STRING || token.span.size != word.size)
        return str_to_c(arena, text);
    return token_unquote(arena, token, &text, error) ? text.data : NULL;
}

static bool take_word(Parser *parser, Statement *statement)
{
    Token word = command_word_at(statement->command, statement->span.source, parser->previous_end);
    if (word.kind == TOKEN_END)
        return false;
    LIST_ADD(parser->arena, statement->words, word.span);
    parser->previous_end = token_end(word);
    return true;
}

/* REGISTER path [ USING language [ AS name ] ] */
static bool parse_register(Parser *parser, Statement *statement)
{
    statement->kind = STATEMENT_REGISTER;
    if (!take_word(parser, statement))
        return parser_unexpected(parser, "a path");
    parser_seek(parser, parser->previous_end);
    return (statement->text =
                parse_word_text(parser->arena, statement->words.items[0], parser->error)) &&
           (!parser_take(parser, "using") ||
            (parse_function(parser, &statement->function) &&
             (!parser_take(parser, "as") || (statement->name = parse_name(parser, "a name")))));
}

/* keyword { word }, up to the end of the line or a semicolon */
static bool parse_command(Parser *parser, Statement *statement)
{
    statement->kind = STATEMENT_COMMAND;
    parser_advance(parser);
    if (statement->command == COMMAND_REGISTER)
        return parse_register(parser, statement);
    while (take_word(parser, statement))
        continue;
    parser_seek(parser, parser->previous_end);
    return true;
}

/* \d, \de, \e, \i and \q */
static bool parse_shortcut(Parser *parser, Statement *statement)
{
    bool dumps = parser_take(parser, "d");
    if (dumps || parser_take(parser, "de")) {
        statement->kind = dumps ? STATEMENT_DUMP : STATEMENT_DESCRIBE;
        return parse_shown(parser, statement);
    }
    statement->command = parser_at(parser, "e")   ? COMMAND_EXPLAIN
                         : parser_at(parser, "i") ? COMMAND_ILLUSTRATE
                         : parser_at(parser, "q") ? COMMAND_QUIT
                                                  : COMMAND_NONE;
    return statement->command ? parse_command(parser, statement)
                              : parser_unexpected(parser, "d, de, e, i or q");
}

static const struct {
    const char *keyword;
    StatementKind kind;
    bool (*parse)(Parser *parser, Statement *statement);
} statements[] = {
    {"STORE", STATEMENT_STORE, parse_store},       {"SPLIT", STATEMENT_SPLIT, parse_split},
    {"ASSERT", STATEMENT_ASSERT, parse_assert},    {"DUMP", STATEMENT_DUMP, parse_shown},
    {"DESCRIBE", STATEMENT_DESCRIBE, parse_shown}, {"DEFINE", STATEMENT_DEFINE, parse_define},
    {"IMPORT", STATEMENT_IMPORT, parse_import},    {"=>", STATEMENT_ASSIGN, parse_assigned},
    {"\\", STATEMENT_COMMAND, parse_shortcut},
};

static bool parse_any(Parser *parser, Statement *statement)
{
    if ((statement->command = command_at(parser->token)))
        return parse_command(parser, statement);
    if (control_at(parser->token))
        return parse_control(parser, statement);
    Token second = token_after(parser->token);
    if (at_call(parser->token) || token_is(second, ",") ||
        (token_is(second, "=") && at_call(token_after(second))))
        return parse_call(parser, statement);
    if (token_is(second, "=")) {
        statement->kind = STATEMENT_ASSIGN;
        if (!(statement->name = parse_name(parser, "the name of a relation")))
            return false;
        parser_advance(parser);
        /* Pig lets a STORE be given an alias, which names nothing. */
        if (!parser_at(parser, "store"))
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
    for (CommandKind command = COMMAND_NONE + 1; command < COMMAND_COUNT; command++)
        suggestion_offer(&suggestion, command_names[command]);
    parser_unexpected(parser, "a statement, such as name = LOAD ...");
    return error_suggest(parser->error, &suggestion);
}

bool parse_statement(Parser *parser, Statement *statement)
{
    while (parser_take(parser, ";"))
        continue;
    Span first = parser->token.span;
    *statement = (Statement){.kind = STATEMENT_END, .span = first};
    bool ok = parser->token.kind == TOKEN_END || parse_any(parser, statement);
    statement->whole = parser_span_from(parser, first);
    return ok;
}

void parser_recover(Parser *parser, const Statement *failed)
{
    /* Where only the semicolon is missing, the next line is a statement of its own. */
    Span at = parser->error->span;
    parser->nesting = 0;
    if (!at.size && at.offset == parser->previous_end && at.offset > failed->whole.offset)
        return;
    parser_seek(parser, failed->whole.offset);
    bool has_body = control_at(parser->token);
    for (int depth = 0; parser->token.kind != TOKEN_END;) {
        Token token = parser_advance(parser);
        depth += token_is(token, "{") - token_is(token, "}");
        bool ends_body = has_body && token_is(token, "}") && !parser_at(parser, "else");
        if (depth <= 0 && (ends_body || token_is(token, ";") || token.kind == TOKEN_UNCLOSED))
            return;
    }
}
