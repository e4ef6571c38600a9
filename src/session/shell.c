#include "session/shell.h"

#include <glib.h>

bool shell_run(Arena *arena, const char *shell, const char *line, Str *output, Error *error)
{
    char *arguments[] = {(char *)shell, "-c", (char *)line, NULL}, *printed = NULL;
    GError *failure = NULL;
    int status;
    bool ok = g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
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
