/* Avro's container files: a header with the schema, then blocks of rows, each compressed alone and
 * followed by the file's marker. */
#pragma once

#include "data/settings.h"
#include "formats/cursor.h"
#include "io/listing.h"

enum { AVRO_MARKER_BYTES = 16 };

typedef struct {
    Str schema, codec, marker;
} AvroHeader;

typedef struct {
    uint64_t row_count;
    Str bytes, marker;
} AvroBlock;

/* The results are views of the cursor's bytes. */
AvroHeader avro_read_header(Cursor *cursor);
AvroBlock avro_read_block(Cursor *cursor);
MUST_USE bool avro_file_schema(Arena *arena, const InputFile *file, Str *schema, Error *error);

void avro_write_header(const AvroHeader *header, Buffer *out);
void avro_write_block(const AvroHeader *header, uint64_t row_count, Str rows, Buffer *out);

/* Must succeed before the codec is used. */
MUST_USE bool avro_codec_open(Str codec, Error *error);
/* Replaces `*bytes` by their contents, which may be in `room`. Returns what is wrong, or NULL. */
const char *avro_unpack(Str codec, Str *bytes, Buffer *room);
