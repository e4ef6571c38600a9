#include "formats/parquet/plain.h"

enum { JULIAN_DAY_OF_1970 = 2440588, NANOS_PER_MILLI = 1000000, UUID_TEXT_BYTES = 36 };

static int64_t whole_at(const char *from, size_t width)
{
    return width == 4 ? (int32_t)load32(from) : (int64_t)load64(from);
}

static void read_texts(Cursor *shared, size_t width, Str *to, size_t count)
{
    Cursor cursor = *shared; /* in registers */
    for (size_t i = 0; i < count; i++)
        to[i] = plain_next(&cursor, width);
    *shared = cursor;
}

static void read_unsigned(Arena *arena, const char *from, size_t width, void *to, size_t count)
{
    for (size_t i = 0; i < count; i++, from += width) {
        if (width == 4)
            ((int64_t *)to)[i] = load32(from);
        else if (load64(from) <= INT64_MAX)
            ((Decimal *)to)[i] = decimal_of_long((int64_t)load64(from));
        else
            ((Decimal *)to)[i] =
                (Decimal){.limbs = arena_copy(arena, from, width), .signed_limb_count = 1};
    }
}

static void read_decimals(Arena *arena, const ParquetLeaf *leaf, Cursor *cursor, Decimal *to,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Str bytes = plain_next(cursor, leaf->width);
        to[i] = leaf->physical >= PHYSICAL_BYTES
                    ? decimal_of_bytes(arena, bytes, leaf->scale)
                    : (Decimal){.small = whole_at(bytes.data, leaf->width), .scale = leaf->scale};
    }
}

/* Twelve bytes are the nanoseconds of a day, and then its Julian number. */
static ALWAYS_INLINE bool read_ticks(const char *from, size_t width, int64_t per_milli,
                                     DateTime *to, size_t count)
{
    bool is_cut = false;
    for (size_t i = 0; i < count; i++, from += width) {
        int64_t ticks = (int64_t)load64(from);
        int64_t days = width == 12 ? whole_at(from + 8, 4) - JULIAN_DAY_OF_1970 : 0;
        to[i] = (DateTime){days * MILLIS_PER_DAY + floor_divide(ticks, per_milli), ZONE_UTC};
        is_cut |= ticks % per_milli != 0;
    }
    return is_cut;
}

static bool read_timestamps(const ParquetLeaf *leaf, const char *from, DateTime *to, size_t count)
{
    return leaf->physical == PHYSICAL_INT96 ? read_ticks(from, 12, NANOS_PER_MILLI, to, count)
           : leaf->unit == UNIT_NANOS       ? read_ticks(from, 8, NANOS_PER_MILLI, to, count)
           : leaf->unit == UNIT_MICROS      ? read_ticks(from, 8, 1000, to, count)
                                            : read_ticks(from, 8, 1, to, count);
}

static Str uuid_text(Arena *arena, const char *from)
{
    char *text = arena_allocate(arena, UUID_TEXT_BYTES), *to = text;
    for (size_t i = 0; i < 16; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0)
            *to++ = '-';
        *to++ = "0123456789abcdef"[(uint8_t)from[i] >> 4];
        *to++ = "0123456789abcdef"[from[i] & 15];
    }
    return (Str){text, UUID_TEXT_BYTES};
}

/* In a float's places, the bits are too small by the difference between the exponents' biases. */
static float float_of_half(uint32_t half)
{
    bool is_finite = (half & 0x7c00) != 0x7c00;
    float value;
    store32(&value, (half & 0x8000) << 16 | (half & 0x7fff) << 13 | (is_finite ? 0 : 0x7f800000));
    return value * 0x1p112F;
}

bool plain_read(Arena *arena, const ParquetLeaf *leaf, Cursor *cursor, void *to, size_t count)
{
    size_t width = leaf->width;
    if (leaf->meaning == MEANING_DECIMAL) {
        read_decimals(arena, leaf, cursor, to, count);
        return false;
    }
    if (leaf->meaning == MEANING_SAME && kind_is_text(leaf->kind)) {
        read_texts(cursor, width, to, count);
        return false;
    }
    const char *from = cursor_take(cursor, count * width).data;
    if (cursor->problem)
        return false;
    switch (leaf->meaning) {
    case MEANING_TIMESTAMP: return read_timestamps(leaf, from, to, count);
    case MEANING_UNSIGNED: read_unsigned(arena, from, width, to, count); break;
    case MEANING_DATE:
        for (size_t i = 0; i < count; i++)
            ((DateTime *)to)[i] = (DateTime){whole_at(from + 4 * i, 4) * MILLIS_PER_DAY, ZONE_UTC};
        break;
    case MEANING_UUID:
        for (size_t i = 0; i < count; i++)
            ((Str *)to)[i] = uuid_text(arena, from + i * width);
        break;
    case MEANING_FLOAT16:
        for (size_t i = 0; i < count; i++)
            ((float *)to)[i] = float_of_half(load32(from + i * width));
        break;
    default: memcpy(to, from, count * width);
    }
    return false;
}

void plain_skip(const ParquetLeaf *leaf, Cursor *cursor, size_t count)
{
    if (leaf->width)
        cursor_take(cursor, count * leaf->width);
    for (size_t i = 0; !leaf->width && i < count; i++)
        plain_next(cursor, 0);
}
