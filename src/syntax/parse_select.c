/* The clauses of SELECT, and the forms of expression that only SQL has. The rest of an expression
 * is read by the usual rules, which `in_select` lets take SQL's spellings. */
#include "syntax/parser.h"

#include "data/value.h"

/* ---- Expressions ---- */

/* After CAST: "(" expression AS type ")" */
static AstExpr *parse_cast(Parser *parser, Span first)
{
    parser_advance(parser);
    AstExpr *value = parse_expression(parser);
    const Type *type = value && parser_expect(parser, "AS") ? parse_type(parser) : NULL;
    AstExpr *cast =
        type && parser_expect(parser, ")") ? ast_unary(parser, AST_CAST, first, value) : NULL;
    if (cast)
        cast->type = type;
    return cast;
}

/* "(" [ [ DISTINCT ] argument { "," argument } ] ")" */
AstExpr *parse_sql_call(Parser *parser, Span first, AstExpr *receiver, const char *name)
{
    if (!receiver && str_is_ignoring_case(str_of(name), "cast"))
        return parse_cast(parser, first);
    AstExprs args = {0};
    if (receiver)
        LIST_ADD(parser->arena, args, receiver);
    parser_advance(parser);
    bool distinct = parser_take(parser, "distinct");
    if (distinct || !parser_at(parser, ")")) {
        do {
            LIST_ADD(parser->arena, args, parse_argument(parser));
            if (!args.items[args.count - 1])
                return NULL;
        } while (parser_take(parser, ","));
    }
    AstExpr *call = parser_expect(parser, ")") ? ast_new(parser, receiver ? AST_METHOD : AST_CALL,
                                                         first, args.items, args.count)
                                               : NULL;
    if (call)
        call->name = name;
    return distinct ? ast_unary(parser, AST_DISTINCT, first, call) : call;
}

/* After LIKE: the regular expression that the pattern stands for. */
static AstExpr *parse_like_pattern(Parser *parser)
{
    if (parser->token.kind != TOKEN_STRING && !parser_unexpected(parser, "a pattern in quotes"))
        return NULL;
    AstExpr *pattern = parse_literal(parser);
    if (!pattern)
        return NULL;
    Buffer regex = {0};
    buffer_add_str(&regex, str_of("(?s)"));
    for (const char *c = pattern->value.text.data, *end = str_end(pattern->value.text); c < end;
         c++) {
        if (*c == '%' || *c == '_') {
            buffer_add_str(&regex, str_of(*c == '%' ? ".*" : "."));
            continue;
        }
        c += *c == '\\' && c + 1 < end;
        if (*c && strchr("\\^$.|?*+()[]{}", *c))
            buffer_add_byte(&regex, '\\');
        buffer_add_byte(&regex, *c);
    }
    pattern->value = value_text(KIND_CHARARRAY, buffer_finish(&regex, parser->arena));
    return pattern;
}

AstExpr *parse_sql_test(Parser *parser, AstExpr *left)
{
    if (parser_take(parser, "like"))
        return ast_new(parser, AST_MATCHES, left->span,
                       (AstExpr *[]){left, parse_like_pattern(parser)}, 2);
    if (!parser_take(parser, "between"))
        return left;
    AstExpr *low = ast_binary(parser, OPERATION_GREATER_EQUAL, left, parse_sum(parser));
    AstExpr *high = low && parser_expect(parser, "AND")
                        ? ast_binary(parser, OPERATION_LESS_EQUAL, left, parse_sum(parser))
                        : NULL;
    return ast_new(parser, AST_AND, left->span, (AstExpr *[]){low, high}, 2);
}

/* ---- Clauses ---- */

/* A name may follow without AS only on the same line, so that a missing `;` is seen as one. */
static bool at_bare_alias(const Parser *parser)
{
    static const char *const clauses[] = {"from", "where", "having", "on"};
    Token token = parser->token;
    for (size_t i = 0; i < LENGTH(clauses); i++)
        if (token_is(token, clauses[i]))
            return false;
    Str gap = span_text(span_of(token.span.source, parser->previous_end, token.span.offset));
    return token.kind == TOKEN_WORD && !token_is_reserved(token) &&
           !memchr(gap.data, '\n', gap.size);
}

static AstExpr *parse_selected(Parser *parser)
{
    Token table = parser->token, dot = token_after(table);
    if (parser_at(parser, "from") && dot.kind == TOKEN_WORD && !token_is(dot, "from") &&
        !token_is_reserved(dot) && !parser_unexpected(parser, "a field or a value"))
        return NULL;
    if (table.kind != TOKEN_WORD || !token_is(dot, ".") || !token_is(token_after(dot), "*"))
        return parse_argument(parser);
    parser_seek(parser, token_end(token_after(dot)));
    AstExpr *all = ast_new(parser, AST_ALL_OF, table.span, NULL, 0);
    all->name = str_to_c(parser->arena, table.text);
    return all;
}

