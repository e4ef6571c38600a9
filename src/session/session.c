/* The two passes over a script, and the statements that are planned. */
#include "base/client.h"
#include "inspect/describe.h"
#include "io/draft.h"
#include "io/file.h"
#include "io/status_line.h"
#include "session/state.h"
#include "syntax/parser.h"
#include "syntax/walk.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

void session_complain(Str text)
{
    if (client->is_embedded)
        buffer_add_str(&client->errors, text);
    else
        status_say(text);
}

void session_report(const Error *error)
{
    Buffer text = {0};
    error_report(error, "error", &text);
    session_complain(buffer_str(&text));
    buffer_free(&text);
}

bool session_fail(Session *session, ExitCode code)
{
    session->failure = code;
    return false;
}

bool session_must_stop(const Session *session)
{
    return session->batch.reader_left || session->dump_failed || client->is_cancelled ||
           (session->batch.failed_count && session->options.stop_on_failure);
}

bool session_shows(const Session *session)
{
    return !session->only_checks || session->options.goal == GOAL_INSPECT;
}

bool session_print(Session *session, Str text)
{
    session->has_printed = true;
    if (!session_shows(session) ||
        status_write(client->output, "standard output", text, &session->error))
        return true;
    return (session->batch.reader_left = errno == EPIPE) || session_fail(session, EXIT_IO);
}

bool session_write_file(Session *session, const char *path, Str text)
{
    /* A local one may be a pipe or a device, so it is not replaced. */
    return (path_is_local(path) ? file_write_whole(path, 0666, text, &session->error)
                                : draft_write_file(path, text, true, &session->error)) ||
           session_fail(session, EXIT_IO);
}

bool session_run_pending(Session *session)
{
    if (session->inspected)
        return true;
    Nodes *pending = &session->batch.pending;
    session->has_run_outputs |= pending->count > 0;
    if (!session->only_checks) {
        if (pending->count && pending->items[0]->kind == NODE_STORE &&
            session->options.before_storing)
            session->options.before_storing();
        batch_run(&session->batch);
        session->forecast.changes.count = 0;
        return true;
    }
    bool ok = check_inputs(session, pending) || session_fail(session, EXIT_ALL_FAILED);
    if (pending->count && session->calls_programs)
        forecast_forget(&session->forecast);
    pending->count = 0;
    return ok;
}

static bool describe(Session *session, const Statement *statement)
{
    Alias relation;
    if (!plan_described(&session->planner, statement, &relation, &session->error))
        return false;
    Buffer text = {0};
    describe_relation(relation.name ? relation.name : "@", relation.node->type, &text);
    bool ok = session_print(session, buffer_str(&text));
    buffer_free(&text);
    return ok;
}

/* To standard output, unless there is a `receiver`. */
static bool dump(Session *session, const Statement *statement, const Receiver *receiver)
{
    Node *node = plan_output(&session->planner, statement, &session->error);
    if (node && receiver) {
        node->format = receiver->format;
        node->setup.data = receiver->data;
    }
    if ((!node && !check_is_postponed(&session->error)) || !session_run_pending(session))
        return false;
    session->has_run_outputs = true;
    if (session->only_checks)
        return !node || check_inputs(session, &(Nodes){&node, 1});
    session->dump_failed = !session_must_stop(session) && !batch_dump(&session->batch, node);
    return true;
}

static bool store(Session *session, const Frame *frame, const Statement *statement)
{
    Node *node = plan_output(&session->planner, statement, &session->error);
    const char *target = path_resolve(&session->arena, session->planner.directory, statement->text);
    Forecast forecast = session->forecast;
    if (!session->only_checks)
        forecast.changes.count = 0;
    Presence presence = node && !node->setup.has_no_path && session->options.goal == GOAL_RUN
                            ? forecast_presence(&forecast, target, false)
                            : PATH_UNCERTAIN;
    if (presence == PATH_UNREACHABLE)
        return error_place(&session->error, statement->span) || session_fail(session, EXIT_IO);
    forecast_change(&session->forecast, target,
                    is_plain_text(session, statement->function) ? PATH_TEXT : PATH_PRESENT);
    return node &&
           (!node->setup.overwrite ||
            script_check_deleted(&frame->script, statement->words.items[0], &session->error)) &&
           batch_add(&session->batch, node, presence == PATH_PRESENT, &session->error);
}

static bool add_inspected(Session *session, const Statement *statement)
{
    Node *output = plan_output(&session->planner, statement, &session->error);
    if (output)
        LIST_ADD(&session->arena, *session->inspected, output);
    return output;
}

