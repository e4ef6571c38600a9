/* Numbers for SPRINTF. Java rounds the shortest decimal form of a double, half up, not its exact
 * value, so the work is done on digits. */
#include "functions/formatter.h"

#include "data/floating.h"
#include "data/number_print.h"

#include <gmp.h>
#include <math.h>
#include <stdlib.h>

/* 0.d1d2d3... times 10 to the `point`. There are no digits for zero. */
typedef struct {
    char *digits;
    int64_t count, point;
} Digits;

/* Returns where the magnitude starts. */
static size_t open_number(const Directive *directive, bool negative, const char *prefix,
                          Buffer *out)
{
    if (negative)
        buffer_add_byte(out, directive->flags & FORMAT_PARENTHESES ? '(' : '-');
    else if (directive->flags & (FORMAT_PLUS | FORMAT_SPACE))
        buffer_add_byte(out, directive->flags & FORMAT_PLUS ? '+' : ' ');
    for (; *prefix; prefix++)
        buffer_add_byte(out, *prefix);
    return out->size;
}

static void close_number(const Directive *directive, bool negative, size_t start, size_t magnitude,
                         Buffer *out)
{
    if (negative && directive->flags & FORMAT_PARENTHESES)
        buffer_add_byte(out, ')');
    if (directive->flags & FORMAT_ZEROS && out->size - start < directive->width)
        format_insert(out, magnitude, '0', directive->width - (out->size - start));
}

/* The digits from `from` up to `to`, with zeros where there are none. */
static void add_digits(Digits number, int64_t from, int64_t to, bool grouped, Buffer *out)
{
    char *next = buffer_reserve(out, 2 * (size_t)(to - from));
    for (int64_t i = from; i < to; i++) {
        if (grouped && i > from && (to - i) % 3 == 0)
            *next++ = ',';
        *next++ = (char)(i >= 0 && i < number.count ? number.digits[i] : '0');
    }
    out->size = (size_t)(next - out->data);
}

static Digits digits_of_decimal(Arena *arena, Decimal value)
{
    Str text = decimal_digits(arena, value);
    if (!decimal_sign(value))
        return (Digits){.point = 1};
    return (Digits){arena_copy(arena, text.data, text.size), (int64_t)text.size,
                    (int64_t)text.size - value.scale};
}

static void add_in_base(Decimal value, int base, Buffer *out)
{
    mp_limb_t small = value.small < 0 ? -(uint64_t)value.small : (uint64_t)value.small;
    mpz_t magnitude;
    mpz_roinit_n(magnitude, value.signed_limb_count ? value.limbs : &small,
                 (mp_size_t)MAX(decimal_limb_count(value), 1));
    out->size += strlen(
        mpz_get_str(buffer_reserve(out, mpz_sizeinbase(magnitude, base) + 2), base, magnitude));
}

bool format_whole(Arena *arena, const Directive *directive, const Value *value, Buffer *out)
{
    bool is_big = value->kind == KIND_BIGINTEGER, is_decimal = directive->conversion == 'd';
    if (!is_big && value->kind != KIND_INT && value->kind != KIND_LONG)
        return false;
    int64_t small = value->kind == KIND_INT ? value->int32 : value->int64;
    if (LIKELY(is_decimal && !is_big && directive->flags <= FORMAT_LEFT)) {
        char *end = print_long(buffer_reserve(out, NUMBER_TEXT_BYTES), small);
        out->size = (size_t)(end - out->data);
        return true;
    }
    /* In other bases an int or a long shows its bits, and has no sign. */
    if (!is_big && !is_decimal &&
        directive->flags & (FORMAT_PLUS | FORMAT_SPACE | FORMAT_PARENTHESES))
        return false;
    bool negative = is_big ? decimal_sign(value->decimal) < 0 : is_decimal && small < 0;
    const char *prefix = !(directive->flags & FORMAT_ALTERNATE) ? ""
                         : directive->conversion == 'x'         ? "0x"
                                                                : "0";
    size_t start = out->size, magnitude = open_number(directive, negative, prefix, out);
    if (is_decimal) {
        char text[NUMBER_TEXT_BYTES];
        Digits number = is_big ? digits_of_decimal(arena, value->decimal) : (Digits){text};
        if (!is_big)
            number.count = number.point =
                print_unsigned(text, negative ? -(uint64_t)small : (uint64_t)small) - text;
        add_digits(number, 0, number.point, directive->flags & FORMAT_GROUPS, out);
    } else {
        uint64_t bits = value->kind == KIND_INT ? (uint32_t)small : (uint64_t)small;
        add_in_base(is_big ? value->decimal : (Decimal){.limbs = &bits, .signed_limb_count = 1},
                    directive->conversion == 'x' ? 16 : 8, out);
    }
    close_number(directive, negative, start, magnitude, out);
    return true;
}

