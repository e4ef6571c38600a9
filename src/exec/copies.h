/* The copies of a STREAM's command. They get their input one after another, run side by side, and
 * give their output one after another, so that its order never depends on timing.
 *
 * Each running copy has a thread of its own, a lane, which only moves bytes between the copy's
 * pipes and two queues. To keep a second copy busy, the input of the first must be queued in full
 * and the output of the second held back; a spool bounds the memory that this takes.
 *
 * Nothing can deadlock. Feeding never waits, since a queue can always spill. A lane stops reading
 * only when its output is next to be taken and some is ready. And copies_take() waits only when
 * none is ready, so every lane is then serving its command in both directions.
 *
 * Order: new; feed and take, each by one thread at a time; end_input; take; free. */
#pragma once

#include "exec/spool.h"
#include "stage/stream_shape.h"

typedef struct Copies Copies;

/* The launcher and the spool must outlive them. */
Copies *copies_new(const Launcher *launcher, Spool *spool, StreamShape shape);
/* Queues lines for the copy `number`, which starts at its first bytes. Earlier copies get no more.
 */
MUST_USE bool copies_feed(Copies *copies, size_t number, Str bytes, Error *error);
void copies_end_input(Copies *copies);
/* Waits for the next sealed chunk of whole lines, and gives it with the number of its copy. Gives
 * NULL as soon as more input would be of use, when all output has been taken, or when `wanted` is
 * no longer set. Fails if any copy has. */
MUST_USE bool copies_take(Copies *copies, const atomic_bool *wanted, Chunk **chunk, size_t *number,
                          Error *error);
/* Kills those that still run. */
void copies_free(Copies *copies);
