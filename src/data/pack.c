/* A part starts with 0 for null, or its size plus one, or LONG_PART and four bytes of size. A
 * tuple, bag or map starts with its number of fields, tuples or entries; a map that is still text,
 * with IS_TEXT; a ragged tuple, with IS_RAGGED and the number of fields that it shows. */
#include "data/pack.h"

#include "data/nested.h"
#include "data/wire.h"

enum { LONG_PART = 255, MOST_HEADER_BYTES = 5 };
#define IS_TEXT UINT32_MAX
#define IS_RAGGED (UINT32_C(1) << 31)

static bool needs_wire(Kind kind)
{
    return kind == KIND_ANY || kind == KIND_BIGINTEGER || kind == KIND_BIGDECIMAL;
}

static ALWAYS_INLINE char *write_part(char *to, const Vector *parts, size_t row)
{
    Str part = parts->texts[row];
    if (LIKELY(part.size + 1 < LONG_PART)) {
        *to++ = (char)(part.size + parts->valid[row]);
    } else {
        *to = (char)LONG_PART;
        store32(to + 1, (uint32_t)part.size);
        to += MOST_HEADER_BYTES;
    }
    return copy_padded(to, part.data, part.size);
}

static ALWAYS_INLINE const char *read_part(const char *from, const Vector *parts, size_t row)
{
    size_t first = (uint8_t)*from++, size = first - (first > 0);
    if (UNLIKELY(first == LONG_PART)) {
        size = load32(from);
        from += sizeof(uint32_t);
    }
    parts->texts[row] = (Str){from, size};
    parts->valid[row] = first > 0;
    return from + size;
}

static void pack_children(Arena *arena, const Vector *vector, Vector *packed)
{
    bool is_list = vector->kind != KIND_TUPLE && !vector->unparsed_values;
    vector = is_list ? list_compact(arena, (Vector *)vector) : vector;
    size_t width = vector->unparsed_values ? 1 : vector->child_count,
           size = vector->count * sizeof(uint32_t) + PADDING;
    const Vector **parts = NEW_ARRAY(arena, const Vector *, width);
    for (size_t i = 0; i < width; i++) {
        parts[i] = vector->unparsed_values ? vector
                   : vector->children[i]   ? vector_pack(arena, vector->children[i])
                                         : vector_nulls(arena, type_of(KIND_BYTES), vector->count);
        for (size_t row = 0; row < parts[i]->count; row++)
            size += MOST_HEADER_BYTES + parts[i]->texts[row].size;
    }
    char *to = arena_allocate(arena, size);
    for (size_t row = 0; row < vector->count; row++) {
        Range range = is_list ? vector->ranges[row] : (Range){(uint32_t)row, 1};
        char *start = to;
        /* A tuple gives its width, since it may stand for an open one. */
        store32(to, is_list                   ? range.size
                    : vector->unparsed_values ? IS_TEXT
                    : vector->is_ragged       ? IS_RAGGED | vector->widths[row]
                                              : (uint32_t)width);
        to += sizeof(uint32_t);
        for (size_t item = range.start; item < range.start + range.size; item++)
            for (size_t i = 0; i < width; i++)
                to = write_part(to, parts[i], item);
        packed->texts[row] = str_between(start, vector->valid[row] ? to : start);
    }
}

Vector *vector_pack(Arena *arena, const Vector *vector)
{
    if (kind_is_text(vector->kind))
        return (Vector *)vector;
    if (needs_wire(vector->kind))
        return wire_pack(arena, vector);
    Vector *packed = vector_new(arena, KIND_BYTES, vector->count);
    packed->valid = vector->valid;
    if (kind_is_complex(vector->kind)) {
        pack_children(arena, vector, packed);
        return packed;
    }
    size_t width = kind_width(vector->kind);
    for (size_t i = 0; i < vector->count; i++)
        packed->texts[i] = (Str){(const char *)vector->data + i * width, width * vector->valid[i]};
    return packed;
}

static uint32_t count_of(const Vector *packed, size_t row)
{
    return packed->valid[row] ? load32(packed->texts[row].data) : 0;
}

