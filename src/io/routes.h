/* Output that is shared out among many files. It travels as one run of bytes, in which each portion
 * carries the name of its file, and is held back so that a file is opened seldom.
 *
 * Order: new, take (one thread at a time), flush, free. */
#pragma once

#include "io/compression.h"
#include "io/draft.h"

typedef struct Routes Routes;

/* Appends a portion. `name` is relative to the output, and lacks the codec's extension. */
void routes_add(Buffer *portions, Str name, Str bytes);

/* `codec` may be NULL. */
Routes *routes_new(Draft *draft, const Codec *codec, size_t threads);
MUST_USE bool routes_take(Routes *routes, Str portions, Error *error);
MUST_USE bool routes_flush(Routes *routes, Error *error);
void routes_free(Routes *routes);
