#include "formats/parquet/expand.h"

static const char too_large[] = "the page holds more than the limit of 1 GB";

static ALWAYS_INLINE uint64_t bits_at(const char *packed, size_t bit, unsigned width)
{
    uint64_t bits = load64(packed + bit / 8) >> bit % 8;
    if (width > 56)
        bits |= (uint64_t)(uint8_t)packed[bit / 8 + 8] << 1 << (63 - bit % 8);
    return bits & low_bits(width);
}

/* Blocks of differences: the least, and then what each adds to that, in parts of different widths.
 * Writes numbers of `size` bytes; the sums wrap, as they did when they were written. */
static size_t read_differences(Cursor *cursor, size_t most, size_t size, Buffer *out)
{
    uint64_t block = varint_read(cursor), part_count = varint_read(cursor);
    uint64_t count = varint_read(cursor), value = (uint64_t)zigzag_read(cursor);
    uint64_t part_size = part_count ? block / part_count : 0;
    if (!part_size || part_size % 8 || part_size * part_count != block || block > INT32_MAX ||
        count > most)
        cursor_fail(cursor, "the head of the page's differences is corrupt");
    else if (count * size > PARQUET_MOST_PAGE_BYTES)
        cursor_fail(cursor, too_large);
    if (cursor->problem || !count)
        return 0;
    char *to = buffer_reserve(out, count * size);
    store64(to, value);
    for (size_t left = count - 1; left && !cursor->problem;) {
        uint64_t least = (uint64_t)zigzag_read(cursor);
        Str widths = cursor_take(cursor, part_count);
        for (size_t part = 0; part < widths.size && left; part++) {
            unsigned width = (uint8_t)widths.data[part];
            size_t share = MIN(left, part_size);
            if (width > 64)
                cursor_fail(cursor, "a difference has more than 64 bits");
            if (!cursor_has(cursor, divide_up(share * width, 8)))
                return 0;
            const char *packed =
                cursor_take(cursor, MIN(part_size / 8 * width, cursor_left(cursor))).data;
            for (size_t i = 0; i < share; i++)
                store64(to += size, value += least + bits_at(packed, i * width, width));
            left -= share;
        }
    }
    out->size = cursor->problem ? 0 : count * size;
    return out->size / size;
}

/* Each value starts with some bytes of the one before it, if there are prefixes. */
static void join_bytes(const ParquetLeaf *leaf, Cursor *cursor, size_t most, bool has_prefixes,
                       Buffer *out)
{
    Buffer prefixes = {0}, lengths = {0};
    size_t prefix_count = has_prefixes ? read_differences(cursor, most, 4, &prefixes) : 0;
    size_t count = read_differences(cursor, most, 4, &lengths), last_size = 0;
    if (has_prefixes && prefix_count != count)
        cursor_fail(cursor, "the page does not have a prefix for each value");
    for (size_t i = 0, head = leaf->width ? 0 : 4; i < count && !cursor->problem; i++) {
        size_t shared = has_prefixes ? load32(buffer_str(&prefixes).data + 4 * i) : 0;
        Str own = cursor_take(cursor, load32(buffer_str(&lengths).data + 4 * i));
        size_t size = shared + own.size;
        if (shared > last_size || (leaf->width && size != leaf->width))
            cursor_fail(cursor, "a value has a length that it cannot have");
        else if (out->size + size > PARQUET_MOST_PAGE_BYTES)
            cursor_fail(cursor, too_large);
        if (cursor->problem)
            break;
        char *to = buffer_reserve(out, head + size);
        store32(to, (uint32_t)size);
        copy_padded(copy_padded(to + head, to - last_size, shared), own.data, own.size);
        out->size += head + size;
        last_size = size;
    }
    buffer_free(&prefixes);
    buffer_free(&lengths);
}

static ALWAYS_INLINE void interleave(char *restrict to, const char *from, size_t count,
                                     size_t width)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < width; byte++)
            to[i * width + byte] = from[byte * count + i];
}

/* The page has the first byte of every value, then the second, and so on. */
FOR_EACH_VECTOR_WIDTH static void join_streams(Cursor *cursor, size_t width, Buffer *out)
{
    size_t count = cursor_left(cursor) / width;
    if (cursor_left(cursor) % width)
        cursor_fail(cursor, "the page does not hold a whole number of values");
    char *to = buffer_reserve(out, count * width);
    switch (width) {
    case 4: interleave(to, cursor->at, count, 4); break;
    case 8: interleave(to, cursor->at, count, 8); break;
    default: interleave(to, cursor->at, count, width);
    }
    out->size = count * width;
}

void page_expand(const ParquetLeaf *leaf, int64_t encoding, Cursor *values, size_t entry_count,
                 Buffer *out)
{
    Physical physical = leaf->physical;
    out->size = 0;
    if (!cursor_left(values)) /* a page of nulls */
        return;
    if (encoding == ENCODING_DELTA && (physical == PHYSICAL_INT32 || physical == PHYSICAL_INT64))
        read_differences(values, entry_count, leaf->width, out);
    else if ((encoding == ENCODING_DELTA_LENGTHS || encoding == ENCODING_DELTA_PREFIXES) &&
             physical >= PHYSICAL_BYTES)
        join_bytes(leaf, values, entry_count, encoding == ENCODING_DELTA_PREFIXES, out);
    else if (encoding == ENCODING_SPLIT_BYTES && leaf->width)
        join_streams(values, leaf->width, out);
    else
        cursor_fail(values, "the page has an encoding that Trotter does not read");
}
