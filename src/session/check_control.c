/* The first pass over bodies that the data may or may not choose.
 *
 * Each is planned from the state before the statement, with nothing known about files. Afterwards
 * the files that it changes are uncertain, and the aliases that it sets have only a schema. */
#include "session/control.h"

typedef struct {
    Aliases set; /* by all of the bodies, in order */
    LIST(FileChange) changes;
    bool changes_names; /* of functions, macros or paths, so that what follows cannot be planned */
} Effects;

static bool is_in_while(const Frame *frame)
{
    return frame && ((frame->loop && frame->loop->statement->kind == STATEMENT_WHILE) ||
                     is_in_while(frame->outer));
}

static bool may_quit(Span body)
{
    Outline outline = {body};
    for (Token token; (token = outline_next(&outline)).kind != TOKEN_END;)
        if (command_at(token) == COMMAND_QUIT)
            return true;
    return false;
}

/* Takes back all that a body did to the session, and adds it to `effects`. */
static void undo_body(Session *session, const Session *before, Effects *effects)
{
    Arena *arena = &session->arena;
    Planner *planner = &session->planner;
    for (size_t i = before->planner.aliases.count; i < planner->aliases.count; i++)
        LIST_ADD(arena, effects->set, planner->aliases.items[i]);
    for (size_t i = before->forecast.changes.count + 1; i < session->forecast.changes.count; i++)
        LIST_ADD(arena, effects->changes, session->forecast.changes.items[i]);
    effects->changes_names |= planner->definitions.count > before->planner.definitions.count ||
                              session->names.macros.count > before->names.macros.count ||
                              planner->directory != before->planner.directory;
    planner->aliases.count = before->planner.aliases.count;
    planner->definitions.count = before->planner.definitions.count;
    planner->directory = before->planner.directory;
    session->names = before->names;
    session->forecast.changes.count = before->forecast.changes.count;
    session->batch.pending.count = 0;
}

static bool check_body(Session *session, Frame *frame, const Statement *arm, Effects *effects)
{
    /* A command in backticks must not run unless its body does. */
    if (parameters_run_commands(source_new(&session->arena, "", span_text(arm->body)))) {
        effects->changes_names = true;
        LIST_ADD(&session->arena, effects->changes, (FileChange){"/"});
        return true;
    }
    const Session before = *session;
    bool repeats = arm->kind == STATEMENT_WHILE;
    /* Within a WHILE, it may read aliases that only an earlier round sets. */
    bool only_parses = before.only_parses || is_in_while(repeats ? frame->outer : frame);
    session->only_parses = only_parses;
    forecast_forget(&session->forecast);
    Frame body;
    if (!expand_body(session, frame, arm, NULL, repeats ? "a round of this loop" : NULL, &body))
        return false;
    if (repeats && !session->only_parses && !bind_test(session, arm) &&
        !check_is_postponed(&session->error))
        return false;
    if (body.has_quit)
        forecast_forget(&session->forecast);
    effects->changes_names |= session->only_parses && !only_parses;
    undo_body(session, &before, effects);
    session->only_parses = before.only_parses;
    return true;
}

static bool have_same_schema(Arena *arena, const Node *a, const Node *b)
{
    return !a->error && !b->error &&
           strcmp(type_text(arena, a->type), type_text(arena, b->type)) == 0;
}

/* If one alias can end up with two schemas, so can any that a later round makes from it. */
static void merge_aliases(Session *session, const Aliases *set, Span span)
{
    Planner *planner = &session->planner;
    size_t first = planner->aliases.count;
    bool agree = true;
    for (size_t i = 0; i < set->count && agree; i++) {
        Alias alias = set->items[i];
        const Alias *other = *alias.name == '@' ? NULL : planner_find_alias(planner, alias.name);
        agree = have_same_schema(&session->arena, alias.node, other ? other->node : alias.node);
        alias.node = node_new(&planner->graph, NODE_KEPT, span, alias.node->type, NULL);
        LIST_ADD(&session->arena, planner->aliases, alias);
    }
    if (!agree)
        planner->aliases.count = first;
    for (size_t i = 0; i < set->count && !agree; i++)
        check_postpone(session, &(Statement){STATEMENT_ASSIGN, span, set->items[i].name});
}

static bool check_condition(Session *session, const Statement *statement, const Expr *condition)
{
    if (!condition)
        return session->only_parses || check_is_postponed(&session->error);
    if (statement->kind == STATEMENT_WHILE && is_constant_true(condition) &&
        !may_quit(statement->body))
        return error_at(&session->error, statement->condition->span,
                        "this condition is always true, so the loop would never end");
    Node *test = plan_test(&session->planner, statement->span, condition);
    return check_inputs(session, &(Nodes){&test, 1});
}

bool check_undecided(Session *session, Frame *frame, const Statement *statement,
                     const Expr *condition)
{
    bool is_sound = check_condition(session, statement, condition);
    Error error = session->error;
    if (!is_sound && session->options.goal != GOAL_CHECK)
        return false;
    if (!session_run_pending(session))
        return false;
    session->has_run_outputs = true;
    Effects effects = {0};
    for (const Statement *arm = statement; arm; arm = arm->otherwise) {
        const Expr *later = arm != statement && arm->condition ? bind_test(session, arm) : NULL;
        if (arm != statement && arm->condition && !later && !is_in_while(frame) &&
            !check_condition(session, arm, NULL))
            return false;
        bool is_ruled_out = later && later->kind == EXPR_CONSTANT && !is_constant_true(later);
        if (!is_ruled_out && !check_body(session, frame, arm, &effects))
            return false;
        if (later && is_constant_true(later))
            break;
    }
    for (size_t i = 0; i < effects.changes.count; i++)
        LIST_ADD(&session->arena, session->forecast.changes,
                 (FileChange){effects.changes.items[i].path, PATH_UNCERTAIN});
    if (session->calls_programs)
        forecast_forget(&session->forecast);
    merge_aliases(session, &effects.set, statement->span);
    session->only_parses |= effects.changes_names;
    session->error = error;
    return is_sound;
}
