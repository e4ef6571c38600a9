/* Finding one's way in the text of tuples, bags and maps. All text must be padded. */
#pragma once

#include "base/simd.h"

/* The bytes that are one of ( ) [ ] { }. */
static ALWAYS_INLINE __m128i brackets_in(__m128i bytes)
{
    __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(0x20));
    __m128i round = simd_equal(_mm_or_si128(bytes, _mm_set1_epi8(1)), ')');
    return _mm_or_si128(round, _mm_or_si128(simd_equal(folded, '{'), simd_equal(folded, '}')));
}

/* The first `stop` that is outside all brackets, or else the first closing bracket
 * that has no opening one; `end` if there is neither. */
static inline const char *brackets_find(const char *text, const char *end, char stop)
{
    size_t depth = 0;
    for (; text < end; text += 32) {
        __m128i low = simd_load(text), high = simd_load(text + 16);
        uint32_t hits = simd_mask(_mm_or_si128(brackets_in(low), simd_equal(low, stop))) |
                        simd_mask(_mm_or_si128(brackets_in(high), simd_equal(high, stop))) << 16;
        for (; hits; hits &= hits - 1) {
            const char *c = text + lowest_bit(hits);
            if (c >= end)
                return end;
            if (*c == '(' || *c == '[' || *c == '{')
                depth++;
            else if (!depth)
                return c;
            else
                depth -= *c == ')' || *c == ']' || *c == '}';
        }
    }
    return end;
}
