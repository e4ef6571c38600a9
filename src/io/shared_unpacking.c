/* Each round cuts a few parts off the packed bytes, decompresses them at the same time, and hands
 * them out in order.
 *
 * A cut is a guess: it goes where the bytes look like the start of a bzip2 block, or like the start
 * of the file. But a part that starts at a true cut and decompresses to its very end proves the
 * next cut true. So a round ends at the first part that fails, which is then tried once more with a
 * later cut. Where that fails too, or there is nothing to cut at, one thread reads the rest in the
 * usual way, and finds any damage. */
#include "io/shared_unpacking.h"

#include "base/pool.h"
#include "io/bzip2_blocks.h"

enum {
    PARTS_PER_THREAD = 6,
    READ_BYTES = 256 << 10,
    LEAST_PART_BYTES = 128 << 10,
    MOST_PART_BYTES = 4 << 20,
    MOST_PLAIN_BYTES = 64 << 20,  /* of a round's first part, and more than any bzip2 block holds */
    USUAL_PLAIN_BYTES = 16 << 20, /* of the others */
    MARK_BYTES = 4,
};

typedef struct {
    size_t start, end; /* in bits */
    Buffer wrapped, plain;
    bool is_sound;
} THREAD_ALIGNED Part;

typedef struct {
    Stream stream, rest; /* the second gives the packed bytes from `next` on */
    Stream *inner;
    const Codec *codec;
    bool is_bzip2, has_started;
    bool has_ended,
        is_done; /* the packed bytes have all been read; the last bzip2 stream has ended */
    char mark[MARK_BYTES];
    Buffer packed;
    uint64_t dropped_bytes; /* before `packed` */
    size_t next;            /* the bit after the parts that have been handed out */
    uint32_t checksum;      /* of the bzip2 stream so far */
    Arena arena;
    Pool *pool;
    Part *parts;
    size_t part_count, most_parts, given_count;
    Str ready;      /* of the last part that was handed out */
    Stream *serial; /* once it has taken over */
} Unpacker;

/* ---- Cutting ---- */

static bool read_more(Unpacker *unpacker, Error *error)
{
    size_t size = READ_BYTES;
    if (!stream_fill(unpacker->inner, buffer_reserve(&unpacker->packed, size), &size, error))
        return false;
    unpacker->packed.size += size;
    unpacker->has_ended = size < READ_BYTES;
    return true;
}

/* The end of a bzip2 stream is a part without data, and takes in the head of the next. */
static size_t find_cut_after_stream(const Unpacker *unpacker, size_t start)
{
    Str packed = buffer_str(&unpacker->packed);
    size_t end = divide_up(start + BZIP2_MARKED_BITS, 8);
    if (end == packed.size && unpacker->has_ended)
        return 8 * end;
    return end < packed.size && bzip2_starts_stream(str_from(packed, end))
               ? 8 * end + BZIP2_HEAD_BITS
               : SIZE_MAX;
}

/* At `from` or later, among the bytes that have been read; or SIZE_MAX. */
static size_t find_cut(const Unpacker *unpacker, size_t start, size_t from)
{
    Str packed = buffer_str(&unpacker->packed);
    if (unpacker->is_bzip2)
        return bzip2_is_block(packed, start) ? bzip2_find_marker(packed, from)
               : bzip2_is_end(packed, start) ? find_cut_after_stream(unpacker, start)
                                             : SIZE_MAX;
    Str rest = str_from(packed, MIN(divide_up(from, 8), packed.size));
    const char *found = memmem(rest.data, rest.size, unpacker->mark, MARK_BYTES);
    return found                 ? 8 * (size_t)(found - packed.data)
           : unpacker->has_ended ? 8 * packed.size
                                 : SIZE_MAX;
}

