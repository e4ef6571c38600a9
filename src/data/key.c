/* A key is its parts one after another, with all bytes of a descending part inverted.
 *
 *   fixed width   1 and the value, big-endian, with the sign flipped; null is 0, the tag and zeros
 *   text          the bytes, with 0 as 1 1 and 1 as 1 2, and then 0; empty text is 1 0; null is 0,
 * tag the last part, if it is ascending text, needs no end: it is the text itself, so a key of one
 *                 text is never copied; 0 255 comes before text that is empty or starts with 0
 *   anything else its rank among the kinds, and then as write_value() says; null is 0, tag */
#include "data/key.h"

#include "base/simd.h"
#include "data/value.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MASK(bytes)                                                                                \
    ((bytes) >= 8 ? UINT64_MAX : (bytes) <= 0 ? 0 : ((uint64_t)1 << 8 * ((bytes)&7)) - 1)
#define MASKS(n)                                                                                   \
    {                                                                                              \
        MASK(n), MASK((n)-8)                                                                       \
    }
const uint64_t key_masks[KEY_INLINE_BYTES + 1][2] = {
    MASKS(0), MASKS(1), MASKS(2),  MASKS(3),  MASKS(4),  MASKS(5),  MASKS(6),  MASKS(7),
    MASKS(8), MASKS(9), MASKS(10), MASKS(11), MASKS(12), MASKS(13), MASKS(14), MASKS(15),
};

enum { ROW_SLACK = 32 /* what copy_padded() may spill */ };
static const uint64_t sign_bit = (uint64_t)1 << 63;

Str key_sort_bytes(const void *key) { return key_bytes(key); }

SortSpread keys_spread(const Key *keys, size_t count)
{
    SortSpread spread = {0};
    for (size_t i = 0; i < count; i++)
        spread = sort_spread_join(spread, sort_spread_of(sort_head(key_bytes(&keys[i]))));
    return spread;
}

SortItem *keys_as_items(Arena *arena, const Key *keys, size_t count, SortPlan *plan)
{
    SortItem *items = NEW_ARRAY(arena, SortItem, 2 * count);
    SortPlan chosen = *plan = sort_plan(keys_spread(keys, count));
    for (size_t i = 0; i < count; i++)
        items[i] = (SortItem){sort_word_by_plan(&chosen, sort_head(key_bytes(&keys[i]))), &keys[i]};
    return items;
}

/* The bytes after the first; 0 for a kind of no fixed width. */
static size_t fixed_width(Kind kind)
{
    return kind == KIND_DATETIME                         ? sizeof(int64_t)
           : kind >= KIND_BOOLEAN && kind <= KIND_DOUBLE ? kind_width(kind)
                                                         : 0;
}

/* The order of a value, in the top bytes of a word. */
static ALWAYS_INLINE uint64_t fixed_order(Kind kind, const void *data, size_t row)
{
    switch (kind) {
    case KIND_BOOLEAN: return (uint64_t)((const uint8_t *)data)[row] << 56;
    case KIND_INT: return (uint64_t)((const uint32_t *)data)[row] << 32 ^ sign_bit;
    case KIND_LONG: return ((const uint64_t *)data)[row] ^ sign_bit;
    case KIND_DOUBLE: return double_order(((const double *)data)[row]);
    case KIND_DATETIME: return (uint64_t)((const DateTime *)data)[row].millis ^ sign_bit;
    default: {
        float value = ((const float *)data)[row];
        uint32_t bits = value == value ? load32(&value) : 0x7fc00000;
        return (uint64_t)(bits ^ ((uint32_t)((int32_t)bits >> 31) | 1U << 31)) << 32;
    }
    }
}

static char *write_escaped(char *to, Str text)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte <= 1)
            *to++ = 1;
        *to++ = (char)(byte + (byte <= 1));
    }
    return to;
}

static ALWAYS_INLINE bool needs_escapes(Str text)
{
    size_t at = 0;
    do {
        unsigned hits =
            simd_mask(simd_equal(_mm_and_si128(simd_load(text.data + at), _mm_set1_epi8(~1)), 0));
        if (hits)
            return at + lowest_bit(hits) < text.size;
        at += 16;
    } while (at < text.size);
    return false;
}

