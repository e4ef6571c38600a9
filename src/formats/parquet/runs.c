#include "formats/parquet/runs.h"

#include "base/simd.h"

enum { GROUP = 8 /* numbers that end on a byte */, MOST_SHUFFLED_WIDTH = 25, SHORTEST_REPEAT = 16 };

typedef uint32_t __attribute__((vector_size(16))) Lanes;

/* ---- Reading ---- */

static uint32_t packed_at(const char *packed, size_t index, unsigned width)
{
    size_t bit = index * width;
    return (uint32_t)(load64(packed + bit / 8) >> bit % 8 & low_bits(width));
}

/* A shuffle puts the four bytes around each number in its lane. Since not every processor shifts
 * lanes by different amounts, a product then lines the numbers up at bit 7. */
static ALWAYS_INLINE void unpack_groups(const char *packed, unsigned width, uint32_t *to,
                                        size_t group_count)
{
    uint32_t places[GROUP], factors[GROUP];
    for (unsigned i = 0; i < GROUP; i++) {
        unsigned bit = i * width - i / 4 * (width / 2 * 8);
        places[i] = bit / 8 * 0x01010101 + 0x03020100;
        factors[i] = 128 >> bit % 8;
    }
    uint32_t mask = (uint32_t)low_bits(width);
    for (; group_count--; packed += width, to += GROUP) {
        for (size_t half = 0; half < 2; half++) {
            Lanes lanes = (Lanes)_mm_shuffle_epi8(simd_load(packed + half * (width / 2)),
                                                  simd_load(places + 4 * half));
            lanes = lanes * (Lanes)simd_load(factors + 4 * half) >> 7 & mask;
            memcpy(to + 4 * half, &lanes, sizeof lanes);
        }
    }
}

static ALWAYS_INLINE uint32_t unpack(const Runs *runs, uint32_t *to, size_t count)
{
    const char *packed = runs->packed;
    size_t i = 0, first = runs->done;
    unsigned width = runs->width;
    if (width <= MOST_SHUFFLED_WIDTH && count >= 4 * GROUP) {
        for (; (first + i) % GROUP; i++)
            to[i] = packed_at(packed, first + i, width);
        unpack_groups(packed + (first + i) / GROUP * width, width, to + i, (count - i) / GROUP);
        i += (count - i) / GROUP * GROUP;
    }
    for (; i < count; i++)
        to[i] = packed_at(packed, first + i, width);
    uint32_t most = 0;
    for (i = 0; i < count; i++)
        most = MAX(most, to[i]);
    return most;
}

static void start_run(Runs *runs)
{
    Cursor *cursor = &runs->cursor;
    uint32_t head = (uint32_t)varint_read(cursor);
    runs->done = 0;
    runs->packed = NULL;
    runs->left = head >> 1;
    if (head & 1 && runs->width) { /* Some writers leave out the end of the last group. */
        Str bits = cursor_take(cursor, MIN(runs->left * runs->width, cursor_left(cursor)));
        runs->packed = bits.data;
        runs->left = bits.size == runs->left * runs->width ? runs->left * GROUP
                                                           : bits.size * 8 / runs->width;
    } else {
        size_t size = divide_up(runs->width, 8);
        runs->left *= head & 1 ? GROUP : 1;
        runs->value = load32(cursor_take(cursor, size).data) & (uint32_t)low_bits(8 * size);
    }
    if (cursor->problem) /* zeros for ever */
        *runs = (Runs){*cursor, .left = SIZE_MAX};
}

/* How many of `count` numbers the current run has, which is one at least. */
static ALWAYS_INLINE size_t run_share(Runs *runs, size_t count)
{
    while (!runs->left)
        start_run(runs);
    return MIN(count, runs->left);
}

static void advance(Runs *runs, size_t count)
{
    runs->left -= count;
    runs->done += count;
}

