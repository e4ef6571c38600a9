/* What the functions over bags and tuples share: the type in which tuples meet, and tuples put side
 * by side. */
#pragma once

#include "functions/function.h"

/* The type of both, the constant null aside; NULL if they differ, or if `known` is NULL. */
const Type *shared_type(const Type *known, const Type *next);
/* A tuple that holds the values of both unchanged; an open one if they differ. */
const Type *shared_tuple(Arena *arena, const Type *known, const Type *next);
/* The open tuple that holds these tuples most cheaply, for a result that has no schema. */
const Type *opened_tuple(Arena *arena, const Type *tuple);

/* The fields of one tuple followed by those of another; open if either is. */
const Type *joined_tuple(Arena *arena, const Type *left, const Type *right);
/* Tuples of such a type, from their parts. Returns NULL on failure. */
MUST_USE Vector *tuples_join(Context *context, Vector *const *parts, size_t part_count,
                             const Type *type);

/* For a function whose result is its first argument, a bag, with one more field in each tuple. */
void bind_added_field(Binding *binding, const char *name, Kind kind);
/* `bags` must be compact, and `field` has a row for each of their tuples. */
MUST_USE bool add_field(Call *call, const Vector *bags, Vector *field, Vector *out);

/* A `bind` hook for a result with the type and name of the first argument. */
bool bind_like_argument(Binding *binding);
/* Reads DEFINE's argument `index`, which `what` describes, as a whole number in a range. */
MUST_USE bool option_whole(Binding *binding, size_t index, const char *what, int64_t least,
                           int64_t most, int64_t *value);
/* Fails if one batch's bags cannot hold this many tuples. */
MUST_USE bool check_tuple_count(Context *context, uint64_t count);
