#include "data/decimal.h"

#include "data/floating.h"
#include "data/number_parse.h"
#include "data/number_print.h"

#include <gmp.h>

_Static_assert(sizeof(mp_limb_t) == sizeof(uint64_t), "limbs are 64 bits wide");

enum { MOST_SMALL_DIGITS = 18 };

/* Initialises `integer` to x's integer times 10^shift. */
static void big_open(mpz_t integer, Decimal x, int64_t shift)
{
    mpz_t view;
    mpz_init(integer);
    mpz_ui_pow_ui(integer, 10, (unsigned long)shift);
    if (x.signed_limb_count)
        mpz_mul(integer, integer, mpz_roinit_n(view, x.limbs, x.signed_limb_count));
    else
        mpz_mul_si(integer, integer, x.small);
}

/* Clears `integer`. */
static Decimal big_close(Arena *arena, mpz_t integer, int32_t scale)
{
    Decimal x = {.scale = scale};
    if (mpz_fits_slong_p(integer)) {
        x.small = mpz_get_si(integer);
    } else {
        x.limbs = arena_copy(arena, mpz_limbs_read(integer), mpz_size(integer) * sizeof(mp_limb_t));
        x.signed_limb_count = (int32_t)mpz_size(integer) * mpz_sgn(integer);
    }
    mpz_clear(integer);
    return x;
}

/* x's integer times 10^shift, if that fits. */
static bool small_shifted(Decimal x, int64_t shift, int64_t *value)
{
    return !x.signed_limb_count && shift <= MOST_SMALL_DIGITS &&
           !__builtin_mul_overflow(x.small, (int64_t)powers_of_ten[shift], value);
}

static bool parse_any(Arena *arena, Str text, bool whole, Decimal *value)
{
    const char *c = text.data, *end = str_end(text), *point = NULL;
    char *digits = arena_allocate(arena, text.size + 1), *next = digits;
    bool minus = c < end && *c == '-';
    c += minus || (c < end && *c == '+');
    for (; c < end && (is_digit(*c) || (*c == '.' && !point && !whole)); c++) {
        if (*c == '.')
            point = next;
        else
            *next++ = *c;
    }
    int64_t exponent = 0;
    if (next == digits ||
        (c < end &&
         (whole || (*c | 0x20) != 'e' || !parse_exact_long(str_between(c + 1, end), &exponent))) ||
        exponent < -DECIMAL_MOST_SCALE || exponent > DECIMAL_MOST_SCALE)
        return false;
    *next = 0;
    mpz_t integer;
    mpz_init_set_str(integer, digits, 10);
    if (minus)
        mpz_neg(integer, integer);
    *value = big_close(arena, integer, (int32_t)((point ? next - point : 0) - exponent));
    return true;
}

bool decimal_parse(Arena *arena, Str text, bool whole, Decimal *value)
{
    uint64_t digits;
    size_t places = 0, minus = text.data[0] == '-';
    if (whole ? parse_plain_digits(text.data + minus, text.size - minus, &digits)
              : parse_plain_decimal(text.data + minus, text.size - minus, &digits, &places)) {
        *value = (Decimal){.small = minus ? -(int64_t)digits : (int64_t)digits,
                           .scale = (int32_t)places};
        return true;
    }
    return parse_any(arena, text, whole, value);
}

Str decimal_digits(Arena *arena, Decimal x)
{
    if (!x.signed_limb_count) {
        char *text = arena_allocate(arena, 32);
        return str_between(
            text, print_unsigned(text, x.small < 0 ? -(uint64_t)x.small : (uint64_t)x.small));
    }
    mpz_t view;
    mpz_roinit_n(view, x.limbs, (mp_size_t)decimal_limb_count(x));
    return str_of(mpz_get_str(arena_allocate(arena, mpz_sizeinbase(view, 10) + 2), 10, view));
}

Str decimal_text(Arena *arena, Decimal x)
{
    Str digits = decimal_digits(arena, x);
    char *text = arena_allocate(arena, digits.size + 32), *to = text;
    int64_t exponent = (int64_t)digits.size - 1 - x.scale;
    bool plain = x.scale >= 0 && exponent >= -6;
    if (decimal_sign(x) < 0)
        *to++ = '-';
    size_t before = plain ? MIN((size_t)MAX(exponent + 1, 0), digits.size) : digits.size > 0;
    to = before ? mempcpy(to, digits.data, before) : mempcpy(to, "0.00000", (size_t)(1 - exponent));
    if (before && before < digits.size)
        *to++ = '.';
    to = mempcpy(to, digits.data + before, digits.size - before);
    if (!plain)
        to = print_long(stpcpy(to, exponent < 0 ? "E" : "E+"), exponent);
    return str_between(text, to);
}

