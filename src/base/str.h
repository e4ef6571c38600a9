/* A view of bytes that someone else owns. It need not end in a zero byte. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *data;
    size_t size;
} Str;

/* For printf: "%.*s". */
#define STR_ARGS(text) (int)(text).size, (text).data

extern const char str_padding[PADDING];
/* The empty text, with padding like any text in an arena. */
#define STR_EMPTY ((Str){str_padding, 0})

static inline Str str_of(const char *text) { return (Str){text, strlen(text)}; }
static inline Str str_between(const char *start, const char *end)
{
    return (Str){start, (size_t)(end - start)};
}
static inline Str str_from(Str text, size_t at) { return (Str){text.data + at, text.size - at}; }
static inline const char *str_end(Str text) { return text.data + text.size; }

static inline bool str_equal(Str a, Str b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* By unsigned bytes, which for UTF-8 is by code point. Both texts must be padded. */
static inline int str_compare(Str a, Str b)
{
    size_t shared = MIN(a.size, b.size);
    for (size_t at = 0; at < shared; at += 8) {
        uint64_t x = load64(a.data + at), y = load64(b.data + at);
        if (x != y) {
            unsigned shift = lowest_bit(x ^ y) & ~7U;
            if (at + shift / 8 >= shared)
                break;
            return (int)(uint8_t)(x >> shift) - (int)(uint8_t)(y >> shift);
        }
    }
    return (a.size > b.size) - (a.size < b.size);
}

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

bool str_is(Str text, const char *wanted);
bool str_is_ignoring_case(Str text, const char *wanted); /* ASCII letters only */
bool str_starts_with(Str text, const char *prefix);
bool str_ends_with(Str text, const char *suffix);
/* Without the bytes up to 0x20 at either end, like Java's trim(). */
Str str_trim(Str text);
/* How often `byte` occurs. The text must be padded. */
size_t str_count(Str text, char byte);

/* For qsort() of an array of C strings. */
int compare_c_strings(const void *a, const void *b);

/* Both copies are padded; the second also ends in a zero byte. */
Str str_copy(Arena *arena, Str text);
char *str_to_c(Arena *arena, Str text);

/* Writes up to four bytes and returns their number. */
size_t utf8_encode(uint32_t code_point, char *to);

/* Finds the name that a mistyped one most likely stands for: offer each candidate in turn. */
typedef struct {
    const char *typed;
    const char *nearest; /* NULL while none is near enough */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
