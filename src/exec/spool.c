#include "exec/spool.h"

Chunk *chunk_new(Spool *spool)
{
    pthread_mutex_lock(&spool->lock);
    Chunk *chunk = spool->spare;
    if (chunk) {
        spool->spare = chunk->next;
        spool->spare_bytes -= chunk->bytes.capacity;
    }
    pthread_mutex_unlock(&spool->lock);
    return chunk ? chunk : memory_allocate_zeros(NULL, sizeof *chunk);
}

static void swap_bytes(Chunk *a, Chunk *b)
{
    Buffer bytes = a->bytes;
    a->bytes = b->bytes;
    b->bytes = bytes;
}

bool chunk_seal(Spool *spool, Chunk *chunk, bool is_due, Error *error)
{
    Run *run = spool->run;
    chunk->size = chunk->bytes.size;
    if (is_due || (spool->held_bytes < spool->limit_bytes && !budget_exceeded(&run->budget))) {
        chunk->charged_bytes = chunk->size;
        spool->held_bytes += chunk->size;
        budget_charge(&run->budget, (int64_t)chunk->size);
        return true;
    }
    Arena scratch = {0};
    bool ok = spill_write(&run->spill, &scratch, buffer_str(&chunk->bytes), &chunk->place, error);
    arena_free(&scratch);
    Chunk *spare = memory_allocate_zeros(NULL, sizeof *spare);
    swap_bytes(chunk, spare);
    chunk_recycle(spool, spare);
    return ok;
}

bool chunk_unseal(Spool *spool, Chunk *chunk, Error *error)
{
    if (chunk->bytes.size == chunk->size)
        return true;
    Chunk *spare = chunk_new(spool);
    swap_bytes(chunk, spare);
    memory_free(NULL, spare, sizeof *spare);
    Arena scratch = {0};
    bool ok = spill_read(&spool->run->spill, &scratch, chunk->place,
                         buffer_reserve(&chunk->bytes, chunk->size), chunk->size, error);
    chunk->bytes.size = chunk->size;
    spill_discard(&spool->run->spill, chunk->place);
    arena_free(&scratch);
    return ok;
}

static void chunk_free(Chunk *chunk)
{
    buffer_free(&chunk->bytes);
    memory_free(NULL, chunk, sizeof *chunk);
}

void chunk_recycle(Spool *spool, Chunk *chunk)
{
    if (!chunk)
        return;
    spool->held_bytes -= chunk->charged_bytes;
    budget_charge(&spool->run->budget, -(int64_t)chunk->charged_bytes);
    pthread_mutex_lock(&spool->lock);
    bool is_kept = chunk->bytes.capacity && spool->spare_bytes < 2 * spool->limit_bytes;
    if (is_kept) {
        *chunk = (Chunk){spool->spare, {chunk->bytes.data, 0, chunk->bytes.capacity}};
        spool->spare = chunk;
        spool->spare_bytes += chunk->bytes.capacity;
    }
    pthread_mutex_unlock(&spool->lock);
    if (!is_kept)
        chunk_free(chunk);
}

void spool_free(Spool *spool)
{
    while (spool->spare)
        chunk_free(chunk_new(spool));
}

void chunks_add(ChunkQueue *queue, Chunk *chunk)
{
    chunk->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = chunk;
    queue->last = chunk;
    queue->bytes += chunk->size;
}

Chunk *chunks_take(ChunkQueue *queue)
{
    Chunk *chunk = queue->first;
    if (chunk) {
        queue->first = chunk->next;
        queue->bytes -= chunk->size;
    }
    return chunk;
}

void chunks_recycle(Spool *spool, ChunkQueue *queue)
{
    while (queue->first)
        chunk_recycle(spool, chunks_take(queue));
}
