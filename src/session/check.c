/* What the first pass looks for besides the planner's errors, and what it must leave for later. */
#include "io/file.h"
#include "plan/bind.h"
#include "session/control.h"
#include "syntax/walk.h"

#include <stdio.h>

/* A LOAD does not wait for the pending STOREs below it, which are the latest changes. */
static Forecast forecast_for(const Session *session, const Node *load)
{
    Forecast forecast = session->forecast;
    const Nodes *pending = &session->batch.pending;
    for (size_t i = pending->count; i-- && pending->items[i]->id > load->id;)
        forecast.changes.count -=
            forecast.changes.items[forecast.changes.count - 1].presence != PATH_UNCERTAIN;
    return forecast;
}

/* The first pass keeps no rows, so a look at its whole plan in every round would be quadratic. */
static bool is_late_round(const Frame *frame)
{
    enum { CHECKED_ROUNDS = 100 };
    size_t rounds = 1;
    for (; frame && rounds <= CHECKED_ROUNDS; frame = frame->outer)
        rounds *= frame->loop ? frame->loop->done_count + 1 : 1;
    return rounds > CHECKED_ROUNDS;
}

bool check_inputs(Session *session, const Nodes *outputs)
{
    if (session->options.goal != GOAL_RUN || !outputs->count || is_late_round(session->frame))
        return true;
    Arena arena = {0};
    RunPlan plan =
        run_plan_new(&arena, &session->planner.graph, outputs, &session->options.settings);
    bool ok = true;
    for (size_t i = 0; i < plan.nodes.count && ok; i++) {
        const Node *load = plan.nodes.items[i];
        if (load->kind != NODE_LOAD)
            continue;
        Forecast forecast = forecast_for(session, load);
        for (size_t j = 0; j < load->setup.patterns.count && ok; j++) {
            Strings pattern = {&load->setup.patterns.items[j], 1};
            Presence presence = forecast_presence(&forecast, *pattern.items, true);
            if (presence != PATH_ABSENT && presence != PATH_UNREACHABLE)
                continue;
            if (presence == PATH_ABSENT &&
                listing_expand(&arena, &pattern, &(InputFiles){0}, &session->error))
                error_set(&session->error, "the input '%s' is removed before it is read",
                          path_shown(*pattern.items));
            ok = error_place(&session->error, load->span);
        }
    }
    arena_free(&arena);
    return ok;
}

typedef struct {
    Session *session;
    const Script *script;
    bool found;
} Search;

bool is_plain_text(const Session *session, AstFunction format)
{
    format = format.name ? planner_find_function(&session->planner, format) : format;
    return !format.name ||
           (str_ends_with(str_of(format.name), "PigStorage") && format.options.count < 2);
}

static void find_awaited_schema(void *context, AstRelation *load)
{
    Search *search = context;
    Session *session = search->session;
    bool is_plain = is_plain_text(session, load->loader);
    if (load->kind != RELATION_LOAD)
        return;
    Strings patterns = listing_patterns(&session->arena, session->planner.directory, load->name);
    for (size_t i = 0; i < patterns.count; i++) {
        /* AS is enough, unless it would be merged with the schema file of an earlier run. */
        search->found |=
            forecast_may_write(&session->forecast, patterns.items[i], !is_plain) &&
            (!is_plain || !load->schema ||
             path_exists(path_join(&session->arena, patterns.items[i], ".pig_schema")));
    }
}

bool check_awaits_schema(Session *session, const Statement *statement)
{
    Search search = {session};
    if (session->forecast.changes.count || session->options.goal == GOAL_CHECK)
        walk_statement(&(Visitor){&search, find_awaited_schema}, statement);
    return search.found;
}

static const Error postponed = {.message = "this cannot be checked yet"};

static void postpone_alias(Planner *planner, const char *name, Span span)
{
    Node *node = node_new(&planner->graph, NODE_INVALID, span, NULL, NULL);
    node->error = &postponed;
    LIST_ADD(planner->graph.arena, planner->aliases, (Alias){name, node});
}

void check_postpone(Session *session, const Statement *statement)
{
    Planner *planner = &session->planner;
    session->has_postponed = true;
    if (statement->kind == STATEMENT_ASSIGN)
        postpone_alias(planner, statement->name ? statement->name : "@", statement->span);
    for (size_t i = 0; i < statement->branches.count; i++)
        postpone_alias(planner, statement->branches.items[i].alias, statement->span);
    for (size_t i = 0; statement->kind == STATEMENT_CALL && i < statement->results.count; i++)
        postpone_alias(planner, statement->results.items[i], statement->span);
}

bool check_is_postponed(const Error *error)
{
    return strcmp(error->message, postponed.message) == 0;
}

void report_problem(Session *session, const char *subject)
{
    for (size_t i = 0; i < session->problems.count; i++)
        if (strcmp(session->problems.items[i], subject) == 0)
            return;
    LIST_ADD(&session->arena, session->problems, str_to_c(&session->arena, str_of(subject)));
    if (session->error.lacks_function)
        jars_explain(session->planner.jars, &session->error);
    batch_report_error(&session->batch, &session->error);
}

void report_verdict(const Session *session, const char *name)
{
    size_t count = session->problems.count;
    if (count)
        fprintf(stderr, "%s will not run: %zu problem%s\n", name, count, count == 1 ? "" : "s");
    else
        fprintf(stderr, "%s syntax OK%s\n", name,
                session->has_postponed || session->awaits_jar || session->skipped_script ||
                        session->only_parses
                    ? ", apart from what depends on data, or on files that it is yet to write"
                    : "");
}

static void report_lacking(Search *search, Span span)
{
    Error *error = &search->session->error;
    if (!error->lacks_function ||
        script_has_unknown(search->script, span_of(span.source, span.offset, span.offset)))
        return;
    error_place(error, span);
    report_problem(search->session, error->message);
    search->found = true;
}

static void check_format(Search *search, AstFunction function)
{
    Session *session = search->session;
    FormatSetup setup = {&session->arena, &session->error};
    if (function.name &&
        !planner_find_format(&session->planner, planner_find_function(&session->planner, function),
                             &setup))
        report_lacking(search, function.span);
}

static void check_loader(void *context, AstRelation *relation)
{
    if (relation->kind == RELATION_LOAD)
        check_format(context, relation->loader);
}

/* The types of the arguments may be unknown, so the function is asked for with none. */
static void check_call(void *context, AstExpr *expr, const AstExpr *parent)
{
    Search *search = context;
    if (expr->kind != AST_CALL)
        return;
    Scope scope = scope_new(&search->session->planner, NULL, &search->session->error);
    if (!bind_call(&scope, expr->name, (Terms){0}, expr->span).expr)
        report_lacking(search, expr->span);
}

bool check_functions(Session *session, const Script *script, const Statement *statement)
{
    Search search = {session, script};
    walk_statement(&(Visitor){&search, check_loader, check_call}, statement);
    if (statement->kind == STATEMENT_STORE)
        check_format(&search, statement->function);
    return search.found;
}
