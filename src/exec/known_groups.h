/* A shortcut in front of a KeyTable whose key is one small whole number, such as an id or a month:
 * the numbers of the groups met so far, in an array by key. Most rows then find their group without
 * being encoded, hashed or compared. Zeroed, it is empty. */
#pragma once

#include "data/key_table.h"

typedef struct {
    uint32_t *numbers; /* NO_ROW for a key that is not known */
    size_t capacity;
    size_t rest_count; /* of batches to leave alone, after one with no small key */
} KnownGroups;

/* Whether known_groups_insert() is worth a try for the next batch, whose keys have these parts. */
bool known_groups_suit(KnownGroups *known, const Type *parts);
/* Like key_table_insert(), for a column of ints or longs. A key may get a second group, so this is
 * for a table whose states are merged afterwards. */
void known_groups_insert(KnownGroups *known, KeyTable *table, Arena *scratch, Vector *column,
                         uint8_t null_tag, uint32_t *numbers);
/* Whenever the table is emptied. */
void known_groups_free(KnownGroups *known, const KeyTable *table);