static void note_program(void *session, AstRelation *relation)
{
    ((Session *)session)->calls_programs |= relation->kind == RELATION_STREAM;
}

/* A LOAD that is told its schema may not need to look at its files. */
static bool plans_without_files(const Session *session, const Statement *statement)
{
    if (statement->kind != STATEMENT_ASSIGN || statement->relation->kind != RELATION_LOAD ||
        !statement->relation->schema)
        return false;
    Planner trial = session->planner;
    return plan_statement(&trial, statement, &(Error){0}) &&
           !planner_find_alias(&trial, "@")->node->error;
}

static bool plan(Session *session, const Frame *frame, const Statement *statement)
{
    walk_statement(&(Visitor){session, note_program}, statement);
    /* The planner finds unknown functions too, but only one, and none below a postponed alias. */
    bool lacks_functions = (session->options.goal == GOAL_CHECK || session->has_postponed) &&
                           !session->skipped_script && !session->awaits_jar &&
                           !session->only_parses &&
                           check_functions(session, &frame->script, statement);
    bool awaits_schema = check_awaits_schema(session, statement);
    if (lacks_functions || session->only_parses ||
        (awaits_schema && session->only_checks && !plans_without_files(session, statement))) {
        check_postpone(session, statement);
        if (statement->kind == STATEMENT_STORE)
            forecast_change(
                &session->forecast,
                path_resolve(&session->arena, session->planner.directory, statement->text),
                PATH_UNCERTAIN);
        return true;
    }
    if (awaits_schema && !session->only_checks &&
        (!session_run_pending(session) || session_must_stop(session)))
        return session_must_stop(session);
    if (session->inspected && statement->kind == STATEMENT_DESCRIBE)
        return true;
    if (session->inspected &&
        (statement->kind == STATEMENT_DUMP || statement->kind == STATEMENT_STORE))
        return add_inspected(session, statement);
    switch (statement->kind) {
    case STATEMENT_DESCRIBE: return describe(session, statement);
    case STATEMENT_DUMP: return dump(session, statement, NULL);
    case STATEMENT_STORE: return store(session, frame, statement);
    default:
        return session->options.read_entry && !frame->depth
                   ? plan_at_once(session, statement)
                   : plan_statement(&session->planner, statement, &session->error);
    }
}

static bool fits_macro(StatementKind kind)
{
    return kind != STATEMENT_COMMAND && kind != STATEMENT_DUMP && kind != STATEMENT_DESCRIBE &&
           kind != STATEMENT_MACRO;
}

static bool execute(Session *session, Frame *frame, const Statement *statement)
{
    if (frame->call && !fits_macro(statement->kind)) {
        error_at(&session->error, statement->span, "a macro cannot hold %s%.*s",
                 statement->kind == STATEMENT_MACRO ? "another macro's " : "",
                 STR_ARGS(span_text(statement->span)));
        return error_hint(&session->error, "Write it outside the macro.");
    }
    if (!frame->call && !frame->is_body && fits_macro(statement->kind))
        LIST_ADD(&session->arena, session->names.history, statement->whole);
    switch (statement->kind) {
    case STATEMENT_MACRO: return define_macro(session, statement);
    case STATEMENT_CALL:
        if (session->only_parses)
            check_postpone(session, statement);
        return session->only_parses || call_macro(session, frame, statement);
    case STATEMENT_FOR:
    case STATEMENT_IF:
    case STATEMENT_WHILE: return run_control(session, frame, statement);
    case STATEMENT_IMPORT: return import_file(session, frame, statement);
    default: break;
    }
    if (session->options.goal == GOAL_EXPAND) {
        expanded_add(session, frame, statement);
        return statement->command != COMMAND_SET || run_command(session, frame, statement);
    }
    if (statement->kind == STATEMENT_COMMAND) /* A loop leaves it, and a command may print. */
        status_hide();
    return statement->kind == STATEMENT_REGISTER  ? register_file(session, statement)
           : statement->kind == STATEMENT_COMMAND ? run_command(session, frame, statement)
                                                  : plan(session, frame, statement);
}

