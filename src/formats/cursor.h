/* Reads binary data that may be damaged. After the first failure every read gives zeros, so only
 * loops, and the end of a record, need to look at `problem`. */
#pragma once

#include "base/str.h"

typedef struct {
    const char *at, *end; /* of padded memory; after a failure, both are at its place */
    const char *problem;  /* a constant, or NULL */
    uint64_t missing;     /* if the problem is that the bytes ran out, at least by how many */
} Cursor;

static inline Cursor cursor_over(Str bytes) { return (Cursor){bytes.data, str_end(bytes)}; }
static inline size_t cursor_left(const Cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(Cursor *cursor, const char *problem)
{
    if (!cursor->problem)
        *cursor = (Cursor){cursor->at, cursor->at, problem};
}

/* Fails unless this many bytes are left. */
static inline bool cursor_has(Cursor *cursor, uint64_t size)
{
    if (LIKELY(size <= cursor_left(cursor)))
        return true;
    if (!cursor->problem)
        *cursor = (Cursor){cursor->at, cursor->at, "a value runs past the end",
                           size - cursor_left(cursor)};
    return false;
}

static inline Str cursor_take(Cursor *cursor, uint64_t size)
{
    if (!cursor_has(cursor, size))
        return STR_EMPTY;
    cursor->at += size;
    return (Str){cursor->at - size, size};
}

/* An unsigned number of 1 to 8 bytes, the most significant first. */
static inline uint64_t cursor_big_endian(Cursor *cursor, size_t size)
{
    return __builtin_bswap64(load64(cursor_take(cursor, size).data)) >> (64 - 8 * size);
}
