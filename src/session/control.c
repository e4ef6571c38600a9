/* Runs FOR, IF and WHILE. */
#include "session/control.h"

#include "plan/bind.h"

#include <inttypes.h>

bool expand_body(Session *session, const Frame *frame, const Statement *statement,
                 const ParameterScope *variables, const char *note, Frame *body)
{
    if (!frame_expand(session, frame, statement->body,
                      variables ? variables : script_parameters_at(&frame->script, statement->body),
                      note ? statement->span : (Span){0}, note, body))
        return false;
    body->is_body = true;
    return session_run_frame(session, body);
}

/* A `quit` in the body ends the script around it too. */
static bool run_body(Session *session, Frame *frame, const Statement *statement,
                     const ParameterScope *variables, const char *note)
{
    Frame body;
    bool ok = expand_body(session, frame, statement, variables, note, &body);
    frame->has_quit = ok && body.has_quit;
    return ok;
}

static bool goes_on(const Session *session, const Frame *frame)
{
    return !frame->has_quit && !session_must_stop(session);
}

/* ---- FOR ---- */

/* What a FOR runs over, besides the words of a list. */
typedef struct {
    int64_t first;   /* of a range */
    const Type *row; /* for FIELDS */
    size_t count;
} Items;

static bool bind_bound(Session *session, const AstExpr *ast, int64_t *value)
{
    Scope scope = scope_new(&session->planner, NULL, &session->error);
    const Expr *bound = bind_amount(&scope, ast, KIND_LONG);
    if (!bound)
        return false;
    bound = bind_constant(&scope, bound);
    if (bound->kind != EXPR_CONSTANT || !bound->constant->valid[0]) {
        error_at(&session->error, ast->span, "the end of a range must be a constant whole number");
        return error_hint(&session->error, "To repeat as often as the data says, use WHILE.");
    }
    *value = bound->constant->longs[0];
    return true;
}

static bool find_range(Session *session, const Statement *loop, Items *items)
{
    int64_t last = 0;
    if (!bind_bound(session, loop->bounds.items[0], &items->first) ||
        !bind_bound(session, loop->bounds.items[1], &last))
        return false;
    items->count =
        last < items->first ? 0 : 1 + MIN((uint64_t)last - (uint64_t)items->first, MOST_UNROLLED);
    return true;
}

static bool find_fields(Session *session, const Statement *loop, Items *items)
{
    Alias relation;
    if (!plan_described(&session->planner, loop, &relation, &session->error))
        return false;
    items->row = relation.node->type;
    items->count = items->row->field_count;
    if (items->row->kind == KIND_TUPLE)
        return true;
    error_at(&session->error, loop->relation->span, "FIELDS needs a schema, and %s has none",
             relation.name ? relation.name : "this relation");
    return error_hint(&session->error, "Give it one with AS.");
}

/* Nested loops are counted before their first round, so that too many are refused at once. */
static bool check_unrolled(Session *session, const Frame *frame, const Statement *loop,
                           size_t count)
{
    size_t total = count;
    for (; frame && !(frame->loop && frame->loop->statement->kind == STATEMENT_WHILE);
         frame = frame->outer)
        total = MIN(total * (frame->loop ? frame->loop->most_count : 1), MOST_UNROLLED + 1);
    return total <= MOST_UNROLLED ||
           error_at(&session->error, loop->span, "%sthis FOR is past the limit of %d rounds",
                    count <= MOST_UNROLLED ? "with the loops around it, " : "", MOST_UNROLLED);
}

/* A field without a name is given by its position. */
static const ParameterScope *bind_variables(Session *session, const Frame *frame,
                                            const Statement *loop, const Items *items, size_t round)
{
    Arena *arena = &session->arena;
    const ParameterScope *scope = script_parameters_at(&frame->script, loop->body);
    const char *const *names = loop->results.items;
    if (loop->bounds.count)
        return parameters_add(
            arena, scope, names[0],
            str_of(arena_printf(arena, "%" PRId64, items->first + (int64_t)round)));
    if (!items->row)
        return parameters_bind(&session->substituter, scope, names[0], &frame->script,
                               loop->words.items[round]);
    Field field = items->row->fields[round];
    scope = parameters_add(arena, scope, names[0],
                           str_of(field.name ? field.name : arena_printf(arena, "$%zu", round)));
    return loop->results.count > 1
               ? parameters_add(arena, scope, names[1], str_of(kind_name(field.type->kind)))
               : scope;
}

static const char *describe_round(Arena *arena, const ParameterScope *variables, size_t count)
{
    return arena_printf(
        arena, "%s %s = %s",
        count > 1 ? arena_printf(arena, "%s and", describe_round(arena, variables->outer, 1))
                  : "the round with",
        variables->name, variables->value.data);
}

