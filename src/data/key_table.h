/* A hash table that numbers distinct keys from 0, and keeps some bytes of state for each.
 *
 * Entries lie in one array, in the order of their numbers: the key, then the state, zeroed at
 * first. The slots hold only 32 bits of hash and a number, so growing never reads a key. A table
 * belongs to one thread. */
#pragma once

#include "data/key.h"

typedef struct {
    char *entries; /* moves when the table grows */
    size_t entry_bytes, count, capacity;
    uint64_t *slots;
    unsigned slot_bits;
    bool borrows_keys; /* long keys outlive the table, and need no copy */
    Arena arena;       /* for long keys, and for what states point to */
} KeyTable;

KeyTable key_table_make(size_t state_bytes, Budget *budget);
/* Writes each key's number, adding those that are new. */
void key_table_insert(KeyTable *table, const Key *keys, const uint64_t *hashes, size_t count,
                      uint32_t *numbers);
/* The same for a vector of tuples, whose fields are the parts of ascending keys. */
void key_table_insert_parts(KeyTable *table, Arena *scratch, const Vector *parts, uint8_t null_tag,
                            uint32_t *numbers);
/* Makes room for `count` keys in all. */
void key_table_reserve(KeyTable *table, size_t count);
/* Writes all numbers, in an order that depends on the set of keys alone. */
void key_table_order(const KeyTable *table, uint32_t *numbers);
/* Empties the table and keeps its memory. */
void key_table_clear(KeyTable *table);
/* Leaves it empty and usable. */
void key_table_free(KeyTable *table);

static inline Key *key_table_key(const KeyTable *table, size_t number)
{
    return (Key *)(table->entries + number * table->entry_bytes);
}

static inline void *key_table_state(const KeyTable *table, size_t number)
{
    return key_table_key(table, number) + 1;
}
