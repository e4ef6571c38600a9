/* The relational operators. Those that a FOREACH block allows are read by the same rules there,
 * with a bag for their input. */
#include "syntax/parser.h"

typedef struct {
    Parser *parser;
    AstRelation *relation;
    bool nested;
} Clause;

static AstRelation *parse_operator(Parser *parser, bool nested);

static AstRelation *new_relation(Parser *parser, RelationKind kind)
{
    AstRelation relation = {.kind = kind, .span = parser->token.span};
    return CLONE(parser->arena, &relation);
}

static AstRelation *parse_value(Parser *parser, AstExpr *(*parse)(Parser *))
{
    AstRelation *value = new_relation(parser, RELATION_VALUE);
    return (value->expr = parse(parser)) ? value : NULL;
}

AstRelation *parse_input(Parser *parser)
{
    if (parser_take(parser, "(")) {
        AstRelation *inner = parser_enter(parser) ? parse_relation(parser) : NULL;
        parser->nesting--;
        return inner && parser_expect(parser, ")") ? inner : NULL;
    }
    AstRelation *alias = new_relation(parser, RELATION_ALIAS);
    alias->name = parser_take(parser, "@") ? "@" : parse_name(parser, "the name of a relation");
    return alias->name ? alias : NULL;
}

static AstInput *add_input(Clause clause)
{
    Parser *parser = clause.parser;
    AstInput input = {.relation = clause.nested ? parse_value(parser, parse_projection)
                                                : parse_input(parser)};
    if (!input.relation)
        return NULL;
    LIST_ADD(parser->arena, clause.relation->inputs, input);
    return &clause.relation->inputs.items[clause.relation->inputs.count - 1];
}

/* LOAD string [ USING function ] [ AS schema ] */
static bool parse_load(Clause clause)
{
    Parser *parser = clause.parser;
    AstRelation *load = clause.relation;
    return (load->name = parse_string(parser, "a path in quotes")) &&
           (!parser_take(parser, "using") || parse_function(parser, &load->loader)) &&
           (!parser_take(parser, "as") || (load->schema = parse_schema(parser)));
}

/* GENERATE item { "," item }, where item = ( FLATTEN "(" expression ")" | argument ) [ AS schema ]
 */
static bool parse_generate(Clause clause)
{
    Parser *parser = clause.parser;
    if (!parser_expect(parser, "GENERATE"))
        return false;
    do {
        AstItem item = {.flatten = parser_take(parser, "flatten")};
        if ((item.flatten && !parser_expect(parser, "(")) ||
            !(item.expr = parse_argument(parser)) ||
            (item.flatten && !parser_expect(parser, ")")) ||
            (parser_take(parser, "as") && !(item.schema = parse_schema(parser))))
            return false;
        LIST_ADD(parser->arena, clause.relation->items, item);
    } while (parser_take(parser, ","));
    return true;
}

/* FOREACH input ( generate | "{" { name "=" ( operator | expression ) ";" } generate ";" "}" ) */
static bool parse_foreach(Clause clause)
{
    Parser *parser = clause.parser;
    if (!add_input(clause))
        return false;
    if (clause.nested || !parser_take(parser, "{"))
        return parse_generate(clause);
    while (!parser_at(parser, "generate")) {
        AstBinding binding = {.span = parser->token.span};
        binding.alias = parse_name(parser, "GENERATE, or a name to assign");
        if (!binding.alias || !parser_expect(parser, "=") ||
            !(binding.relation = parse_operator(parser, true)) || !parser_expect(parser, ";"))
            return false;
        LIST_ADD(parser->arena, clause.relation->block, binding);
    }
    if (!parse_generate(clause))
        return false;
    parser_take(parser, ";");
    return parser_expect(parser, "}");
}

static bool parse_filter(Clause clause)
{
    return add_input(clause) && parser_expect(clause.parser, "BY") &&
           (clause.relation->expr = parse_expression(clause.parser));
}

