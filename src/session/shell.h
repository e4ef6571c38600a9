/* Runs a line of the shell to its end, with our standard error. */
#pragma once

#include "base/error.h"

/* `shell` is looked up in PATH. With `output`, what the command prints is kept there; otherwise it
 * goes to our standard output. A status other than 0 is a failure. */
MUST_USE bool shell_run(Arena *arena, const char *shell, const char *line, Str *output,
                        Error *error);
