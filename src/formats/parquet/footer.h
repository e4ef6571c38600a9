/* What the footer of a Parquet file says. */
#pragma once

#include "formats/parquet/schema.h"
#include "io/reader.h"

typedef struct {
    Str chunks; /* a list of structs, without its head */
    uint64_t row_count;
} ParquetGroup;

typedef struct {
    Arena arena; /* holds all that belongs to the file */
    const InputFile *input;
    uint64_t data_end; /* where the footer starts */
    ParquetSchema schema;
    ThriftStruct footer;
    LIST(ParquetGroup) groups; /* those that have rows */
} ParquetFile;

/* One thread's way to the pages of a file. */
typedef struct {
    const ParquetFile *file;
    FileReader *reader;
    size_t least_read_bytes; /* of a chunk at a time */
} PageSource;

/* The pages of one column in one row group. */
typedef struct {
    uint64_t start, end; /* Old writers misstate the end, so it only limits reading ahead. */
    uint64_t entry_count, plain_bytes;
    Packing packing;
    Str least, most; /* of its values; empty if they are not known */
} ParquetChunk;

/* Reads the schema. NULL on failure. */
MUST_USE ParquetFile *parquet_read_footer(const InputFile *input, Error *error);
void parquet_free(ParquetFile *file);
MUST_USE bool parquet_list_groups(ParquetFile *file, Error *error);
/* Takes the next of a group's chunks from the cursor, which must be that of `leaf`. */
MUST_USE bool parquet_read_chunk(const ParquetFile *file, const ParquetGroup *group, Cursor *chunks,
                                 const ParquetLeaf *leaf, ParquetChunk *chunk, Error *error);
/* Fails unless all of the bytes are there. */
MUST_USE bool parquet_read_at(const ParquetFile *file, FileReader *reader, char *to, size_t size,
                              uint64_t offset, Error *error);
/* Sets the error for damage at a byte of the file, and returns false. `leaf` may be NULL. */
bool parquet_fail(const ParquetFile *file, const ParquetLeaf *leaf, uint64_t offset,
                  const char *problem, Error *error);
