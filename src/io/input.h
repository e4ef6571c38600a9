/* The text of one file of a LOAD, from its start: unpacked, and as UTF-8. */
#pragma once

#include "io/listing.h"
#include "io/stream.h"

/* `encoding` may be NULL. NULL on failure. Standard input can be opened only once. */
MUST_USE Stream *input_open(const InputFile *file, const char *encoding, Error *error);
/* The same for a look at the first lines. What it takes from a pipe is kept, and read again by the
 * next stream. Only one stream of a pipe may be open at a time. */
MUST_USE Stream *input_peek(const InputFile *file, const char *encoding, Error *error);
/* Either of those, for a file that is not text. */
MUST_USE Stream *input_bytes(const InputFile *file, bool peeks, Error *error);
