/* Writes values in Avro's binary encoding. */
#pragma once

#include "data/context.h"
#include "formats/avro_schema.h"
#include "formats/varint.h"

static inline void avro_write_bytes(Buffer *out, Str bytes)
{
    zigzag_write(out, (int64_t)bytes.size);
    buffer_add_str(out, bytes);
}

/* A tuple's fields are matched by position. Fails on a value that the type cannot hold. */
MUST_USE bool avro_write_value(Context *context, const AvroType *type, Value value, Buffer *out);
