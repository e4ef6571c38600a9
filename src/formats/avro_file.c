#include "formats/avro_file.h"

#include "base/library.h"
#include "formats/avro_decode.h"
#include "formats/avro_encode.h"
#include "formats/chunks.h"
#include "io/compression.h"
#include "io/file.h"

#include <snappy-c.h>
#include <zlib.h>

static const char magic[] = "Obj\1", schema_key[] = "avro.schema", codec_key[] = "avro.codec";
static const char corrupt[] = "the block does not decompress",
                  too_large[] = "the block holds more than the limit of 1 GB";

/* ---- Codecs ---- */

#define SNAPPY_SYMBOLS(X)                                                                          \
    X(snappy_compress)                                                                             \
    X(snappy_max_compressed_length) X(snappy_uncompress) X(snappy_uncompressed_length)             \
        X(snappy_validate_compressed_buffer)
static struct {
    SNAPPY_SYMBOLS(LIBRARY_POINTER)
} snappy;

/* Those whose blocks are like whole compressed files. */
static const Codec *file_codec(Str name)
{
    return codec_for_path(str_is(name, "bzip2") ? ".bz2" : str_is(name, "zstandard") ? ".zst" : "");
}

bool avro_codec_open(Str codec, Error *error)
{
    static const char *const symbols[] = {SNAPPY_SYMBOLS(LIBRARY_SYMBOL)};
    static Library library = {"libsnappy.so.1", "Snappy", symbols, LENGTH(symbols), &snappy};
    if (str_is(codec, "snappy"))
        return library_open(&library, error);
    return str_is(codec, "null") || str_is(codec, "deflate") || file_codec(codec) ||
           error_set(error,
                     "the Avro codec '%.*s' is none of null, deflate, snappy, bzip2 and zstandard",
                     STR_ARGS(codec));
}

static uint32_t checksum(Str bytes)
{
    return __builtin_bswap32((uint32_t)crc32_z(0, (const Bytef *)bytes.data, bytes.size));
}

static const char *unpack_snappy(Str packed, Buffer *out)
{
    size_t size, packed_size = packed.size - sizeof(uint32_t);
    if (packed.size < sizeof(uint32_t) ||
        snappy.snappy_validate_compressed_buffer(packed.data, packed_size) != SNAPPY_OK ||
        snappy.snappy_uncompressed_length(packed.data, packed_size, &size) != SNAPPY_OK)
        return corrupt;
    if (size > RECORD_MOST_BYTES)
        return too_large;
    snappy.snappy_uncompress(packed.data, packed_size, buffer_reserve(out, size), &size);
    out->size = size;
    return checksum(buffer_str(out)) == load32(packed.data + packed_size)
               ? NULL
               : "the block does not match its checksum";
}

static const char *unpack_deflate(Str packed, Buffer *out)
{
    z_stream z = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
    int status = inflateInit2(&z, -MAX_WBITS);
    while (status == Z_OK && out->size <= RECORD_MOST_BYTES) {
        z.avail_out = (uInt)MAX(out->size, 1 << 17);
        z.next_out = (Bytef *)buffer_reserve(out, z.avail_out);
        status = inflate(&z, Z_NO_FLUSH);
        out->size = z.total_out;
    }
    inflateEnd(&z);
    return status == Z_STREAM_END ? NULL : status == Z_OK ? too_large : corrupt;
}

typedef struct {
    Stream stream;
    Str rest;
} Bytes;

static bool read_bytes(Stream *stream, char *to, size_t *size, Error *error)
{
    Str *rest = &((Bytes *)stream)->rest;
    memcpy(to, rest->data, *size = MIN(*size, rest->size));
    *rest = str_from(*rest, *size);
    return true;
}

static void close_bytes(Stream *stream) {}

static const char *unpack_file(const Codec *codec, Str packed, Buffer *out)
{
    Bytes bytes = {{"", read_bytes, close_bytes}, packed};
    Stream *stream = codec_decompress(codec, &bytes.stream);
    Error error;
    bool ok = true;
    for (size_t got = 1; ok && got && out->size <= RECORD_MOST_BYTES; out->size += got) {
        got = 1 << 17;
        ok = stream->read(stream, buffer_reserve(out, got), &got, &error);
    }
    stream_close(stream);
    return !ok ? corrupt : out->size > RECORD_MOST_BYTES ? too_large : NULL;
}

