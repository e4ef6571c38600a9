/* A record of how each node came to be, so that another process can make the same nodes. Plans
 * cannot travel themselves: they point to bound functions, which hold compiled patterns and the
 * like.
 *
 * Each function does nothing if the planner has no journal. */
#pragma once

#include "plan/planner.h"
#include "syntax/code_blocks.h"

typedef enum {
    JOURNAL_STATEMENT,  /* which makes nodes; of an IF or WHILE, only the condition */
    JOURNAL_KEPT,       /* `node` became a NODE_KEPT */
    JOURNAL_DEFINITION, /* this and the rest hold for all later statements */
    JOURNAL_PROPERTIES,
    JOURNAL_CODE_BLOCKS,
    JOURNAL_CODE_FILE,
    JOURNAL_JAR,
} JournalKind;

/* The nodes of a statement are counted without its scalars, which an earlier one may have made. */
typedef struct {
    size_t entry, ordinal;
} Birth;

typedef struct {
    JournalKind kind;
    Statement statement; /* for a file of code or a jar, its REGISTER */
    const char *directory;
    Aliases found;           /* those that the statement looked up */
    size_t definition_count; /* before it; those of the -script of an EXPLAIN are taken back */
    const Node *node;
    Settings settings;
    CodeBlocks blocks;
} JournalEntry;

struct Journal {
    LIST(JournalEntry) entries;
    struct _GHashTable *births; /* NOLINT(bugprone-reserved-identifier): GLib's name */
    Settings settings;          /* as last recorded */
    /* Of the statement that is being planned: */
    size_t first_id;
    bool reads_latest;
    Aliases found;
};

/* It lives in the arena of the graph. */
void journal_start(Planner *planner);
/* Before and after a statement is planned. The second may be left out if its nodes are not used. */
void journal_open(Planner *planner);
void journal_close(Planner *planner, const Statement *statement);
/* Only with a journal: the statement has looked up `name`. */
void journal_note_found(const Planner *planner, const char *name, Alias alias);
void journal_add(Planner *planner, JournalEntry entry);
/* NULL for a node that no statement made. */
const Birth *journal_birth(const Journal *journal, const Node *node);
