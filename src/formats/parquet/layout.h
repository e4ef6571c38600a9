/* The Parquet schema in which Pig's rows are stored. Every field may be null, except a bag's tuples
 * and a map's keys. */
#pragma once

#include "base/error.h"
#include "data/type.h"
#include "formats/parquet/spec.h"

enum { DECIMAL_BYTES = 16, DECIMAL_MOST_DIGITS = 38 };

typedef struct {
    Kind kind;
    Physical physical;
    size_t width; /* of a plain value, with a byte for a boolean; 0 for text */
    int precision, scale;
    uint8_t most_definition, most_repetition;
    Strings path;
} StoredColumn;

typedef struct {
    /* The caller sets these two, for bigdecimals. */
    int precision, scale;
    LIST(StoredColumn) columns; /* depth first */
    Str elements;               /* the footer's structs */
    size_t element_count;
} Layout;

MUST_USE bool layout_make(Arena *arena, const Type *rows, Layout *layout, Error *error);
