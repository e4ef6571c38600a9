#include "formats/avro_file.h"

#include "formats/avro_decode.h"
#include "formats/avro_encode.h"
#include "formats/chunks.h"
#include "io/blocks.h"

#include <zlib.h>

static const char magic[] = "Obj\1", schema_key[] = "avro.schema", codec_key[] = "avro.codec";

/* ---- Codecs ---- */

/* Those whose blocks are like whole compressed files. */
static const Codec *file_codec(Str name)
{
    return codec_for_path(str_is(name, "bzip2") ? ".bz2" : str_is(name, "zstandard") ? ".zst" : "");
}

bool avro_codec_open(Str codec, Error *error)
{
    if (str_is(codec, "snappy"))
        return snappy_open(error);
    if (file_codec(codec))
        return codec_prepare(file_codec(codec), error);
    return str_is(codec, "null") || str_is(codec, "deflate") ||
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
    size_t packed_size = packed.size - sizeof(uint32_t);
    if (packed.size < sizeof(uint32_t) ||
        !chunk_unpack(BLOCKS_SNAPPY, (Str){packed.data, packed_size}, RECORD_MOST_BYTES, out))
        return block_is_corrupt;
    return checksum(buffer_str(out)) == load32(packed.data + packed_size)
               ? NULL
               : "the block does not match its checksum";
}

static const char *unpack_deflate(Str packed, Buffer *out)
{
    z_stream z = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
    int status = inflateInit2(&z, -MAX_WBITS);
    while (status == Z_OK && out->size <= RECORD_MOST_BYTES) {
        z.avail_out = 1 << 17;
        z.next_out = (Bytef *)buffer_reserve(out, z.avail_out);
        status = inflate(&z, Z_NO_FLUSH);
        out->size = z.total_out;
    }
    inflateEnd(&z);
    return status == Z_STREAM_END ? NULL : status == Z_OK ? block_is_too_large : block_is_corrupt;
}

const char *avro_unpack(Str codec, Str *bytes, Buffer *room)
{
    if (str_is(codec, "null"))
        return NULL;
    room->size = 0;
    const char *problem = str_is(codec, "snappy") ? unpack_snappy(*bytes, room)
                          : str_is(codec, "deflate")
                              ? unpack_deflate(*bytes, room)
                              : record_unpack(file_codec(codec), *bytes, room);
    *bytes = buffer_str(room);
    return problem;
}

static void pack(Str codec, Str plain, Buffer *out)
{
    if (str_is(codec, "snappy")) {
        chunk_pack(BLOCKS_SNAPPY, plain, out);
        buffer_add(out, &(uint32_t){checksum(plain)}, sizeof(uint32_t));
    } else if (str_is(codec, "deflate")) { /* zlib's format, less its head and its checksum */
        uLongf size = compressBound(plain.size);
        if (compress2((Bytef *)buffer_reserve(out, size), &size, (const Bytef *)plain.data,
                      plain.size, Z_BEST_SPEED) != Z_OK)
            memory_exhausted(plain.size);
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
    AvroBlock block = {(uint64_t)zigzag_read(cursor)};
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
    Arena scratch = {0};
    Chunk chunk = {0};
    AvroHeader header;
    size_t piece_count;
    bool claimed;
    Chunks *chunks = chunks_open(&scratch, &(InputFiles){(InputFile *)file, 1}, "Avro", CHUNKS_PEEK,
                                 &(Settings){.piece_bytes = 4096}, &piece_count);
    bool ok = chunks_claim(chunks, &chunk, pass_header, &header, &claimed, error);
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
    zigzag_write(out, LENGTH(entries) / 2);
    for (size_t i = 0; i < LENGTH(entries); i++)
        avro_write_bytes(out, entries[i]);
    zigzag_write(out, 0);
    buffer_add_str(out, header->marker);
}

void avro_write_block(const AvroHeader *header, uint64_t row_count, Str rows, Buffer *out)
{
    Buffer packed = {0};
    if (!str_is(header->codec, "null")) {
        pack(header->codec, rows, &packed);
        rows = buffer_str(&packed);
    }
    zigzag_write(out, (int64_t)row_count);
    avro_write_bytes(out, rows);
    buffer_add_str(out, header->marker);
    buffer_free(&packed);
}
