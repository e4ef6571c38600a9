/* Values as Parquet lays them out plainly, made into the data of a vector. */
#pragma once

#include "data/context.h"
#include "formats/parquet/schema.h"

/* Writes `count` values of the leaf's kind, which is not boolean, or leaves a problem in the
 * cursor. Text is a view of the cursor's bytes, and what else needs memory gets it from `arena`.
 * Returns whether some timestamp lost a part of a millisecond. */
bool plain_read(Arena *arena, const ParquetLeaf *leaf, Cursor *cursor, void *to, size_t count);
void plain_skip(const ParquetLeaf *leaf, Cursor *cursor, size_t count);

/* The next value of a leaf whose `width` is given. */
static ALWAYS_INLINE Str plain_next(Cursor *cursor, size_t width)
{
    return cursor_take(cursor, width ? width : load32(cursor_take(cursor, 4).data));
}
