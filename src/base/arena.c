#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_CHUNK_BYTES = 16 << 10 };

struct ArenaChunk {
    ArenaChunk *older;
    size_t size; /* with this header and the padding */
};

struct ArenaCleanup {
    ArenaCleanup *older;
    void (*release)(void *object);
    void *object;
};

static char *chunk_start(ArenaChunk *chunk) { return (char *)(chunk + 1); }
static char *chunk_end(ArenaChunk *chunk) { return (char *)chunk + chunk->size - PADDING; }

static void free_chunk(Arena *arena, ArenaChunk *chunk)
{
    arena->held_bytes -= chunk->size;
    ASAN_UNPOISON_MEMORY_REGION(chunk, chunk->size);
    memory_free(arena->budget, chunk, chunk->size);
}

void arena_grow(Arena *arena, size_t size)
{
    size_t needed = sizeof(ArenaChunk) + size + 16 + PADDING;
    ArenaChunk **link = &arena->spare;
    while (*link && (*link)->size < needed)
        link = &(*link)->older;
    ArenaChunk *chunk = *link;
    if (chunk) {
        *link = chunk->older;
    } else {
        /* Doubling, and then huge pages: a small script touches little, a large job faults seldom.
         */
        size_t usual = MAX(FIRST_CHUNK_BYTES, arena->held_bytes);
        if (usual >= HUGE_BLOCK_BYTES / 4)
            usual = HUGE_BLOCK_BYTES;
        size_t chosen = needed <= usual ? usual : needed + needed / 4;
        if (arena->spare) { /* too small, and would pile up */
            ArenaChunk *useless = arena->spare;
            arena->spare = useless->older;
            free_chunk(arena, useless);
        }
        chunk = memory_allocate(arena->budget, chosen);
        chunk->size = chosen;
        arena->held_bytes += chosen;
        ASAN_POISON_MEMORY_REGION(chunk_start(chunk), chosen - sizeof *chunk);
    }
    chunk->older = arena->chunk;
    arena->chunk = chunk;
    arena->next = chunk_start(chunk);
    arena->end = chunk_end(chunk);
}

void *arena_zeros(Arena *arena, size_t size, size_t alignment)
{
    char *block = arena_allocate(arena, alignment > 16 ? size + alignment : size);
    return memset(block + -(uintptr_t)block % alignment, 0, size);
}

void *arena_copy(Arena *arena, const void *from, size_t size)
{
    void *block = arena_allocate(arena, size);
    return size ? memcpy(block, from, size) : block;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_rewind(Arena *arena, ArenaMark mark)
{
    while (arena->chunk != mark.chunk) {
        ArenaChunk *chunk = arena->chunk;
        arena->chunk = chunk->older;
        chunk->older = arena->spare;
        arena->spare = chunk;
        ASAN_POISON_MEMORY_REGION(chunk_start(chunk), chunk->size - sizeof *chunk);
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? chunk_end(mark.chunk) : NULL;
}

void arena_defer(Arena *arena, void (*release)(void *object), void *object)
{
    ArenaCleanup cleanup = {arena->cleanups, release, object};
    arena->cleanups = CLONE(arena, &cleanup);
}

void arena_free(Arena *arena)
{
    for (ArenaCleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->older)
        cleanup->release(cleanup->object);
    arena->cleanups = NULL;
    arena_rewind(arena, (ArenaMark){0});
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->older;
        free_chunk(arena, chunk);
    }
}

void *arena_enlarge(Arena *arena, const void *items, size_t count, size_t *capacity, size_t width)
{
    *capacity = MAX(4, count * 2);
    void *larger = arena_allocate(arena, *capacity * width);
    return count ? memcpy(larger, items, count * width) : larger;
}
