/* Bigintegers and bigdecimals: an integer of any size, times 10 to the minus `scale`.
 *
 * An integer that fits 64 bits is held in place, and its arithmetic allocates nothing. Larger ones
 * live in the arena that is passed, and GMP works on them. A biginteger has scale 0. */
#pragma once

#include "base/buffer.h"

typedef struct {
    union {
        int64_t small;
        const uint64_t *limbs; /* the magnitude, lowest word first */
    };
    int32_t scale;
    int32_t signed_limb_count; /* 0 for `small`; negative for a negative number */
} Decimal;

/* Text with a larger exponent is no number: adding 1 to it would take that many digits. */
enum { DECIMAL_MOST_SCALE = 100000 };

/* Numbered as in Java's BigDecimal. */
typedef enum {
    ROUND_UP,
    ROUND_DOWN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_UP,
    ROUND_HALF_DOWN,
    ROUND_HALF_EVEN,
} Rounding;

static inline Decimal decimal_of_long(int64_t value) { return (Decimal){.small = value}; }
static inline size_t decimal_limb_count(Decimal x)
{
    return (size_t)MAX(x.signed_limb_count, -x.signed_limb_count);
}

/* With `whole`, only a sign and digits are read. The text must be padded. */
bool decimal_parse(Arena *arena, Str text, bool whole, Decimal *value);
/* As Java's toString(): with an exponent only for a negative scale or a very small value. */
Str decimal_text(Arena *arena, Decimal x);
/* The digits of the magnitude of the integer. */
Str decimal_digits(Arena *arena, Decimal x);
/* The integer in two's complement, the highest byte first, and in as few bytes as it needs. */
Str decimal_bytes(Arena *arena, Decimal x);
Decimal decimal_of_bytes(Arena *arena, Str bytes, int32_t scale);
double decimal_to_double(Arena *arena, Decimal x);

int decimal_sign(Decimal x);
/* Ignores scale: 1.5 equals 1.50. */
int decimal_compare(Arena *arena, Decimal a, Decimal b);
Decimal decimal_negate(Arena *arena, Decimal x);
Decimal decimal_add(Arena *arena, Decimal a, Decimal b);
Decimal decimal_multiply(Arena *arena, Decimal a, Decimal b);
/* `b` must not be zero. */
Decimal decimal_divide(Arena *arena, Decimal a, Decimal b, int32_t scale, Rounding rounding);
Decimal decimal_rescale(Arena *arena, Decimal x, int32_t scale, Rounding rounding);
