/* For a STORE whose files are large blocks. It gathers what the sequencer delivers, lets any thread
 * pack a full block, and writes the blocks in order.
 *
 * A thread that has packed one waits only for those who took the blocks before it, and they wait
 * for nothing else, so this cannot deadlock.
 *
 * Order: new; gather (one thread at a time) and work (any); finish; release. */
#pragma once

#include "exec/operator.h"

typedef struct Packer Packer;

/* One thread at a time, and never again after it has failed. */
typedef bool WritePart(void *sink, size_t part, Str bytes, Error *error);

/* Lives in the arena; packer_release() frees the buffers, and accepts NULL. */
Packer *packer_new(Arena *arena, const Node *store, size_t part_count, WritePart *write,
                   void *sink);
void packer_gather(Packer *packer, size_t part, Str encoded);
/* Packs and writes the blocks that are full and that no other thread has taken. */
MUST_USE bool packer_work(Packer *packer, Error *error);
/* Writes the last block, and the footer of every part. */
MUST_USE bool packer_finish(Packer *packer, Error *error);
void packer_release(Packer *packer);
