/* Cuts text files into pieces of whole records, which may span lines.
 *
 * Threads read pieces of lines at the same time, and each guesses that its piece starts with a
 * record. Then, in the order of the pieces, each learns what the one before it left unfinished.
 * That is nearly always nothing; otherwise it puts that in front and looks again. A thread waits
 * only for earlier pieces, which wait for no later one, so every piece that is claimed must be
 * read. */
#pragma once

#include "formats/lines.h"

enum { MULTILINE_MOST_BYTES = 256 << 20 };

typedef struct Multiline Multiline;

/* Finds the records in a piece, and returns the size of those that end in it. It may be called on
 * a guess, so it reports nothing. */
typedef size_t FindRecords(void *state, LinePiece *piece);

/* Freed with the arena. */
Multiline *multiline_open(Arena *arena, Lines *lines, const Settings *settings);
/* In place of lines_read(). The last call of `find` was for the piece that it gives. `unended` is
 * empty, or a record that the file does not end or that is past the limit. */
MUST_USE bool multiline_read(Multiline *multiline, Context *context, FindRecords *find, void *state,
                             LinePiece *piece, Str *unended);
