/* Turns values of a JsonIndex into vectors. Nested values are taken apart into lists of their
 * parts, which are then read as columns too. */
#pragma once

#include "data/context.h"
#include "formats/json_index.h"

/* A type, with what is needed to find its fields by their keys. It belongs to one thread. */
typedef struct JsonShape JsonShape;

JsonShape *json_shape(Arena *arena, const Type *type);
JsonShape *json_shape_field(const JsonShape *tuple, size_t field);

/* Checks the object that is a whole line, and writes where the value of field f is to
 * `fields[f * step]`, which must hold JSON_NONE. Returns the line's end, or JSON_NONE if it is no
 * such object. `*matched` tells whether some key named a field. */
JsonAt json_match_line(Arena *arena, JsonIndex *index, JsonShape *tuple, JsonAt line,
                       JsonAt *fields, size_t step, bool *matched);
/* The same by position, for an array, or an object in which no key names a field. */
MUST_USE bool json_match_in_order(Context *context, const JsonIndex *index, const JsonShape *tuple,
                                  JsonAt value, JsonAt *fields, size_t step);

/* A vector of the shape's type, null for JSON_NONE. Where that has KIND_ANY, objects become maps,
 * arrays bags, and all scalars chararrays. NULL on failure. */
Vector *json_column(Context *context, const JsonIndex *index, const JsonShape *shape,
                    const JsonAt *values, size_t count);
