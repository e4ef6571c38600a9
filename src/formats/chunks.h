/* Cuts binary files into pieces of whole records, for threads to decode at the same time.
 *
 * The thread that claims a piece reads it and walks from record to record. Searching for a marker
 * instead would be misled by data that holds the marker. */
#pragma once

#include "data/context.h"
#include "formats/cursor.h"
#include "io/compression.h"
#include "io/listing.h"

enum { RECORD_MOST_BYTES = 1 << 30 };

typedef struct Chunks Chunks;

typedef enum {
    CHUNKS_PLAIN,
    CHUNKS_WITH_HEADER, /* so an empty file is an error */
    CHUNKS_PEEK,        /* the same, and a pipe can be read again afterwards */
} ChunkMode;

/* Zeroed at first; the owner frees `bytes`. */
typedef struct {
    Buffer bytes;
    const InputFile *file;
    uint64_t offset;
    Cursor records; /* over `bytes`, for the owner to move */
} Chunk;

/* Moves past a record. If it runs out of bytes, it is called again with more. */
typedef void PassRecord(void *state, Cursor *cursor, bool starts_file);

/* `format` is for messages. Freed with the arena. */
Chunks *chunks_open(Arena *arena, const InputFiles *files, const char *format, ChunkMode mode,
                    const Settings *settings, size_t *piece_count);
/* As a Loader's claim. A piece is empty only at the end of a file. */
MUST_USE bool chunks_claim(Chunks *chunks, Chunk *chunk, PassRecord *pass, void *state,
                           bool *claimed, Error *error);
/* Sets the error for damage at a place in the piece, and returns false. */
bool chunks_fail(const Chunks *chunks, const Chunk *chunk, const char *place, const char *problem,
                 Error *error);

/* Fills `out` with the contents of a part of a record that is like a whole compressed file. Returns
 * NULL, or one of the two problems. */
const char *record_unpack(const Codec *codec, Str packed, Buffer *out);
extern const char block_is_corrupt[], block_is_too_large[];
