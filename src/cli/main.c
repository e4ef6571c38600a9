#include "base/client.h"
#include "cli/driver.h"
#include "cli/flags.h"
#include "cli/properties.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "cluster/task.h"
#include "inspect/reference.h"
#include "io/draft.h"
#include "io/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static ExitCode fail(const Error *error, ExitCode code)
{
    session_report(error);
    return code;
}

static ExitCode print_about(const Command *command, Error *error)
{
    Buffer text = {0};
    if (command->wants_functions) {
        if (!reference_print(command->arena, &text, error))
            return fail(error, EXIT_USAGE);
    } else if (command->wants_version) {
        buffer_add_text(&text, "Trotter " TROTTER_VERSION "\n");
    } else {
        flags_help(&text);
    }
    return file_write(STDOUT_FILENO, "standard output", buffer_finish(&text, command->arena), error)
               ? EXIT_OK
               : fail(error, EXIT_IO);
}

/* -D beats the files, wherever it stands. */
static ExitCode set_properties(Command *command, Error *error)
{
    Arena *arena = command->arena;
    Settings *settings = &command->options.settings;
    for (size_t i = 0; i < command->property_files.count; i++)
        if (!properties_load(arena, settings, command->property_files.items[i], error))
            return EXIT_IO;
    for (size_t i = 0; i < command->properties.count; i++)
        settings_set(arena, settings, command->properties.items[i].key,
                     command->properties.items[i].value);
    for (size_t i = 0; i < settings->properties.count; i++)
        if (!session_check_property(settings->properties.items[i].key,
                                    settings->properties.items[i].value, error))
            return EXIT_USAGE;
    const char *home = getenv("HOME"),
               *startup = settings_get(settings, "pig.load.default.statements");
    startup = startup ? startup : home ? arena_printf(arena, "%s/.pigbootup", home) : NULL;
    command->options.startup_path = startup && path_exists(startup) ? startup : NULL;
    return EXIT_OK;
}

static ExitCode run_file(const Command *command, const char *path, Error *error)
{
    Arena arena = {0};
    bool is_input = strcmp(path, "-") == 0;
    Str text;
    settings_serve_remote(&command->options.settings, false);
    path = path_given(&arena, path);
    ExitCode code =
        file_read_text(&arena, is_input ? NULL : path, &text, error)
            ? session_run(&command->options, source_new(&arena, is_input ? "stdin" : path, text))
            : fail(error, EXIT_IO);
    arena_free(&arena);
    return code;
}

static ExitCode run_shell(Command *command, Error *error)
{
    if (!terminal_open(error))
        return fail(error, EXIT_IO);
    command->options.read_entry = terminal_read;
    return session_run(&command->options, NULL);
}

static ExitCode run_scripts(Command *command, Error *error)
{
    if (command->text)
        return session_run(&command->options,
                           source_new(command->arena, "-e", str_of(command->text)));
    if (command->driver && command->scripts.count)
        return fail(error, driver_start(command, error));
    if (!command->scripts.count && command->options.goal != GOAL_RUN) {
        error_set(error, "-check and -dryrun need a script");
        return fail(error, EXIT_NO_SCRIPT);
    }
    if (!command->scripts.count && isatty(STDIN_FILENO))
        return run_shell(command, error);
    ExitCode code =
        run_file(command, command->scripts.count ? command->scripts.items[0] : "-", error);
    /* When a script runs, the words after it are its arguments, which Pig Latin cannot read. */
    for (size_t i = 1; i < command->scripts.count && command->options.goal != GOAL_RUN; i++) {
        ExitCode next = run_file(command, command->scripts.items[i], error);
        code = MAX(code, next);
    }
    return code;
}

static ExitCode run(Arena *arena, int count, char **arguments)
{
    Command command = {arena, {.settings = settings_default(), .before_storing = signals_watch}};
    Error error;
    if (!flags_parse(&command, count, arguments, &error))
        return fail(&error, EXIT_USAGE);
    if (command.wants_help || command.wants_version || command.wants_functions)
        return print_about(&command, &error);
    ExitCode code = set_properties(&command, &error);
    return code == EXIT_OK ? run_scripts(&command, &error) : fail(&error, code);
}

/* A file of ours must not take the number of a closed standard stream, and so get what is printed.
 * It is opened the wrong way, so that using the stream still fails. */
static void reserve_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)!open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static void raise_stack_limit(void)
{
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < THREAD_STACK_BYTES) {
        stack.rlim_cur = MIN(stack.rlim_max, THREAD_STACK_BYTES);
        setrlimit(RLIMIT_STACK, &stack);
    }
}

int main(int count, char **arguments)
{
    reserve_standard_streams();
    raise_stack_limit();
    signal(SIGPIPE, SIG_IGN); /* A write then fails, and drafts are cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* If our parent ignores it, a failed command has no status. */
    memory_last_task = draft_abandon_all;
    if (count == 2 && strcmp(arguments[1], "-task") == 0) {
        signals_watch();
        return task_main();
    }
    Arena arena = {0};
    ExitCode code = run(&arena, count, arguments);
    arena_free(&arena);
    return (int)code;
}
