/* FOR, IF and WHILE: what their files share.
 *
 * A body is expanded like a macro's, once for each round, and so only extends the plan. A condition
 * that is not constant runs the plan so far. The rows that later statements need are then kept, and
 * their nodes become NODE_KEPT, which cuts the plan off from the rounds before. */
#pragma once

#include "session/state.h"

enum {
    MOST_UNROLLED = 10000, /* rounds of a FOR, times those of the FORs around it */
    MOST_ROUNDS = 100000,  /* of a WHILE */
};

/* A loop that a frame is running. */
struct Loop {
    const Statement *statement;
    size_t done_count, most_count; /* of rounds */
};

/* ---- control.c ---- */

/* `variables` are the parameters for the body, and `note` tells an error which round it is in; both
 * may be NULL. */
MUST_USE bool expand_body(Session *session, const Frame *frame, const Statement *statement,
                          const ParameterScope *variables, const char *note, Frame *body);
/* NULL on failure. */
const Expr *bind_test(Session *session, const Statement *statement);
/* A NODE_KEEP that gets one row if the condition is true, and otherwise none. */
static inline bool is_constant_true(const Expr *condition)
{
    return condition->kind == EXPR_CONSTANT && condition->constant->valid[0] &&
           condition->constant->booleans[0];
}

/* ---- check_control.c ---- */

/* For the first pass: checks the bodies of a WHILE, or of an IF from this arm on, any or none of
 * which may run. `condition` is NULL if it cannot be bound yet. */
MUST_USE bool check_undecided(Session *session, Frame *frame, const Statement *statement,
                              const Expr *condition);

/* ---- keep.c ---- */

/* Runs a test together with the pending STOREs. If it fails, the session must stop. */
bool keep_and_test(Session *session, Node *test);

/* ---- liveness.c ---- */

enum { READ_LATER = 1, READ_NEXT_ROUND = 2 };

/* Adds to `flags`, by the id of a node, when the statements to come seem to read its alias. It is a
 * guess from their text, which may cost time but never changes a result. */
void find_reads(const Session *session, Arena *arena, uint8_t *flags);
