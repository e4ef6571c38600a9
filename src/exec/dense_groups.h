/* One thread's aggregate states in an array by key, for a key that is one int or long and whose
 * values lie close together, as ids, years and codes do. Nothing is encoded, hashed or compared,
 * and the groups are in the order of their keys. Null keys come first, in a place for each tag.
 *
 * The states must hold no pointers. */
#pragma once

#include "data/key_table.h"
#include "exec/whole_keys.h"
#include "functions/function.h"

typedef struct {
    Kind kind;
    size_t state_bytes, tag_count;
    Budget *budget;
    KeyRange range; /* of the keys that were met since it was last emptied */
    uint64_t base;  /* the key in the first place after the tags */
    size_t place_count;
    uint8_t *seen; /* NULL while there is no array */
    char *states;
} DenseGroups;

DenseGroups dense_groups_make(Kind kind, size_t state_bytes, size_t tag_count, Budget *budget);
/* Makes the array cover `range`, and moves the groups of `table` into it. */
void dense_groups_cover(DenseGroups *groups, KeyTable *table, Arena *scratch);
/* Writes the place of each key, which the array must cover, and marks it as seen. */
void dense_groups_find(DenseGroups *groups, const Vector *keys, uint8_t null_tag, uint32_t *places);
/* Leaves it empty and usable. */
void dense_groups_free(DenseGroups *groups);

static inline States dense_groups_states(const DenseGroups *groups, Arena *arena)
{
    return (States){groups->states, groups->state_bytes, arena};
}

/* The groups among some neighbouring keys, or among the tags. */
typedef struct {
    size_t count;
    uint32_t *offsets; /* from the first of those keys */
    char **states;
} SeenGroups;

SeenGroups dense_groups_of_keys(const DenseGroups *groups, Arena *arena, KeyRange keys);
SeenGroups dense_groups_of_nulls(const DenseGroups *groups, Arena *arena);
/* The keys of groups that were found from `first` on. */
Vector *dense_groups_keys(const DenseGroups *groups, Arena *arena, int64_t first, SeenGroups seen);