static bool run_for(Session *session, Frame *frame, Loop *loop)
{
    const Statement *statement = loop->statement;
    Items items = {.count = statement->words.count};
    if ((statement->bounds.count && !find_range(session, statement, &items)) ||
        (statement->relation && !find_fields(session, statement, &items))) {
        /* If the first pass goes on, it cannot know which aliases the body sets. */
        bool was_unsure = session->only_parses;
        session->only_parses = session->only_checks;
        return was_unsure;
    }
    if (!check_unrolled(session, frame, statement, items.count))
        return false;
    loop->most_count = items.count;
    for (frame->loop = loop; loop->done_count < items.count && goes_on(session, frame);
         loop->done_count++) {
        const ParameterScope *variables =
            bind_variables(session, frame, statement, &items, loop->done_count);
        if (!variables ||
            !run_body(session, frame, statement, variables,
                      describe_round(&session->arena, variables, statement->results.count)))
            return false;
    }
    return true;
}

/* ---- Conditions ---- */

const Expr *bind_test(Session *session, const Statement *statement)
{
    Scope scope = scope_new(&session->planner, NULL, &session->error);
    const Expr *condition = bind_condition(&scope, statement->condition);
    return condition ? bind_constant(&scope, condition) : NULL;
}

typedef enum { TEST_FAILED, TEST_UNDECIDED, TEST_FALSE, TEST_TRUE } Verdict;

/* TEST_UNDECIDED is for the first pass, which has then checked all that depends on the condition.
 */
static Verdict decide(Session *session, Frame *frame, const Statement *statement)
{
    journal_open(&session->planner);
    const Expr *condition = bind_test(session, statement);
    if (condition && condition->kind == EXPR_CONSTANT)
        return is_constant_true(condition) ? TEST_TRUE : TEST_FALSE;
    if (session->inspected) {
        if (condition) {
            error_at(&session->error, statement->span,
                     "-script cannot follow a condition that depends on data");
            error_hint(&session->error, "Write the EXPLAIN or ILLUSTRATE in the script itself.");
        }
        return TEST_FAILED;
    }
    if (session->only_checks)
        return check_undecided(session, frame, statement, condition) ? TEST_UNDECIDED : TEST_FAILED;
    if (!condition)
        return TEST_FAILED;
    Node *test = plan_test(&session->planner, statement->span, condition);
    journal_close(&session->planner, statement);
    return keep_and_test(session, test) ? TEST_TRUE : TEST_FALSE;
}

static bool run_if(Session *session, Frame *frame, const Statement *statement)
{
    size_t end = frame->next_offset;
    for (const Statement *arm = statement; arm && goes_on(session, frame); arm = arm->otherwise) {
        frame->next_offset = arm->body.offset - 1;
        Verdict verdict = arm->condition ? decide(session, frame, arm) : TEST_TRUE;
        frame->next_offset = end;
        if (verdict == TEST_TRUE)
            return run_body(session, frame, arm, NULL, NULL);
        if (verdict != TEST_FALSE)
            return verdict == TEST_UNDECIDED;
    }
    return true;
}

static bool run_while(Session *session, Frame *frame, Loop *loop)
{
    const Statement *statement = loop->statement;
    size_t expansion_count = session->expansion_count,
           expanded_bytes = session->substituter.expanded_bytes;
    loop->most_count = SIZE_MAX;
    for (frame->loop = loop; goes_on(session, frame); loop->done_count++) {
        Verdict verdict = decide(session, frame, statement);
        if (verdict != TEST_TRUE)
            return verdict != TEST_FAILED;
        if (session
                ->only_checks) /* The condition is constant, so only the body can end the loop. */
            return check_undecided(session, frame, statement, bind_test(session, statement));
        if (loop->done_count == MOST_ROUNDS)
            return error_at(&session->error, statement->span,
                            "this WHILE has not ended within the limit of %d rounds", MOST_ROUNDS);
        if (!run_body(
                session, frame, statement, NULL,
                arena_printf(&session->arena, "round %zu of this loop", loop->done_count + 1)))
            return false;
        /* Each round has the limits to itself. */
        session->expansion_count = expansion_count;
        session->substituter.expanded_bytes = expanded_bytes;
    }
    return true;
}

/* ---- For -dryrun, which has no schemas and decides nothing ---- */

static bool write_arms(Session *session, Frame *frame, const Statement *statement)
{
    for (const Statement *arm = statement; arm; arm = arm->otherwise) {
        Statement head = *arm;
        head.whole = span_of(arm->span.source, arm->span.offset, arm->body.offset);
        expanded_add(session, frame, &head);
        if (!expand_body(session, frame, arm, NULL, NULL, &(Frame){0}))
            return false;
        buffer_add_text(&session->expanded, "}\n");
    }
    return true;
}

bool run_control(Session *session, Frame *frame, const Statement *statement)
{
    bool only_writes = session->options.goal == GOAL_EXPAND;
    if (only_writes && statement->relation) {
        expanded_add(session, frame, statement);
        return true;
    }
    Loop loop = {statement};
    bool ok = statement->kind == STATEMENT_FOR  ? run_for(session, frame, &loop)
              : only_writes                     ? write_arms(session, frame, statement)
              : statement->kind == STATEMENT_IF ? run_if(session, frame, statement)
                                                : run_while(session, frame, &loop);
    frame->loop = NULL;
    return ok;
}
