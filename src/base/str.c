#include "base/str.h"

#include "base/simd.h"

#include <ctype.h>
#include <strings.h>

const char str_padding[PADDING];

bool str_is(Str text, const char *wanted) { return str_equal(text, str_of(wanted)); }

bool str_is_ignoring_case(Str text, const char *wanted)
{
    return text.size == strlen(wanted) && strncasecmp(text.data, wanted, text.size) == 0;
}

bool str_starts_with(Str text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.size >= size && memcmp(text.data, prefix, size) == 0;
}

bool str_ends_with(Str text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(str_end(text) - size, suffix, size) == 0;
}

Str str_trim(Str text)
{
    while (text.size && (uint8_t)text.data[0] <= ' ')
        text = str_from(text, 1);
    while (text.size && (uint8_t)text.data[text.size - 1] <= ' ')
        text.size--;
    return text;
}

size_t str_count(Str text, char byte)
{
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += 64) {
        uint64_t hits = simd_match64(text.data + at, byte) & low_bits(text.size - at);
        count += (size_t)__builtin_popcountll(hits);
    }
    return count;
}

int compare_c_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

Str str_copy(Arena *arena, Str text)
{
    return (Str){arena_copy(arena, text.data, text.size), text.size};
}

char *str_to_c(Arena *arena, Str text)
{
    char *copy = arena_allocate(arena, text.size + 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = 0;
    return copy;
}

size_t utf8_encode(uint32_t code_point, char *to)
{
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
        to[i] = (char)(0x80 | (code_point & 0x3f));
    to[0] = (char)(leads[size] | code_point);
    return size;
}

enum { LONGEST_NAME = 63 };

/* Edits from `a` to `b`, ignoring case; swapping two neighbours counts as one. */
static size_t edit_distance(Str a, Str b)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (!i || !j) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            bool differs = tolower((uint8_t)a.data[i - 1]) != tolower((uint8_t)b.data[j - 1]);
            int best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.size][b.size];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate)
{
    Str typed = str_of(suggestion->typed), offered = str_of(candidate);
    if (typed.size > LONGEST_NAME || offered.size > LONGEST_NAME)
        return;
    size_t distance = edit_distance(typed, offered);
    if (distance <= typed.size / 3 && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}
