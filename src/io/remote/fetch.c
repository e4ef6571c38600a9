#include "io/remote/fetch.h"

#include "base/pool.h"

#include <glib.h>
#include <pthread.h>

enum {
    FEWEST_AHEAD = 8, /* full blocks */
    MOST_AHEAD = 32,  /* blocks of any size, and so requests at a time */
    KEPT_BEHIND = 3,  /* full blocks, for threads that lag */
    MOST_BLOCKS = 128,
};

typedef struct {
    FileReader reader;
    Site *site;
    FetchRange *fetch;
    InputFile file;
    ReadOrder order;
} Fetcher;

typedef struct {
    Fetcher source; /* with strings of its own, since it may outlive the statement */
    Range range;
    enum { BLOCK_AWAITED, BLOCK_READY, BLOCK_FAILED } state;
    size_t user_count;
    uint64_t used_at;
    Error error;
} Block;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    GThreadPool *threads;
    GQueue blocks;
    size_t held_bytes, full_blocks_ahead;
    uint64_t clock;
} cache = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static bool fetch_now(const Fetcher *fetcher, Range range, Error *error)
{
    HttpCall call = {fetcher->site, "read", fetcher->file.path, error};
    bool ok = fetcher->fetch(&call, &fetcher->file, range);
    http_call_free(&call);
    return ok;
}

static void fill_block(void *task, void *unused)
{
    Block *block = task;
    bool ok = fetch_now(&block->source, block->range, &block->error);
    pthread_mutex_lock(&cache.lock);
    block->state = ok ? BLOCK_READY : BLOCK_FAILED;
    pthread_cond_broadcast(&cache.arrived);
    pthread_mutex_unlock(&cache.lock);
}

/* ---- These are called with the lock. ---- */

static Block *find_block(const Fetcher *fetcher, const InputFile *file, uint64_t offset)
{
    for (GList *link = cache.blocks.head; link; link = link->next) {
        Block *block = link->data;
        const InputFile *known = &block->source.file;
        if (block->range.offset == offset && block->source.site == fetcher->site &&
            known->size == file->size && strcmp(known->path, file->path) == 0 &&
            g_strcmp0(known->version, file->version) == 0) {
            block->used_at = ++cache.clock;
            return block;
        }
    }
    return NULL;
}

static bool drop_oldest(void)
{
    Block *oldest = NULL;
    for (GList *link = cache.blocks.head; link; link = link->next) {
        Block *block = link->data;
        if (block->state != BLOCK_AWAITED && !block->user_count &&
            (!oldest || block->used_at < oldest->used_at))
            oldest = block;
    }
    if (!oldest)
        return false;
    g_queue_remove(&cache.blocks, oldest);
    cache.held_bytes -= oldest->range.size;
    memory_free(NULL, oldest->range.to, oldest->range.size);
    g_free((char *)oldest->source.file.path);
    g_free((char *)oldest->source.file.version);
    memory_free(NULL, oldest, sizeof *oldest);
    return true;
}

static void request_block(Block *block)
{
    block->state = BLOCK_AWAITED;
    g_thread_pool_push(cache.threads, block, NULL);
}

/* NULL if there is no room, unless it `is_needed`. */
static Block *add_block(const Fetcher *fetcher, const InputFile *file, uint64_t offset,
                        bool is_needed)
{
    if (!cache.threads) {
        cache.threads = g_thread_pool_new(fill_block, NULL, MOST_AHEAD, false, NULL);
        cache.full_blocks_ahead = CLAMP(2 * processor_count(), FEWEST_AHEAD, MOST_AHEAD);
    }
    size_t full_bytes = fetcher->site->request_bytes, size = MIN(full_bytes, file->size - offset);
    bool has_room = true;
    while (has_room &&
           (cache.blocks.length >= MOST_BLOCKS ||
            cache.held_bytes + size > (cache.full_blocks_ahead + KEPT_BEHIND) * full_bytes))
        has_room = drop_oldest();
    if (!has_room && !is_needed)
        return NULL;
    Block *block = memory_allocate(NULL, sizeof *block);
    *block =
        (Block){*fetcher, {memory_allocate(NULL, size), offset, size}, .used_at = ++cache.clock};
    block->source.file =
        (InputFile){g_strdup(file->path), file->size, true, g_strdup(file->version)};
    g_queue_push_head(&cache.blocks, block);
    cache.held_bytes += size;
    request_block(block);
    return block;
}

static void fetch_ahead(const Fetcher *fetcher, uint64_t offset)
{
    const Site *site = fetcher->site;
    const InputFile *file = &fetcher->file;
    size_t room = cache.full_blocks_ahead * site->request_bytes;
    for (size_t i = 0; i < MOST_AHEAD && room >= site->request_bytes; i++) {
        if (offset >= file->size) {
            file = file->next;
            offset = 0;
            if (!file || !file->regular || !path_within(file->path, site->root))
                return;
        }
        if (file->size && !find_block(fetcher, file, offset) &&
            !add_block(fetcher, file, offset, false))
            return;
        room -= MIN(site->request_bytes, file->size - offset);
        offset += site->request_bytes;
    }
}

/* ---- Reading ---- */

/* Waits for the block at `offset`, which stays until it is let go. NULL under READ_SPOTS if no scan
 * has asked for it. */
static Block *hold_block(const Fetcher *fetcher, uint64_t offset)
{
    pthread_mutex_lock(&cache.lock);
    Block *block = find_block(fetcher, &fetcher->file, offset);
    if (!block && fetcher->order == READ_THROUGH)
        block = add_block(fetcher, &fetcher->file, offset, true);
    if (block) {
        /* A failure that nobody waited for may be long past. */
        if (block->state == BLOCK_FAILED && !block->user_count)
            request_block(block);
        block->user_count++;
        if (fetcher->order == READ_THROUGH)
            fetch_ahead(fetcher, offset + block->range.size);
        while (block->state == BLOCK_AWAITED)
            pthread_cond_wait(&cache.arrived, &cache.lock);
    }
    pthread_mutex_unlock(&cache.lock);
    return block;
}

static bool read_at(FileReader *reader, void *to, size_t *size, uint64_t offset, Error *error)
{
    const Fetcher *fetcher = (Fetcher *)reader;
    *size = MIN(*size, reader->size - MIN(offset, reader->size));
    bool ok = true;
    for (Range left = {to, offset, *size}; ok && left.size;) {
        size_t skipped = left.offset % fetcher->site->request_bytes;
        Block *block = hold_block(fetcher, left.offset - skipped);
        if (!block)
            return fetch_now(fetcher, left, error);
        size_t taken = MIN(left.size, block->range.size - skipped);
        if ((ok = block->state == BLOCK_READY))
            memcpy(left.to, block->range.to + skipped, taken);
        else
            *error = block->error;
        left = (Range){left.to + taken, left.offset + taken, left.size - taken};
        pthread_mutex_lock(&cache.lock);
        block->user_count--;
        pthread_mutex_unlock(&cache.lock);
    }
    return ok;
}

static void close_fetcher(FileReader *reader) { memory_free(NULL, reader, sizeof(Fetcher)); }

FileReader *fetch_open(Site *site, FetchRange *fetch, const InputFile *file, ReadOrder order)
{
    if (!site)
        return NULL;
    Fetcher *fetcher = memory_allocate(NULL, sizeof *fetcher);
    *fetcher = (Fetcher){{file->size, read_at, close_fetcher}, site, fetch, *file, order};
    return &fetcher->reader;
}
