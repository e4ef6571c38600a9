/* Maps from their text, `[key#value,...]`.
 *
 * Most maps are only searched for a key or two. So where every map of a vector is flat, with no
 * bracket inside and one `#` to an entry, they stay text, and lookups scan that. */
#pragma once

#include "data/demand.h"
#include "data/vector.h"

/* `values` is KIND_BYTES or KIND_CHARARRAY. Malformed text gives null. */
Vector *map_from_text(Arena *arena, const Vector *texts, Kind values);
/* The same maps with keys and values, if they were still text. */
Vector *vector_parsed_map(Arena *arena, const Vector *maps);
/* For maps that are still text: true only if none repeats a key. */
bool map_texts_print_as_they_are(const Vector *maps);
/* The value for `key` in each map, parsed or not. */
Vector *map_lookup(Arena *arena, const Vector *maps, Str key);
/* Maps of only the demanded keys, with null for one that is absent. */
Vector *map_narrow(Arena *arena, const Vector *maps, const Demand *demand);
/* Of entries with the same key, keeps the last. Changes the maps, which must be compact. */
void map_drop_repeats(Arena *arena, Vector *maps);
