/* For scanners that are compiled once for each width of vector: level 0 has 16 bytes, 1 has AVX2
 * and 2 has AVX-512. */
#pragma once

#include "base/simd.h"

/* Writes `base` plus the number of each bit. */
typedef void WriteOffsets(uint32_t *to, uint64_t bits, uint32_t base);

static inline void write_bit_by_bit(uint32_t *to, uint64_t bits, uint32_t base)
{
    do {
        for (size_t i = 0; i < 6; i++, bits &= bits - 1)
            *to++ = base + lowest_bit(bits | (uint64_t)1 << 63);
    } while (bits);
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi,bmi2")))

AVX2 static inline uint64_t mask_by_32(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high)
                                                     << 32;
}

AVX2 static inline uint64_t match_by_32(__m256i low, __m256i high, char byte)
{
    return mask_by_32(_mm256_cmpeq_epi8(low, _mm256_set1_epi8(byte)),
                      _mm256_cmpeq_epi8(high, _mm256_set1_epi8(byte)));
}

AVX512 static inline void write_by_compressing(uint32_t *to, uint64_t bits, uint32_t base)
{
    const __m512i numbers = _mm512_set_epi64(
        0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
        0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    __m512i chosen = _mm512_mask_compress_epi8(numbers, bits, numbers);
    int left = __builtin_popcountll(bits);
    do {
        _mm512_storeu_si512(to,
                            _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(chosen)),
                                             _mm512_set1_epi32((int)base)));
        chosen = _mm512_alignr_epi32(chosen, chosen, 4);
        to += 16;
    } while ((left -= 16) > 0);
}

static inline int simd_best_level(void)
{
    return __builtin_cpu_supports("avx512vbmi2")
               ? 2
               : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#else
static inline int simd_best_level(void) { return 0; }
#endif
