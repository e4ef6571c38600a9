/* Chunks of bytes that wait for a slower reader. They stay in memory up to a limit, and past it go
 * to the run's spill file. Any thread may use the spool; a queue needs its owner's lock.
 *
 * A chunk's life: new, fill `bytes`, seal, wait in a queue, unseal, read `bytes`, recycle. */
#pragma once

#include "exec/operator.h"

typedef struct Chunk Chunk;

struct Chunk {
    Chunk *next;
    Buffer bytes;          /* empty while it is spilled */
    size_t size;           /* once it is sealed */
    size_t charged_bytes;  /* to the spool and the budget */
    SpillPlace place;      /* if it is spilled */
    uint64_t lines_before; /* for the user of the spool */
};

typedef struct {
    Chunk *first, *last;
    size_t bytes;
} ChunkQueue;

/* Start with the first three members set and the rest zeroed. */
typedef struct {
    Run *run;
    size_t limit_bytes;
    pthread_mutex_t lock;
    Chunk *spare; /* the most recently used first, since it may still be in the cache */
    size_t spare_bytes;
    atomic_size_t held_bytes;
} Spool;

Chunk *chunk_new(Spool *spool);
/* A chunk that `is_due` to be read soon is never spilled. */
MUST_USE bool chunk_seal(Spool *spool, Chunk *chunk, bool is_due, Error *error);
MUST_USE bool chunk_unseal(Spool *spool, Chunk *chunk, Error *error);
/* In any state, or NULL. */
void chunk_recycle(Spool *spool, Chunk *chunk);
/* Once all chunks are recycled. */
void spool_free(Spool *spool);

void chunks_add(ChunkQueue *queue, Chunk *chunk);
/* NULL if the queue is empty. */
Chunk *chunks_take(ChunkQueue *queue);
void chunks_recycle(Spool *spool, ChunkQueue *queue);
