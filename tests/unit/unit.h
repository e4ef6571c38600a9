/* cmocka, and the seeded numbers that property tests draw. */
#pragma once

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static inline uint64_t draw(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state ^ state >> 29) * 0xbf58476d1ce4e5b9;
}

static inline size_t draw_below(size_t limit) { return (draw() >> 32) % limit; }

/* Padded, and ending in a zero byte. */
static inline char *draw_text(Arena *arena, const char *alphabet, size_t alphabet_size, size_t size)
{
    char *text = NEW_ZEROS(arena, char, size + 1);
    for (size_t i = 0; i < size; i++)
        text[i] = alphabet[draw_below(alphabet_size)];
    return text;
}
