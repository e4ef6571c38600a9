/* Memory that is freed all at once, by lifetime: a script, a run, a batch.
 *
 * A zeroed Arena is ready for use. It belongs to one thread at a time. PADDING bytes may be read,
 * but not written, past any allocation. */
#pragma once

#include "base/memory.h"

#include <sanitizer/asan_interface.h>

typedef struct ArenaChunk ArenaChunk;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct {
    char *next, *end;       /* the free part of `chunk` */
    ArenaChunk *chunk;      /* in use, newest first */
    ArenaChunk *spare;      /* rewound, and kept for reuse */
    ArenaCleanup *cleanups; /* newest first */
    size_t held_bytes;
    Budget *budget; /* charged for every chunk; may be NULL */
} Arena;

typedef struct {
    ArenaChunk *chunk;
    char *next;
} ArenaMark;

void arena_grow(Arena *arena, size_t size);

/* Not zeroed, and aligned to 16 bytes. Never NULL. */
static inline void *arena_allocate(Arena *arena, size_t size)
{
    size = (size + 15) & ~(size_t)15;
    if (UNLIKELY(size >= (uintptr_t)arena->end - (uintptr_t)arena->next))
        arena_grow(arena, size);
    void *block = arena->next;
    arena->next += size;
    ASAN_UNPOISON_MEMORY_REGION(block, size + PADDING);
    return block;
}

/* `alignment` is a power of two. */
void *arena_zeros(Arena *arena, size_t size, size_t alignment);
void *arena_copy(Arena *arena, const void *from, size_t size);
PRINTF(2) char *arena_printf(Arena *arena, const char *format, ...);

#define NEW(arena, Type) NEW_ZEROS(arena, Type, 1)
#define NEW_ZEROS(arena, Type, count)                                                              \
    ((Type *)arena_zeros(arena, sizeof(Type) * (count), _Alignof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (count)))
#define CLONE(arena, pointer) arena_copy(arena, pointer, sizeof *(pointer))

/* Rewinding frees all that was allocated since the mark; a zeroed mark stands for the start. */
static inline ArenaMark arena_mark(const Arena *arena)
{
    return (ArenaMark){arena->chunk, arena->next};
}
void arena_rewind(Arena *arena, ArenaMark mark);

/* Has arena_free() call `release(object)`. Not for arenas that are rewound. */
void arena_defer(Arena *arena, void (*release)(void *object), void *object);
/* Leaves the arena empty and usable. */
void arena_free(Arena *arena);

/* A growing array in an arena. Zeroed, it is empty. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
typedef LIST(const char *) Strings;

#define LIST_ADD(arena, list, ...)                                                                 \
    do {                                                                                           \
        __typeof__(*(list).items) added_ = (__VA_ARGS__);                                          \
        if ((list).count >= (list).capacity)                                                       \
            (list).items =                                                                         \
                arena_enlarge(arena, (list).items, (list).count, &(list).capacity, sizeof added_); \
        (list).items[(list).count++] = added_;                                                     \
    } while (0)

void *arena_enlarge(Arena *arena, const void *items, size_t count, size_t *capacity, size_t width);
