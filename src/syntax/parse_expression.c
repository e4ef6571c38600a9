/* Expressions, from the loosest binding to the tightest: ?: OR AND NOT, comparisons, + -, * / %,
 * casts and minus, then . and #. IS NOT NULL and CASE are rewritten here in simpler terms. */
#include "syntax/parser.h"

#include "data/number_parse.h"

/* The span runs from `first` to the last token taken. A NULL argument is passed on as a failure. */
AstExpr *ast_new(Parser *parser, AstKind kind, Span first, AstExpr *const *args, size_t count)
{
    AstExpr expr = {.kind = kind, .span = parser_span_from(parser, first)};
    for (size_t i = 0; i < count; i++) {
        if (!args[i] && kind != AST_RANGE)
            return NULL;
        LIST_ADD(parser->arena, expr.args, args[i]);
        expr.depth = MAX(expr.depth, args[i] ? args[i]->depth + 1 : 0);
    }
    if (expr.depth <= MOST_EXPRESSION_DEPTH)
        return CLONE(parser->arena, &expr);
    error_at(parser->error, first, "this expression is deeper than the limit of %d operators",
             MOST_EXPRESSION_DEPTH);
    return NULL;
}

AstExpr *ast_unary(Parser *parser, AstKind kind, Span first, AstExpr *operand)
{
    return ast_new(parser, kind, first, &operand, 1);
}

AstExpr *ast_binary(Parser *parser, Operation operation, AstExpr *left, AstExpr *right)
{
    AstExpr *expr = ast_new(parser, AST_BINARY, left->span, (AstExpr *[]){left, right}, 2);
    if (expr)
        expr->operation = operation;
    return expr;
}

static AstExpr *call(Parser *parser, const char *name, Span first, AstExprs args)
{
    AstExpr *expr = ast_new(parser, AST_CALL, first, args.items, args.count);
    if (expr)
        expr->name = name;
    return expr;
}

typedef AstExpr *ParseRule(Parser *parser);

/* [ item { "," item } ] close */
static bool parse_list(Parser *parser, ParseRule *parse_item, const char *close, AstExprs *list)
{
    if (parser_take(parser, close))
        return true;
    do {
        AstExpr *item = parse_item(parser);
        if (!item)
            return false;
        LIST_ADD(parser->arena, *list, item);
    } while (parser_take(parser, ","));
    return parser_expect(parser, close);
}

bool parse_arguments(Parser *parser, AstExprs *list)
{
    return parser_expect(parser, "(") && parse_list(parser, parse_argument, ")", list);
}

static bool is_column(Token token)
{
    return token.kind == TOKEN_POSITION ||
           (token.kind == TOKEN_WORD && (!token_is_reserved(token) || token_is(token, "group")));
}

static AstExpr *parse_column(Parser *parser)
{
    Token token = parser->token;
    int64_t position = INT32_MAX;
    const char *name = NULL;
    if (token.kind == TOKEN_POSITION)
        parse_exact_long(str_from(parser_advance(parser).text, 1), &position);
    else if (!(name = parse_name(parser, "a field or a value")))
        return NULL;
    AstExpr *column = ast_new(parser, name ? AST_NAME : AST_POSITION, token.span, NULL, 0);
    column->name = name;
    column->position = (size_t)position;
    return column;
}

/* argument = "*" | [ column ] ".." [ column ] | expression */
AstExpr *parse_argument(Parser *parser)
{
    Span first = parser->token.span;
    AstExpr *ends[2] = {0};
    if (parser_take(parser, "*"))
        return ast_new(parser, AST_RANGE, first, ends, 2);
    if (is_column(parser->token) && token_is(token_after(parser->token), ".."))
        ends[0] = parse_column(parser);
    if (!parser_take(parser, ".."))
        return parse_expression(parser);
    if (is_column(parser->token))
        ends[1] = parse_column(parser);
    return ast_new(parser, AST_RANGE, first, ends, 2);
}

