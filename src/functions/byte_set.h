/* Sets of ASCII characters that are searched for 32 bytes at a time, in padded ASCII text. */
#pragma once

#include "base/simd.h"

/* Bit h of byte l tells whether the character 16h + l is a member. */
typedef struct {
    uint8_t by_low_bits[16];
    bool has_all;
} ByteSet;

static inline ByteSet byte_set(UInt128 members)
{
    ByteSet set = {.has_all = !~members};
    for (unsigned c = 0; c < 128; c++)
        set.by_low_bits[c % 16] |= (uint8_t)((members >> c & 1) << c / 16);
    return set;
}

static ALWAYS_INLINE unsigned find_strangers(__m128i set, const char *at)
{
    __m128i bytes = simd_load(at), high = _mm_and_si128(_mm_srli_epi16(bytes, 4), _mm_set1_epi8(7));
    __m128i bits = _mm_shuffle_epi8(_mm_set1_epi64x((int64_t)0x8040201008040201), high);
    return simd_mask(simd_equal(_mm_and_si128(_mm_shuffle_epi8(set, bytes), bits), 0));
}

/* The first place from `at` on that holds no member, or else `end`. */
static ALWAYS_INLINE const char *skip_members(const ByteSet *set, const char *at, const char *end)
{
    if (set->has_all)
        return end;
    __m128i members = simd_load(set->by_low_bits);
    for (;; at += 32) {
        uint32_t strangers = find_strangers(members, at) | find_strangers(members, at + 16) << 16;
        if (LIKELY(strangers))
            return MIN(at + lowest_bit(strangers), end);
        if (at + 32 >= end)
            return end;
    }
}
