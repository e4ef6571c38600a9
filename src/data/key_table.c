/* Linear probing. A slot is the low half of the hash, then the entry's number plus one; the top
 * bits of that half choose the first slot to try. The top of the hash is left to choose partitions.
 */
#include "data/key_table.h"

enum {
    CACHED_BYTES = 256 << 10, /* a smaller table needs no prefetching */
    SPARSE_BITS = 15,         /* up to here slots are plentiful, so that first tries succeed */
    SLOT_AHEAD = 32,
    ENTRY_AHEAD = 16,
};

KeyTable key_table_make(size_t state_bytes, Budget *budget)
{
    return (KeyTable){.entry_bytes = sizeof(Key) + divide_up(state_bytes, 8) * 8,
                      .arena = {.budget = budget}};
}

static size_t slot_bytes(const KeyTable *table) { return sizeof(uint64_t) << table->slot_bits; }
static size_t entries_bytes(const KeyTable *table)
{
    return table->capacity * table->entry_bytes + PADDING;
}

static void grow_slots(KeyTable *table, unsigned bits)
{
    uint64_t *slots = memory_allocate_zeros(table->arena.budget, sizeof *slots << bits);
    size_t mask = low_bits(bits);
    for (size_t i = 0; table->slots && i >> table->slot_bits == 0; i++) {
        if (!table->slots[i])
            continue;
        size_t at = table->slots[i] >> (64 - bits);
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

static NEVER_INLINE uint32_t add_entry(KeyTable *table, Key key)
{
    Key *entry = key_table_key(table, table->count);
    if (key_is_long(key) && !table->borrows_keys)
        key.data = arena_copy(&table->arena, key.data, (uint32_t)key.high);
    *entry = key;
    for (size_t at = sizeof key; at < table->entry_bytes; at += 8)
        store64((char *)entry + at, 0);
    return (uint32_t)table->count++;
}

static ALWAYS_INLINE void insert(KeyTable *table, const Key *keys, const uint64_t *hashes,
                                 size_t count, uint32_t *restrict numbers, bool prefetch)
{
    uint64_t *slots = table->slots;
    const char *entries = table->entries;
    size_t mask = low_bits(table->slot_bits), entry_bytes = table->entry_bytes;
    unsigned shift = 32 - table->slot_bits;
    for (size_t i = 0; prefetch && i < MIN(count, SLOT_AHEAD); i++)
        __builtin_prefetch(&slots[(uint32_t)hashes[i] >> shift]);
    for (size_t i = 0; i < count; i++) {
        if (prefetch && i + SLOT_AHEAD < count) {
            __builtin_prefetch(&slots[(uint32_t)hashes[i + SLOT_AHEAD] >> shift]);
            uint32_t likely = (uint32_t)slots[(uint32_t)hashes[i + ENTRY_AHEAD] >> shift];
            __builtin_prefetch(entries + (likely - (likely > 0)) * entry_bytes);
        }
        uint32_t hash = (uint32_t)hashes[i], number;
        for (size_t at = hash >> shift;; at = (at + 1) & mask) {
            uint64_t slot = slots[at];
            if (!slot) {
                number = add_entry(table, keys[i]);
                slots[at] = (uint64_t)hash << 32 | (number + 1);
                break;
            }
            number = (uint32_t)slot - 1;
            if (LIKELY(slot >> 32 == hash &&
                       key_equal(*(const Key *)(entries + number * entry_bytes), keys[i])))
                break;
        }
        numbers[i] = number;
    }
}

void key_table_insert(KeyTable *table, const Key *keys, const uint64_t *hashes, size_t count,
                      uint32_t *numbers)
{
    key_table_reserve(table, table->count + count);
    if (slot_bytes(table) > CACHED_BYTES)
        insert(table, keys, hashes, count, numbers, true);
    else
        insert(table, keys, hashes, count, numbers, false);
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
