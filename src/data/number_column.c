/* Each text is loaded as one word with its digits at the top, as in number_parse.h, and the words
 * are then worked on as a vector. The compiler makes a version for each width of vector. */
#include "data/number_column.h"

enum { LANES = 8, CHUNK = 256 };

typedef uint64_t Words __attribute__((vector_size(8 * LANES)));
typedef uint32_t Halves __attribute__((vector_size(8 * LANES)));
typedef uint16_t Pairs __attribute__((vector_size(8 * LANES)));
typedef double Doubles __attribute__((vector_size(8 * LANES)));

/* The vectors go by pointer, since their way into a function differs between the versions. */
static ALWAYS_INLINE void combine_digits(Words *words)
{
    Pairs twos = (Pairs)*words * (10 << 8 | 1) >> 8;
    Halves fours = (Halves)twos * (100 << 16 | 1) >> 16;
    *words = ((Words)fours & UINT32_MAX) * 10000 + ((Words)fours >> 32);
}

/* Below 2^52, a whole number can be written into the bits of a double. */
static ALWAYS_INLINE void make_doubles(const Words *words, Doubles *doubles)
{
    *doubles = (Doubles)(*words | 0x4330000000000000) - 0x1p52;
}

/* Only the first loop cannot be made of vectors. */
static ALWAYS_INLINE void load_words(const Str *texts, size_t count, uint64_t *restrict words,
                                     uint8_t *restrict valid)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        words[i] = load64(texts[i].data);
    for (size_t i = 0; i < count; i++) {
        uint64_t size = texts[i].size, word = (words[i] ^ 0x3030303030303030) << (-8 * size & 63);
        words[i] = size - 1 < 8 ? word : -(uint64_t)(size != 0);
        valid[i] = size != 0;
    }
    memset(words + count, 0, sizeof(Words));
}

/* Replaces the words with their values, and sets a fault for each that is no plain number. */
static ALWAYS_INLINE void read_lanes(uint64_t *lanes, uint64_t *faults, Kind kind)
{
    Words words, divisors, others;
    memcpy(&words, lanes, sizeof words);
    others = ((words + 0x7676767676767676) | words) & 0x8080808080808080;
    if (kind >= KIND_FLOAT) { /* Close up the point. A 1 in its place reads as the power of ten. */
        Words point = (others & -others) >> 7, none = (Words)(point == 0);
        Words before = (point - 1) & ~none, mark = (point << 8) - point;
        Words wrong = (words & mark) ^ (mark & 0x1e1e1e1e1e1e1e1e);
        words = (words & before) << 8 | (words & ~(before | mark));
        divisors = point | (none & (uint64_t)1 << 56);
        /* A point at the end is left to the full parser, since it may stand alone. */
        others = (others & (others - 1)) | wrong | point >> 56;
        combine_digits(&divisors);
    }
    combine_digits(&words);
    if (kind == KIND_FLOAT) /* so that both operands are exact as floats */
        others |= words >> 24;
    if (kind >= KIND_FLOAT) {
        Doubles digits, power;
        make_doubles(&words, &digits);
        make_doubles(&divisors, &power);
        words = (Words)(digits / power);
    }
    memcpy(lanes, &words, sizeof words);
    memcpy(faults, &others, sizeof others);
}

static ALWAYS_INLINE size_t read_column(const Str *texts, size_t count, void *restrict out,
                                        uint8_t *valid, uint32_t *unread, Kind kind)
{
    uint64_t words[CHUNK + LANES], faults[CHUNK];
    size_t unread_count = 0;
    for (size_t start = 0; start < count; start += CHUNK) {
        size_t size = MIN(CHUNK, count - start);
        load_words(texts + start, size, words, valid + start);
        for (size_t i = 0; i < size; i += LANES)
            read_lanes(words + i, faults + i, kind);
        uint64_t any = 0;
        for (size_t i = 0; i < size; i++) {
            double real;
            store64(&real, words[i]);
            if (kind == KIND_INT)
                ((uint32_t *)out)[start + i] = (uint32_t)words[i];
            else if (kind == KIND_FLOAT)
                ((float *)out)[start + i] = (float)real;
            else
                store64((uint64_t *)out + start + i, words[i]);
            any |= faults[i];
        }
        for (size_t i = 0; any && i < size; i++) {
            unread[unread_count] = (uint32_t)(start + i);
            unread_count += faults[i] != 0;
        }
    }
    return unread_count;
}

FOR_EACH_VECTOR_WIDTH size_t parse_short_numbers(const Str *texts, Vector *out, uint32_t *unread)
{
    switch (out->kind) {
    case KIND_INT: return read_column(texts, out->count, out->data, out->valid, unread, KIND_INT);
    case KIND_LONG: return read_column(texts, out->count, out->data, out->valid, unread, KIND_LONG);
    case KIND_FLOAT:
        return read_column(texts, out->count, out->data, out->valid, unread, KIND_FLOAT);
    default: return read_column(texts, out->count, out->data, out->valid, unread, KIND_DOUBLE);
    }
}
