/* Thrift's compact protocol, in which Parquet writes its footer and the headers of its pages.
 *
 * Reading a struct checks all of it and notes where its fields are, so looking into them cannot
 * fail. A field of another type than is asked for counts as absent. */
#pragma once

#include "formats/varint.h"

typedef enum {
    THRIFT_STOP,
    THRIFT_TRUE,
    THRIFT_FALSE,
    THRIFT_BYTE,
    THRIFT_I16,
    THRIFT_I32,
    THRIFT_I64,
    THRIFT_DOUBLE,
    THRIFT_BINARY,
    THRIFT_LIST,
    THRIFT_SET,
    THRIFT_MAP,
    THRIFT_STRUCT,
    THRIFT_UUID,
} ThriftType;

enum { THRIFT_IDS = 16 /* fields with higher ones are passed over */ };

typedef struct {
    uint8_t types[THRIFT_IDS]; /* THRIFT_STOP for an absent field */
    Str values[THRIFT_IDS];    /* still encoded */
} ThriftStruct;

typedef struct {
    Cursor cursor; /* for thrift_read() to take each */
    size_t count;
} ThriftStructs;

ThriftStruct thrift_read(Cursor *cursor);

static inline bool thrift_has(const ThriftStruct *fields, int id) { return fields->types[id]; }
/* An integer, or 0 or 1 for a boolean; -1 if it is absent. */
int64_t thrift_number(const ThriftStruct *fields, int id);
/* These are empty if the field is absent. */
Str thrift_bytes(const ThriftStruct *fields, int id);
ThriftStruct thrift_struct(const ThriftStruct *fields, int id);
ThriftStructs thrift_structs(const ThriftStruct *fields, int id);
/* The id of the one field of a union; 0 if it has none that is known. */
int thrift_choice(const ThriftStruct *fields);

/* Writes the fields of one struct, in the order of their ids, and then thrift_end(). */
typedef struct {
    Buffer *out;
    int last_id;
} ThriftWriter;

/* The caller then writes the value, unless the type is one of the booleans. */
void thrift_put_field(ThriftWriter *writer, int id, ThriftType type);
void thrift_put_i32(ThriftWriter *writer, int id, int64_t number);
void thrift_put_i64(ThriftWriter *writer, int id, uint64_t number);
void thrift_put_bytes(ThriftWriter *writer, int id, Str bytes);
ThriftWriter thrift_put_struct(ThriftWriter *writer, int id);
void thrift_put_empty_struct(ThriftWriter *writer, int id);
/* The caller then writes the items. */
void thrift_put_list(ThriftWriter *writer, int id, ThriftType item, size_t count);
void thrift_write_bytes(Buffer *out, Str bytes);
static inline void thrift_end(ThriftWriter *writer) { buffer_add_byte(writer->out, THRIFT_STOP); }
