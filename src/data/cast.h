/* Converting vectors from one type to another, by Pig's rules. */
#pragma once

#include "data/context.h"

/* Whether a script may ask for this cast. */
bool cast_is_allowed(const Type *from, const Type *to);
/* Whether it can neither fail nor leave a note. */
bool cast_is_safe(const Type *from, const Type *to);

/* Besides what scripts may ask for, anything converts to KIND_ANY, and tuples to open tuples.
 * Returns NULL on failure. */
MUST_USE Vector *cast_vector(Context *context, Vector *vector, const Type *to);
/* For values whose type the script does not know, such as the parts that STRSPLIT gives. There,
 * text that is not a number is an error and not null. */
MUST_USE Vector *cast_undeclared(Context *context, Vector *vector, const Type *to);

extern const Cause cause_overflow;
