/* After the plain size come elements. The low two bits of an element's first byte, its tag, say
 * whether it is a literal or copies earlier output, from a distance of one, two or four bytes. */
#include "io/snappy_read.h"

enum { LITERAL, COPY_1, COPY_2, COPY_4, BEST_RATIO = 22 /* 64 bytes from 3 */, SHORT = 16 };

typedef struct {
    const uint8_t *from, *from_end;
    char *to, *to_start, *to_end;
} Places;

static ALWAYS_INLINE size_t length_of(size_t tag)
{
    return (tag & 3) == COPY_1 ? (tag >> 2 & 7) + 4 : (tag >> 2) + 1;
}

static bool take_literal(Places *at, size_t length)
{
    enum { LONGEST_IN_TAG = 60 };
    if (length > LONGEST_IN_TAG) {
        size_t size = length - LONGEST_IN_TAG;
        length = (load32(at->from) & low_bits(8 * size)) + 1;
        at->from += size;
    }
    if ((ptrdiff_t)length > MIN(at->from_end - at->from, at->to_end - at->to))
        return false;
    at->to = copy_padded(at->to, (const char *)at->from, length);
    at->from += length;
    return true;
}

/* A copy may run into itself, and then repeats its start. */
static bool take_any(Places *at)
{
    size_t tag = *at->from++, kind = tag & 3, length = length_of(tag);
    if (kind == LITERAL)
        return take_literal(at, length);
    size_t size = kind == COPY_4 ? 4 : kind;
    size_t distance =
        (load32(at->from) & low_bits(8 * size)) | (kind == COPY_1 ? tag >> 5 << 8 : 0);
    if (distance - 1 >= (size_t)(at->to - at->to_start) || (ptrdiff_t)length > at->to_end - at->to)
        return false;
    for (size_t done = 0; done < length; done += distance + done)
        copy_padded(at->to + done, at->to - distance, MIN(distance + done, length - done));
    at->from += size;
    at->to += length;
    return true;
}

/* What a tag says. A literal passes for a copy from just far enough, and an element that is not
 * short for one from too near. */
typedef struct {
    _Alignas(8) uint16_t length;
    uint16_t distance_mask, distance_high;
} Shape;

static Shape shape_of(size_t tag)
{
    size_t kind = tag & 3;
    uint16_t length = (uint16_t)length_of(tag);
    if (kind == COPY_4 || length > SHORT)
        return (Shape){length};
    return (Shape){length, (uint16_t)low_bits(8 * kind),
                   (uint16_t)(kind == LITERAL  ? length
                              : kind == COPY_1 ? tag >> 5 << 8
                                               : 0)};
}

/* Compilers would make a branch of this. */
static ALWAYS_INLINE size_t by_kind(size_t kind, size_t for_literal, size_t for_copy)
{
#ifdef __x86_64__
    __asm__("test %1, %1; cmovz %2, %0" : "+r"(for_copy) : "r"(kind), "r"(for_literal) : "cc");
    return for_copy;
#else
    return kind == LITERAL ? for_literal : for_copy;
#endif
}

/* Most elements are short, and their kinds come in no order that a processor could predict; so they
 * share one path, which may write into the padding. Each waits for its tag, which is therefore
 * loaded from both places where it may be. */
static ALWAYS_INLINE void take_short_ones(Places *at, const Shape *shapes)
{
    const uint8_t *from = at->from, *from_end = at->from_end;
    char *to = at->to, *to_start = at->to_start, *to_end = at->to_end;
    for (size_t tag = *from; from < from_end && to < to_end;) {
        const Shape *shape = &shapes[tag];
        size_t kind = tag & 3, high = tag >> 2, length = shape->length;
        size_t distance = (load32(from + 1) & shape->distance_mask) | shape->distance_high;
        if (UNLIKELY(distance < length || distance > (size_t)(to - to_start)))
            break;
        const char *const sources[] = {(const char *)from + 1, to - distance};
        tag = by_kind(kind, from[2 + high], from[1 + kind]);
        from += by_kind(kind, 2 + high, 1 + kind);
        memmove(to, sources[kind != LITERAL], SHORT);
        to += length;
    }
    at->from = from;
    at->to = to;
}

FOR_EACH_VECTOR_WIDTH bool snappy_unpack(Str packed, size_t most, Buffer *out)
{
    Places at = {(const uint8_t *)packed.data, (const uint8_t *)str_end(packed)};
    size_t size = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
        if (at.from == at.from_end || shift > 28)
            return false;
        size |= (size_t)((byte = *at.from++) & 0x7f) << shift;
    }
    if (size > MIN(most, BEST_RATIO * packed.size))
        return false;
    at.to = at.to_start = buffer_reserve(out, size);
    Shape shapes[256];
    for (size_t tag = 0; tag < LENGTH(shapes); tag++)
        shapes[tag] = shape_of(tag);
    at.to_end = at.to + size;
    for (take_short_ones(&at, shapes); at.from < at.from_end; take_short_ones(&at, shapes))
        if (!take_any(&at))
            return false;
    if (at.from != at.from_end || at.to != at.to_end)
        return false;
    out->size += size;
    return true;
}
