/* A recursive descent parser that gives one statement at a time. The functions that return a
 * pointer return NULL on failure. */
#pragma once

#include "syntax/ast.h"
#include "syntax/lexer.h"

enum {
    MOST_NESTING = 500,            /* brackets and inline relations within one another */
    MOST_EXPRESSION_DEPTH = 10000, /* counting each operator of a chain such as a + b + c */
};

typedef struct {
    Arena *arena;
    Error *error;
    Token token;
    size_t previous_end;
    size_t nesting;
    bool in_select; /* expressions may also take the forms of SQL */
} Parser;

Parser parser_start(Arena *arena, const Source *source, Error *error);
MUST_USE bool parse_statement(Parser *parser, Statement *statement);
/* After parse_statement() has failed, moves past the statement. */
void parser_recover(Parser *parser, const Statement *failed);
/* What a word of SET, REGISTER, exec or run stands for, without its quotes. */
const char *parse_word_text(Arena *arena, Span word, Error *error);

/* A schema that a function or loader was given as a string, such as "a:int, b:{(x:long)}". */
const Type *parse_schema_text(Arena *arena, const char *text, Error *error);
/* The same for one type without a name. */
const Type *parse_type_text(Arena *arena, const char *text, Error *error);

/* ---- For the other files of the parser ---- */

Token parser_advance(Parser *parser);
/* Continues at an offset of the same source. */
void parser_seek(Parser *parser, size_t offset);
static inline bool parser_at(const Parser *parser, const char *spelling)
{
    return token_is(parser->token, spelling);
}
bool parser_take(Parser *parser, const char *spelling);
MUST_USE bool parser_expect(Parser *parser, const char *spelling);
/* Fails with "expected WANTED, found ...". */
bool parser_unexpected(Parser *parser, const char *wanted);
/* From the start of `first` to the end of the last token taken. */
Span parser_span_from(const Parser *parser, Span first);
/* Counts a level of nesting; the caller decrements `nesting` when it leaves. */
MUST_USE bool parser_enter(Parser *parser);

/* `what` describes the wanted thing for an error. */
const char *parse_name(Parser *parser, const char *what);
const char *parse_string(Parser *parser, const char *what);
MUST_USE bool parse_count(Parser *parser, size_t *count);
/* Words joined by dots. */
const char *parse_class_name(Parser *parser);
MUST_USE bool parse_function(Parser *parser, AstFunction *function);

bool parser_at_type(Token token);
const Type *parse_type(Parser *parser);
/* After AS: one field, or a list in parentheses. Gives a tuple type. */
const Type *parse_schema(Parser *parser);

AstExpr *ast_new(Parser *parser, AstKind kind, Span span, AstExpr *const *args, size_t count);
AstExpr *ast_unary(Parser *parser, AstKind kind, Span first, AstExpr *operand);
AstExpr *ast_binary(Parser *parser, Operation operation, AstExpr *left, AstExpr *right);
AstExpr *parse_expression(Parser *parser);
/* An operand of a comparison. */
AstExpr *parse_sum(Parser *parser);
/* The same, or `*`, or a range of fields. */
AstExpr *parse_argument(Parser *parser);
/* From the opening parenthesis to the closing one. */
MUST_USE bool parse_arguments(Parser *parser, AstExprs *list);
/* A name or position, and what follows it with `.` or `#`. */
AstExpr *parse_projection(Parser *parser);
AstExpr *parse_literal(Parser *parser);

/* A streaming command: with the clauses of a DEFINE, and after the input of a STREAM. */
bool parser_at_program(const Parser *parser);
AstProgram *parse_program(Parser *parser);
MUST_USE bool parse_through(Parser *parser, AstRelation *stream);

/* An operator, such as FILTER ..., or an alias. */
AstRelation *parse_relation(Parser *parser);
/* An alias, or an operator in parentheses. */
AstRelation *parse_input(Parser *parser);

/* The parameters of a macro, or else arguments, in parentheses. */
MUST_USE bool parse_macro_words(Parser *parser, Statement *statement);
MUST_USE bool parse_body(Parser *parser, Span *body);
/* Where control_at() holds. */
MUST_USE bool parse_control(Parser *parser, Statement *statement);

/* After SELECT. */
MUST_USE bool parse_select(Parser *parser, AstRelation *select);
/* Within one: after the name of a function or method; `receiver` is NULL for a function. */
AstExpr *parse_sql_call(Parser *parser, Span first, AstExpr *receiver, const char *name);
/* BETWEEN or LIKE; `left` itself if neither follows. */
AstExpr *parse_sql_test(Parser *parser, AstExpr *left);
