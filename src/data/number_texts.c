/* Each row has a slot of one or two words, with zeros around its digits, and its text is a view of
 * a part of that. So no row waits for another, and the compiler can make vectors of the loops. */
#include "data/number_texts.h"

#include "data/number_print.h"

static ALWAYS_INLINE uint32_t leading_zeros(uint32_t value)
{
    return (uint32_t)((value < 10) + (value < 100) + (value < 1000) + (value < 10000) +
                      (value < 100000) + (value < 1000000) + (value < 10000000));
}

/* The flags of a row. */
enum { IS_LEFT = 1, IS_NEGATIVE = 2 };

static ALWAYS_INLINE void print_wholes(const Vector numbers, Kind kind, uint64_t *restrict slots,
                                       Str *restrict texts, uint8_t *restrict flags)
{
    for (size_t i = 0; i < numbers.count; i++) {
        int64_t value = kind == KIND_INT ? numbers.ints[i] : numbers.longs[i];
        uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
        uint32_t zeros = leading_zeros((uint32_t)magnitude);
        slots[i] = spread_digits((uint32_t)magnitude) | ASCII_ZEROS;
        texts[i].data = (const char *)(slots + i) + zeros;
        texts[i].size = 8 - zeros;
        flags[i] = (uint8_t)((magnitude >= EIGHT_DIGITS) | (value < 0) << 1);
    }
}

/* No two numbers of 15 digits are the same double, so if eight decimals give the value back, they
 * are its shortest digits, with zeros after them. Adding 2^52 rounds to a whole number. */
static ALWAYS_INLINE void print_reals(const Vector numbers, uint64_t *restrict slots,
                                      Str *restrict texts, uint8_t *restrict flags)
{
    for (size_t i = 0; i < numbers.count; i++) {
        uint64_t bits = load64(&numbers.doubles[i]), size_bits = bits & INT64_MAX;
        uint64_t is_plain = (size_bits - load64(&(double){1e-3}) <
                             load64(&(double){1e7}) - load64(&(double){1e-3})) |
                            !size_bits;
        double magnitude;
        store64(&magnitude, size_bits & -is_plain);
        double scaled = magnitude * EIGHT_DIGITS + 0x1p52 - 0x1p52;
        int32_t whole = (int32_t)magnitude;
        uint64_t fraction =
            spread_digits((uint32_t)(int32_t)(scaled - whole * (double)EIGHT_DIGITS));
        uint64_t decimals = 1;
        for (unsigned bytes = 1; bytes < 8; bytes++)
            decimals += fraction >> 8 * bytes != 0;
        uint32_t zeros = leading_zeros((uint32_t)whole) - 1;
        slots[2 * i] = (spread_digits((uint32_t)whole) | ASCII_ZEROS) >> 8 | (uint64_t)'.' << 56;
        slots[2 * i + 1] = fraction | ASCII_ZEROS;
        texts[i].data = (const char *)(slots + 2 * i) + zeros;
        texts[i].size = 8 - zeros + decimals;
        double again = scaled / EIGHT_DIGITS;
        flags[i] = (uint8_t)((load64(&again) != size_bits) | bits >> 63 << 1);
    }
}

FOR_EACH_VECTOR_WIDTH size_t print_short_numbers(Arena *arena, const Vector *numbers, Str *texts,
                                                 uint32_t *unprinted)
{
    size_t count = numbers->count, width = numbers->kind == KIND_DOUBLE ? 2 : 1;
    uint64_t *slots = NEW_ARRAY(arena, uint64_t, width * count);
    uint8_t *restrict flags = NEW_ARRAY(arena, uint8_t, count), any = 0;
    if (numbers->kind == KIND_INT)
        print_wholes(*numbers, KIND_INT, slots, texts, flags);
    else if (numbers->kind == KIND_LONG)
        print_wholes(*numbers, KIND_LONG, slots, texts, flags);
    else
        print_reals(*numbers, slots, texts, flags);
    const uint8_t *valid = numbers->valid;
    for (size_t i = 0; i < count; i++)
        any |= flags[i] |= valid[i] ^ 1;
    /* A sign takes the place of a zero. Without one to spare, it lands where nothing reads it. */
    for (size_t i = 0; any & IS_NEGATIVE && i < count; i++) {
        char *slot = (char *)(slots + width * i), spare;
        size_t zeros = (size_t)(texts[i].data - slot), is_negative = flags[i] >> 1;
        *(zeros ? slot + zeros - 1 : &spare) = '-';
        texts[i] = (Str){texts[i].data - (is_negative & (zeros > 0)), texts[i].size + is_negative};
        flags[i] = (flags[i] & IS_LEFT) | (is_negative & !zeros);
    }
    return any ? select_flagged(flags, count, unprinted) : 0;
}
