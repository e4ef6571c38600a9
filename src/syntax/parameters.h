/* Substitutes $name and ${name} in a script's text. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name, *value;
} Parameter;

/* Of two with one name, the later wins. */
typedef LIST(Parameter) Parameters;

/* Adds `name=value`, as given to -p. */
MUST_USE bool parameters_assign(Arena *arena, Parameters *parameters, const char *assignment,
                                Error *error);
/* Comments are left alone, and a value cannot end the string that it stands in. NULL on failure. */
const Source *parameters_substitute(Arena *arena, const Source *source,
                                    const Parameters *parameters, Error *error);
