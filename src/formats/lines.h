/* Cuts text files into pieces of whole lines, for threads to read at the same time.
 *
 * A plain file is cut by offset, and each thread reads its own piece. A file that is compressed,
 * in another encoding or a pipe is read in order, by whichever thread claims the next piece. */
#pragma once

#include "data/context.h"
#include "io/listing.h"

enum { LINE_MOST_BYTES = 1 << 30 };

typedef struct Lines Lines;

typedef struct {
    char *text; /* padded, and the reader may change it; ends with LF unless it is empty */
    size_t size;
    const InputFile *file;
    bool starts_file, ends_file;
    bool has_added_end; /* the last LF is not the file's */
    uint64_t number;    /* counts the claims */
} LinePiece;

/* `encoding` may be NULL. Freed with the arena. */
Lines *lines_open(Arena *arena, const InputFiles *files, const char *encoding,
                  const Settings *settings, size_t *piece_count);
/* As a Loader's claim. */
MUST_USE bool lines_claim(Lines *lines, Context *context, bool *claimed);
/* The file that the next claim starts, or NULL if it starts none. */
const InputFile *lines_next_file(const Lines *lines);
/* Leaves out whole lines of that size at the start of that file's text. */
void lines_skip(Lines *lines, size_t size);
/* Makes whole lines from elsewhere this thread's piece, and leaves a used buffer in `text`. */
void lines_offer(Lines *lines, Context *context, Buffer *text, const InputFile *source,
                 uint64_t lines_before);
/* The size of the lines that have surely ended in `text`, which is not empty and will go on. */
size_t lines_whole_size(Str text);
/* Reads the piece that this thread claimed, and sets the context's origin to it. */
MUST_USE bool lines_read(Lines *lines, Context *context, LinePiece *piece);
/* Turns CRLF and CR into LF. */
void lines_normalize(LinePiece *piece);
