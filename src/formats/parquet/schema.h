/* The schema of a Parquet file, seen as Pig's types. */
#pragma once

#include "data/type.h"
#include "formats/parquet/spec.h"
#include "formats/parquet/thrift.h"

/* What must be done to a stored value to make it Pig's. */
typedef enum {
    MEANING_SAME,
    MEANING_UNSIGNED,
    MEANING_DECIMAL,
    MEANING_DATE,
    MEANING_TIMESTAMP,
    MEANING_UUID,
    MEANING_FLOAT16,
} Meaning;

typedef struct {
    const char *path; /* for messages */
    size_t index;     /* among the chunks of a row group */
    Physical physical;
    size_t width; /* of a plain value; 0 for booleans and for bytes of any length */
    Meaning meaning;
    Kind kind;
    int32_t scale;
    TimeUnit unit;
    uint8_t most_definition, most_repetition;
} ParquetLeaf;

typedef struct ParquetField ParquetField;

struct ParquetField {
    const Type *type;
    uint8_t defined;           /* the least definition level at which it is not null */
    const ParquetLeaf *leaf;   /* or else it has parts */
    const ParquetField *parts; /* a tuple's fields, a bag's tuple, a map's key and any value */
    size_t part_count;
    /* Where a list's structs are taken for the tuples of its bag: a tuple around the struct. */
    const ParquetField *wrapper;
};

typedef struct {
    ParquetField row;
    size_t leaf_count;
} ParquetSchema;

/* Returns NULL, or what is wrong. */
const char *parquet_schema_read(Arena *arena, ThriftStructs elements, ParquetSchema *schema);
/* The same column, as the numbers or bytes that it stores. */
const ParquetLeaf *parquet_leaf_as_stored(Arena *arena, const ParquetLeaf *leaf);
