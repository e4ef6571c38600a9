#include "io/bzip2_blocks.h"

static const uint64_t markers[] = {0x314159265359 /* of a block */, 0x177245385090};

/* Up to 56, the first being the highest. */
static uint64_t bits_at(const char *bytes, size_t at, unsigned count)
{
    return __builtin_bswap64(load64(bytes + at / 8)) << at % 8 >> (64 - count);
}

static bool has_marker(Str bytes, size_t at, uint64_t marker)
{
    return at + BZIP2_MARKER_BITS <= 8 * bytes.size &&
           bits_at(bytes.data, at, BZIP2_MARKER_BITS) == marker;
}

bool bzip2_is_block(Str bytes, size_t at) { return has_marker(bytes, at, markers[0]); }
bool bzip2_is_end(Str bytes, size_t at) { return has_marker(bytes, at, markers[1]); }

bool bzip2_starts_stream(Str bytes)
{
    return bytes.size > 3 && str_starts_with(bytes, "BZh") && bytes.data[3] >= '1' &&
           bytes.data[3] <= '9';
}

uint32_t bzip2_checksum(Str bytes, size_t at)
{
    return (uint32_t)bits_at(bytes.data, at + BZIP2_MARKER_BITS, 32);
}

/* At whichever bit of a byte a marker starts, it fills the next two. */
size_t bzip2_find_marker(Str bytes, size_t from)
{
    uint8_t shifts[2][256] = {0}; /* for each of those two, and each value that it may have */
    for (size_t i = 0; i < 2 * LENGTH(markers); i++)
        for (unsigned shift = 0; shift < 8; shift++)
            shifts[i % 2][(uint8_t)(markers[i / 2] >> (32 - 8 * (i % 2) + shift))] |= 1 << shift;
    const uint8_t *data = (const uint8_t *)bytes.data;
    for (size_t i = from / 8; i < bytes.size; i++) {
        for (unsigned hits = shifts[0][data[i + 1]] & shifts[1][data[i + 2]]; hits;
             hits &= hits - 1) {
            size_t at = 8 * i + lowest_bit(hits);
            if (at >= from && (bzip2_is_block(bytes, at) || bzip2_is_end(bytes, at)))
                return at;
        }
    }
    return SIZE_MAX;
}

/* Up to 56 bits. Those after them in the last byte become zeros. */
static size_t put_bits(char *to, size_t at, uint64_t bits, unsigned count)
{
    uint64_t before = at % 8 ? (uint64_t)(uint8_t)to[at / 8] << 56 : 0;
    store64(to + at / 8, __builtin_bswap64(before | bits << (64 - count) >> at % 8));
    return at + count;
}

void bzip2_wrap_block(Str bytes, size_t start, size_t end, Buffer *out)
{
    buffer_add_text(out, "BZh9");
    char *to = buffer_reserve(out, divide_up(end - start + BZIP2_MARKED_BITS, 8));
    size_t done = 0;
    while (done < end - start) {
        unsigned count = (unsigned)MIN(end - start - done, 56);
        done = put_bits(to, done, bits_at(bytes.data, start + done, count), count);
    }
    done = put_bits(to, done, markers[1], BZIP2_MARKER_BITS);
    out->size += divide_up(put_bits(to, done, bzip2_checksum(bytes, start), 32), 8);
}
