#include "inspect/amounts.h"

#include <glib.h>

const char *amount_count(Arena *arena, uint64_t count)
{
    unsigned last = (unsigned)(count % 1000);
    return count < 1000 ? arena_printf(arena, "%u", last)
                        : arena_printf(arena, "%s,%03u", amount_count(arena, count / 1000), last);
}

const char *amount_of(Arena *arena, uint64_t count, const char *noun)
{
    return arena_printf(arena, "%s %s%s", amount_count(arena, count), noun, count == 1 ? "" : "s");
}

const char *amount_bytes(Arena *arena, int64_t bytes)
{
    char *text = g_format_size((guint64)bytes);
    const char *copy = arena_printf(arena, "%s", text);
    g_free(text);
    return copy;
}

const char *amount_time(Arena *arena, int64_t nanoseconds)
{
    double millis = (double)nanoseconds / 1e6;
    size_t seconds = (size_t)(millis / 1000);
    if (millis < 1)
        return arena_printf(arena, "%.0f µs", millis * 1000);
    if (!seconds)
        return arena_printf(arena, "%.*f ms", millis < 10, millis);
    return seconds < 120 ? arena_printf(arena, "%.1f s", millis / 1000)
                         : arena_printf(arena, "%zu min %zu s", seconds / 60, seconds % 60);
}
