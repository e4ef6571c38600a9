/* Turns statements into nodes: resolves names, checks types and adds implicit casts.
 *
 * An unknown relation is an error at once. Any other mistake gives a NODE_INVALID, since Pig only
 * checks the statements that an output depends on. */
#pragma once

#include "external/jars/jars.h"
#include "plan/node.h"

enum {
    MOST_PARALLEL = 99999, /* part names have five digits */
    MOST_SCHEMA_PARTS = 1 << 21,
    MOST_SCHEMA_DEPTH = 2000,
    MOST_CHAINED_NODES = 16000, /* a batch goes through a chain on one thread's stack */
};

typedef struct {
    const char *name;
    Node *node;
} Alias;

typedef LIST(Alias) Aliases;
typedef struct Journal Journal;

typedef struct {
    const char *name;
    AstFunction function;
    const AstProgram *program; /* instead, for STREAM */
} Definition;

/* Start with the first five members set, and the rest zeroed. */
typedef struct {
    Graph graph;
    const Settings *settings;
    const char *directory; /* that relative paths start from */
    const Function *const *families;
    Jars *jars;
    Aliases aliases; /* the latest last */
    LIST(Definition) definitions;
    LIST(Alias) nested;    /* the bags of FOREACH blocks, as outer::inner, for DESCRIBE */
    Notes notes;           /* about the script itself, whatever its data */
    const char *assigning; /* the alias that the statement being planned sets */
    Journal *journal;      /* NULL unless the script runs on a cluster */
} Planner;

/* ASSIGN, SPLIT, ASSERT and DEFINE, which only change the planner. */
MUST_USE bool plan_statement(Planner *planner, const Statement *statement, Error *error);
/* The NODE_STORE for a STORE or DUMP. Raises the error of any node that it needs. NULL on failure.
 */
Node *plan_output(Planner *planner, const Statement *statement, Error *error);
/* A NODE_KEEP that gets one row if the condition, which reads no row, is true. */
Node *plan_test(Planner *planner, Span span, const Expr *condition);
/* The relation that DESCRIBE shows, and its name. */
MUST_USE bool plan_described(Planner *planner, const Statement *statement, Alias *described,
                             Error *error);

/* Notes that a part of the script cannot mean what it seems to. Under -strict, fails instead. */
MUST_USE bool planner_note(Planner *planner, const Cause *cause, Span span, Error *error);

/* NULL if there is none. "@" is the latest. */
const Alias *planner_find_alias(const Planner *planner, const char *name);
/* As function_resolve(), but with udf.import.list and Java classes. */
MUST_USE bool planner_resolve(Planner *planner, const char *name, Span span, Binding *binding);
/* Likewise as format_find(), for a `setup` that has its arena and error. */
const Format *planner_find_format(Planner *planner, AstFunction function, FormatSetup *setup);
/* `function` itself, unless DEFINE gave its name a meaning. */
AstFunction planner_find_function(const Planner *planner, AstFunction function);