static void round_digits(Digits *number, int64_t kept)
{
    if (kept >= number->count)
        return;
    bool up = kept >= 0 && number->digits[kept] >= '5';
    number->count = MAX(kept, 0);
    if (!up)
        return;
    while (number->count && number->digits[number->count - 1] == '9')
        number->count--;
    if (number->count) {
        number->digits[number->count - 1]++;
    } else {
        number->digits[number->count++] = '1';
        number->point++;
    }
}

static void add_real(const Directive *directive, Digits number, Buffer *out)
{
    int64_t places = directive->precision < 0 ? 6 : directive->precision;
    bool scientific = directive->conversion == 'e';
    if (directive->conversion == 'g') {
        places = MAX(places, 1);
        round_digits(&number, places);
        scientific = number.point < -3 || number.point > places;
        places -= scientific ? 1 : number.point;
    }
    round_digits(&number, places + (scientific ? 1 : number.point));
    int64_t point = scientific ? 1 : number.point;
    if (point > 0)
        add_digits(number, 0, point, directive->flags & FORMAT_GROUPS, out);
    else
        buffer_add_byte(out, '0');
    if (places || directive->flags & FORMAT_ALTERNATE)
        buffer_add_byte(out, '.');
    add_digits(number, point, point + places, false, out);
    if (scientific) {
        buffer_add(out, number.point > 0 ? "e+" : "e-", 2);
        char *end = print_padded(buffer_reserve(out, NUMBER_TEXT_BYTES),
                                 (uint64_t)llabs(number.point - 1), 2);
        out->size = (size_t)(end - out->data);
    }
}

/* As C prints it, but with at least one digit after the point, and no plus in the exponent. */
static void add_hexadecimal(Arena *arena, int precision, double magnitude, Buffer *out)
{
    int exponent = 0;
    double fraction = magnitude;
    if (magnitude != 0 && (isnormal(magnitude) || (precision >= 0 && precision < 13))) {
        fraction = 2 * frexp(magnitude, &exponent);
        exponent--;
    } else if (magnitude != 0) {
        exponent = -1022;
    }
    char *text = arena_printf(arena, "%.*a", precision ? precision : 1, fraction) + strlen("0x");
    if (*text == '2') { /* rounded up to the next power of two */
        *text = '1';
        exponent++;
    }
    buffer_printf(out, "%.*s%sp%d", (int)strcspn(text, "p"), text, strchr(text, '.') ? "" : ".0",
                  exponent);
}

bool format_real(Arena *arena, const Directive *directive, const Value *value, Buffer *out)
{
    bool is_big = value->kind == KIND_BIGDECIMAL, is_hexadecimal = directive->conversion == 'a';
    if (is_big ? is_hexadecimal : value->kind != KIND_FLOAT && value->kind != KIND_DOUBLE)
        return false;
    double real = is_big                      ? decimal_sign(value->decimal)
                  : value->kind == KIND_FLOAT ? value->float32
                                              : value->float64;
    if (isnan(real)) {
        buffer_add_text(out, "NaN");
        return true;
    }
    bool negative = signbit(real);
    size_t start = out->size;
    size_t magnitude =
        open_number(directive, negative, is_hexadecimal && !isinf(real) ? "0x" : "", out);
    char text[NUMBER_TEXT_BYTES];
    Digits number = is_big ? digits_of_decimal(arena, value->decimal) : (Digits){text, 0, 1};
    if (isinf(real)) {
        buffer_add_text(out, negative && directive->flags & FORMAT_PARENTHESES ? "Infinity)"
                                                                               : "Infinity");
        return true;
    }
    if (!is_big && real != 0) {
        ShortestDecimal shortest = double_shortest(real);
        number.count = print_unsigned(text, shortest.digits) - text;
        number.point = number.count + shortest.exponent;
    }
    if (is_hexadecimal)
        add_hexadecimal(arena, directive->precision, fabs(real), out);
    else
        add_real(directive, number, out);
    close_number(directive, negative, start, magnitude, out);
    return true;
}
