/* Writes values in Avro's binary encoding. */
#pragma once

#include "data/context.h"
#include "formats/avro_schema.h"

static inline void avro_write_long(Buffer *out, int64_t number)
{
    uint64_t bits = (uint64_t)number << 1 ^ -((uint64_t)number >> 63);
    char *to = buffer_reserve(out, 10);
    for (; bits >= 0x80; bits >>= 7)
        *to++ = (char)(bits | 0x80);
    *to++ = (char)bits;
    out->size = (size_t)(to - out->data);
}

static inline void avro_write_bytes(Buffer *out, Str bytes)
{
    avro_write_long(out, (int64_t)bytes.size);
    buffer_add_str(out, bytes);
}

/* A tuple's fields are matched by position. Fails on a value that the type cannot hold. */
MUST_USE bool avro_write_value(Context *context, const AvroType *type, Value value, Buffer *out);
