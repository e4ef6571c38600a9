/* Reads Avro's binary encoding, from the schema that wrote it into the one that the reader wants.
 */
#pragma once

#include "data/vector.h"
#include "formats/avro_schema.h"
#include "formats/varint.h"

static ALWAYS_INLINE Str avro_read_bytes(Cursor *cursor)
{
    int64_t size = zigzag_read(cursor);
    if (size < 0)
        cursor_fail(cursor, "a size is negative");
    return cursor_take(cursor, (uint64_t)size);
}

/* The number of items in the next run of an array or map; 0 at its end. */
uint64_t avro_read_count(Cursor *cursor);

typedef struct {
    Cursor cursor;
    /* Nulls and empty records take no bytes, so a few bytes could stand for endless work. */
    int64_t empty_values_left;
    bool cut_time; /* some timestamp was finer than a millisecond */
} AvroInput;

AvroInput avro_input(Str bytes);
/* Checks a record and moves past it. The start of field f is written to `starts[f * step]`. */
void avro_pass_record(AvroInput *input, const AvroType *record, const char **starts, size_t step);

/* How the values of one type are read as another. */
typedef struct AvroReading AvroReading;

struct AvroReading {
    const AvroType *writer, *reader;
    const AvroReading **parts; /* for each of the writer's; NULL if the reader has no use for it */
    /* Of a record: the reader's field for each of the writer's, and the other way round, or -1. */
    int *targets, *sources;
    Value *constants; /* a record's defaults, or the reader's symbol for each of the writer's */
};

/* With `fills_gaps`, a field that the writer lacks is null unless it has a default. */
MUST_USE const AvroReading *avro_resolve(Arena *arena, const AvroType *writer,
                                         const AvroType *reader, bool fills_gaps, Error *error);
/* The value must have been passed once. It may still fail, where the schemas do not agree. */
Value avro_read_value(Arena *arena, AvroInput *input, const AvroReading *reading);
/* An item of an array as the tuple of a bag. */
Value avro_bag_item(Arena *arena, const AvroType *array, Value item);
