/* UTF-8 text, counted as Java counts it: in UTF-16 units. A byte that belongs to no valid sequence
 * is a character of its own, and is passed on unchanged. All text must be padded. */
#pragma once

#include "base/simd.h"
#include "base/str.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

typedef struct {
    uint32_t code_point; /* REPLACEMENT_CHARACTER for an invalid byte */
    uint32_t size;
} Character;

static inline bool character_is_invalid(Character c)
{
    return c.code_point == REPLACEMENT_CHARACTER && c.size == 1;
}

/* `at` is less than the size. */
Character character_at(Str text, size_t at);

static ALWAYS_INLINE bool text_is_ascii(Str text)
{
    for (size_t at = 0;; at += 32) {
        uint64_t high =
            simd_mask(simd_load(text.data + at)) | simd_mask(simd_load(text.data + at + 16)) << 16;
        if (text.size - at <= 32)
            return !(high & (((uint64_t)1 << (text.size - at)) - 1));
        if (high)
            return false;
    }
}

size_t count_units(Str text);
static ALWAYS_INLINE size_t text_length(Str text)
{
    return LIKELY(text_is_ascii(text)) ? text.size : count_units(text);
}

/* The size in bytes of the characters that fit wholly in the first `units`. */
size_t text_offset(Str text, size_t units);
/* From unit `from` up to `to`, which lie in order within the text. Half of a surrogate pair becomes
 * `?`, as it does when Java writes it. */
Str text_slice(Arena *arena, Str text, size_t from, size_t to);
Str text_join(Arena *arena, const Str *parts, size_t count);

#define NOT_FOUND SIZE_MAX

/* Bit i tells whether `wanted` might stand at text[at + i], by its first and last bytes. */
static ALWAYS_INLINE uint64_t find_candidates(Str text, size_t at, Str wanted)
{
    size_t last = wanted.size - 1;
    uint64_t hits = simd_match64(text.data + at, wanted.data[0]) & low_bits(text.size - last - at);
    return last ? hits & simd_match64(text.data + at + last, wanted.data[last]) : hits;
}

static ALWAYS_INLINE bool is_true_candidate(Str text, size_t at, Str wanted)
{
    return wanted.size < 3 || str_compare((Str){text.data + at, wanted.size}, wanted) == 0;
}

/* The first offset, from `from` on, at which `wanted` stands. */
static ALWAYS_INLINE size_t text_find(Str text, size_t from, Str wanted)
{
    if (wanted.size > text.size - from)
        return NOT_FOUND;
    if (!wanted.size)
        return from;
    if (UNLIKELY(wanted.size > 32)) { /* Comparing at each candidate could take quadratic time. */
        const char *found = memmem(text.data + from, text.size - from, wanted.data, wanted.size);
        return found ? (size_t)(found - text.data) : NOT_FOUND;
    }
    for (size_t at = from; at + wanted.size <= text.size; at += 64)
        for (uint64_t hits = find_candidates(text, at, wanted); hits; hits &= hits - 1)
            if (is_true_candidate(text, at + lowest_bit(hits), wanted))
                return at + lowest_bit(hits);
    return NOT_FOUND;
}

static ALWAYS_INLINE size_t text_find_last(Str text, Str wanted)
{
    if (!wanted.size || wanted.size > text.size)
        return wanted.size ? NOT_FOUND : text.size;
    for (size_t block = (text.size - wanted.size) / 64 + 1; block--;) {
        for (uint64_t hits = find_candidates(text, 64 * block, wanted); hits;) {
            unsigned last = bit_width(hits) - 1;
            if (is_true_candidate(text, 64 * block + last, wanted))
                return 64 * block + last;
            hits &= low_bits(last);
        }
    }
    return NOT_FOUND;
}
