/* Text arguments that are compiled before use, such as a date pattern, a zone or a period.
 *
 * A constant is compiled once, when the call is bound, so a bad one is refused before any data is
 * read. Other values are compiled when they are met, and each thread remembers a few hundred. */
#pragma once

#include "functions/function.h"

/* NULL, with the error set, for bad text. The result must not point into `text`. */
typedef const void *Prepare(Arena *arena, Str text, const Settings *settings, Error *error);

typedef struct {
    size_t arg;
    Prepare *prepare;
    const void *constant; /* NULL unless the argument is one */
} Prepared;

/* For a `bind` hook. Sets bound.data to an array with a Prepared for each of `wanted`. */
MUST_USE bool prepared_bind(Binding *binding, const Prepared *wanted, size_t count);

const void *prepared_look_up(Call *call, const Prepared *prepared, size_t row);

static inline bool prepared_is_constant(const Call *call, size_t index)
{
    return ((const Prepared *)call->bound->data)[index].constant;
}

/* What `prepare` makes of the argument in this row; NULL if it fails. */
static inline const void *prepared_for_row(Call *call, size_t index, size_t row)
{
    const Prepared *prepared = (const Prepared *)call->bound->data + index;
    return LIKELY(prepared->constant) ? prepared->constant : prepared_look_up(call, prepared, row);
}
