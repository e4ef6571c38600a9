/* Whole numbers at seven bits to a byte, the lowest first, as Avro, Thrift and Parquet write them.
 * Signed ones go in zigzag order: 0, -1, 1, -2. */
#pragma once

#include "base/buffer.h"
#include "formats/cursor.h"

static ALWAYS_INLINE uint64_t varint_read(Cursor *cursor)
{
    uint64_t bits = 0;
    for (unsigned shift = 0; cursor_has(cursor, 1); shift += 7) {
        uint8_t byte = (uint8_t)*cursor->at++;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (shift == 63 && byte > 1)
            cursor_fail(cursor, "a number has more than 64 bits");
        else if (byte < 0x80)
            return bits;
    }
    return 0;
}

static ALWAYS_INLINE int64_t zigzag_read(Cursor *cursor)
{
    uint64_t bits = varint_read(cursor);
    return (int64_t)(bits >> 1 ^ -(bits & 1));
}

static inline void varint_write(Buffer *out, uint64_t bits)
{
    char *to = buffer_reserve(out, 10);
    for (; bits >= 0x80; bits >>= 7)
        *to++ = (char)(bits | 0x80);
    *to++ = (char)bits;
    out->size = (size_t)(to - out->data);
}

static inline void zigzag_write(Buffer *out, int64_t number)
{
    varint_write(out, (uint64_t)number << 1 ^ -((uint64_t)number >> 63));
}
