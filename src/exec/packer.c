#include "exec/packer.h"

typedef struct {
    Buffer encoded;
    size_t part;
} Block;

struct Packer {
    const Node *store;
    WritePart *write;
    void *sink;
    Buffer *indexes; /* by part */
    size_t part_count;
    Block filling;
    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t advanced;
    Buffer full; /* of Blocks: all that there have been */
    size_t taken_count, written_count;
    bool has_failed;
};

Packer *packer_new(Arena *arena, const Node *store, size_t part_count, WritePart *write, void *sink)
{
    Packer packer = {store,
                     write,
                     sink,
                     NEW_ZEROS(arena, Buffer, part_count),
                     part_count,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .advanced = PTHREAD_COND_INITIALIZER};
    return CLONE(arena, &packer);
}

static Block *next_full(const Packer *packer)
{
    return packer->taken_count < packer->full.size / sizeof(Block)
               ? (Block *)packer->full.data + packer->taken_count
               : NULL;
}

void packer_release(Packer *packer)
{
    if (!packer)
        return;
    for (size_t i = 0; i < packer->part_count; i++)
        buffer_free(&packer->indexes[i]);
    for (Block *block; (block = next_full(packer)); packer->taken_count++)
        buffer_free(&block->encoded);
    buffer_free(&packer->full);
    buffer_free(&packer->filling.encoded);
}

static void end_block(Packer *packer)
{
    if (!packer->filling.encoded.size)
        return;
    pthread_mutex_lock(&packer->lock);
    buffer_add(&packer->full, &packer->filling, sizeof(Block));
    pthread_mutex_unlock(&packer->lock);
    packer->filling.encoded = (Buffer){0};
}

void packer_gather(Packer *packer, size_t part, Str encoded)
{
    size_t wanted = packer->store->setup.block_bytes;
    Block *block = &packer->filling;
    if (part != block->part)
        end_block(packer);
    block->part = part;
    if (!block->encoded.size && packer->full.size) /* Blocks of one size reuse their memory. */
        buffer_reserve(&block->encoded, wanted + wanted / 4);
    buffer_add_str(&block->encoded, encoded);
    if (block->encoded.size >= wanted)
        end_block(packer);
}

/* Called with the lock held, and returns with it. */
static bool pack_and_write(Packer *packer, Block block, size_t number, Error *error)
{
    const Node *store = packer->store;
    Buffer packed = {0}, entry = {0};
    pthread_mutex_unlock(&packer->lock);
    buffer_reserve(&packed, MIN(block.encoded.size, store->setup.block_bytes));
    store->format->storer->pack(&store->setup, buffer_str(&block.encoded), &packed, &entry);
    buffer_free(&block.encoded);

    pthread_mutex_lock(&packer->lock);
    while (packer->written_count != number)
        measure_wait(&packer->advanced, &packer->lock);
    pthread_mutex_unlock(&packer->lock);
    bool ok =
        packer->has_failed || packer->write(packer->sink, block.part, buffer_str(&packed), error);
    packer->has_failed |= !ok;
    buffer_add_str(&packer->indexes[block.part], buffer_str(&entry));
    buffer_free(&packed);
    buffer_free(&entry);

    pthread_mutex_lock(&packer->lock);
    packer->written_count++;
    pthread_cond_broadcast(&packer->advanced);
    return ok;
}

bool packer_work(Packer *packer, Error *error)
{
    bool ok = true;
    pthread_mutex_lock(&packer->lock);
    for (Block *block; ok && (block = next_full(packer));)
        ok = pack_and_write(packer, *block, packer->taken_count++, error);
    pthread_mutex_unlock(&packer->lock);
    return ok;
}

bool packer_finish(Packer *packer, Error *error)
{
    const Node *store = packer->store;
    end_block(packer);
    bool ok = packer_work(packer, error);
    Buffer footer = {0};
    for (size_t part = 0; part < packer->part_count && ok; part++) {
        footer.size = 0;
        store->format->storer->footer(&store->setup, buffer_str(&packer->indexes[part]), &footer);
        ok = packer->write(packer->sink, part, buffer_str(&footer), error);
    }
    buffer_free(&footer);
    return ok;
}