/* Sets `*end` to SIZE_MAX if no cut is near. */
static bool cut_part(Unpacker *unpacker, size_t start, size_t from, size_t *end, Error *error)
{
    enum { OVERLAP_BITS = 64 };
    while ((*end = find_cut(unpacker, start, from)) == SIZE_MAX && !unpacker->has_ended &&
           unpacker->packed.size - start / 8 < MOST_PART_BYTES) {
        from = MAX(from + OVERLAP_BITS, 8 * unpacker->packed.size) - OVERLAP_BITS;
        if (!read_more(unpacker, error))
            return false;
    }
    return true;
}

static bool cut_parts(Unpacker *unpacker, Error *error)
{
    size_t least = unpacker->is_bzip2 ? BZIP2_MARKED_BITS : 8 * LEAST_PART_BYTES;
    size_t start = unpacker->next, end;
    for (; unpacker->part_count < unpacker->most_parts; start = end) {
        if (!cut_part(unpacker, start, start + least, &end, error))
            return false;
        if (end == SIZE_MAX || end == start)
            break;
        Part *part = &unpacker->parts[unpacker->part_count++];
        part->start = start;
        part->end = end;
    }
    return true;
}

/* ---- Rounds ---- */

static void unpack_part(void *state, size_t index, size_t thread)
{
    const Unpacker *unpacker = state;
    Part *part = &unpacker->parts[index];
    Str packed = buffer_str(&unpacker->packed);
    part->wrapped.size = part->plain.size = 0;
    part->is_sound = unpacker->is_bzip2 && bzip2_is_end(packed, part->start);
    if (part->is_sound)
        return;
    if (unpacker->is_bzip2)
        bzip2_wrap_block(packed, part->start, part->end, &part->wrapped);
    packed = unpacker->is_bzip2
                 ? buffer_str(&part->wrapped)
                 : str_between(packed.data + part->start / 8, packed.data + part->end / 8);
    part->is_sound = codec_unpack(unpacker->codec, packed,
                                  index ? USUAL_PLAIN_BYTES : MOST_PLAIN_BYTES, &part->plain);
}

static bool start_file(Unpacker *unpacker, Error *error)
{
    unpacker->has_started = true;
    if (!read_more(unpacker, error))
        return false;
    memcpy(unpacker->mark, unpacker->packed.data, MARK_BYTES);
    unpacker->is_bzip2 =
        codec_is_bzip2(unpacker->codec) && bzip2_starts_stream(buffer_str(&unpacker->packed));
    unpacker->next = unpacker->is_bzip2 ? BZIP2_HEAD_BITS : 0;
    return true;
}

/* Leaves no parts if the first of them is not sound. */
static bool run_round(Unpacker *unpacker, Error *error)
{
    Buffer *packed = &unpacker->packed;
    size_t dropped = unpacker->next / 8;
    memmove(packed->data, packed->data + dropped, packed->size -= dropped);
    unpacker->dropped_bytes += dropped;
    unpacker->next %= 8;
    unpacker->part_count = unpacker->given_count = 0;
    if (!cut_parts(unpacker, error))
        return false;
    pool_run(unpacker->pool, unpacker->part_count, unpack_part, unpacker);
    Part *first = unpacker->parts;
    if (!unpacker->part_count || first->is_sound)
        return true;
    if (!cut_part(unpacker, first->start, first->end + 1, &first->end, error))
        return false;
    if (first->end != SIZE_MAX)
        unpack_part(unpacker, 0, 0);
    unpacker->part_count = first->is_sound;
    return true;
}

/* A bzip2 stream cannot be taken up in its middle, and no block is too large to be a part. */
static bool hand_over(Unpacker *unpacker, Error *error)
{
    uint64_t offset = unpacker->dropped_bytes;
    if (unpacker->is_bzip2) {
        Str packed = buffer_str(&unpacker->packed);
        bool is_cut =
            unpacker->has_ended && (bzip2_is_block(packed, unpacker->next)
                                        ? bzip2_find_marker(packed, unpacker->next + 1) == SIZE_MAX
                                        : 8 * packed.size < unpacker->next + BZIP2_MARKED_BITS);
        return codec_fail(unpacker->codec, unpacker->stream.name,
                          offset + (is_cut ? packed.size : 0), is_cut, error);
    }
    unpacker->serial = codec_decompress_from(unpacker->codec, &unpacker->rest, offset);
    return true;
}

