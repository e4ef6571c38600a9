#include "cli/flags.h"
#include "io/file.h"

#include <signal.h>
#include <unistd.h>

static ExitCode fail(const Error *error, ExitCode code)
{
    session_report(error);
    return code;
}

static ExitCode run(Arena *arena, int count, char **arguments)
{
    Command command = {arena, {settings_default()}};
    Error error;
    if (!flags_parse(&command, count, arguments, &error))
        return fail(&error, EXIT_USAGE);
    if (command.wants_help || command.wants_version || !command.script_path) {
        Buffer text = {0};
        if (command.wants_version)
            buffer_add_text(&text, "Trotter " TROTTER_VERSION "\n");
        else
            flags_help(&text);
        return file_write(STDOUT_FILENO, "standard output", buffer_finish(&text, arena), &error)
                   ? EXIT_OK
                   : fail(&error, EXIT_IO);
    }
    Str text;
    if (!file_read_whole(arena, command.script_path, &text, &error))
        return fail(&error, EXIT_IO);
    return session_run(&command.options, source_new(arena, command.script_path, text));
}

int main(int count, char **arguments)
{
    signal(SIGPIPE, SIG_IGN); /* A write then fails, and drafts are cleaned up. */
    Arena arena = {0};
    ExitCode code = run(&arena, count, arguments);
    arena_free(&arena);
    return (int)code;
}
