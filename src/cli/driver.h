/* Programs in Ruby or Python that write Pig Latin. Their interpreter takes this process's place,
 * and starts the engine for each script: the environment gives it the command as TROTTER, and the
 * flags as TROTTER_FLAGS, quoted as for a shell. */
#pragma once

#include "cli/flags.h"

/* By the file's ending, or its #! line. */
Driver driver_for_file(const char *path);
/* Returns only on failure. */
ExitCode driver_start(const Command *command, Error *error);