/* Under GOAL_CHECK a statement that fails is reported, and the next one is tried. */
static bool recover(Session *session, const Frame *frame, const Statement *statement)
{
    Error *error = &session->error;
    if (session->only_checks &&
        (check_is_postponed(error) || (session->awaits_jar && error->lacks_function)))
        return true;
    error_place(error, statement->span);
    if (session->options.goal != GOAL_CHECK || session->expansion_count > MOST_EXPANSIONS ||
        session->substituter.expanded_bytes > MOST_EXPANDED_BYTES)
        return false;
    if (!script_has_unknown(&frame->script, statement->whole) &&
        !(error->span.source == frame->script.source &&
          script_has_unknown(&frame->script, error->span))) {
        Place place = span_place(error->span);
        report_problem(session, arena_printf(&session->arena, "%s:%zu:%s", place.name, place.line,
                                             error->message));
    }
    check_postpone(session, statement);
    return true;
}

/* A LOAD whose path has a parameter without a value still gives its schema. */
static bool is_plain_load(const Session *session, const Frame *frame, const Statement *statement)
{
    const AstRelation *load = statement->relation;
    if (statement->kind != STATEMENT_ASSIGN || !load || load->kind != RELATION_LOAD ||
        planner_find_alias(&session->planner, "@")->node->error)
        return false;
    Token path = token_after(token_at(load->span.source, load->span.offset));
    return !script_has_unknown(&frame->script,
                               span_of(path.span.source, token_end(path),
                                       statement->whole.offset + statement->whole.size));
}

static bool ends_look_ahead(const Statement *statement)
{
    StatementKind kind = statement->kind;
    return (kind == STATEMENT_COMMAND && statement->command != COMMAND_SET) ||
           kind == STATEMENT_MACRO || kind == STATEMENT_FOR || kind == STATEMENT_IF ||
           kind == STATEMENT_WHILE;
}

static bool run_statements(Session *session, Frame *frame)
{
    Parser parser = parser_start(&session->arena, frame->script.source, &session->error);
    bool may_register = strcasestr(frame->script.source->text.data, "register");
    for (bool looks_ahead = true; !frame->has_quit && !session_must_stop(session);) {
        if (may_register && looks_ahead)
            register_ahead(session, frame);
        Statement statement;
        bool parsed = parse_statement(&parser, &statement);
        if (parsed && statement.kind == STATEMENT_END)
            break;
        if (!parsed) {
            parser_recover(&parser, &statement);
            statement.relation = NULL;
        }
        frame->next_offset = parser.previous_end;
        looks_ahead = ends_look_ahead(&statement);
        if (frame->call)
            macro_call_rename(frame->call, &statement);
        if (!(parsed && execute(session, frame, &statement)) &&
            !recover(session, frame, &statement))
            return false;
        if (script_has_unknown(&frame->script, statement.whole) &&
            !is_plain_load(session, frame, &statement))
            check_postpone(session, &statement);
    }
    return true;
}

bool session_run_frame(Session *session, Frame *frame)
{
    const Frame *outer = session->frame;
    session->frame = frame;
    bool ok = run_statements(session, frame);
    session->frame = outer;
    return ok;
}

static bool run_startup(Session *session)
{
    const char *path = session->options.startup_path;
    Str text;
    return !path || session->options.goal == GOAL_EXPAND ||
           (file_read_text(&session->arena, path, &text, &session->error)
                ? session_run_script(session, source_new(&session->arena, path, text), &(Frame){0})
                : session_fail(session, EXIT_IO));
}

/* No rows are given after a failure, which their reader might otherwise overlook. */
static bool give_relation(Session *session)
{
    const Receiver *receiver = session->options.receiver;
    if (!receiver || session->batch.failed_count || session_must_stop(session) ||
        (session->only_checks && (session->only_parses || session->skipped_script)))
        return true;
    Str name = str_of(receiver->alias);
    Span span = span_of(source_new(&session->arena, "relation", name), 0, name.size);
    AstRelation alias = {RELATION_ALIAS, span, .name = receiver->alias};
    return dump(session, &(Statement){.kind = STATEMENT_DUMP, .span = span, .relation = &alias},
                receiver);
}

static bool run_all(Session *session, const Source *script)
{
    char directory[PATH_MAX];
    if (!getcwd(directory, sizeof directory))
        return error_system(&session->error, "cannot find the working directory") ||
               session_fail(session, EXIT_IO);
    session->home = str_to_c(&session->arena, str_of(directory));
    session->planner.directory =
        cluster_first_directory(session->options.cluster, &session->arena, session->home);
    jars_reset(session->planner.jars, &session->options.settings, session->home);
    session->unsubstituted = session->options.keeps_dollars ? script : NULL;
    if (!session_set_parameters(session) || !run_startup(session))
        return false;
    if (!script) {
        run_entries(session);
        return true;
    }
    return session_run_script(session, script, &(Frame){0}) &&
           (session_must_stop(session) || session_run_pending(session)) && give_relation(session) &&
           (session->options.goal != GOAL_EXPAND || !session->names.macros.count ||
            expanded_write(session, script->name, "expanded", buffer_str(&session->expanded)));
}

