/* Runs the statements of a script in order. Results go to standard output, and errors and notes to
 * standard error.
 *
 * The whole script is first planned without running anything, so that a mistake further down is
 * found before the first side effect. */
#pragma once

#include "data/settings.h"
#include "syntax/parameters.h"

/* Pig's. */
typedef enum {
    EXIT_OK = 0,
    EXIT_ALL_FAILED = 2,
    EXIT_SOME_FAILED = 3,
    EXIT_IO = 5,
    EXIT_SCRIPT = 6,
    EXIT_USAGE = 7,
} ExitCode;

typedef struct {
    Settings settings;
    Parameters parameters;
    unsigned rules_off; /* see rules_named() */
    bool stop_on_failure;
} SessionOptions;

ExitCode session_run(const SessionOptions *options, const Source *script);
/* Writes the error to standard error. */
void session_report(const Error *error);
