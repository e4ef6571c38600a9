/* The syntax tree of one statement. Names are not yet resolved, and types not yet checked. */
#pragma once

#include "base/source.h"
#include "data/vector.h"
#include "syntax/outline.h"

typedef enum {
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_MODULO,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_LESS,
    OPERATION_LESS_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_EQUAL,
    OPERATION_COUNT
} Operation;

extern const char *const operation_symbols[OPERATION_COUNT];

typedef enum {
    AST_CONSTANT, /* value */
    AST_NAME,     /* name */
    AST_POSITION, /* position */
    AST_RANGE,    /* two args, each a name, a position or NULL; `*` has neither end */
    AST_NEGATE,
    AST_BINARY, /* operation */
    AST_AND,    /* any number of args, like OR */
    AST_OR,
    AST_NOT,
    AST_IS_NULL,
    AST_MATCHES,
    AST_IN,     /* the value, then the members */
    AST_CHOICE, /* test, if true, if false */
    AST_CAST,   /* type */
    AST_DOT,    /* the tuple or bag, then names and positions */
    AST_LOOKUP, /* value is the key */
    AST_CALL,   /* name */
    AST_TUPLE,
    AST_MAP, /* of constants: keys and values in turn */
    /* Only in a SELECT. */
    AST_METHOD,   /* name; the receiver, then the arguments */
    AST_DISTINCT, /* a call, whose arguments follow DISTINCT */
    AST_IS_TRUE,
    AST_ALL_OF, /* the fields of the table `name` */
} AstKind;

typedef struct AstExpr AstExpr;
typedef LIST(AstExpr *) AstExprs;

struct AstExpr {
    AstKind kind;
    Span span;
    AstExprs args;
    size_t depth;
    const char *name;
    size_t position;
    Operation operation;
    Value value;
    const Type *type;
};

/* A function with constant options, as after USING or DEFINE. */
typedef struct {
    Span span;
    const char *name; /* NULL if there is none */
    Strings options;
} AstFunction;

/* Where a streaming command gets or leaves rows. */
typedef struct {
    Span span;
    const char *file; /* NULL for stdin or stdout */
    AstFunction format;
} AstChannel;

typedef LIST(AstChannel) AstChannels;

/* A streaming command, with the clauses of its DEFINE. */
typedef struct {
    Span span;
    const char *text;
    AstChannels inputs, outputs;
    Strings shipped, cached;
    const char *log_folder; /* NULL without STDERR */
    size_t log_limit;
} AstProgram;

typedef struct {
    AstExpr *expr;
    bool flatten;
    /* From AS, as a tuple; NULL without it. A field that is given no type has KIND_BYTES. */
    const Type *schema;
} AstItem;

typedef struct {
    AstExpr *expr;
    bool descending;
    bool null_is_greatest; /* only in a SELECT */
} AstSortKey;

typedef struct {
    bool is_rollup;
    AstExprs dimensions;
} AstGrouping;

typedef enum {
    RELATION_ALIAS, /* name, or @ */
    RELATION_VALUE, /* in a block only: expr, which may be a bag */
    RELATION_LOAD,
    RELATION_FOREACH,
    RELATION_FILTER,
    RELATION_GROUP,
    RELATION_JOIN,
    RELATION_CROSS,
    RELATION_UNION,
    RELATION_ORDER,
    RELATION_LIMIT,
    RELATION_DISTINCT,
    RELATION_SAMPLE,
    RELATION_RANK,
    RELATION_CUBE,
    RELATION_STREAM, /* through `program`, or the one that is defined as `name` */
    RELATION_SELECT,
} RelationKind;

typedef struct AstRelation AstRelation;

typedef struct {
    AstRelation *relation;
    AstExprs keys; /* none for ALL */
    bool inner;    /* COGROUP drops the groups where this bag is empty */
    bool kept;     /* an outer JOIN keeps the rows of this side */
} AstInput;

typedef struct {
    const char *alias;
    AstRelation *relation;
    Span span; /* of the alias */
} AstBinding;

/* What FROM says of one input. */
typedef struct {
    const char *alias; /* may be NULL */
    AstExpr *on;       /* NULL for the first table, after a comma and in a CROSS JOIN */
    bool keeps_left, keeps_right;
} AstTable;

/* A SELECT has its items, sort keys and LIMIT where the other operators have them. */
typedef struct {
    LIST(AstTable) tables;
    bool distinct;
    AstExpr *where, *having; /* may be NULL */
    AstExprs group_keys;
} AstSelect;

struct AstRelation {
    RelationKind kind;
    Span span;
    LIST(AstInput) inputs;
    const char *name; /* an alias; LOAD's location; the strategy after USING */
    AstExpr *expr;    /* a condition, count or share */
    AstFunction loader;
    const AstProgram *program;
    const Type *schema;
    LIST(AstBinding) block;
    LIST(AstItem) items;
    LIST(AstSortKey) sort_keys;
    LIST(AstGrouping) groupings;
    AstSelect select;
    bool dense, on_schema;
    size_t parallel; /* 0 if not given */
};

typedef struct {
    const char *alias;
    AstExpr *condition; /* NULL for OTHERWISE */
    bool takes_nulls;   /* OTHERWISE ALL */
    Span span;          /* of the alias */
} AstBranch;

typedef enum {
    STATEMENT_END, /* of the script */
    STATEMENT_ASSIGN,
    STATEMENT_SPLIT,
    STATEMENT_ASSERT,
    STATEMENT_STORE,
    STATEMENT_DUMP,
    STATEMENT_DESCRIBE,
    STATEMENT_DEFINE,
    STATEMENT_MACRO,    /* name, words (its parameters), results, body */
    STATEMENT_CALL,     /* name, words (its arguments), results */
    STATEMENT_IMPORT,   /* text */
    STATEMENT_REGISTER, /* text; after USING, function and the namespace as name */
    STATEMENT_COMMAND,  /* command, words */
    STATEMENT_FOR,   /* results (its variables), body; words, or bounds, or relation for FIELDS */
    STATEMENT_IF,    /* condition, which is NULL for a last ELSE; body, otherwise */
    STATEMENT_WHILE, /* condition, body */
} StatementKind;

typedef struct Statement Statement;

struct Statement {
    StatementKind kind;
    Span span;
    const char *name; /* what is assigned or defined; NULL after => */
    AstRelation *relation;
    AstExpr *condition;
    const char *text; /* STORE's location; ASSERT's message, or NULL */
    AstFunction function;
    const AstProgram *program; /* what DEFINE names, if it is no function */
    LIST(AstBranch) branches;
    CommandKind command;
    LIST(Span) words; /* as written, with any quotes */
    Strings results;
    Span body;
    AstExprs bounds;      /* the two ends of a range */
    Statement *otherwise; /* what follows ELSE */
    Span whole;           /* `span` is only its first token */
};