/* CASE [ value ] WHEN test THEN result { WHEN ... } [ ELSE result ] END */
static AstExpr *parse_case(Parser *parser)
{
    Span first = parser_advance(parser).span;
    AstExpr *value = NULL;
    if (!parser_at(parser, "when") && !(value = parse_expression(parser)))
        return NULL;
    AstExprs branches = {0};
    do {
        AstExpr *test = parser_expect(parser, "WHEN") ? parse_expression(parser) : NULL;
        test = test && value ? ast_binary(parser, OPERATION_EQUAL, value, test) : test;
        if (parser->in_select) /* In Pig, a test that is null makes the whole CASE null. */
            test = ast_unary(parser, AST_IS_TRUE, first, test);
        AstExpr *result = test && parser_expect(parser, "THEN") ? parse_expression(parser) : NULL;
        if (!result)
            return NULL;
        LIST_ADD(parser->arena, branches, test);
        LIST_ADD(parser->arena, branches, result);
    } while (parser_at(parser, "when"));
    AstExpr *rest = parser_take(parser, "else") ? parse_expression(parser)
                                                : ast_new(parser, AST_CONSTANT, first, NULL, 0);
    if (!rest || !parser_expect(parser, "END"))
        return NULL;
    for (size_t i = branches.count; i && rest; i -= 2)
        rest = ast_new(parser, AST_CHOICE, first,
                       (AstExpr *[]){branches.items[i - 2], branches.items[i - 1], rest}, 3);
    return rest;
}

/* Written without any operator, not even a minus. */
static bool is_literal(const AstExpr *expr)
{
    if (expr->kind == AST_CONSTANT)
        return span_text(expr->span).data[0] != '-';
    bool all =
        expr->kind == AST_MAP || expr->kind == AST_TUPLE || span_text(expr->span).data[0] == '{';
    for (size_t i = 0; all && i < expr->args.count; i++)
        all = is_literal(expr->args.items[i]);
    return all && expr->kind >= AST_CALL;
}

static AstExpr *parse_parenthesised(Parser *parser)
{
    Span first = parser->token.span;
    AstExprs items = {0};
    if (!parse_arguments(parser, &items))
        return NULL;
    if (items.count == 1 && items.items[0]->kind != AST_RANGE &&
        (parser->in_select || !is_literal(items.items[0])))
        return items.items[0];
    return ast_new(parser, AST_TUPLE, first, items.items, items.count);
}

/* "[" string "#" value { "," ... } "]", or else the arguments of TOMAP. */
static AstExpr *parse_map(Parser *parser)
{
    Span first = parser_advance(parser).span;
    AstExprs items = {0};
    if (!parser_at(parser, "]") &&
        (parser->token.kind != TOKEN_STRING || !token_is(token_after(parser->token), "#")))
        return parse_list(parser, parse_argument, "]", &items) ? call(parser, "TOMAP", first, items)
                                                               : NULL;
    while (!parser_take(parser, "]")) {
        AstExpr *key = !items.count || parser_expect(parser, ",") ? parse_literal(parser) : NULL;
        AstExpr *value = key && parser_expect(parser, "#") ? parse_expression(parser) : NULL;
        if (!value)
            return NULL;
        LIST_ADD(parser->arena, items, key);
        LIST_ADD(parser->arena, items, value);
    }
    return ast_new(parser, AST_MAP, first, items.items, items.count);
}

static bool at_call(const Parser *parser)
{
    Token token = parser->token, next;
    while (token.kind == TOKEN_WORD &&
           (token_is(next = token_after(token), ".") || token_is(next, "$")))
        token = token_after(next);
    if (token.kind != TOKEN_WORD || !token_is(token_after(token), "("))
        return false;
    return token.span.offset != parser->token.span.offset || !token_is_reserved(token) ||
           token_is(token, "distinct");
}

static AstExpr *parse_primary(Parser *parser)
{
    Span first = parser->token.span;
    AstExprs args = {0};
    if (parser_at(parser, "("))
        return parse_parenthesised(parser);
    if (parser_at(parser, "["))
        return parse_map(parser);
    if (parser_take(parser, "{"))
        return parse_list(parser, parse_argument, "}", &args) ? call(parser, "TOBAG", first, args)
                                                              : NULL;
    if (parser_at(parser, "case"))
        return parse_case(parser);
    if (parser->in_select && is_column(parser->token) && token_is(token_after(parser->token), "("))
        return parse_sql_call(parser, first, NULL, parse_name(parser, "a function"));
    if (!parser->in_select && at_call(parser)) {
        const char *name = parse_class_name(parser);
        return parse_arguments(parser, &args) ? call(parser, name, first, args) : NULL;
    }
    Token next = token_after(parser->token);
    if (parser->in_select && parser_at(parser, "select") && is_column(next) &&
        !token_is(next, "from")) {
        error_at(parser->error, first, "within another, a SELECT can only stand in FROM");
        error_hint(parser->error, "Give it a name, then join it or use it as a scalar.");
        return NULL;
    }
    if (parser_at(parser, "flatten")) {
        error_at(parser->error, first, "FLATTEN can only stand around a whole item of GENERATE");
        return NULL;
    }
    bool is_word_literal =
        parser_at(parser, "true") || parser_at(parser, "false") || parser_at(parser, "null");
    if (parser->token.kind == TOKEN_POSITION ||
        (parser->token.kind == TOKEN_WORD && !is_word_literal))
        return parse_column(parser);
    return parse_literal(parser);
}

