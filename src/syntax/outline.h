/* The little that is known of a script before its parameters are substituted: where statements
 * start, which lines are Grunt's commands, and where a body in braces ends.
 *
 * A command is split into words, not tokens, since a path may hold what would open a comment. */
#pragma once

#include "syntax/lexer.h"

typedef enum {
    COMMAND_NONE,
    COMMAND_ALIASES,
    COMMAND_CAT,
    COMMAND_CD,
    COMMAND_CLEAR,
    COMMAND_COPY_FROM_LOCAL,
    COMMAND_COPY_TO_LOCAL,
    COMMAND_CP,
    COMMAND_EXEC,
    COMMAND_EXPLAIN,
    COMMAND_FS,
    COMMAND_HELP,
    COMMAND_HISTORY,
    COMMAND_ILLUSTRATE,
    COMMAND_KILL,
    COMMAND_LS,
    COMMAND_MKDIR,
    COMMAND_MV,
    COMMAND_PWD,
    COMMAND_QUIT,
    COMMAND_REGISTER,
    COMMAND_RM,
    COMMAND_RMF,
    COMMAND_RUN,
    COMMAND_SET,
    COMMAND_SH,
    COMMAND_SQL,
    COMMAND_COUNT
} CommandKind;

extern const char *const command_names[COMMAND_COUNT];

/* The command that a statement's first token starts. The names are not reserved: `ls = ...` is an
 * assignment. */
CommandKind command_at(Token first);
/* The command's next word at or after `offset`; TOKEN_END at a line end, a `;` or a comment. A word
 * is a TOKEN_STRING if escapes count in it, and otherwise a TOKEN_WORD. */
Token command_word_at(CommandKind command, const Source *source, size_t offset);

/* Whether a statement's first token starts a FOR, IF, ELSE or WHILE. Only IF is reserved. */
bool control_at(Token first);

/* Walks the tokens of statements and the words of commands. Start with `text` set. */
typedef struct {
    Span text;
    size_t offset;       /* of what is next, in the source */
    Token first;         /* of the current statement */
    size_t taken;        /* tokens of the current statement so far */
    CommandKind command; /* that the current statement is */
    bool has_body;       /* the statement's next `{` opens a body */
    int open_count;      /* parentheses of the statement that are not closed yet */
} Outline;

/* `${name}` is one token. TOKEN_END at the end of the text. */
Token outline_next(Outline *outline);
/* Whether the token just taken opens a body that stays text until it is expanded. */
bool outline_at_body(const Outline *outline, Token token);
/* The text between the brace `open` and its partner. */
MUST_USE bool outline_body(Token open, Span *body, Error *error);