const char *avro_unpack(Str codec, Str *bytes, Buffer *room)
{
    if (str_is(codec, "null"))
        return NULL;
    room->size = 0;
    const char *problem = str_is(codec, "snappy")    ? unpack_snappy(*bytes, room)
                          : str_is(codec, "deflate") ? unpack_deflate(*bytes, room)
                                                     : unpack_file(file_codec(codec), *bytes, room);
    *bytes = buffer_str(room);
    return problem;
}

static void pack(Str codec, Str plain, Buffer *out)
{
    if (str_is(codec, "snappy")) {
        size_t size = snappy.snappy_max_compressed_length(plain.size);
        snappy.snappy_compress(plain.data, plain.size, buffer_reserve(out, size), &size);
        out->size = size;
        buffer_add(out, &(uint32_t){checksum(plain)}, sizeof(uint32_t));
    } else if (str_is(codec, "deflate")) { /* zlib's format, less its head and its checksum */
        uLongf size = compressBound(plain.size);
        compress2((Bytef *)buffer_reserve(out, size), &size, (const Bytef *)plain.data, plain.size,
                  Z_BEST_SPEED);
        memmove(out->data, out->data + 2, out->size = size - 2 - 4);
    } else {
        codec_compress(file_codec(codec), plain, out);
    }
}

/* ---- Headers and blocks ---- */

AvroHeader avro_read_header(Cursor *cursor)
{
    AvroHeader header = {STR_EMPTY, str_of("null")};
    if (memcmp(cursor->at, magic, MIN(cursor_left(cursor), strlen(magic))) != 0)
        cursor_fail(cursor, "it does not start as an Avro file does");
    cursor_take(cursor, strlen(magic));
    for (uint64_t count; (count = avro_read_count(cursor));) {
        while (count-- && !cursor->problem) {
            Str key = avro_read_bytes(cursor), value = avro_read_bytes(cursor);
            if (str_is(key, schema_key))
                header.schema = value;
            else if (str_is(key, codec_key))
                header.codec = value;
        }
    }
    header.marker = cursor_take(cursor, AVRO_MARKER_BYTES);
    return header;
}

AvroBlock avro_read_block(Cursor *cursor)
{
    AvroBlock block = {(uint64_t)avro_read_long(cursor)};
    block.bytes = avro_read_bytes(cursor);
    block.marker = cursor_take(cursor, AVRO_MARKER_BYTES);
    return block;
}

static void pass_header(void *header, Cursor *cursor, bool starts_file)
{
    if (starts_file)
        *(AvroHeader *)header = avro_read_header(cursor);
    else
        cursor_take(cursor, cursor_left(cursor));
}

bool avro_file_schema(Arena *arena, const InputFile *file, Str *schema, Error *error)
{
    if (!file->regular)
        return error_set(error, "'%s' can be read only once, so AvroStorage must be given a schema",
                         path_shown(file->path));
    Arena scratch = {0};
    Chunk chunk = {0};
    AvroHeader header;
    size_t piece_count;
    bool claimed;
    Chunks *chunks = chunks_open(&scratch, &(InputFiles){(InputFile *)file, 1}, "Avro",
                                 &(Settings){.piece_bytes = 4096}, &piece_count);
    bool ok = chunks_claim(chunks, &chunk, pass_header, &header, &claimed, error) &&
              (chunk.bytes.size ||
               chunks_fail(chunks, &chunk, chunk.bytes.data, "the file is empty", error));
    if (ok)
        *schema = str_copy(arena, header.schema);
    buffer_free(&chunk.bytes);
    arena_free(&scratch);
    return ok;
}

void avro_write_header(const AvroHeader *header, Buffer *out)
{
    const Str entries[] = {str_of(schema_key), header->schema, str_of(codec_key), header->codec};
    buffer_add_text(out, magic);
    avro_write_long(out, LENGTH(entries) / 2);
    for (size_t i = 0; i < LENGTH(entries); i++)
        avro_write_bytes(out, entries[i]);
    avro_write_long(out, 0);
    buffer_add_str(out, header->marker);
}

void avro_write_block(const AvroHeader *header, uint64_t row_count, Str rows, Buffer *out)
{
    Buffer packed = {0};
    if (!str_is(header->codec, "null")) {
        pack(header->codec, rows, &packed);
        rows = buffer_str(&packed);
    }
    avro_write_long(out, (int64_t)row_count);
    avro_write_bytes(out, rows);
    buffer_add_str(out, header->marker);
    buffer_free(&packed);
}