static AstExpr *parse_dot(Parser *parser, AstExpr *base)
{
    AstExprs args = {0};
    LIST_ADD(parser->arena, args, base);
    if (parser->in_select && parser->token.kind == TOKEN_WORD) {
        /* It may be a part of a class's name, so no word is reserved. */
        Token word = parser_advance(parser);
        const char *name = str_to_c(parser->arena, word.text);
        if (parser_at(parser, "("))
            return parse_sql_call(parser, base->span, base, name);
        LIST_ADD(parser->arena, args, ast_new(parser, AST_NAME, word.span, NULL, 0));
        args.items[1]->name = name;
    } else if (!parser_take(parser, "("))
        LIST_ADD(parser->arena, args, parse_column(parser));
    else if (parser_at(parser, ")") ? !parser_unexpected(parser, "a field")
                                    : !parse_list(parser, parse_column, ")", &args))
        return NULL;
    return ast_new(parser, AST_DOT, base->span, args.items, args.count);
}

static AstExpr *parse_lookup(Parser *parser, AstExpr *map)
{
    if (parser->token.kind != TOKEN_STRING && !parser_at(parser, "null")) {
        parser_unexpected(parser, "a key in quotes");
        return NULL;
    }
    AstExpr *key = parse_literal(parser),
            *lookup = key ? ast_unary(parser, AST_LOOKUP, map->span, map) : NULL;
    if (lookup)
        lookup->value = key->value;
    return lookup;
}

AstExpr *parse_projection(Parser *parser)
{
    AstExpr *expr = parse_primary(parser);
    while (expr) {
        if (parser_take(parser, "."))
            expr = parse_dot(parser, expr);
        else if (parser_take(parser, "#"))
            expr = parse_lookup(parser, expr);
        else
            break;
    }
    return expr;
}

/* A type may start with brackets, as in ({(int)}), and is told from a value by its first word. */
static bool at_cast(const Parser *parser)
{
    if (!parser_at(parser, "("))
        return false;
    Token token = token_after(parser->token);
    if (token_is(token, "("))
        return false;
    while (token.kind == TOKEN_SYMBOL && parser_at_type(token))
        token = token_after(token);
    return token.kind == TOKEN_WORD && kind_named(token.text);
}

static AstExpr *parse_unary(Parser *parser)
{
    Span first = parser->token.span;
    if (!parser_enter(parser))
        return NULL;
    AstExpr *expr;
    if (at_cast(parser)) {
        parser_advance(parser);
        const Type *type = parse_type(parser);
        expr = type && parser_expect(parser, ")")
                   ? ast_unary(parser, AST_CAST, first, parse_unary(parser))
                   : NULL;
        if (expr)
            expr->type = type;
    } else if (parser_at(parser, "-") && token_after(parser->token).kind != TOKEN_NUMBER) {
        parser_advance(parser);
        expr = ast_unary(parser, AST_NEGATE, first, parse_unary(parser));
    } else {
        expr = parse_projection(parser);
    }
    parser->nesting--;
    return expr;
}

static bool take_in_select(Parser *parser, const char *spelling)
{
    return parser->in_select && parser_take(parser, spelling);
}

static bool take_operation(Parser *parser, Operation first, Operation last, Operation *taken)
{
    static const char *const words[OPERATION_COUNT] = {
        [OPERATION_EQUAL] = "eq", "neq", "lt", "lte", "gt", "gte"};
    static const char *const in_sql[OPERATION_COUNT] = {[OPERATION_EQUAL] = "=", "<>"};
    for (*taken = first; *taken <= last; ++*taken)
        if (parser_take(parser, operation_symbols[*taken]) ||
            (words[*taken] && parser_take(parser, words[*taken])) ||
            (in_sql[*taken] && take_in_select(parser, in_sql[*taken])))
            return true;
    return false;
}

