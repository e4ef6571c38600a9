/* Values as DUMP prints them. */
#pragma once

#include "data/vector.h"

/* A vector of text with the same nulls, in which null rows are empty. */
Vector *vector_text(Arena *arena, const Vector *vector);
/* For messages: ends in a zero byte, and is cut short if it is long. */
const char *value_shown(Arena *arena, Value value);

/* What stands around and between the fields of a tuple. */
typedef struct {
    const char *open; /* at most 4 bytes, like `close` */
    char separator;
    const char *close;
} Punctuation;

/* Appends all tuples, open or not. Returns the number of separators that it put between fields.
 * `ends`, unless NULL, receives the size of `out` after each. */
size_t print_tuples(Arena *arena, const Vector *tuples, Punctuation punctuation, Buffer *out,
                    size_t *ends);
