/* Numbers to text, as Java prints them. Each function returns the end of what it wrote, and needs
 * room for NUMBER_TEXT_BYTES. */
#pragma once

#include "base/common.h"

enum { NUMBER_TEXT_BYTES = 64 };

enum { EIGHT_DIGITS = 100000000 };
#define ASCII_ZEROS 0x3030303030303030

/* The eight digits of a value below 10^8, one to a byte, by halving all lanes at once. */
static ALWAYS_INLINE uint64_t spread_digits(uint32_t value)
{
    uint64_t top = (uint64_t)value * 109951163 >> 40, fours = top | (value - top * 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

char *print_many_digits(char *to, uint64_t value);

static ALWAYS_INLINE char *print_unsigned(char *to, uint64_t value)
{
    if (value >= EIGHT_DIGITS)
        return print_many_digits(to, value);
    uint64_t digits = spread_digits((uint32_t)value);
    unsigned zeros = lowest_bit(digits | (uint64_t)1 << 56) / 8;
    store64(to, (digits | ASCII_ZEROS) >> 8 * zeros);
    return to + 8 - zeros;
}

static ALWAYS_INLINE char *print_long(char *to, int64_t value)
{
    *to = '-';
    return print_unsigned(to + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* With zeros in front, to at least `width` digits. */
char *print_padded(char *to, uint64_t value, size_t width);

char *print_double(char *to, double value);
char *print_float(char *to, float value);