static Vector *unpack_tuples(Arena *arena, const Vector *packed, const Type *type)
{
    Vector *tuples = vector_tuple(arena, NULL, type->field_count, packed->count);
    const char **cursors = NEW_ARRAY(arena, const char *, packed->count);
    tuples->valid = packed->valid;
    uint32_t flags = 0, *widths = NEW_ARRAY(arena, uint32_t, packed->count);
    for (size_t i = 0; i < packed->count; i++) {
        cursors[i] = packed->texts[i].data + sizeof(uint32_t);
        flags |= count_of(packed, i);
        widths[i] = count_of(packed, i) & ~IS_RAGGED;
    }
    if ((tuples->is_ragged = flags & IS_RAGGED))
        tuples->widths = widths;
    for (size_t field = 0; field < type->field_count; field++) {
        Vector *parts = vector_new(arena, KIND_BYTES, packed->count);
        for (size_t i = 0; i < packed->count; i++)
            cursors[i] = read_part(packed->valid[i] ? cursors[i] : str_padding, parts, i);
        tuples->children[field] = vector_unpack(arena, parts, type->fields[field].type);
    }
    return tuples;
}

static Vector *unpack_lists(Arena *arena, const Vector *packed, const Type *type)
{
    Vector *lists = vector_new(arena, type->kind, packed->count), **parts = lists->children;
    size_t width = lists->child_count, total = 0;
    lists->valid = packed->valid;
    for (size_t i = 0; i < packed->count; total += lists->ranges[i++].size)
        lists->ranges[i] = (Range){(uint32_t)total, count_of(packed, i) & ~IS_RAGGED};
    for (size_t i = 0; i < width; i++)
        parts[i] = vector_new(arena, KIND_CHARARRAY, total);
    for (size_t row = 0, item = 0; row < packed->count; row++) {
        const char *from = packed->texts[row].data + sizeof(uint32_t);
        for (size_t end = item + lists->ranges[row].size; item < end; item++)
            for (size_t i = 0; i < width; i++)
                from = read_part(from, parts[i], item);
    }
    parts[width - 1] = vector_unpack(arena, parts[width - 1], type->element);
    return lists;
}

/* Rows from several batches meet here, so some maps may be text and others not. */
static Vector *unpack_maps(Arena *arena, const Vector *packed, const Type *type)
{
    size_t count = packed->count, text_count = 0, parsed_count = 0;
    Vector *texts = vector_new(arena, KIND_BYTES, count), *parsed = CLONE(arena, packed);
    uint32_t *sources = NEW_ARRAY(arena, uint32_t, count);
    parsed->valid = NEW_ARRAY(arena, uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        bool is_text = count_of(packed, i) == IS_TEXT;
        read_part(is_text ? packed->texts[i].data + sizeof(uint32_t) : str_padding, texts, i);
        parsed_count += parsed->valid[i] = packed->valid[i] && !is_text;
        text_count += is_text;
        sources[i] = (uint32_t)(is_text ? i : count + i);
    }
    if (!text_count)
        return unpack_lists(arena, packed, type);
    texts->kind = KIND_MAP;
    texts->unparsed_values = type->element->kind;
    if (!parsed_count)
        return texts;
    return vector_take(
        arena, vector_concat(arena, (Vector *[]){texts, unpack_lists(arena, parsed, type)}, 2),
        sources, count);
}

Vector *vector_unpack(Arena *arena, const Vector *packed, const Type *type)
{
    if (needs_wire(type->kind))
        return wire_unpack(arena, packed, type);
    if (kind_is_complex(type->kind))
        return (type->kind == KIND_TUPLE ? unpack_tuples
                : type->kind == KIND_MAP ? unpack_maps
                                         : unpack_lists)(arena, packed, type);
    Vector *vector = CLONE(arena, packed);
    vector->kind = type->kind;
    if (kind_is_text(type->kind))
        return vector;
    size_t width = kind_width(type->kind);
    char *to = vector->data = arena_allocate(arena, packed->count * width + sizeof(Str));
    for (size_t i = 0; i < packed->count;
         i++) /* Each copy is as wide as any slot, and the next overwrites the rest. */
        memcpy(to + i * width, packed->valid[i] ? packed->texts[i].data : str_padding, sizeof(Str));
    return vector;
}
