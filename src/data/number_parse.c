#include "data/number_parse.h"

#include "data/floating.h"

#include <math.h>
#include <stdlib.h>

const uint64_t powers_of_ten[20] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
};

static bool take_sign(Str *text)
{
    bool minus = text->size && text->data[0] == '-';
    if (minus || (text->size && text->data[0] == '+'))
        *text = str_from(*text, 1);
    return minus;
}

bool parse_exact_long(Str text, int64_t *value)
{
    int64_t sign = take_sign(&text) ? -1 : 1, sum = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, sign * (text.data[i] - '0'), &sum))
            return false;
    *value = sum;
    return text.size > 0;
}

/* Java demands the binary exponent that C leaves optional. */
static bool parse_hexadecimal(Str text, bool single, double *value)
{
    char copy[128], *end;
    if (text.size >= sizeof copy)
        return false;
    memcpy(copy, text.data, text.size);
    copy[text.size] = 0;
    *value = single ? strtof(copy, &end) : strtod(copy, &end);
    return end == copy + text.size && strpbrk(copy, "pP");
}

static bool parse_magnitude(Str text, bool single, double *value)
{
    if (str_is(text, "NaN") || str_is(text, "Infinity")) {
        *value = text.data[0] == 'N' ? NAN : INFINITY;
        return true;
    }
    if (text.size &&
        ((text.data[text.size - 1] | 0x20) == 'f' || (text.data[text.size - 1] | 0x20) == 'd'))
        text.size--;
    if (!text.size || !(is_digit(text.data[0]) || text.data[0] == '.'))
        return false;
    if (text.size > 2 && (text.data[1] | 0x20) == 'x')
        return parse_hexadecimal(text, single, value);
    if (!single)
        return double_scan(text.data, str_end(text), value) == str_end(text);
    float narrow = 0;
    const char *end = float_scan(text.data, str_end(text), &narrow);
    *value = narrow;
    return end == str_end(text);
}

static bool parse_real(Str text, bool single, double *value)
{
    text = str_trim(text);
    bool minus = take_sign(&text);
    if (!parse_magnitude(text, single, value))
        return false;
    *value = minus ? -*value : *value;
    return true;
}

bool parse_double(Str text, double *value) { return parse_real(text, false, value); }

bool parse_float(Str text, float *value)
{
    double wide;
    if (!parse_real(text, true, &wide))
        return false;
    *value = (float)wide;
    return true;
}

bool double_to_long(double real, int64_t *value)
{
    if (!(real >= -0x1p63 && real < 0x1p63))
        return false;
    *value = (int64_t)real;
    return true;
}

bool parse_long(Str text, int64_t *value, bool *was_cut)
{
    double real;
    *was_cut = false;
    if (parse_exact_long(str_trim(text), value))
        return true;
    /* Whole numbers just below the range round to its edge, and are no more in it for that. */
    if (!parse_double(text, &real) || real == -0x1p63 || !double_to_long(real, value))
        return false;
    *was_cut = (double)*value != real;
    return true;
}
