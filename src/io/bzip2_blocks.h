/* Finds the blocks of a bzip2 file, so that each can be decompressed alone.
 *
 * A file is streams. A stream is a head, blocks, and an end with a checksum of theirs. Blocks and
 * the end start at any bit, each with a marker of 48 bits and a checksum of 32. Places count bits.
 */
#pragma once

#include "base/buffer.h"

enum {
    BZIP2_HEAD_BITS = 32,
    BZIP2_MARKER_BITS = 48,
    BZIP2_MARKED_BITS = 80 /* with the checksum */
};

/* All bytes must be padded. */
bool bzip2_starts_stream(Str bytes);
/* The first marker at `from` or later, or SIZE_MAX. The data of a block may look like one. */
size_t bzip2_find_marker(Str bytes, size_t from);
bool bzip2_is_block(Str bytes, size_t at);
bool bzip2_is_end(Str bytes, size_t at);
/* The checksum that follows the marker there. */
uint32_t bzip2_checksum(Str bytes, size_t at);
/* Appends a stream that holds just that block. */
void bzip2_wrap_block(Str bytes, size_t start, size_t end, Buffer *out);
