/* Bytes that can only be read in order: a pipe, or a file behind a decoder. */
#pragma once

#include "base/error.h"

typedef struct Stream Stream;

struct Stream {
    const char *name; /* for messages */
    /* Reads up to `*size` bytes and sets `*size` to what it read: 0 only at the end. */
    bool (*read)(Stream *stream, char *to, size_t *size, Error *error);
    /* Frees the stream and those that it reads from. */
    void (*close)(Stream *stream);
};

/* Takes over the descriptor. */
Stream *stream_of_descriptor(int file, const char *name);

/* Takes over `inner` and gives its text as UTF-8, without a byte order mark. The text is UTF-8
 * unless it has such a mark or `encoding`, which may be NULL, names another. NULL on failure. */
MUST_USE Stream *stream_decode(Stream *inner, const char *encoding, Error *error);
/* The encoding that a byte order mark at the start of `head` stands for, or NULL. */
const char *stream_marked_encoding(Str head, size_t *mark_size);

/* Reads `*size` bytes, or fewer at the end, and sets `*size` to what was read. */
MUST_USE bool stream_fill(Stream *stream, char *to, size_t *size, Error *error);
void stream_close(Stream *stream);
