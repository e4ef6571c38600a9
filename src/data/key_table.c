/* Linear probing. A slot is the low half of the hash, then the entry's number plus one; the top
 * bits of that half choose the first four slots to try, which share a cache line. The top of the
 * hash is left to choose partitions.
 */
#include "data/key_table.h"

enum {
    CACHED_BYTES = 256 << 10, /* a smaller table needs no prefetching */
    SPARSE_BITS = 15,         /* up to here slots are plentiful, so that first tries succeed */
    GUESSED_SLOTS = 4,
    CHUNK = 256,
};

KeyTable key_table_make(size_t state_bytes, Budget *budget)
{
    return (KeyTable){.entry_bytes = sizeof(Key) + divide_up(state_bytes, 8) * 8,
                      .arena = {.budget = budget}};
}

static size_t bytes_for_slots(unsigned bits) { return sizeof(uint64_t) << bits; }
static size_t slot_bytes(const KeyTable *table) { return bytes_for_slots(table->slot_bits); }
static size_t entries_bytes(const KeyTable *table)
{
    return table->capacity * table->entry_bytes + PADDING;
}

static ALWAYS_INLINE size_t first_slot(uint32_t hash, unsigned bits)
{
    return hash >> (32 - bits) & ~(size_t)(GUESSED_SLOTS - 1);
}

static void grow_slots(KeyTable *table, unsigned bits)
{
    uint64_t *slots = memory_allocate_zeros(table->arena.budget, bytes_for_slots(bits));
    size_t mask = low_bits(bits);
    for (size_t i = 0; table->slots && i >> table->slot_bits == 0; i++) {
        if (!table->slots[i])
            continue;
        size_t at = first_slot((uint32_t)(table->slots[i] >> 32), bits);
        while (slots[at])
            at = (at + 1) & mask;
        slots[at] = table->slots[i];
    }
    memory_free(table->arena.budget, table->slots, slot_bytes(table));
    table->slots = slots;
    table->slot_bits = bits;
}

void key_table_reserve(KeyTable *table, size_t count)
{
    if (count > table->capacity) {
        size_t old_bytes = entries_bytes(table);
        table->capacity = MAX(count, 2 * table->capacity);
        table->entries =
            memory_resize(table->arena.budget, table->entries, old_bytes, entries_bytes(table));
    }
    unsigned bits = bit_width(count) + 1;
    bits = MAX(bits, MIN(bits + 2, SPARSE_BITS));
    if (bits > table->slot_bits)
        grow_slots(table, bits);
}

static ALWAYS_INLINE uint32_t add_entry(KeyTable *table, Key key)
{
    Key *entry = key_table_key(table, table->count);
    if (!table->borrows_keys && key_is_long(key))
        key.data = arena_copy(&table->arena, key.data, (uint32_t)key.high);
    *entry = key;
    return (uint32_t)table->count++;
}

static ALWAYS_INLINE uint32_t find_or_add(KeyTable *table, Key key, uint32_t hash)
{
    size_t mask = low_bits(table->slot_bits);
    for (size_t at = first_slot(hash, table->slot_bits);; at = (at + 1) & mask) {
        uint64_t slot = table->slots[at];
        if (!slot) {
            uint32_t number = add_entry(table, key);
            table->slots[at] = (uint64_t)hash << 32 | (number + 1);
            return number;
        }
        if (slot >> 32 == hash && key_equal(*key_table_key(table, (uint32_t)slot - 1), key))
            return (uint32_t)slot - 1;
    }
}

/* The entry of the first of the next few slots with this hash; or else any entry. */
static ALWAYS_INLINE uint32_t guess_entry(const uint64_t *slots, uint32_t hash)
{
    __m128 first = _mm_castsi128_ps(simd_load(slots)),
           second = _mm_castsi128_ps(simd_load(slots + 2));
    __m128i hashes = _mm_castps_si128(_mm_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)));
    unsigned hits = (unsigned)_mm_movemask_ps(
        _mm_castsi128_ps(_mm_cmpeq_epi32(hashes, _mm_set1_epi32((int)hash))));
    return ((uint32_t)slots[lowest_bit(hits | 1 << (GUESSED_SLOTS - 1))] - 1) &
           -(uint32_t)(hits != 0);
}

