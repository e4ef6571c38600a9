/* Values as bytes that say what they hold, for those whose type is only known at run time.
 * The format is private to one build of Trotter, and is never kept in a user's files. */
#pragma once

#include "data/vector.h"

void wire_write(Buffer *out, Value value);
/* Moves `*from` past the value. Text stays a view of the bytes. */
Value wire_read(Arena *arena, const char **from);

/* Each row as KIND_BYTES, and back. */
Vector *wire_pack(Arena *arena, const Vector *vector);
Vector *wire_unpack(Arena *arena, const Vector *packed, const Type *type);