/* item { "," item }, where item = ( table ".*" | argument ) [ [ AS ] name [ ":" type ] ] */
static bool parse_items(Parser *parser, AstRelation *select)
{
    do {
        AstItem item = {parse_selected(parser)};
        if (!item.expr || ((parser_take(parser, "as") || at_bare_alias(parser)) &&
                           !(item.schema = parse_schema(parser))))
            return false;
        LIST_ADD(parser->arena, select->items, item);
    } while (parser_take(parser, ","));
    return true;
}

/* table = input [ [ AS ] name ] [ ON expression ] */
static bool parse_table(Parser *parser, AstRelation *select, AstTable table, bool takes_on)
{
    parser->in_select = false; /* The input may be an operator of Pig's. */
    AstInput input = {parse_input(parser)};
    parser->in_select = true;
    if (!input.relation ||
        ((parser_take(parser, "as") || at_bare_alias(parser)) &&
         !(table.alias = parse_name(parser, "a name for the table"))) ||
        (takes_on && (!parser_expect(parser, "ON") || !(table.on = parse_expression(parser)))))
        return false;
    LIST_ADD(parser->arena, select->inputs, input);
    LIST_ADD(parser->arena, select->select.tables, table);
    return true;
}

/* table { ( "," | [ INNER | CROSS | ( LEFT | RIGHT | FULL ) [ OUTER ] ] JOIN ) table } */
static bool parse_from(Parser *parser, AstRelation *select)
{
    enum { MOST_TABLES = 100 };
    for (bool ok = parse_table(parser, select, (AstTable){0}, false); ok;) {
        if (select->inputs.count > MOST_TABLES)
            return error_at(parser->error, select->span,
                            "this SELECT has more tables than the limit of %d", MOST_TABLES);
        if (parser_take(parser, ",")) {
            ok = parse_table(parser, select, (AstTable){0}, false);
            continue;
        }
        bool full = parser_at(parser, "full"), cross = parser_at(parser, "cross");
        AstTable table = {.keeps_left = full || parser_at(parser, "left"),
                          .keeps_right = full || parser_at(parser, "right")};
        bool outer = table.keeps_left || table.keeps_right;
        if (outer || cross || parser_at(parser, "inner"))
            parser_advance(parser);
        else if (!parser_at(parser, "join"))
            return true;
        if (outer)
            parser_take(parser, "outer");
        ok = parser_expect(parser, "JOIN") && parse_table(parser, select, table, !cross);
    }
    return false;
}

static bool parse_clause(Parser *parser, const char *keyword, AstExpr **expr)
{
    return !parser_take(parser, keyword) || (*expr = parse_expression(parser));
}

static bool parse_group_keys(Parser *parser, AstExprs *keys)
{
    if (!parser_expect(parser, "BY"))
        return false;
    do {
        AstExpr *key = parse_expression(parser);
        if (!key)
            return false;
        bool is_list = key->kind == AST_TUPLE;
        for (size_t i = 0; i < (is_list ? key->args.count : 1); i++)
            LIST_ADD(parser->arena, *keys, is_list ? key->args.items[i] : key);
    } while (parser_take(parser, ","));
    return true;
}

/* BY key { "," key }, where key = expression [ ASC | DESC ] [ NULLS ( FIRST | LAST ) ] */
static bool parse_ordering(Parser *parser, AstRelation *select)
{
    if (!parser_expect(parser, "BY"))
        return false;
    do {
        AstSortKey key = {parse_expression(parser)};
        if (!key.expr)
            return false;
        key.descending = !parser_take(parser, "asc") && parser_take(parser, "desc");
        if (parser_take(parser, "nulls")) {
            bool first = parser_take(parser, "first");
            if (!first && !parser_take(parser, "last"))
                return parser_unexpected(parser, "FIRST or LAST");
            key.null_is_greatest = first == key.descending;
        }
        LIST_ADD(parser->arena, select->sort_keys, key);
    } while (parser_take(parser, ","));
    return true;
}

/* SELECT [ DISTINCT ] [ TOP number ] items [ FROM from ] [ WHERE expression ] [ GROUP BY keys ]
 * [ HAVING expression ] [ ORDER BY keys ] [ LIMIT expression ] */
static bool parse_clauses(Parser *parser, AstRelation *relation)
{
    AstSelect *select = &relation->select;
    select->distinct = parser_take(parser, "distinct");
    if (parser_at(parser, "top") && token_after(parser->token).kind == TOKEN_NUMBER) {
        parser_advance(parser);
        if (!(relation->expr = parse_literal(parser)))
            return false;
    }
    return parse_items(parser, relation) &&
           (!parser_take(parser, "from") || parse_from(parser, relation)) &&
           parse_clause(parser, "where", &select->where) &&
           (!parser_take(parser, "group") || parse_group_keys(parser, &select->group_keys)) &&
           parse_clause(parser, "having", &select->having) &&
           (!parser_take(parser, "order") || parse_ordering(parser, relation)) &&
           (relation->expr || parse_clause(parser, "limit", &relation->expr));
}

bool parse_select(Parser *parser, AstRelation *select)
{
    parser->in_select = true;
    parser_seek(parser,
                parser->previous_end); /* The next token may be a string in double quotes. */
    bool ok = parse_clauses(parser, select);
    parser->in_select = false;
    return ok;
}
