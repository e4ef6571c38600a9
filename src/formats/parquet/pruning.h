/* Tells from the least and greatest value of a column chunk that a filter keeps none of its rows.
 */
#pragma once

#include "expr/expr.h"
#include "formats/parquet/footer.h"

/* The field of the row that a condition compares with a constant; SIZE_MAX for another condition.
 */
size_t pruning_field(const Expr *condition);
/* `leaf` is that field. False wherever it is not sure. */
bool pruning_rejects(Arena *arena, const Expr *condition, const ParquetLeaf *leaf,
                     const ParquetChunk *chunk);
