/* Values of a known type as one run of bytes each, for the nested fields of a record.
 *
 * It works a column at a time: the children are packed first, and each value is then its parts, one
 * after another with their sizes. Only values whose type is not known use the wire format. */
#pragma once

#include "data/vector.h"

/* Gives KIND_BYTES with the same nulls. */
Vector *vector_pack(Arena *arena, const Vector *vector);
/* Text stays a view of the bytes. */
Vector *vector_unpack(Arena *arena, const Vector *packed, const Type *type);
