#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_grow(Buffer *buffer, size_t more)
{
    size_t capacity = MAX(buffer->size + more + 1, MAX(192, buffer->capacity * 2));
    buffer->data =
        memory_resize(NULL, buffer->data, buffer->capacity + PADDING, capacity + PADDING);
    buffer->capacity = capacity;
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(buffer_reserve(buffer, size), size + 1, format, arguments);
    va_end(arguments);
    buffer->size += size;
}

Str buffer_finish(Buffer *buffer, Arena *arena)
{
    Str text = {str_to_c(arena, buffer_str(buffer)), buffer->size};
    buffer_free(buffer);
    return text;
}

void buffer_free(Buffer *buffer)
{
    memory_free(NULL, buffer->data, buffer->capacity + PADDING);
    *buffer = (Buffer){0};
}