Str decimal_bytes(Arena *arena, Decimal x)
{
    mpz_t integer;
    big_open(integer, x, 0);
    int sign = mpz_sgn(integer) < 0 ? -1 : 0;
    if (sign)
        mpz_com(integer, integer);
    size_t bits = mpz_sizeinbase(integer, 2), size = bits / 8 + 1;
    char *bytes = NEW_ZEROS(arena, char, size);
    mpz_export(bytes + (bits % 8 == 0), NULL, 1, 1, 0, 0, integer);
    mpz_clear(integer);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(bytes[i] ^ sign);
    return (Str){bytes, size};
}

Decimal decimal_of_bytes(Arena *arena, Str bytes, int32_t scale)
{
    if (bytes.size <= sizeof(int64_t)) {
        int64_t word = (int64_t)__builtin_bswap64(load64(bytes.data));
        return (Decimal){.small = bytes.size ? word >> (64 - 8 * bytes.size) : 0, .scale = scale};
    }
    mpz_t integer, modulus;
    mpz_inits(integer, modulus, NULL);
    mpz_import(integer, bytes.size, 1, 1, 0, 0, bytes.data);
    if (*bytes.data & 0x80)
        mpz_setbit(modulus, 8 * bytes.size);
    mpz_sub(integer, integer, modulus);
    mpz_clear(modulus);
    return big_close(arena, integer, scale);
}

double decimal_to_double(Arena *arena, Decimal x)
{
    Str text = decimal_text(arena, x);
    double value = 0;
    double_scan(text.data, str_end(text), &value);
    return value;
}

int decimal_sign(Decimal x)
{
    int64_t signum = x.signed_limb_count ? x.signed_limb_count : x.small;
    return (signum > 0) - (signum < 0);
}

int decimal_compare(Arena *arena, Decimal a, Decimal b)
{
    return decimal_sign(decimal_add(arena, a, decimal_negate(arena, b)));
}

Decimal decimal_negate(Arena *arena, Decimal x)
{
    return decimal_multiply(arena, x, decimal_of_long(-1));
}

Decimal decimal_add(Arena *arena, Decimal a, Decimal b)
{
    Decimal sum = {.scale = MAX(a.scale, b.scale)};
    int64_t x, y;
    if (small_shifted(a, sum.scale - a.scale, &x) && small_shifted(b, sum.scale - b.scale, &y) &&
        !__builtin_add_overflow(x, y, &sum.small))
        return sum;
    mpz_t left, right;
    big_open(left, a, sum.scale - a.scale);
    big_open(right, b, sum.scale - b.scale);
    mpz_add(left, left, right);
    mpz_clear(right);
    return big_close(arena, left, sum.scale);
}

Decimal decimal_multiply(Arena *arena, Decimal a, Decimal b)
{
    Decimal product = {.scale = a.scale + b.scale};
    if (!a.signed_limb_count && !b.signed_limb_count &&
        !__builtin_mul_overflow(a.small, b.small, &product.small))
        return product;
    mpz_t left, right;
    big_open(left, a, 0);
    big_open(right, b, 0);
    mpz_mul(left, left, right);
    mpz_clear(right);
    return big_close(arena, left, product.scale);
}

/* For an inexact quotient. `half` compares the remainder with half of the divisor. */
static bool rounds_away(Rounding rounding, int sign, int half, bool odd)
{
    switch (rounding) {
    case ROUND_UP: return true;
    case ROUND_DOWN: return false;
    case ROUND_CEILING: return sign > 0;
    case ROUND_FLOOR: return sign < 0;
    case ROUND_HALF_UP: return half >= 0;
    case ROUND_HALF_DOWN: return half > 0;
    default: return half > 0 || (half == 0 && odd);
    }
}

Decimal decimal_divide(Arena *arena, Decimal a, Decimal b, int32_t scale, Rounding rounding)
{
    int64_t shift = (int64_t)scale - a.scale + b.scale, x, y;
    int sign = decimal_sign(a) * decimal_sign(b);
    if (small_shifted(a, MAX(shift, 0), &x) && small_shifted(b, MAX(-shift, 0), &y) &&
        x != INT64_MIN && y != INT64_MIN) {
        int64_t quotient = x / y, rest = MAX(x % y, -(x % y)), other = MAX(y, -y) - rest;
        if (rest && rounds_away(rounding, sign, (rest > other) - (rest < other), quotient & 1))
            quotient += sign;
        return (Decimal){.small = quotient, .scale = scale};
    }
    mpz_t quotient, divisor, rest;
    big_open(quotient, a, MAX(shift, 0));
    big_open(divisor, b, MAX(-shift, 0));
    mpz_init(rest);
    mpz_tdiv_qr(quotient, rest, quotient, divisor);
    mpz_mul_2exp(rest, rest, 1);
    if (mpz_sgn(rest) &&
        rounds_away(rounding, sign, mpz_cmpabs(rest, divisor), mpz_odd_p(quotient)))
        (sign > 0 ? mpz_add_ui : mpz_sub_ui)(quotient, quotient, 1);
    mpz_clears(divisor, rest, NULL);
    return big_close(arena, quotient, scale);
}

Decimal decimal_rescale(Arena *arena, Decimal x, int32_t scale, Rounding rounding)
{
    return decimal_divide(arena, x, decimal_of_long(1), scale, rounding);
}
