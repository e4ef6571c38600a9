/* Names that a script can write, for columns that a file calls anything. */
#pragma once

#include "data/type.h"

/* Accents are dropped, and each run of other signs becomes one underscore. `column` counts from 0.
 */
const char *name_from_heading(Arena *arena, Str heading, size_t column);
/* A second `x` becomes `x_2`. */
void names_make_distinct(Arena *arena, Field *fields, size_t count);