static bool give_part(Unpacker *unpacker, Error *error)
{
    const Part *part = &unpacker->parts[unpacker->given_count++];
    unpacker->next = part->end;
    unpacker->ready = buffer_str(&part->plain);
    if (!unpacker->is_bzip2)
        return true;
    Str packed = buffer_str(&unpacker->packed);
    uint32_t before = unpacker->checksum, stated = bzip2_checksum(packed, part->start);
    bool is_end = bzip2_is_end(packed, part->start);
    unpacker->is_done = is_end && part->end - part->start < BZIP2_MARKED_BITS + BZIP2_HEAD_BITS;
    unpacker->checksum = is_end ? 0 : (before << 1 | before >> 31) ^ stated;
    return !is_end || before == stated ||
           codec_fail(unpacker->codec, unpacker->stream.name,
                      unpacker->dropped_bytes + part->start / 8, false, error);
}

static bool read_unpacked(Stream *stream, char *to, size_t *size, Error *error)
{
    Unpacker *unpacker = (Unpacker *)stream;
    if (!unpacker->has_started && !start_file(unpacker, error))
        return false;
    while (!unpacker->ready.size && !unpacker->serial && !unpacker->is_done) {
        if (unpacker->given_count < unpacker->part_count &&
            unpacker->parts[unpacker->given_count].is_sound) {
            if (!give_part(unpacker, error))
                return false;
        } else if (!run_round(unpacker, error) ||
                   (!unpacker->part_count && !hand_over(unpacker, error))) {
            return false;
        }
    }
    if (unpacker->serial)
        return unpacker->serial->read(unpacker->serial, to, size, error);
    memcpy(to, unpacker->ready.data, *size = MIN(*size, unpacker->ready.size));
    unpacker->ready = str_from(unpacker->ready, *size);
    return true;
}

/* ---- The two streams ---- */

static bool read_rest(Stream *stream, char *to, size_t *size, Error *error)
{
    Unpacker *unpacker = (Unpacker *)((char *)stream - offsetof(Unpacker, rest));
    Str held = str_from(buffer_str(&unpacker->packed), unpacker->next / 8);
    if (!held.size)
        return unpacker->inner->read(unpacker->inner, to, size, error);
    memcpy(to, held.data, *size = MIN(*size, held.size));
    unpacker->next += 8 * *size;
    return true;
}

static void close_rest(Stream *stream) {}

static void close_unpacker(Stream *stream)
{
    Unpacker *unpacker = (Unpacker *)stream;
    for (size_t i = 0; i < unpacker->most_parts; i++) {
        buffer_free(&unpacker->parts[i].wrapped);
        buffer_free(&unpacker->parts[i].plain);
    }
    stream_close(unpacker->serial);
    stream_close(unpacker->inner);
    pool_free(unpacker->pool);
    buffer_free(&unpacker->packed);
    arena_free(&unpacker->arena);
    memory_free(NULL, unpacker, sizeof *unpacker);
}

Stream *codec_decompress_shared(const Codec *codec, Stream *inner, size_t threads)
{
    Unpacker *unpacker = memory_allocate(NULL, sizeof *unpacker);
    *unpacker = (Unpacker){{inner->name, read_unpacked, close_unpacker},
                           {inner->name, read_rest, close_rest},
                           inner,
                           codec,
                           .pool = pool_new(threads),
                           .most_parts = PARTS_PER_THREAD * threads,
                           .ready = STR_EMPTY};
    unpacker->parts = NEW_ZEROS(&unpacker->arena, Part, unpacker->most_parts);
    return &unpacker->stream;
}
