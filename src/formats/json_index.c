#include "formats/json_index.h"

#include "base/simd_wide.h"

enum { SPARE_ENTRIES = 128 /* offsets are written in whole runs, whether they exist or not */ };

/* One bit for each of 64 bytes: those that equal `wanted` once the bits of `folded` are set. */
typedef uint64_t Match(const char *text, char folded, char wanted);

/* The bytes that follow a backslash which is not itself escaped. */
static inline uint64_t find_escaped(uint64_t backslashes, uint64_t *carry)
{
    uint64_t escaped = *carry, last = 0;
    for (backslashes &= ~escaped; backslashes; backslashes &= ~(last | last << 1)) {
        last = backslashes & -backslashes;
        escaped |= last << 1;
    }
    *carry = last >> 63;
    return escaped;
}

/* The bytes from each opening quote up to the closing one. A line's end closes a string too, so
 * that a damaged line does not spoil the next. */
static ALWAYS_INLINE uint64_t find_quoted(uint64_t quotes, uint64_t line_ends, uint64_t *carry)
{
    for (unsigned shift = 1; shift < 64; shift *= 2)
        quotes ^= quotes << shift;
    quotes ^= *carry;
    while (UNLIKELY(quotes & line_ends))
        quotes ^= UINT64_MAX << lowest_bit(quotes & line_ends);
    *carry = -(quotes >> 63);
    return quotes;
}

static ALWAYS_INLINE void scan(JsonIndex *index, Str text, Match *match, WriteOffsets *write)
{
    uint32_t *ends = index->ends + JSON_FIRST_LINE + 1;
    uint64_t escaping = 0, in_string = 0, returns = 0, high = 0;
    for (size_t at = 0; at < text.size; at += 64) {
        const char *block = text.data + at;
        uint64_t inside = low_bits(text.size - at), quotes = match(block, 0, '"'),
                 backslashes = match(block, 0, '\\'), line_ends = match(block, 0, '\n');
        uint64_t marks = match(block, '{' ^ '[', '{') | match(block, '}' ^ ']', '}') |
                         match(block, 0, ',') | match(block, 0, ':');
        returns |= match(block, 0, '\r') & inside;
        high |= match(block, 0x7f, (char)0xff) & inside;
        if (backslashes | escaping)
            quotes &= ~find_escaped(backslashes, &escaping);
        uint64_t tokens =
            ((marks & ~find_quoted(quotes, line_ends, &in_string)) | line_ends) & inside;
        write(ends, tokens, (uint32_t)at + 1);
        ends += __builtin_popcountll(tokens);
    }
    index->last = (JsonAt)(ends - index->ends) - 1;
    index->has_carriage_return = returns;
    index->is_ascii = !high;
}

static inline uint64_t fold_by_16(const char *text, char folded, char wanted)
{
    uint64_t mask = 0;
    for (size_t at = 0; at < 64; at += 16)
        mask |= (uint64_t)simd_mask(
                    simd_equal(_mm_or_si128(simd_load(text + at), _mm_set1_epi8(folded)), wanted))
                << at;
    return mask;
}

static void scan_by_16(JsonIndex *index, Str text)
{
    scan(index, text, fold_by_16, write_bit_by_bit);
}

#ifdef __x86_64__
AVX2 static inline uint64_t fold_by_32(const char *text, char folded, char wanted)
{
    __m256i bits = _mm256_set1_epi8(folded);
    return match_by_32(_mm256_loadu_si256((const void *)text) | bits,
                       _mm256_loadu_si256((const void *)(text + 32)) | bits, wanted);
}

AVX2 static void scan_by_32(JsonIndex *index, Str text)
{
    scan(index, text, fold_by_32, write_bit_by_bit);
}

AVX512 static inline uint64_t fold_by_64(const char *text, char folded, char wanted)
{
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(text) | _mm512_set1_epi8(folded),
                                  _mm512_set1_epi8(wanted));
}

AVX512 static void scan_by_64(JsonIndex *index, Str text)
{
    scan(index, text, fold_by_64, write_by_compressing);
}

static void (*const scanners[])(JsonIndex *, Str) = {scan_by_16, scan_by_32, scan_by_64};
#else
static void (*const scanners[])(JsonIndex *, Str) = {scan_by_16};
#endif

void json_index_free(JsonIndex *index)
{
    memory_free(NULL, index->ends, 2 * index->capacity * sizeof *index->ends);
    *index = (JsonIndex){0};
}

void json_index_build(JsonIndex *index, Str text, int level)
{
    if (text.size + SPARE_ENTRIES > index->capacity) {
        json_index_free(index);
        index->capacity = text.size + text.size / 4 + SPARE_ENTRIES;
        index->ends = memory_allocate(NULL, 2 * index->capacity * sizeof *index->ends);
        index->closers = index->ends + index->capacity;
    }
    index->text = text.data;
    index->ends[JSON_FIRST_LINE] = 0;
    scanners[level](index, text);
}

JsonAt json_check(JsonIndex *index, JsonAt value, int depth)
{
    if (!json_is_nested(index, value))
        return json_gap(index, value).size ? value + 1 : JSON_NONE;
    if (depth == JSON_MOST_DEPTH || !json_gap_is_blank(index, value))
        return JSON_NONE;
    bool is_object = json_is_object(index, value);
    char closer = is_object ? '}' : ']';
    JsonAt at = value + 1;
    if (json_token(index, at + 1) == closer && json_gap_is_blank(index, at)) {
        at++;
    } else {
        do {
            if ((is_object && json_token(index, ++at) != ':') ||
                !(at = json_check(index, at, depth + 1)))
                return JSON_NONE;
        } while (json_token(index, at) == ',');
    }
    index->closers[value + 1] = at;
    return json_token(index, at) == closer && json_gap_is_blank(index, at) ? at + 1 : JSON_NONE;
}
