/* Byte matching with the 16-byte vectors that every supported processor has. */
#pragma once

#include "base/common.h"

#ifdef __SSSE3__
#include <tmmintrin.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/ssse3.h>
#endif

static ALWAYS_INLINE __m128i simd_load(const void *from) { return _mm_loadu_si128(from); }
static ALWAYS_INLINE unsigned simd_mask(__m128i hits) { return (unsigned)_mm_movemask_epi8(hits); }

static ALWAYS_INLINE __m128i simd_equal(__m128i bytes, char wanted)
{
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted));
}

/* Bit i tells whether text[i] is `wanted`, for 64 bytes. */
static ALWAYS_INLINE uint64_t simd_match64(const char *text, char wanted)
{
    uint64_t mask = 0;
    for (size_t at = 0; at < 64; at += 16)
        mask |= (uint64_t)simd_mask(simd_equal(simd_load(text + at), wanted)) << at;
    return mask;
}
