/* Text to numbers, in Java's syntax. All text must be padded.
 *
 * The inline functions take only the plainest spellings, eight digits at a time, and return false
 * for the rest, which the full ones then read. */
#pragma once

#include "base/str.h"

extern const uint64_t powers_of_ten[20];

/* Digits from 0 to 9, one to a byte, the first in the lowest. */
static ALWAYS_INLINE uint64_t combine_digits(uint64_t word)
{
    word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return (word * (10000ULL << 32 | 1)) >> 32;
}

/* Loads 1 to 8 characters so that digits become their values, with zeros before them. */
static ALWAYS_INLINE uint64_t load_digits(const char *text, size_t size)
{
    return (load64(text) ^ 0x3030303030303030) << (64 - 8 * size);
}

/* Sets the top bit of each byte that is no digit; bytes after the first such may be set wrongly. */
static ALWAYS_INLINE uint64_t find_non_digits(uint64_t word)
{
    return ((word + 0x7676767676767676) | word) & 0x8080808080808080;
}

/* 1 to 16 digits. */
static ALWAYS_INLINE bool parse_plain_digits(const char *text, size_t size, uint64_t *value)
{
    if (LIKELY(size - 1 < 8)) {
        uint64_t word = load_digits(text, size);
        *value = combine_digits(word);
        return !find_non_digits(word);
    }
    if (size - 1 >= 16)
        return false;
    uint64_t high = load_digits(text, size - 8), low = load_digits(text + size - 8, 8);
    *value = combine_digits(high) * 100000000 + combine_digits(low);
    return !(find_non_digits(high) | find_non_digits(low));
}

static ALWAYS_INLINE bool parse_plain_long(Str text, int64_t *value)
{
    uint64_t magnitude;
    size_t minus = text.data[0] == '-';
    if (!parse_plain_digits(text.data + minus, text.size - minus, &magnitude))
        return false;
    *value = (int64_t)((magnitude ^ -minus) + minus);
    return true;
}

/* An unsigned number of at most 15 digits, as digits / 10^places. */
static ALWAYS_INLINE bool parse_plain_decimal(const char *text, size_t size, uint64_t *digits,
                                              size_t *places)
{
    if (LIKELY(size - 1 < 8)) {
        uint64_t word = load_digits(text, size), others = find_non_digits(word);
        *places = 0;
        if (others) { /* Close up the point by moving the digits before it. */
            unsigned point = lowest_bit(others) - 7;
            uint64_t before = ((uint64_t)1 << point) - 1;
            if ((uint8_t)(word >> point) != ('.' ^ '0') || size == 1)
                return false;
            word = (word & before) << 8 | (word & ~before << 8);
            *places = 7 - point / 8;
        }
        *digits = combine_digits(word);
        return !find_non_digits(word);
    }
    if (size - 1 >= 16)
        return false;
    uint64_t others = find_non_digits(load_digits(text, 8)), whole, fraction;
    size_t point = others ? lowest_bit(others) / 8 : 8;
    *places = size - point - 1;
    if (text[point] != '.' || !parse_plain_digits(text, point, &whole) ||
        !parse_plain_digits(text + point + 1, *places, &fraction))
        return false;
    *digits = whole * powers_of_ten[*places] + fraction;
    return true;
}

static ALWAYS_INLINE bool parse_plain_double(Str text, double *value)
{
    uint64_t digits, bits;
    size_t places, minus = text.data[0] == '-';
    if (!parse_plain_decimal(text.data + minus, text.size - minus, &digits, &places))
        return false;
    /* Both operands are exact, so the quotient is correctly rounded. */
    double magnitude = (double)(int64_t)digits / (double)(int64_t)powers_of_ten[places];
    bits = load64(&magnitude) | (uint64_t)minus << 63;
    store64(value, bits);
    return true;
}

/* An optional sign and digits, and nothing else; false if out of range. */
bool parse_exact_long(Str text, int64_t *value);
/* Spaces around, `.5`, `5.`, exponents, an f or d suffix, hexadecimal, NaN and Infinity. */
bool parse_double(Str text, double *value);
bool parse_float(Str text, float *value);
/* A whole number, or else any double, cut toward zero; false if out of range. */
bool parse_long(Str text, int64_t *value, bool *was_cut);
/* Cuts toward zero; false if the result does not fit. */
bool double_to_long(double real, int64_t *value);
