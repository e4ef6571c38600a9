/* An aggregate cut in two, so that its states can travel as a field of rows in between. */
#pragma once

#include "functions/function.h"

/* Takes the same arguments, and gives the saved state. */
const BoundFunction *aggregate_first_phase(Arena *arena, const BoundFunction *whole);
/* Takes saved states, and gives the result. */
const BoundFunction *aggregate_second_phase(Arena *arena, const BoundFunction *whole);
