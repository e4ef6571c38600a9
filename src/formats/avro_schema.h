/* Avro's schemas, and the Pig types that stand for them. */
#pragma once

#include "base/error.h"
#include "data/type.h"
#include "formats/json_tree.h"

enum { AVRO_MOST_DEPTH = 500, AVRO_MOST_PARTS = 1 << 20 /* of a schema with its names expanded */ };

/* Numbers are in the order in which they widen. */
typedef enum {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_FIXED,
    AVRO_ENUM,
    AVRO_RECORD,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
} AvroKind;

typedef struct AvroType AvroType;

typedef struct {
    const char *name;
    const AvroType *type;
    yajl_val json; /* of a record's field, for its default and aliases */
} AvroPart;

/* Named types may refer to themselves, so these form a graph. */
struct AvroType {
    AvroKind kind;
    Kind pig_kind; /* by the logical type, if there is one */
    const char *name;
    yajl_val json;
    /* A record's fields, a union's branches, an enum's symbols, or the items of an array or map. */
    AvroPart *parts;
    size_t part_count;
    size_t size;              /* of a fixed */
    int32_t precision, scale; /* of a decimal */
    int64_t ticks_per_day;    /* of a date or timestamp */
    bool is_local;            /* its ticks count what a clock shows, not instants */
};

const char *avro_kind_name(AvroKind kind);

/* A schema that is not a record is given as a record of one field. NULL on failure. */
MUST_USE const AvroType *avro_schema_parse(Arena *arena, yajl_val json, bool has_logical_types,
                                           Error *error);
/* The other branch of a union of null and one type; else the type itself. */
const AvroType *avro_without_null(const AvroType *type);
/* The tuple of a record. Piggybank names the parts of bags otherwise than Pig does. */
MUST_USE const Type *avro_pig_type(Arena *arena, const AvroType *record, bool as_piggybank,
                                   Error *error);

typedef struct {
    const char *record, *space; /* the second may be NULL */
    bool replaces_colons;
} AvroNaming;

/* The text of a schema for rows of this type, in which every field may be null. */
MUST_USE bool avro_schema_derive(Arena *arena, const Type *tuple, AvroNaming naming, Str *text,
                                 Error *error);