/* LIMIT and SAMPLE: input expression */
static bool parse_amount(Clause clause)
{
    return add_input(clause) && (clause.relation->expr = parse_expression(clause.parser));
}

static bool parse_distinct(Clause clause) { return add_input(clause); }

/* BY ( "(" argument { "," argument } ")" | argument ) */
static bool parse_keys(Parser *parser, AstInput *input)
{
    AstExpr *key = parser_expect(parser, "BY") ? parse_argument(parser) : NULL;
    if (!key)
        return false;
    if (key->kind == AST_TUPLE && key->args.count)
        input->keys = key->args;
    else
        LIST_ADD(parser->arena, input->keys, key);
    return true;
}

static bool parse_strategy(Clause clause)
{
    return !parser_take(clause.parser, "using") ||
           (clause.relation->name = parse_string(clause.parser, "a strategy in quotes"));
}

/* GROUP input ( ALL | keys ) [ INNER | OUTER ] { "," ... } [ USING string ] */
static bool parse_group(Clause clause)
{
    Parser *parser = clause.parser;
    do {
        AstInput *input = add_input(clause);
        if (!input || (!parser_take(parser, "all") && !parse_keys(parser, input)))
            return false;
        input->inner = !parser_take(parser, "outer") && parser_take(parser, "inner");
    } while (parser_take(parser, ","));
    return parse_strategy(clause);
}

/* JOIN input keys [ ( LEFT | RIGHT | FULL ) [ OUTER ] ] { "," input keys } [ USING string ] */
static bool parse_join(Clause clause)
{
    Parser *parser = clause.parser;
    AstInput *input = add_input(clause);
    if (!input || !parse_keys(parser, input))
        return false;
    bool full = parser_take(parser, "full"), right = full || parser_take(parser, "right");
    input->kept = full || (!right && parser_take(parser, "left"));
    if (input->kept || right)
        parser_take(parser, "outer");
    if (!parser_expect(parser, ","))
        return false;
    do {
        if (!(input = add_input(clause)) || !parse_keys(parser, input))
            return false;
        input->kept = right;
    } while (parser_take(parser, ","));
    return parse_strategy(clause);
}

static bool parse_inputs(Clause clause)
{
    if (!add_input(clause) || !parser_expect(clause.parser, ","))
        return false;
    do {
        if (!add_input(clause))
            return false;
    } while (parser_take(clause.parser, ","));
    return true;
}

static bool parse_union(Clause clause)
{
    clause.relation->on_schema = parser_take(clause.parser, "onschema");
    return parse_inputs(clause);
}

static bool parse_sort_keys(Clause clause)
{
    Parser *parser = clause.parser;
    do {
        bool bracketed = parser_take(parser, "(");
        AstSortKey key = {.expr = parse_argument(parser)};
        if (!key.expr)
            return false;
        if (key.expr->kind != AST_NAME && key.expr->kind != AST_POSITION &&
            key.expr->kind != AST_RANGE) {
            error_at(parser->error, key.expr->span,
                     "a sort key must be a field, not an expression");
            return error_hint(parser->error,
                              "Work it out in a FOREACH first, and name it with AS.");
        }
        bracketed = bracketed && !parser_take(parser, ")");
        key.descending = !parser_take(parser, "asc") && parser_take(parser, "desc");
        if (bracketed && !parser_expect(parser, ")"))
            return false;
        LIST_ADD(parser->arena, clause.relation->sort_keys, key);
    } while (parser_take(parser, ","));
    return true;
}

static bool parse_order(Clause clause)
{
    return add_input(clause) && parser_expect(clause.parser, "BY") && parse_sort_keys(clause);
}

static bool parse_rank(Clause clause)
{
    if (!add_input(clause) || (parser_take(clause.parser, "by") && !parse_sort_keys(clause)))
        return false;
    clause.relation->dense = parser_take(clause.parser, "dense");
    return true;
}

