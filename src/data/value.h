/* Between vectors and single values, for data whose type is only known at run time. */
#pragma once

#include "data/vector.h"

static inline Value value_text(Kind kind, Str text) { return (Value){.kind = kind, .text = text}; }
static inline Value value_list(Kind kind, const Value *items, size_t count)
{
    return (Value){.kind = kind, .items = items, .count = count};
}

/* All rows. They share the vector's text, and unused fields are null. */
Value *vector_values(Arena *arena, const Vector *vector);
Value vector_value(Arena *arena, const Vector *vector, size_t row);
/* The values must be null or fit the type; tuples are padded or cut to its width. */
Vector *vector_of_values(Arena *arena, const Type *type, const Value *values, size_t count);
/* The same rows as a vector of KIND_ANY. */
Vector *vector_boxed(Arena *arena, const Vector *vector);

/* Applies `convert` to the values of each kind in a vector of KIND_ANY, as a vector of
 * type_of(kind), and puts the results, which are of type `result`, back in order. NULL if it fails.
 */
typedef Vector *ConvertKind(void *state, Vector *values, const Type *type);
Vector *vector_by_kind(Arena *arena, const Vector *any, const Type *result, ConvertKind *convert,
                       void *state);

/* Shares nothing with the original. */
Value value_copy(Arena *arena, Value value);