FOR_EACH_VECTOR_WIDTH uint32_t runs_read(Runs *runs, uint32_t *to, size_t count)
{
    uint32_t most = 0;
    for (size_t share; count; count -= share, to += share) {
        share = run_share(runs, count);
        uint32_t value = runs->packed ? unpack(runs, to, share) : runs->value;
        for (size_t i = 0, repeats = runs->packed ? 0 : share; i < repeats; i++)
            to[i] = value;
        most = MAX(most, value);
        advance(runs, share);
    }
    return most;
}

FOR_EACH_VECTOR_WIDTH uint32_t runs_read_bytes(Runs *runs, uint8_t *to, size_t count)
{
    uint32_t most = 0, wide[512];
    for (size_t share; count; count -= share, to += share) {
        share = run_share(runs, count);
        uint32_t value = runs->value;
        if (runs->packed) {
            value = unpack(runs, wide, share = MIN(share, LENGTH(wide)));
            for (size_t i = 0; i < share; i++)
                to[i] = (uint8_t)wide[i];
        } else {
            memset(to, (int)value, share);
        }
        most = MAX(most, value);
        advance(runs, share);
    }
    return most;
}

void runs_skip(Runs *runs, size_t count)
{
    for (size_t share; count; count -= share)
        advance(runs, share = run_share(runs, count));
}

/* ---- Writing. `size` is that of a number in memory, 1 or 4. ---- */

static ALWAYS_INLINE uint32_t number_at(const char *numbers, size_t size, size_t index)
{
    return size == 1 ? (uint8_t)numbers[index] : load32(numbers + 4 * index);
}

static ALWAYS_INLINE void pack(const char *numbers, size_t size, size_t count, unsigned width,
                               Buffer *out)
{
    size_t total = divide_up(count, GROUP) * width;
    char *to = memset(buffer_reserve(out, total), 0, total);
    uint64_t bits = 0;
    for (size_t i = 0, filled = 0; i < count; i++) {
        bits |= (uint64_t)number_at(numbers, size, i) << filled;
        store64(to, bits);
        filled += width;
        to += filled / 8;
        bits >>= filled & ~7U;
        filled %= 8;
    }
    out->size += total;
}

static ALWAYS_INLINE size_t repeat_length(const char *numbers, size_t size, size_t count)
{
    size_t bytes = (count - 1) * size, same = 0;
    while (same + 8 <= bytes && load64(numbers + same) == load64(numbers + same + size))
        same += 8;
    return same / size + 1;
}

/* A packed run is whole groups, so a repeat is looked for only where a group would start. */
static ALWAYS_INLINE void write_runs(const char *numbers, size_t size, size_t count, unsigned width,
                                     Buffer *out)
{
    while (count) {
        size_t mixed = 0, repeats = 0;
        while (mixed < count && (repeats = repeat_length(numbers + mixed * size, size,
                                                         count - mixed)) < SHORTEST_REPEAT) {
            mixed = MIN(mixed + GROUP, count);
            repeats = 0;
        }
        if (mixed) {
            varint_write(out, divide_up(mixed, GROUP) << 1 | 1);
            pack(numbers, size, mixed, width, out);
        }
        if (repeats) {
            uint32_t value = number_at(numbers, size, mixed);
            while (mixed + repeats < count && number_at(numbers, size, mixed + repeats) == value)
                repeats++;
            varint_write(out, repeats << 1);
            buffer_add(out, &value, divide_up(width, 8));
        }
        numbers += (mixed + repeats) * size;
        count -= mixed + repeats;
    }
}

void runs_write(const uint32_t *numbers, size_t count, unsigned width, Buffer *out)
{
    write_runs((const char *)numbers, sizeof *numbers, count, width, out);
}

void runs_write_bytes(const uint8_t *numbers, size_t count, unsigned width, Buffer *out)
{
    write_runs((const char *)numbers, 1, count, width, out);
}

void bits_write(const uint8_t *flags, size_t count, Buffer *out)
{
    pack((const char *)flags, 1, count, 1, out);
}