/* CUBE input BY ( CUBE | ROLLUP ) "(" argument { "," argument } ")" { "," ... } */
static bool parse_cube(Clause clause)
{
    Parser *parser = clause.parser;
    if (!add_input(clause) || !parser_expect(parser, "BY"))
        return false;
    do {
        AstGrouping grouping = {.is_rollup = parser_take(parser, "rollup")};
        if (!grouping.is_rollup && !parser_take(parser, "cube"))
            return parser_unexpected(parser, "CUBE or ROLLUP");
        if (!parse_arguments(parser, &grouping.dimensions))
            return false;
        LIST_ADD(parser->arena, clause.relation->groupings, grouping);
    } while (parser_take(parser, ","));
    return true;
}

static bool parse_query(Clause clause) { return parse_select(clause.parser, clause.relation); }

static bool parse_stream(Clause clause)
{
    return add_input(clause) && parse_through(clause.parser, clause.relation);
}

static const struct {
    const char *keyword;
    RelationKind kind;
    bool (*parse)(Clause clause);
    bool nests;
} operators[] = {
    {"LOAD", RELATION_LOAD, parse_load, false},
    {"FOREACH", RELATION_FOREACH, parse_foreach, true},
    {"FILTER", RELATION_FILTER, parse_filter, true},
    {"GROUP", RELATION_GROUP, parse_group, false},
    {"COGROUP", RELATION_GROUP, parse_group, false},
    {"JOIN", RELATION_JOIN, parse_join, false},
    {"CROSS", RELATION_CROSS, parse_inputs, true},
    {"UNION", RELATION_UNION, parse_union, false},
    {"ORDER", RELATION_ORDER, parse_order, true},
    {"LIMIT", RELATION_LIMIT, parse_amount, true},
    {"DISTINCT", RELATION_DISTINCT, parse_distinct, true},
    {"SAMPLE", RELATION_SAMPLE, parse_amount, false},
    {"RANK", RELATION_RANK, parse_rank, false},
    {"CUBE", RELATION_CUBE, parse_cube, false},
    {"STREAM", RELATION_STREAM, parse_stream, false},
    {"SELECT", RELATION_SELECT, parse_query, false},
};

/* A partitioner only chooses the part that a row is stored in, so it is read and not used. */
static bool parse_tuning(Parser *parser, AstRelation *relation)
{
    if (parser_take(parser, "partition") &&
        (!parser_expect(parser, "BY") || !parse_class_name(parser)))
        return false;
    return !parser_take(parser, "parallel") || parse_count(parser, &relation->parallel);
}

static AstRelation *fail_operator(Parser *parser, Token word)
{
    Suggestion suggestion = {.typed = str_to_c(parser->arena, word.text)};
    for (size_t i = 0; i < LENGTH(operators); i++)
        suggestion_offer(&suggestion, operators[i].keyword);
    error_at(parser->error, word.span, "there is no operator named %s", suggestion.typed);
    error_suggest(parser->error, &suggestion);
    return NULL;
}

static AstRelation *parse_operator(Parser *parser, bool nested)
{
    Token word = parser->token, next = token_after(word);
    bool stands_alone = token_is(next, ";") || token_is(next, ")") || next.kind == TOKEN_END;
    for (size_t i = 0; i < LENGTH(operators) && !stands_alone; i++) {
        if (!token_is(word, operators[i].keyword) || (nested && !operators[i].nests))
            continue;
        AstRelation *relation = new_relation(parser, operators[i].kind);
        parser_advance(parser);
        bool ok = operators[i].parse((Clause){parser, relation, nested}) &&
                  parse_tuning(parser, relation);
        return ok ? relation : NULL;
    }
    if (nested)
        return parse_value(parser, parse_expression);
    return word.kind == TOKEN_WORD && !stands_alone ? fail_operator(parser, word)
                                                    : parse_input(parser);
}

AstRelation *parse_relation(Parser *parser) { return parse_operator(parser, false); }
