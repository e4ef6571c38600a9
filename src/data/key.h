/* The one encoding of keys, for sorting, grouping and joining.
 *
 * Keys compare as unsigned bytes in the order of their values, and are equal exactly when their
 * values are: NaN equals itself and comes last, 1.5 equals 1.50, and datetimes go by instant.
 *
 * Null is the smallest value, and its encoding holds a tag. Each input of a JOIN or COGROUP has its
 * own, so keys that hold a null never meet across inputs, and no operator has to test for them. */
#pragma once

#include "base/simd.h"
#include "base/sort.h"
#include "data/vector.h"

enum { KEY_INLINE_BYTES = 15, KEY_IS_LONG = 0xff, KEY_MOST_TAGS = 127 };

/* A short key is held in place, padded with zeros, with its size in the last byte; so most keys
 * compare and hash as two words. A long one is a pointer, a size and KEY_IS_LONG. */
typedef struct {
    union {
        uint64_t low;
        const char *data;
    };
    uint64_t high;
} Key;

static inline bool key_is_long(Key key) { return key.high >> 56 == KEY_IS_LONG; }

/* Short and long keys often come mixed, so this and key_of_bytes() choose without a branch. */
static inline Str key_bytes(const Key *key)
{
    uint64_t is_long = -(uint64_t)key_is_long(*key);
    const char *const places[] = {(const char *)key, key->data};
    return (Str){places[is_long & 1], choose_bits(is_long, (uint32_t)key->high, key->high >> 56)};
}

/* Masks that keep the first n bytes of two words. */
extern const uint64_t key_masks[KEY_INLINE_BYTES + 1][2];

/* A long key stays a view of `bytes`, which must be padded. */
static ALWAYS_INLINE Key key_of_bytes(Str bytes)
{
    uint64_t is_long = -(uint64_t)(bytes.size > KEY_INLINE_BYTES);
    const uint64_t *masks = key_masks[bytes.size & KEY_INLINE_BYTES];
    uint64_t low = load64(bytes.data) & masks[0];
    uint64_t high = (load64(bytes.data + 8) & masks[1]) | (uint64_t)bytes.size << 56;
    return (Key){.low = choose_bits(is_long, (uintptr_t)bytes.data, low),
                 .high = choose_bits(is_long, bytes.size | (uint64_t)KEY_IS_LONG << 56, high)};
}

/* Keys of 16 to 64 bytes are read as four blocks of 16, which overlap as far as they must. */
enum { KEY_BLOCKS = 4, KEY_BLOCK_BYTES = 16 };

static ALWAYS_INLINE size_t key_block_start(size_t block, size_t size)
{
    return MIN(block * KEY_BLOCK_BYTES, size - KEY_BLOCK_BYTES);
}

static ALWAYS_INLINE bool key_equal(Key a, Key b)
{
    if (a.high != b.high || !key_is_long(a))
        return a.high == b.high && a.low == b.low;
    size_t size = (uint32_t)a.high;
    if (size > KEY_BLOCKS * KEY_BLOCK_BYTES)
        return memcmp(a.data, b.data, size) == 0;
    __m128i same = _mm_set1_epi8(-1);
    for (size_t block = 0; block < KEY_BLOCKS; block++) {
        size_t at = key_block_start(block, size);
        same = _mm_and_si128(same, _mm_cmpeq_epi8(simd_load(a.data + at), simd_load(b.data + at)));
    }
    return simd_mask(same) == 0xffff;
}

static inline int key_compare(const Key *a, const Key *b)
{
    return str_compare(key_bytes(a), key_bytes(b));
}

/* Of a key whose first part is null. */
static inline uint8_t key_null_tag(Key key) { return (uint8_t)key_bytes(&key).data[1]; }

static ALWAYS_INLINE SortHead sort_head(Str key)
{
    __m128i bytes =
        _mm_and_si128(simd_load(key.data), simd_load(key_masks[MIN(key.size, KEY_INLINE_BYTES)]));
    return _mm_or_si128(bytes, _mm_slli_si128(_mm_cvtsi32_si128((int)MIN(key.size, SORT_GOES_ON)),
                                              KEY_INLINE_BYTES));
}

SortSpread keys_spread(const Key *keys, size_t count);
/* Items that point to the keys, with words by `*plan`, which this makes; and as many spare ones. */
SortItem *keys_as_items(Arena *arena, const Key *keys, size_t count, SortPlan *plan);
/* A SortKeyOf for references to keys. */
Str key_sort_bytes(const void *key);

/* The key of each row of `parts`. `descending` has a flag for each part, or is NULL. */
Key *keys_encode(Arena *arena, Vector *const *parts, size_t part_count, size_t count,
                 const bool *descending, uint8_t null_tag);
/* All 64 bits are well mixed. */
uint64_t *keys_hash(Arena *arena, const Key *keys, size_t count);

/* Whether the key tells all there is to know of a value. If not, the value must travel with it. */
bool key_is_reversible(const Type *type);
/* The first `wanted` parts of ascending keys whose types are all reversible. Text may be a view of
 * `keys` or of what they point to. */
void keys_decode(Arena *arena, const Key *keys, size_t count, const Field *parts, size_t part_count,
                 size_t wanted, Vector **columns);

/* The order of two values of any kinds, by their keys. */
int value_compare(Arena *arena, Value a, Value b);

/* A word that orders doubles as keys do. */
static inline uint64_t double_order(double value)
{
    uint64_t bits = value == value ? load64(&value) : 0x7ff8000000000000;
    return bits ^ ((uint64_t)((int64_t)bits >> 63) | (uint64_t)1 << 63);
}

static inline double double_of_order(uint64_t word)
{
    double value;
    store64(&value, word >> 63 ? word ^ (uint64_t)1 << 63 : ~word);
    return value;
}