/* Needs room for twice the text, 2 bytes and the slack. */
static ALWAYS_INLINE char *write_text(char *to, Str text)
{
    if (UNLIKELY(!text.size))
        *to++ = 1;
    to = UNLIKELY(needs_escapes(text)) ? write_escaped(to, text)
                                       : copy_padded(to, text.data, text.size);
    *to = 0;
    return to + 1;
}

static ALWAYS_INLINE bool last_text_needs_prefix(Str text) { return !text.size || !text.data[0]; }

static void invert(char *start, const char *end)
{
    for (; start < end; start++)
        *start = (char)~*start;
}

/* ---- Values of any kind ---- */

static void add_word(Buffer *out, uint64_t word, size_t width)
{
    store64(buffer_reserve(out, 8), __builtin_bswap64(word));
    out->size += width;
}

/* The sign, then the exponent, and the digits without trailing zeros; inverted if negative. */
static void write_decimal(Arena *arena, Buffer *out, Decimal x)
{
    int sign = decimal_sign(x);
    buffer_add_byte(out, 1 + sign);
    if (!sign)
        return;
    size_t start = out->size;
    Str digits = decimal_digits(arena, x);
    add_word(out, (uint64_t)((int64_t)digits.size - x.scale) << 32 ^ sign_bit, 4);
    while (digits.data[digits.size - 1] == '0')
        digits.size--;
    buffer_add_str(out, digits);
    buffer_add_byte(out, 0);
    if (sign < 0)
        invert(out->data + start, out->data + out->size);
}

static void write_value(Arena *arena, Buffer *out, Value value, uint8_t null_tag);

/* Bags and maps have no order of their own, so their items are sorted. */
static void write_sorted(Arena *arena, Buffer *out, Value list, size_t width)
{
    size_t count = list.count / width, start = out->size;
    Key *keys = NEW_ARRAY(arena, Key, count);
    SortItem *items = NEW_ARRAY(arena, SortItem, 2 * count);
    for (size_t i = 0; i < count; i++, out->size = start) {
        for (size_t j = 0; j < width; j++)
            write_value(arena, out, list.items[i * width + j], 0);
        keys[i] = key_of_bytes(str_copy(arena, str_from(buffer_str(out), start)));
        items[i] = (SortItem){sort_word(key_bytes(&keys[i]), 0), &keys[i]};
    }
    sort_items(items, items + count, count, key_sort_bytes);
    for (size_t i = 0; i < count; i++)
        buffer_add_str(out, key_bytes(items[i].ref));
}

/* A tuple, bag or map starts with its size. Bytes and chararrays rank as one kind. */
static void write_value(Arena *arena, Buffer *out, Value value, uint8_t null_tag)
{
    Kind kind = value.kind;
    buffer_add_byte(out, kind == KIND_BYTES ? KIND_CHARARRAY : (int)kind);
    if (kind == KIND_NULL) {
        buffer_add_byte(out, null_tag);
    } else if (fixed_width(kind)) {
        add_word(out, fixed_order(kind, &value.text, 0), fixed_width(kind));
    } else if (kind_is_text(kind)) {
        char *end = write_text(buffer_reserve(out, 2 * value.text.size + 2), value.text);
        out->size = (size_t)(end - out->data);
    } else if (!kind_is_complex(kind)) {
        write_decimal(arena, out, value.decimal);
    } else {
        add_word(out, (uint64_t)value.count << 32, 4);
        for (size_t i = 0; kind == KIND_TUPLE && i < value.count; i++)
            write_value(arena, out, value.items[i], null_tag);
        if (kind != KIND_TUPLE)
            write_sorted(arena, out, value, kind == KIND_MAP ? 2 : 1);
    }
}

int value_compare(Arena *arena, Value a, Value b)
{
    Buffer both = {0};
    write_value(arena, &both, a, 0);
    size_t split = both.size;
    write_value(arena, &both, b, 0);
    int order = str_compare((Str){both.data, split}, str_from(buffer_str(&both), split));
    buffer_free(&both);
    return order;
}

static Str *encode_values(Arena *arena, const Vector *vector, uint8_t null_tag)
{
    const Value *values = vector_values(arena, vector);
    Str *encoded = NEW_ARRAY(arena, Str, vector->count);
    Buffer all = {0};
    for (size_t i = 0; i < vector->count; i++) {
        size_t start = all.size;
        write_value(arena, &all, values[i], null_tag);
        encoded[i].size = all.size - start;
    }
    const char *next = buffer_finish(&all, arena).data;
    for (size_t i = 0; i < vector->count; next += encoded[i++].size)
        encoded[i].data = next;
    return encoded;
}

