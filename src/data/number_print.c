#include "data/number_print.h"

#include "data/floating.h"
#include "data/number_parse.h"

#include <math.h>

char *print_many_digits(char *to, uint64_t value)
{
    to = print_unsigned(to, value / EIGHT_DIGITS);
    store64(to, spread_digits((uint32_t)(value % EIGHT_DIGITS)) | ASCII_ZEROS);
    return to + 8;
}

char *print_padded(char *to, uint64_t value, size_t width)
{
    for (; width > 1 && (width > LENGTH(powers_of_ten) || value < powers_of_ten[width - 1]);
         width--)
        *to++ = '0';
    return print_unsigned(to, value);
}

/* Plain from 0.001 up to 10^7, otherwise with an exponent; always a digit after the point. */
static char *print_shortest(char *to, ShortestDecimal decimal)
{
    char digits[NUMBER_TEXT_BYTES];
    char *end = print_unsigned(digits, decimal.digits);
    int count = (int)(end - digits), whole = count + decimal.exponent;
    store64(end, ASCII_ZEROS);
    if (whole <= 0 && whole > -3) {
        store64(to, ASCII_ZEROS);
        to[1] = '.';
        return copy_padded(to + 2 - whole, digits, (size_t)count);
    }
    int before = whole > 0 && whole <= 7 ? whole : 1;
    memcpy(to, digits, 8);
    to[before] = '.';
    to = copy_padded(to + before + 1, digits + before, (size_t)MAX(count - before, 1));
    if (before == whole)
        return to;
    *to++ = 'E';
    return print_long(to, whole - 1);
}

static char *print_special(char *to, double value)
{
    const char *text = isnan(value) ? "NaN" : value == 0 ? "0.0" : "Infinity";
    return stpcpy(to, text);
}

static char *print_sign(char *to, double value)
{
    *to = '-';
    return to + (signbit(value) && !isnan(value));
}

/* Java wants two digits, the nearest to the value. That differs from one digit and a zero only for
 * the smallest subnormal numbers, whose neighbours are that far apart. */
static ShortestDecimal two_digits(ShortestDecimal decimal, double value)
{
    long double scaled = fabsl(value) * powl(10, 1 - decimal.exponent);
    if (scaled < 10)
        return (ShortestDecimal){(uint64_t)llroundl(scaled * 10), decimal.exponent - 2};
    return (ShortestDecimal){(uint64_t)llroundl(scaled), decimal.exponent - 1};
}

char *print_double(char *to, double value)
{
    to = print_sign(to, value);
    if (!isfinite(value) || value == 0)
        return print_special(to, value);
    ShortestDecimal decimal = double_shortest(value);
    return print_shortest(
        to, decimal.exponent < -321 && decimal.digits < 10 ? two_digits(decimal, value) : decimal);
}

char *print_float(char *to, float value)
{
    to = print_sign(to, value);
    if (!isfinite(value) || value == 0)
        return print_special(to, value);
    ShortestDecimal decimal = float_shortest(value);
    return print_shortest(
        to, decimal.exponent < -42 && decimal.digits < 10 ? two_digits(decimal, value) : decimal);
}
