#include "formats/field_index.h"

#include "base/simd_wide.h"

enum { SPARE_ENTRIES = 128 /* offsets are written in whole runs, whether they exist or not */ };

/* One bit for each of 64 bytes. */
typedef struct {
    uint64_t delimiters, line_ends, returns, high, quotes;
} Marks;

/* What is carried from one block of quoted text to the next, and what was seen. */
typedef struct {
    uint64_t inside;                     /* all bits, or none */
    uint64_t after_field, after_closing; /* of the block's first byte */
    uint64_t stray, doubled, breaks;
} Quoting;

/* Leaves the delimiters and line ends that are outside quotes. */
static ALWAYS_INLINE void apply_quotes(Marks *marks, Quoting *quoting, const char *block)
{
    uint64_t inside = marks->quotes, breaks = marks->line_ends | marks->returns;
    for (unsigned shift = 1; shift < 64; shift *= 2)
        inside ^= inside << shift;
    inside ^= quoting->inside;
    uint64_t bounds = marks->delimiters | breaks | marks->quotes, closing = marks->quotes & ~inside;
    uint64_t after_closing = closing << 1 | quoting->after_closing;
    quoting->stray |= (marks->quotes & inside & ~(bounds << 1 | quoting->after_field)) |
                      (after_closing & ~bounds);
    quoting->doubled |= after_closing & marks->quotes;
    quoting->breaks |= breaks & inside;
    quoting->inside = -(inside >> 63);
    quoting->after_field = bounds >> 63;
    quoting->after_closing = closing >> 63;
    if (marks->returns)
        marks->line_ends |=
            marks->returns & ~(marks->line_ends >> 1 | (uint64_t)(block[64] == '\n') << 63);
    marks->delimiters &= ~inside;
    marks->line_ends &= ~inside;
}

typedef Marks MarkBlock(const char *text, char delimiter);
static ALWAYS_INLINE void scan_as(FieldIndex *index, Str text, char delimiter, bool quoted,
                                  MarkBlock *mark, WriteOffsets *write)
{
    uint32_t *starts = index->starts + 1, *firsts = index->firsts + 1, field_count = 0;
    uint64_t returns = 0, high = 0;
    Quoting quoting = {.after_field = 1};
    for (size_t at = 0; at < text.size; at += 64) {
        Marks marks = mark(text.data + at, delimiter);
        if (UNLIKELY(text.size - at < 64)) {
            uint64_t inside = low_bits(text.size - at);
            marks = (Marks){marks.delimiters & inside, marks.line_ends & inside,
                            marks.returns & inside, marks.high & inside, marks.quotes & inside};
        }
        if (quoted)
            apply_quotes(&marks, &quoting, text.data + at);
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
    index->has_stray_quote = quoting.stray;
    index->has_doubled_quote = quoting.doubled;
    index->has_quoted_break = quoting.breaks;
}

static ALWAYS_INLINE void scan(FieldIndex *index, Str text, char delimiter, bool quoted,
                               MarkBlock *mark, WriteOffsets *write)
{
    if (quoted)
        scan_as(index, text, delimiter, true, mark, write);
    else
        scan_as(index, text, delimiter, false, mark, write);
}

static inline Marks mark_by_16(const char *text, char delimiter)
{
    uint64_t high_bits = 0;
    for (size_t at = 0; at < 64; at += 16)
        high_bits |= (uint64_t)simd_mask(simd_load(text + at)) << at;
    return (Marks){simd_match64(text, delimiter), simd_match64(text, '\n'),
                   simd_match64(text, '\r'), high_bits, simd_match64(text, '"')};
}

static void scan_by_16(FieldIndex *index, Str text, char delimiter, bool quoted)
{
    scan(index, text, delimiter, quoted, mark_by_16, write_bit_by_bit);
}

#ifdef __x86_64__
AVX2 static inline Marks mark_by_32(const char *text, char delimiter)
{
    __m256i low = _mm256_loadu_si256((const void *)text),
            high = _mm256_loadu_si256((const void *)(text + 32));
    return (Marks){match_by_32(low, high, delimiter), match_by_32(low, high, '\n'),
                   match_by_32(low, high, '\r'), mask_by_32(low, high),
                   match_by_32(low, high, '"')};
}

AVX2 static void scan_by_32(FieldIndex *index, Str text, char delimiter, bool quoted)
{
    scan(index, text, delimiter, quoted, mark_by_32, write_bit_by_bit);
}

AVX512 static inline Marks mark_by_64(const char *text, char delimiter)
{
    __m512i bytes = _mm512_loadu_si512(text);
    return (Marks){_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(delimiter)),
                   _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\n')),
                   _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\r')),
                   _mm512_movepi8_mask(bytes),
                   _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"'))};
}

AVX512 static void scan_by_64(FieldIndex *index, Str text, char delimiter, bool quoted)
{
    scan(index, text, delimiter, quoted, mark_by_64, write_by_compressing);
}

static void (*const scanners[])(FieldIndex *, Str, char, bool) = {scan_by_16, scan_by_32,
                                                                  scan_by_64};
#else
static void (*const scanners[])(FieldIndex *, Str, char, bool) = {scan_by_16};
#endif

int field_index_best_level(void) { return simd_best_level(); }

FOR_EACH_VECTOR_WIDTH size_t field_index_even_width(const FieldIndex *index)
{
    const uint32_t *firsts = index->firsts;
    uint32_t width = index->line_count ? firsts[1] : 0, differences = 0;
    for (size_t i = 0; i < index->line_count; i++)
        differences |= (firsts[i + 1] - firsts[i]) ^ width;
    return differences ? 0 : width;
}

void field_index_free(FieldIndex *index)
{
    memory_free(NULL, index->starts, index->capacity * sizeof *index->starts);
    memory_free(NULL, index->firsts, index->capacity * sizeof *index->firsts);
    *index = (FieldIndex){0};
}

void field_index_reserve(FieldIndex *index, size_t size)
{
    if (size + SPARE_ENTRIES > index->capacity) {
        field_index_free(index);
        index->capacity = size + size / 4 + SPARE_ENTRIES;
        index->starts = memory_allocate(NULL, index->capacity * sizeof *index->starts);
        index->firsts = memory_allocate(NULL, index->capacity * sizeof *index->firsts);
    }
    index->starts[0] = index->firsts[0] = 0;
}

void field_index_build_at(FieldIndex *index, Str text, char delimiter, int level)
{
    field_index_reserve(index, text.size);
    scanners[level](index, text, delimiter, false);
}

void field_index_build_quoted(FieldIndex *index, Str text, char delimiter, int level)
{
    field_index_reserve(index, text.size);
    scanners[level](index, text, delimiter, true);
}

void field_index_build(FieldIndex *index, Str text, char delimiter)
{
    field_index_build_at(index, text, delimiter, field_index_best_level());
}
