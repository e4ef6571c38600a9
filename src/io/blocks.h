/* Snappy and LZ4 as Hadoop's codecs write them.
 *
 * A block is its plain size, and then chunks, each after its packed size, until they add up to
 * that. Sizes are four bytes, big-endian. There is no checksum. */
#pragma once

#include "base/error.h"

typedef enum { BLOCKS_LZ4, BLOCKS_SNAPPY } BlockKind;

/* So the first byte of a block is below 4, and that of an LZ4 frame is not. */
enum { BLOCK_MOST_BYTES = (64 << 20) - 1 };

/* Must have succeeded before Snappy is written. */
MUST_USE bool snappy_open(Error *error);
/* Appends what one bare, padded chunk holds. False if it is corrupt or holds more than `most`
 * bytes. */
MUST_USE bool chunk_unpack(BlockKind kind, Str chunk, size_t most, Buffer *out);
void chunk_pack(BlockKind kind, Str plain, Buffer *out);

/* Reads one block. Zeroed but for its kind, it is ready. */
typedef struct {
    BlockKind kind;
    enum { AT_BLOCK_SIZE, AT_CHUNK_SIZE, AT_CHUNK } phase;
    size_t chunk_size, left; /* the second in plain bytes */
    Buffer gathered, plain;
    size_t given; /* of `plain` */
} BlockReader;

/* Consumes from `packed`, and sets `*size` to the bytes that it wrote. False if it is corrupt. */
MUST_USE bool block_unpack(BlockReader *reader, Str *packed, char *to, size_t *size);
bool block_has_ended(const BlockReader *reader);
void block_reader_free(BlockReader *reader);

void blocks_write(BlockKind kind, Str plain, Buffer *out);
