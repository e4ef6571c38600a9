/* Tuples and bags from their text. The result has the shape of `type` for one level, with bytes
 * for its fields, which are still to be cast. Malformed text gives null. */
#pragma once

#include "data/vector.h"

Vector *tuple_from_text(Arena *arena, const Vector *texts, const Type *type);
Vector *bag_from_text(Arena *arena, const Vector *texts, const Type *type);
