#include "session/shell.h"

#include "base/client.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

/* In the child. An embedded job has streams of its own, and blocks all signals. */
static void prepare_child(void *captured)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (!captured)
        dup2(client->output, STDOUT_FILENO);
    dup2(client->messages, STDERR_FILENO);
}

bool shell_run(Arena *arena, const char *shell, const char *line, Str *output, Error *error)
{
    char *arguments[] = {(char *)shell, "-c", (char *)line, NULL}, *printed = NULL;
    GError *failure = NULL;
    int status;
    bool ok = g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, prepare_child, output,
                           output ? &printed : NULL, NULL, &status, &failure) &&
              g_spawn_check_wait_status(status, &failure);
    if (!ok)
        error_set(error, "the command '%s' failed: %s", line, failure->message);
    else if (output)
        *output = str_copy(arena, str_of(printed));
    g_free(printed);
    g_clear_error(&failure);
    return ok;
}