Settings settings_copy(Arena *arena, Settings settings)
{
    settings.properties.capacity = settings.properties.count;
    if (settings.properties.count)
        settings.properties.items = arena_copy(arena, settings.properties.items,
                                               settings.properties.count * sizeof(Property));
    return settings;
}

static bool note_missing_output(Session *session)
{
    static const Cause cause = {"the script has no output, so nothing was run",
                                "Add a STORE or a DUMP."};
    const Alias *last = planner_find_alias(&session->planner, "@");
    return !last || session->has_run_outputs || session->has_printed || session->only_parses ||
           session->options.receiver ||
           planner_note(&session->planner, &cause, last->node->span, &session->error);
}

static ExitCode run_pass(const SessionOptions *options, const Source *script, Handover *handover,
                         bool only_checks)
{
    Session session = {.options = *options,
                       .handover = handover,
                       .failure = EXIT_SCRIPT,
                       .only_checks = only_checks};
    Arena *arena = session.forecast.arena = &session.arena;
    session.forecast.error = &session.error;
    Settings *settings = &session.options.settings;
    session.reported = settings_copy(arena, *settings);
    *settings = settings_copy(arena, *settings);
    for (size_t i = 0; i < handover->early_properties.count; i++)
        settings_set(arena, settings, handover->early_properties.items[i].key,
                     handover->early_properties.items[i].value);
    settings_serve_remote(settings, options->goal == GOAL_CHECK);
    registry_clear(handover->registry);
    session.planner = (Planner){{arena},
                                settings,
                                NULL,
                                registry_families(handover->registry),
                                registry_jars(handover->registry)};
    session.batch = (Batch){&session.planner.graph,
                            &session.options,
                            arena,
                            &session,
                            keep_choose,
                            keep_adopt,
                            session.planner.families,
                            handover->report,
                            only_checks || client->is_embedded ? NULL : display_new()};
    if (options->cluster && !only_checks)
        session.batch.cluster = cluster_new(options->cluster, &session.planner);
    ExitCode code = EXIT_OK;
    if (!run_all(&session, script) || !note_missing_output(&session)) {
        report_problem(&session, "");
        code = session.failure;
    } else if (session.problems.count || session.dump_failed) {
        code = session.lacks_parameters ? EXIT_IO : EXIT_SCRIPT;
    } else if (session.batch.failed_count) {
        code = session.batch.stored_count ? EXIT_SOME_FAILED : EXIT_ALL_FAILED;
    }
    if (options->goal == GOAL_CHECK)
        report_verdict(&session, script->name);
    if (!session.only_checks)
        notes_merge(arena, &session.batch.notes, &session.planner.notes);
    handover->has_streams = session.calls_programs;
    keep_free(&session);
    if (!batch_finish(&session.batch))
        code = EXIT_IO;
    settings_serve_remote(NULL, false);
    buffer_free(&session.expanded);
    arena_free(arena);
    return code;
}

static ExitCode run_passes(const SessionOptions *options, const Source *script, Handover *handover)
{
    ExitCode code = script ? run_pass(options, script, handover, true) : EXIT_OK;
    return code == EXIT_OK && options->goal == GOAL_RUN ? run_pass(options, script, handover, false)
                                                        : code;
}

static ExitCode run_reported(const SessionOptions *options, const Source *script,
                             Handover *handover)
{
    Error error;
    handover->report = report_start(&handover->arena, options->report_path,
                                    script ? script->name : "shell", &options->settings, &error);
    ExitCode code = handover->report ? run_passes(options, script, handover) : EXIT_OK;
    if (handover->report && report_finish(handover->report, code != EXIT_OK, &error))
        return code;
    session_report(&error);
    return code == EXIT_OK ? EXIT_IO : code;
}

ExitCode session_run(const SessionOptions *options, const Source *script)
{
    Handover handover = {0};
    handover.registry = registry_new(&handover.arena);
    ExitCode code = options->report_path && options->goal == GOAL_RUN
                        ? run_reported(options, script, &handover)
                        : run_passes(options, script, &handover);
    arena_free(&handover.arena);
    return code;
}
