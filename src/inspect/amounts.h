/* Amounts as people read them. */
#pragma once

#include "base/arena.h"

/* "1,234,567" */
const char *amount_count(Arena *arena, uint64_t count);
/* "1 row", "2 rows" */
const char *amount_of(Arena *arena, uint64_t count, const char *noun);
/* "12.3 MB" */
const char *amount_bytes(Arena *arena, int64_t bytes);
/* "25 µs", "250 ms", "2.5 s", "4 min 10 s" */
const char *amount_time(Arena *arena, int64_t nanoseconds);