/* ---- Columns ---- */

/* With `keys`, the part is the whole key; otherwise it is written at each cursor. */
static ALWAYS_INLINE void write_fixed_as(Kind kind, const Vector *part, uint8_t null_tag,
                                         uint64_t flip, char **cursors, Key *keys)
{
    const uint8_t *valid = part->valid;
    const void *data = part->data;
    size_t width = fixed_width(kind), count = part->count;
    flip &= key_masks[width][0];
    for (size_t i = 0; i < count; i++) {
        uint64_t order = __builtin_bswap64(fixed_order(kind, data, i));
        uint64_t bytes = (valid[i] ? order : null_tag) ^ flip;
        uint8_t first = valid[i] ^ (uint8_t)flip;
        if (keys) {
            keys[i] =
                (Key){.low = bytes << 8 | first, .high = bytes >> 56 | (uint64_t)(1 + width) << 56};
        } else {
            char *to = cursors[i];
            cursors[i] = to + 1 + width;
            *to = (char)first;
            store64(to + 1, bytes);
        }
    }
}

static ALWAYS_INLINE void write_fixed(const Vector *part, uint8_t null_tag, bool descending,
                                      char **cursors, Key *keys)
{
    uint64_t flip = descending ? UINT64_MAX : 0;
    switch (part->kind) {
    case KIND_BOOLEAN: write_fixed_as(KIND_BOOLEAN, part, null_tag, flip, cursors, keys); break;
    case KIND_INT: write_fixed_as(KIND_INT, part, null_tag, flip, cursors, keys); break;
    case KIND_LONG: write_fixed_as(KIND_LONG, part, null_tag, flip, cursors, keys); break;
    case KIND_FLOAT: write_fixed_as(KIND_FLOAT, part, null_tag, flip, cursors, keys); break;
    case KIND_DOUBLE: write_fixed_as(KIND_DOUBLE, part, null_tag, flip, cursors, keys); break;
    default: write_fixed_as(KIND_DATETIME, part, null_tag, flip, cursors, keys);
    }
}

static ALWAYS_INLINE char *write_text_row(char *to, Str text, bool valid, uint8_t null_tag,
                                          bool is_last)
{
    if (UNLIKELY(!valid || (is_last && last_text_needs_prefix(text)))) {
        *to++ = 0;
        *to++ = (char)(valid ? 0xff : null_tag);
        return copy_padded(to, text.data, text.size);
    }
    return is_last ? copy_padded(to, text.data, text.size) : write_text(to, text);
}

FOR_EACH_VECTOR_WIDTH static void write_texts(const Vector *part, uint8_t null_tag, bool descending,
                                              bool is_last, char **cursors)
{
    const Str *texts = part->texts;
    const uint8_t *valid = part->valid;
    for (size_t i = 0, count = part->count; i < count; i++) {
        char *start = cursors[i];
        cursors[i] = is_last ? write_text_row(start, texts[i], valid[i], null_tag, true)
                             : write_text_row(start, texts[i], valid[i], null_tag, false);
        if (descending)
            invert(start, cursors[i]);
    }
}

FOR_EACH_VECTOR_WIDTH static void encode_one_text(Arena *arena, const Vector *part,
                                                  uint8_t null_tag, Key *restrict keys)
{
    const Str *texts = part->texts;
    for (size_t i = 0, count = part->count; i < count; i++) {
        Str text = texts[i];
        if (UNLIKELY(last_text_needs_prefix(text))) {
            char *copy = arena_allocate(arena, text.size + 2 + ROW_SLACK);
            text = str_between(copy, write_text_row(copy, text, part->valid[i], null_tag, true));
        }
        keys[i] = key_of_bytes(text);
    }
}

