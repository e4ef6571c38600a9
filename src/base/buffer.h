/* Bytes that grow at the end. A zeroed Buffer is empty; buffer_free() releases it. */
#pragma once

#include "base/str.h"

typedef struct {
    char *data;
    size_t size, capacity; /* PADDING bytes past the capacity may be read and written */
} Buffer;

void buffer_grow(Buffer *buffer, size_t more);

/* Returns the end, with room for `more` bytes; the caller then adds what it wrote to `size`. */
static inline char *buffer_reserve(Buffer *buffer, size_t more)
{
    if (UNLIKELY(buffer->size + more >= buffer->capacity))
        buffer_grow(buffer, more);
    return buffer->data + buffer->size;
}

static inline void buffer_add(Buffer *buffer, const void *bytes, size_t size)
{
    memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

static inline void buffer_add_byte(Buffer *buffer, int byte)
{
    *buffer_reserve(buffer, 1) = (char)byte;
    buffer->size++;
}

static inline void buffer_add_str(Buffer *buffer, Str text)
{
    buffer_add(buffer, text.data, text.size);
}
static inline void buffer_add_text(Buffer *buffer, const char *text)
{
    buffer_add_str(buffer, str_of(text));
}

static inline Str buffer_str(const Buffer *buffer)
{
    return buffer->data ? (Str){buffer->data, buffer->size} : STR_EMPTY;
}

PRINTF(2) void buffer_printf(Buffer *buffer, const char *format, ...);
/* Frees the buffer and returns its contents, which also end in a zero byte. */
Str buffer_finish(Buffer *buffer, Arena *arena);
void buffer_free(Buffer *buffer);
