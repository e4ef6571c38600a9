#include "session/session.h"

#include "external/registry.h"
#include "inspect/describe.h"
#include "io/file.h"
#include "plan/planner.h"
#include "session/batch.h"
#include "syntax/parser.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    Arena arena;
    SessionOptions options;
    bool only_checks;
    Planner planner;
    Batch batch;
    Error error;
} Session;

void session_report(const Error *error)
{
    Buffer text = {0};
    error_report(error, "error", &text);
    fwrite(text.data, 1, text.size, stderr);
    buffer_free(&text);
}

static ExitCode fail(const Session *session, ExitCode code)
{
    session_report(&session->error);
    return code;
}

static bool must_stop(const Session *session)
{
    return session->batch.reader_left ||
           (session->batch.failed_count && session->options.stop_on_failure);
}

static void run_pending(Session *session)
{
    if (session->only_checks)
        session->batch.pending.count = 0;
    batch_run(&session->batch);
}

static ExitCode describe(Session *session, const Statement *statement)
{
    Alias relation;
    if (!plan_described(&session->planner, statement, &relation, &session->error))
        return fail(session, EXIT_SCRIPT);
    if (session->only_checks)
        return EXIT_OK;
    Buffer text = {0};
    describe_relation(relation.name ? relation.name : "@", relation.node->type, &text);
    bool written = file_write(STDOUT_FILENO, "standard output", buffer_str(&text), &session->error);
    session->batch.reader_left = !written && errno == EPIPE;
    buffer_free(&text);
    return written || session->batch.reader_left ? EXIT_OK : fail(session, EXIT_IO);
}

static ExitCode output(Session *session, const Statement *statement)
{
    Node *node = plan_output(&session->planner, statement, &session->error);
    if (!node)
        return fail(session, EXIT_SCRIPT);
    if (statement->kind == STATEMENT_STORE)
        return batch_add(&session->batch, node, true, &session->error) ? EXIT_OK
                                                                       : fail(session, EXIT_SCRIPT);
    run_pending(session);
    return session->only_checks || must_stop(session) || batch_dump(&session->batch, node)
               ? EXIT_OK
               : EXIT_SCRIPT;
}

static ExitCode execute(Session *session, const Statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_END: run_pending(session); return EXIT_OK;
    case STATEMENT_DESCRIBE: return describe(session, statement);
    case STATEMENT_STORE:
    case STATEMENT_DUMP: return output(session, statement);
    default:
        return plan_statement(&session->planner, statement, &session->error)
                   ? EXIT_OK
                   : fail(session, EXIT_SCRIPT);
    }
}

static ExitCode execute_all(Session *session, const Source *script)
{
    Parser parser = parser_start(&session->arena, script, &session->error);
    Statement statement;
    ExitCode code;
    do {
        code = parse_statement(&parser, &statement) ? execute(session, &statement)
                                                    : fail(session, EXIT_SCRIPT);
    } while (code == EXIT_OK && statement.kind != STATEMENT_END && !must_stop(session));
    if (code != EXIT_OK || !session->batch.failed_count)
        return code;
    return session->batch.stored_count ? EXIT_SOME_FAILED : EXIT_ALL_FAILED;
}

static ExitCode run_pass(const SessionOptions *options, const Source *script, const char *directory,
                         const Registry *registry, bool only_checks)
{
    Session session = {.options = *options, .only_checks = only_checks};
    session.planner = (Planner){
        {&session.arena}, &session.options.settings, directory, registry_families(registry)};
    session.batch = (Batch){&session.planner.graph, &session.options, &session.arena};
    ExitCode code = execute_all(&session, script);
    batch_finish(&session.batch);
    arena_free(&session.arena);
    return code;
}

ExitCode session_run(const SessionOptions *options, const Source *script)
{
    Arena arena = {0};
    Error error;
    char directory[PATH_MAX];
    Registry *registry = registry_new(&arena);
    CodeBlocks blocks = {0};
    ExitCode code = EXIT_IO;
    if ((getcwd(directory, sizeof directory) ||
         error_system(&error, "cannot find the working directory")) &&
        (script = code_blocks_extract(&arena, script, &blocks, &error)) &&
        registry_add_blocks(registry, &blocks, directory, &error) &&
        (script = parameters_substitute(&arena, script, &options->parameters, &error))) {
        code = run_pass(options, script, directory, registry, true);
        code = code == EXIT_OK ? run_pass(options, script, directory, registry, false) : code;
    } else {
        session_report(&error);
    }
    arena_free(&arena);
    return code;
}