static ALWAYS_INLINE void guess_entries(const KeyTable *table, const uint64_t *hashes, size_t count,
                                        uint32_t *restrict numbers, bool prefetch)
{
    enum { AHEAD = 48 };
    const uint64_t *slots = table->slots;
    const char *entries = table->entries;
    size_t entry_bytes = table->entry_bytes;
    unsigned bits = table->slot_bits;
    for (size_t i = 0; prefetch && i < MIN(count, AHEAD); i++)
        __builtin_prefetch(&slots[first_slot((uint32_t)hashes[i], bits)]);
    for (size_t i = 0; i < count; i++) {
        if (prefetch)
            __builtin_prefetch(
                &slots[first_slot((uint32_t)hashes[MIN(i + AHEAD, count - 1)], bits)]);
        numbers[i] =
            guess_entry(&slots[first_slot((uint32_t)hashes[i], bits)], (uint32_t)hashes[i]);
        if (prefetch) {
            __builtin_prefetch(entries + numbers[i] * entry_bytes, 1, 2);
            __builtin_prefetch(entries + numbers[i] * entry_bytes + entry_bytes - 1, 1, 2);
        }
    }
}

static ALWAYS_INLINE void mend_guesses(KeyTable *table, const Key *keys, const uint64_t *hashes,
                                       size_t count, uint32_t *restrict numbers, bool prefetch)
{
    const char *entries = table->entries;
    size_t entry_bytes = table->entry_bytes, left_count = 0;
    uint32_t left[CHUNK];
    for (size_t i = 0; i < count; i++) {
        const Key *entry = (const Key *)(entries + numbers[i] * entry_bytes);
        left[left_count] = (uint32_t)i;
        left_count += ((entry->low ^ keys[i].low) | (entry->high ^ keys[i].high)) != 0;
    }
    for (size_t i = 0; prefetch && i < left_count; i++) {
        Str bytes = key_bytes((const Key *)(entries + numbers[left[i]] * entry_bytes));
        __builtin_prefetch(bytes.data);
        __builtin_prefetch(str_end(bytes));
    }
    for (size_t i = 0; i < left_count; i++)
        numbers[left[i]] = find_or_add(table, keys[left[i]], (uint32_t)hashes[left[i]]);
}

/* Most keys are found by two passes without a branch, the first prefetching for the second. Only
 * new, long and displaced ones are looked up one by one. */
FOR_EACH_VECTOR_WIDTH void key_table_insert(KeyTable *table, const Key *keys,
                                            const uint64_t *hashes, size_t count, uint32_t *numbers)
{
    key_table_reserve(table, table->count + count);
    size_t old_count = table->count;
    if (count && !old_count) /* so that there is an entry to guess */
        find_or_add(table, keys[0], (uint32_t)hashes[0]);
    bool is_large = slot_bytes(table) > CACHED_BYTES;
    if (is_large)
        guess_entries(table, hashes, count, numbers, true);
    else
        guess_entries(table, hashes, count, numbers, false);
    for (size_t at = 0; at < count; at += CHUNK)
        mend_guesses(table, keys + at, hashes + at, MIN(CHUNK, count - at), numbers + at, is_large);
    for (size_t at = sizeof(Key); at < table->entry_bytes; at += sizeof(uint64_t))
        for (size_t number = old_count, end = table->count; number < end; number++)
            store64((char *)key_table_key(table, number) + at, 0);
}

void key_table_insert_parts(KeyTable *table, Arena *scratch, const Vector *parts, uint8_t null_tag,
                            uint32_t *numbers)
{
    const Key *keys =
        keys_encode(scratch, parts->children, parts->child_count, parts->count, NULL, null_tag);
    key_table_insert(table, keys, keys_hash(scratch, keys, parts->count), parts->count, numbers);
}

static bool comes_before(const KeyTable *table, uint64_t a, uint64_t b)
{
    if (a >> 32 != b >> 32)
        return a < b;
    return key_compare(key_table_key(table, (uint32_t)a - 1),
                       key_table_key(table, (uint32_t)b - 1)) < 0;
}

/* By hash, and then by key. The slots are nearly in that order already. */
void key_table_order(const KeyTable *table, uint32_t *numbers)
{
    size_t bytes = (table->count + 1) * sizeof(uint64_t), count = 0;
    uint64_t *sorted = memory_allocate(NULL, bytes);
    for (size_t i = 0; count < table->count; i++) {
        sorted[count] = table->slots[i];
        count += table->slots[i] != 0;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t slot = sorted[i];
        size_t at = i;
        for (; at && comes_before(table, slot, sorted[at - 1]); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = slot;
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)sorted[i] - 1;
    memory_free(NULL, sorted, bytes);
}

void key_table_clear(KeyTable *table)
{
    if (table->count)
        memset(table->slots, 0, slot_bytes(table));
    table->count = 0;
    arena_rewind(&table->arena, (ArenaMark){0});
}

void key_table_free(KeyTable *table)
{
    memory_free(table->arena.budget, table->slots, slot_bytes(table));
    memory_free(table->arena.budget, table->entries, entries_bytes(table));
    arena_free(&table->arena);
    *table = (KeyTable){.entry_bytes = table->entry_bytes,
                        .borrows_keys = table->borrows_keys,
                        .arena = table->arena};
}
