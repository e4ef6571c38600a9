/* Types and rows as the Arrow C data interface has them; docs/embedding.md has the table of types.
 *
 * Threads turn batches into flat bytes, which the engine puts in order as for any storer. The
 * arrays are then laid over one copy of those bytes. */
#pragma once

#include "data/context.h"
#include "trotter.h"

typedef LIST(struct ArrowArray) ArrowArrays;

/* `out` shares nothing with `rows`. */
void arrow_schema(const Type *rows, struct ArrowSchema *out);
MUST_USE bool arrow_encode(Context *context, const Type *type, const Vector *rows, Buffer *out);
/* An array for each batch that was encoded. Only the list is in `arena`; release each array. */
ArrowArrays arrow_arrays(Arena *arena, Str encoded);