/* Gives each row room for its key, so that the parts can be written column by column. */
static char **make_room(Arena *arena, const Str *const *texts, size_t part_count, size_t count)
{
    size_t *sizes = NEW_ZEROS(arena, size_t, count),
           least = ROW_SLACK + part_count * (1 + sizeof(uint64_t)), total = 0;
    for (size_t part = 0; part < part_count; part++)
        for (size_t i = 0; texts[part] && i < count; i++)
            sizes[i] += 2 * texts[part][i].size;
    for (size_t i = 0; i < count; i++)
        total += sizes[i] + least;
    char **starts = NEW_ARRAY(arena, char *, count), *next = arena_allocate(arena, total);
    for (size_t i = 0; i < count; next += sizes[i++] + least)
        starts[i] = next;
    return starts;
}

FOR_EACH_VECTOR_WIDTH Key *keys_encode(Arena *arena, Vector *const *parts, size_t part_count,
                                       size_t count, const bool *descending, uint8_t null_tag)
{
    Key *keys = NEW_ARRAY(arena, Key, count);
    bool ends_descending = descending && part_count && descending[part_count - 1];
    if (part_count == 1 && fixed_width(parts[0]->kind)) {
        write_fixed(parts[0], null_tag, ends_descending, NULL, keys);
        return keys;
    }
    if (part_count == 1 && kind_is_text(parts[0]->kind) && !ends_descending) {
        encode_one_text(arena, parts[0], null_tag, keys);
        return keys;
    }
    const Str **texts = NEW_ZEROS(arena, const Str *, part_count);
    for (size_t i = 0; i < part_count; i++)
        if (!fixed_width(parts[i]->kind))
            texts[i] = kind_is_text(parts[i]->kind) ? parts[i]->texts
                                                    : encode_values(arena, parts[i], null_tag);
    char **starts = make_room(arena, texts, part_count, count);
    char **cursors = arena_copy(arena, starts, count * sizeof *starts);
    for (size_t i = 0; i < part_count; i++) {
        bool down = descending && descending[i];
        if (!texts[i]) {
            write_fixed(parts[i], null_tag, down, cursors, NULL);
        } else if (kind_is_text(parts[i]->kind)) {
            write_texts(parts[i], null_tag, down, i + 1 == part_count && !down, cursors);
        } else {
            for (size_t row = 0; row < count; row++) {
                char *start = cursors[row];
                cursors[row] = copy_padded(start, texts[i][row].data, texts[i][row].size);
                if (down)
                    invert(start, cursors[row]);
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of_bytes(str_between(starts[i], cursors[i]));
    return keys;
}

static ALWAYS_INLINE uint64_t fold_product(uint64_t a, uint64_t b)
{
    UInt128 product = (UInt128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static ALWAYS_INLINE uint64_t hash_block(uint64_t low, uint64_t high, size_t block)
{
    static const uint64_t secrets[KEY_BLOCKS + 1] = {0x9fb21c651e98df25, 0xa0761d6478bd642f,
                                                     0xe7037ed1a0b428db, 0x8ebc6af09c88c6e3,
                                                     0x589965cc75374cc3};
    return fold_product(low ^ secrets[block], high ^ secrets[block + 1]);
}

static ALWAYS_INLINE uint64_t finish_hash(uint64_t sum)
{
    return fold_product(sum, 0x9e3779b97f4a7c15);
}

static uint64_t hash_long(const char *data, size_t size)
{
    if (size > KEY_BLOCKS * KEY_BLOCK_BYTES)
        return XXH3_64bits(data, size);
    uint64_t sum = size;
    for (size_t block = 0; block < KEY_BLOCKS; block++) {
        const char *start = data + key_block_start(block, size);
        sum += hash_block(load64(start), load64(start + 8), block);
    }
    return finish_hash(sum);
}

/* All keys are hashed as if they were short, and the long ones again: no branch can guess which. */
FOR_EACH_VECTOR_WIDTH uint64_t *keys_hash(Arena *arena, const Key *keys, size_t count)
{
    uint64_t *restrict hashes = NEW_ARRAY(arena, uint64_t, count), most = 0;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = finish_hash(hash_block(keys[i].low, keys[i].high, 0));
        most |= keys[i].high;
    }
    if (!key_is_long((Key){.high = most}))
        return hashes;
    uint32_t *restrict long_ones = NEW_ARRAY(arena, uint32_t, count);
    size_t long_count = 0;
    for (size_t i = 0; i < count; i++) {
        long_ones[long_count] = (uint32_t)i;
        long_count += key_is_long(keys[i]);
    }
    for (size_t i = 0; i < long_count; i++)
        hashes[long_ones[i]] =
            hash_long(keys[long_ones[i]].data, (uint32_t)keys[long_ones[i]].high);
    return hashes;
}

/* ---- Decoding ---- */

bool key_is_reversible(const Type *type)
{
    return kind_is_text(type->kind) ||
           (type->kind == KIND_OPEN_TUPLE && kind_is_text(type->element->kind)) ||
           (fixed_width(type->kind) && type->kind != KIND_DATETIME);
}

static void read_fixed(Str *rests, Vector *column)
{
    size_t width = fixed_width(column->kind);
    bool is_real = column->kind >= KIND_FLOAT;
    for (size_t i = 0; i < column->count; i++) {
        uint64_t order = __builtin_bswap64(load64(rests[i].data + 1));
        uint64_t bits = order ^ (is_real && !(order & sign_bit) ? UINT64_MAX : sign_bit);
        column->valid[i] = (uint8_t)rests[i].data[0];
        rests[i] = str_from(rests[i], 1 + width);
        if (width == 8)
            store64(&column->longs[i], bits);
        else if (width == 4)
            store32(&column->ints[i], (uint32_t)(bits >> 32));
        else
            column->booleans[i] = order >> 56 & 1;
    }
}

static Str read_text(Arena *arena, Str *rest)
{
    size_t size = 0;
    unsigned ends;
    while (!(ends = simd_mask(simd_equal(simd_load(rest->data + size), 0))))
        size += 16;
    Str text = {rest->data, size + lowest_bit(ends)};
    *rest = str_from(*rest, text.size + 1);
    if (LIKELY(!needs_escapes(text)))
        return text;
    char *plain = arena_allocate(arena, text.size), *to = plain;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != 1)
            *to++ = text.data[i];
        else if (++i < text.size)
            *to++ = (char)(text.data[i] - 1);
    }
    return str_between(plain, to);
}

static void read_texts(Arena *arena, Str *rests, Vector *column, bool is_last)
{
    for (size_t i = 0; i < column->count; i++) {
        if (LIKELY(rests[i].data[0])) {
            column->texts[i] = is_last ? rests[i] : read_text(arena, &rests[i]);
            continue;
        }
        column->valid[i] = (uint8_t)rests[i].data[1] == 0xff;
        rests[i] = str_from(rests[i], 2);
        column->texts[i] = column->valid[i] ? rests[i] : STR_EMPTY;
    }
}

/* As write_value() wrote them. */
static void read_open_tuples(Arena *arena, Str *rests, Vector *tuples, Kind field_kind)
{
    size_t total = 0;
    for (size_t i = 0; i < tuples->count; total += tuples->ranges[i++].size) {
        tuples->valid[i] = rests[i].data[0] != KIND_NULL;
        tuples->ranges[i] = (Range){
            (uint32_t)total, tuples->valid[i] ? __builtin_bswap32(load32(rests[i].data + 1)) : 0};
        rests[i] = str_from(rests[i], tuples->valid[i] ? 1 + sizeof(uint32_t) : 2);
    }
    Vector *fields = tuples->children[0] = vector_new(arena, field_kind, total);
    for (size_t i = 0, field = 0; i < tuples->count; i++) {
        for (size_t end = field + tuples->ranges[i].size; field < end; field++) {
            fields->valid[field] = rests[i].data[0] != KIND_NULL;
            rests[i] = str_from(rests[i], fields->valid[field] ? 1 : 2);
            fields->texts[field] = fields->valid[field] ? read_text(arena, &rests[i]) : STR_EMPTY;
        }
    }
}

void keys_decode(Arena *arena, const Key *keys, size_t count, const Field *parts, size_t part_count,
                 size_t wanted, Vector **columns)
{
    Str *rests = NEW_ARRAY(arena, Str, count);
    for (size_t i = 0; wanted && i < count; i++)
        rests[i] = key_bytes(&keys[i]);
    for (size_t part = 0; part < wanted; part++) {
        columns[part] = vector_new(arena, parts[part].type->kind, count);
        if (kind_is_text(columns[part]->kind))
            read_texts(arena, rests, columns[part], part + 1 == part_count);
        else if (columns[part]->kind == KIND_OPEN_TUPLE)
            read_open_tuples(arena, rests, columns[part], parts[part].type->element->kind);
        else
            read_fixed(rests, columns[part]);
    }
}
