/* The command line. */
#pragma once

#include "session/session.h"

typedef enum { DRIVER_NONE, DRIVER_PIGLET, DRIVER_PYTHON } Driver;

typedef struct {
    Arena *arena;
    SessionOptions options;
    Strings scripts;  /* every word that is no flag */
    const char *text; /* from -e */
    Strings property_files;
    LIST(Property) properties; /* from -D */
    bool wants_help, wants_version, wants_functions;

    Driver driver;        /* what the first script is, unless it is Pig Latin */
    Strings engine_flags; /* those that a driver passes on */
    bool wants_variable_names;
} Command;

MUST_USE bool flags_parse(Command *command, int count, char *const *arguments, Error *error);
void flags_help(Buffer *out);
