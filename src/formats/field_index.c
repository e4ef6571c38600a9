#include "formats/field_index.h"

#include "base/simd.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { SPARE_ENTRIES = 128 /* offsets are written in whole runs, whether they exist or not */ };

/* One bit for each of 64 bytes. */
typedef struct {
    uint64_t delimiters, line_ends, returns, high;
} Marks;

typedef Marks MarkBlock(const char *text, char delimiter);
/* Writes `base` plus the number of each bit. */
typedef void WriteOffsets(uint32_t *to, uint64_t bits, uint32_t base);

static ALWAYS_INLINE void scan(FieldIndex *index, Str text, char delimiter, MarkBlock *mark,
                               WriteOffsets *write)
{
    uint32_t *starts = index->starts + 1, *firsts = index->firsts + 1, field_count = 0;
    uint64_t returns = 0, high = 0;
    for (size_t at = 0; at < text.size; at += 64) {
        Marks marks = mark(text.data + at, delimiter);
        if (UNLIKELY(text.size - at < 64)) {
            uint64_t inside = low_bits(text.size - at);
            marks = (Marks){marks.delimiters & inside, marks.line_ends & inside,
                            marks.returns & inside, marks.high & inside};
        }
        returns |= marks.returns;
        high |= marks.high;
        uint64_t ends = marks.line_ends, all = marks.delimiters | ends;
        if (!all)
            continue;
        write(starts + field_count, all, (uint32_t)at + 1);
        uint32_t *first = firsts;
        firsts += __builtin_popcountll(ends);
        do {
            for (size_t i = 0; i < 2; i++, ends &= ends - 1)
                *first++ = field_count + (uint32_t)__builtin_popcountll(all & (ends ^ (ends - 1)));
        } while (ends);
        field_count += (uint32_t)__builtin_popcountll(all);
    }
    index->line_count = (size_t)(firsts - index->firsts) - 1;
    index->has_carriage_return = returns;
    index->is_ascii = !high;
}

static inline void write_bit_by_bit(uint32_t *to, uint64_t bits, uint32_t base)
{
    do {
        for (size_t i = 0; i < 6; i++, bits &= bits - 1)
            *to++ = base + lowest_bit(bits | (uint64_t)1 << 63);
    } while (bits);
}

static inline Marks mark_by_16(const char *text, char delimiter)
{
    uint64_t high_bits = 0;
    for (size_t at = 0; at < 64; at += 16)
        high_bits |= (uint64_t)simd_mask(simd_load(text + at)) << at;
    return (Marks){simd_match64(text, delimiter), simd_match64(text, '\n'),
                   simd_match64(text, '\r'), high_bits};
}

static void scan_by_16(FieldIndex *index, Str text, char delimiter)
{
    scan(index, text, delimiter, mark_by_16, write_bit_by_bit);
}

#ifdef __x86_64__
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

AVX2 static inline Marks mark_by_32(const char *text, char delimiter)
{
    __m256i low = _mm256_loadu_si256((const void *)text),
            high = _mm256_loadu_si256((const void *)(text + 32));
    return (Marks){match_by_32(low, high, delimiter), match_by_32(low, high, '\n'),
                   match_by_32(low, high, '\r'), mask_by_32(low, high)};
}

AVX2 static void scan_by_32(FieldIndex *index, Str text, char delimiter)
{
    scan(index, text, delimiter, mark_by_32, write_bit_by_bit);
}

AVX512 static inline Marks mark_by_64(const char *text, char delimiter)
{
    __m512i bytes = _mm512_loadu_si512(text);
    return (Marks){_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(delimiter)),
                   _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\n')),
                   _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\r')),
                   _mm512_movepi8_mask(bytes)};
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

AVX512 static void scan_by_64(FieldIndex *index, Str text, char delimiter)
{
    scan(index, text, delimiter, mark_by_64, write_by_compressing);
}

static void (*const scanners[])(FieldIndex *, Str, char) = {scan_by_16, scan_by_32, scan_by_64};

int field_index_best_level(void)
{
    return __builtin_cpu_supports("avx512vbmi2")
               ? 2
               : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#else
static void (*const scanners[])(FieldIndex *, Str, char) = {scan_by_16};

int field_index_best_level(void) { return 0; }
#endif

void field_index_free(FieldIndex *index)
{
    memory_free(NULL, index->starts, index->capacity * sizeof *index->starts);
    memory_free(NULL, index->firsts, index->capacity * sizeof *index->firsts);
    *index = (FieldIndex){0};
}

void field_index_build_at(FieldIndex *index, Str text, char delimiter, int level)
{
    if (text.size + SPARE_ENTRIES > index->capacity) {
        field_index_free(index);
        index->capacity = text.size + text.size / 4 + SPARE_ENTRIES;
        index->starts = memory_allocate(NULL, index->capacity * sizeof *index->starts);
        index->firsts = memory_allocate(NULL, index->capacity * sizeof *index->firsts);
    }
    index->starts[0] = index->firsts[0] = 0;
    scanners[level](index, text, delimiter);
}

void field_index_build(FieldIndex *index, Str text, char delimiter)
{
    field_index_build_at(index, text, delimiter, field_index_best_level());
}
