/* Reshaping vectors of tuples and bags. A "list" is any kind with ranges: bag, open tuple or map.
 */
#pragma once

#include "data/demand.h"
#include "data/vector.h"

/* Field `index` of tuples, open or not; null where a tuple is too short. NULL if it is unused. */
Vector *vector_field(Arena *arena, const Vector *tuples, size_t index);

/* The same tuples without the fields that are not demanded, so that taking rows skips those. */
Vector *vector_narrow(Arena *arena, Vector *tuples, const Demand *demand);

/* The same lists, with children that hold exactly their rows, one list after another. */
Vector *list_compact(Arena *arena, Vector *lists);
/* For compact lists: the list that each row of the children belongs to. */
uint32_t *list_owners(Arena *arena, const Vector *lists);
/* Compact lists of the given sizes over `child`. Rows are null where `model`'s are, if it is given.
 */
Vector *list_of_sizes(Arena *arena, Kind kind, const uint32_t *sizes, size_t count, Vector *child,
                      const Vector *model);
/* Compact bags cut down to the tuples in `rows`, which come in the order of their bags. Null bags
 * become empty. */
Vector *bags_keep(Arena *arena, const Vector *bags, const uint32_t *rows, size_t count);
/* Row i is the list of row i of every part. The parts are of one type; `empty` is a vector of that
 * type, for when there are none. */
Vector *list_of_columns(Arena *arena, Kind kind, Vector *const *parts, size_t part_count,
                        size_t count, Vector *empty);
/* Open tuples of one type, joined row by row. */
Vector *open_tuples_join(Arena *arena, Vector *const *parts, size_t part_count);
/* The fields from `start` on. */
Vector *open_tuples_from(Arena *arena, const Vector *tuples, size_t start);

/* Walks the rows that FLATTEN of a bag or map gives: for each, the row that it comes from and the
 * row of the children, which is NO_ROW for a null list. Start with {lists}. */
typedef struct {
    const Vector *lists;
    size_t row, done_in_row;
} Unnesting;

/* Returns how many rows it wrote, at most `most`; 0 at the end. */
size_t unnesting_next(Unnesting *walk, size_t most, uint32_t *outer, uint32_t *inner);
/* Builds those rows: `rows` taken by `outer`, with the bag or map in `field` replaced by a tuple.
 */
Vector *unnested_rows(Arena *arena, const Vector *rows, size_t field, const Vector *lists,
                      const uint32_t *outer, const uint32_t *inner, size_t count);
