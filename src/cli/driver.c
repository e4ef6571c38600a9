#include "cli/driver.h"

#include "external/host.h"
#include "external/python.h"
#include "io/file.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

static bool starts_python(const char *path)
{
    char line[256] = {0};
    size_t size = sizeof line - 1;
    Error ignored;
    /* What is read from a pipe would be lost to the script. */
    int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_open(path, &ignored) : -1;
    if (file < 0)
        return false;
    bool ok = file_read_at(file, path, line, &size, 0, &ignored);
    close(file);
    return ok && str_starts_with(str_of(line), "#!") &&
           g_regex_match_simple("^#![^\n]*[/ ][pj]ython[0-9.]*\\s", line, G_REGEX_RAW, 0);
}

Driver driver_for_file(const char *path)
{
    if (str_ends_with(str_of(path), ".rb"))
        return DRIVER_PIGLET;
    return str_ends_with(str_of(path), ".py") || starts_python(path) ? DRIVER_PYTHON : DRIVER_NONE;
}

static bool set_environment(const Command *command, Error *error)
{
    char *engine = realpath("/proc/self/exe", NULL);
    if (!engine)
        return error_system(error, "cannot find the engine's own file");
    setenv("TROTTER", engine, true);
    free(engine);
    Buffer flags = {0};
    for (size_t i = 0; i < command->engine_flags.count; i++) {
        char *quoted = g_shell_quote(command->engine_flags.items[i]);
        buffer_printf(&flags, "%s ", quoted);
        g_free(quoted);
    }
    setenv("TROTTER_FLAGS", buffer_finish(&flags, command->arena).data, true);
    return true;
}

static void add_piglet_words(const Command *command, const char *folder, Strings *words)
{
    Arena *arena = command->arena;
    LIST_ADD(arena, *words, "ruby");
    LIST_ADD(arena, *words, arena_printf(arena, "%s/exe/piglet", folder));
    if (command->options.goal != GOAL_EXPAND)
        LIST_ADD(arena, *words, command->options.goal == GOAL_RUN ? "--run" : "--check");
    if (command->wants_variable_names)
        LIST_ADD(arena, *words, "--variable-names");
    bool has_arguments = false;
    for (size_t i = 0; i < command->scripts.count; i++) {
        const char *word = command->scripts.items[i];
        if (i && !has_arguments && (has_arguments = !str_ends_with(str_of(word), ".rb")))
            LIST_ADD(arena, *words, "--");
        LIST_ADD(arena, *words, word);
    }
}

static void add_python_words(const Command *command, const char *folder, Strings *words)
{
    Arena *arena = command->arena;
    LIST_ADD(arena, *words, python_find(arena));
    LIST_ADD(arena, *words, arena_printf(arena, "%s/drive.py", folder));
    for (size_t i = 0; i < command->scripts.count; i++)
        LIST_ADD(arena, *words, command->scripts.items[i]);
}

ExitCode driver_start(const Command *command, Error *error)
{
    bool is_python = command->driver == DRIVER_PYTHON;
    if (is_python && command->options.goal != GOAL_RUN) {
        error_set(error, "a Python driver cannot be checked or printed without running it");
        return EXIT_USAGE;
    }
    const char *folder = host_folder(command->arena, is_python ? "python" : "ruby/piglet", error);
    if (!folder || !set_environment(command, error))
        return EXIT_IO;
    Strings words = {0};
    (is_python ? add_python_words : add_piglet_words)(command, folder, &words);
    LIST_ADD(command->arena, words, NULL);
    execvp(words.items[0], (char *const *)words.items);
    error_system(error, "cannot start %s", words.items[0]);
    error_hint(error, "Install %s or later.", is_python ? "Python 3.9" : "Ruby 3.0");
    return EXIT_IO;
}
