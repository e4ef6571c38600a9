/* Sorting and matching the rows inside each of many lists. The lists must be compact, and `keys`
 * has one key for each row of their children. */
#pragma once

#include "data/key.h"

/* Keys that are equal where whole tuples are. */
Key *keys_of_tuples(Arena *arena, Vector *tuples);

/* Sorts each list stably, and writes the rows of the children in that order. With `distinct`,
 * leaves out those whose key is a repeat. Returns how many it wrote. */
size_t list_sort(Arena *arena, const Vector *lists, const Key *keys, bool distinct, uint32_t *rows);

/* For each row of the children, the first row of its list that has the same key. */
uint32_t *list_first_equals(Arena *arena, const Vector *lists, const Key *keys);
/* Bags of only those first rows. */
Vector *bags_keep_firsts(Arena *arena, const Vector *bags, const uint32_t *firsts);
