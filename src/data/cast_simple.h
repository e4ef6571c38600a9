/* The casts between simple kinds, for cast.c. Both return NULL on failure. */
#pragma once

#include "data/context.h"

extern const Cause cause_infinite;

/* With `must_convert`, text that does not convert is an error. */
Vector *cast_text(Context *context, const Vector *texts, Kind to, bool must_convert);
/* Between numbers and booleans. */
Vector *cast_number(Context *context, const Vector *numbers, Kind to);

/* The cause of the note or error for text that is not of this kind. */
const Cause *cause_unreadable(Kind kind, bool is_fatal);
