/* Decompresses Snappy. It is Parquet's usual codec, and libsnappy 1.1.9 calls memmove() for every
 * few bytes, which took half the time of a scan. */
#pragma once

#include "base/buffer.h"

/* Appends what padded bytes hold. False if they are corrupt or hold more than `most`. */
MUST_USE bool snappy_unpack(Str packed, size_t most, Buffer *out);
