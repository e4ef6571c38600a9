/* Splits Pig Latin into tokens. The lexer has no state, so the parser can look ahead freely and
 * take raw text for a command. */
#pragma once

#include "base/error.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,     /* a keyword or a name, which may hold :: */
    TOKEN_POSITION, /* $3 */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_COMMAND, /* in backticks */
    TOKEN_SYMBOL,
    TOKEN_UNCLOSED, /* a string, command or comment that does not end */
} TokenKind;

typedef struct {
    TokenKind kind;
    Span span;
    Str text;
} Token;

static inline bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
static inline size_t token_end(Token token) { return token.span.offset + token.span.size; }

/* The first token at or after `offset`. */
Token token_at(const Source *source, size_t offset);
static inline Token token_after(Token token)
{
    return token_at(token.span.source, token_end(token));
}

/* An unclosed string, read again as one that may hold line breaks. */
Token token_over_lines(Token token);

/* Whether it is this symbol, or this word in any case. */
bool token_is(Token token, const char *spelling);
/* In lower case. */
extern const char *const reserved_words[];
extern const size_t reserved_word_count;
bool token_is_reserved(Token token);
/* The text between the quotes of a string or command. */
Str token_quoted(Token token);
/* What a string or command stands for. It ends in a zero byte. */
MUST_USE bool token_unquote(Arena *arena, Token token, Str *text, Error *error);
