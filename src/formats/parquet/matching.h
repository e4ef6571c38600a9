/* Between the schema that a script wants and those that files have. Fields are matched by name, in
 * any case if none is exact; one without a name, or alone in a bag's tuple, by position. */
#pragma once

#include "base/error.h"
#include "data/demand.h"
#include "formats/parquet/schema.h"

typedef struct Reading Reading;

/* How one file gives a value of the wanted type. */
struct Reading {
    const Type *type;
    const ParquetField *field; /* NULL if the file lacks it or nothing uses it: it is null */
    Reading *parts;            /* by the wanted type: fields, a bag's tuple, or key and value */
    size_t part_count;
    /* The columns below it. The levels of the first say where it is null, and how long its lists
     * are.
     */
    size_t first_column, column_count;
};

typedef struct {
    Reading row;
    LIST(const ParquetLeaf *) columns;
    const char *lacking; /* the name of some field that is used, and that the file does not have */
} FileReading;

/* Both errors name the field, and not the file. `demand` may be NULL, for all. */
MUST_USE bool parquet_match(Arena *arena, const ParquetField *row, const Type *wanted,
                            const Demand *demand, bool by_position, FileReading *reading,
                            Error *error);
/* A type with the fields of both, wide enough for the numbers of both. NULL on failure. */
const Type *parquet_type_union(Arena *arena, const Type *a, const Type *b, Error *error);
/* `wanted`, with the types of `stored` wherever it gives none. */
const Type *parquet_type_filled(Arena *arena, const Type *wanted, const Type *stored,
                                bool by_position);