static AstExpr *parse_chain(Parser *parser, ParseRule *parse_operand, Operation first,
                            Operation last)
{
    AstExpr *expr = parse_operand(parser);
    for (Operation operation; expr && take_operation(parser, first, last, &operation);)
        expr = ast_binary(parser, operation, expr, parse_operand(parser));
    return expr;
}

static AstExpr *parse_product(Parser *parser)
{
    return parse_chain(parser, parse_unary, OPERATION_MULTIPLY, OPERATION_MODULO);
}
AstExpr *parse_sum(Parser *parser)
{
    return parse_chain(parser, parse_product, OPERATION_ADD, OPERATION_SUBTRACT);
}

/* After IS: [ NOT ] ( NULL | string ) */
static AstExpr *parse_is(Parser *parser, AstExpr *left)
{
    bool negated = parser_take(parser, "not");
    AstExpr *test = parser->token.kind == TOKEN_STRING
                        ? ast_binary(parser, OPERATION_EQUAL, left, parse_literal(parser))
                    : parser_expect(parser, "NULL")
                        ? ast_unary(parser, AST_IS_NULL, left->span, left)
                        : NULL;
    return negated ? ast_unary(parser, AST_NOT, left->span, test) : test;
}

static AstExpr *parse_test(Parser *parser, AstExpr *left)
{
    Operation operation;
    if (take_operation(parser, OPERATION_EQUAL, OPERATION_GREATER_EQUAL, &operation))
        return ast_binary(parser, operation, left, parse_sum(parser));
    if (parser_take(parser, "is"))
        return parse_is(parser, left);
    if (parser_take(parser, "matches"))
        return ast_new(parser, AST_MATCHES, left->span, (AstExpr *[]){left, parse_sum(parser)}, 2);
    if (!parser_take(parser, "in"))
        return parser->in_select ? parse_sql_test(parser, left) : left;
    AstExprs args = {0};
    LIST_ADD(parser->arena, args, left);
    if (!parser_expect(parser, "(") ||
        (parser_at(parser, ")") && !parser_unexpected(parser, "a value")) ||
        !parse_list(parser, parse_expression, ")", &args))
        return NULL;
    return ast_new(parser, AST_IN, left->span, args.items, args.count);
}

/* SQL puts NOT after the value, as in x NOT IN (...). */
static AstExpr *parse_comparison(Parser *parser)
{
    AstExpr *left = parse_sum(parser);
    if (!left || !take_in_select(parser, "not"))
        return left ? parse_test(parser, left) : NULL;
    AstExpr *test = parse_test(parser, left);
    if (test == left && !parser_unexpected(parser, "IN, BETWEEN, LIKE or MATCHES"))
        return NULL;
    return ast_unary(parser, AST_NOT, left->span, test);
}

static AstExpr *parse_negation(Parser *parser)
{
    Span first = parser->token.span;
    size_t count = 0;
    while (parser_take(parser, "not") || take_in_select(parser, "!"))
        count++;
    AstExpr *expr = parse_comparison(parser);
    while (expr && count--)
        expr = ast_unary(parser, AST_NOT, first, expr);
    return expr;
}

static bool take_junction(Parser *parser, AstKind kind)
{
    return parser_take(parser, kind == AST_AND ? "and" : "or") ||
           take_in_select(parser, kind == AST_AND ? "&&" : "||");
}

static AstExpr *parse_joined(Parser *parser, ParseRule *parse_operand, AstKind kind)
{
    AstExpr *operand = parse_operand(parser);
    if (!operand || !take_junction(parser, kind))
        return operand;
    AstExprs operands = {0};
    LIST_ADD(parser->arena, operands, operand);
    do
        LIST_ADD(parser->arena, operands, operand = parse_operand(parser));
    while (operand && take_junction(parser, kind));
    return ast_new(parser, kind, operands.items[0]->span, operands.items, operands.count);
}

static AstExpr *parse_conjunction(Parser *parser)
{
    return parse_joined(parser, parse_negation, AST_AND);
}

AstExpr *parse_expression(Parser *parser)
{
    AstExpr *test = parse_joined(parser, parse_conjunction, AST_OR);
    if (!test || !parser_take(parser, "?"))
        return test;
    AstExpr *yes = parser_enter(parser) ? parse_expression(parser) : NULL;
    AstExpr *no = yes && parser_expect(parser, ":") ? parse_expression(parser) : NULL;
    parser->nesting--;
    return ast_new(parser, AST_CHOICE, test->span, (AstExpr *[]){test, yes, no}, 3);
}
