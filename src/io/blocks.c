#include "io/blocks.h"

#include "base/library.h"
#include "io/snappy_read.h"

#include <lz4.h>
#include <snappy-c.h>

#define SNAPPY_FUNCTIONS(X) X(snappy_compress) X(snappy_max_compressed_length)

static struct {
    SNAPPY_FUNCTIONS(LIBRARY_POINTER)
} snappy;

bool snappy_open(Error *error)
{
    static const char *const symbols[] = {SNAPPY_FUNCTIONS(LIBRARY_SYMBOL)};
    static Library library = {"libsnappy.so.1", "Snappy data", symbols, LENGTH(symbols), &snappy};
    return library_open(&library, error);
}

bool chunk_unpack(BlockKind kind, Str chunk, size_t most, Buffer *out)
{
    if (kind == BLOCKS_SNAPPY)
        return snappy_unpack(chunk, most, out);
    int got =
        LZ4_decompress_safe(chunk.data, buffer_reserve(out, most), (int)chunk.size, (int)most);
    out->size += (size_t)MAX(got, 0);
    return got >= 0;
}

void chunk_pack(BlockKind kind, Str plain, Buffer *out)
{
    size_t size = kind == BLOCKS_LZ4 ? (size_t)LZ4_compressBound((int)plain.size)
                                     : snappy.snappy_max_compressed_length(plain.size);
    char *to = buffer_reserve(out, size);
    if (kind == BLOCKS_LZ4)
        size = (size_t)LZ4_compress_default(plain.data, to, (int)plain.size, (int)size);
    else
        snappy.snappy_compress(plain.data, plain.size, to, &size);
    out->size += size;
}

static bool take_gathered(BlockReader *reader)
{
    Str gathered = buffer_str(&reader->gathered);
    reader->gathered.size = 0;
    if (reader->phase == AT_CHUNK) {
        reader->phase = AT_CHUNK_SIZE;
        reader->plain.size = reader->given = 0;
        bool ok = chunk_unpack(reader->kind, gathered, reader->left, &reader->plain);
        reader->left -= reader->plain.size;
        return ok;
    }
    size_t size = __builtin_bswap32(load32(gathered.data));
    if (reader->phase++ == AT_BLOCK_SIZE)
        return (reader->left = size) <= BLOCK_MOST_BYTES;
    reader->chunk_size = size;
    return size && size <= 2 * (size_t)BLOCK_MOST_BYTES;
}

bool block_has_ended(const BlockReader *reader)
{
    return reader->phase != AT_BLOCK_SIZE && !reader->left && reader->given == reader->plain.size;
}

bool block_unpack(BlockReader *reader, Str *packed, char *to, size_t *size)
{
    while (packed->size && reader->given == reader->plain.size && !block_has_ended(reader)) {
        size_t wanted = reader->phase == AT_CHUNK ? reader->chunk_size : sizeof(uint32_t);
        size_t taken = MIN(packed->size, wanted - reader->gathered.size);
        buffer_add(&reader->gathered, packed->data, taken);
        *packed = str_from(*packed, taken);
        if (reader->gathered.size == wanted && !take_gathered(reader))
            return false;
    }
    *size = MIN(*size, reader->plain.size - reader->given);
    memcpy(to, buffer_str(&reader->plain).data + reader->given, *size);
    reader->given += *size;
    return true;
}

void block_reader_free(BlockReader *reader)
{
    buffer_free(&reader->gathered);
    buffer_free(&reader->plain);
}

void blocks_write(BlockKind kind, Str plain, Buffer *out)
{
    enum { BLOCK_BYTES = 128 << 10 }; /* Hadoop reads a chunk into 256 KB, packed or not. */
    while (plain.size) {
        Str chunk = {plain.data, MIN(plain.size, BLOCK_BYTES)};
        size_t start = out->size;
        buffer_add(out, &(uint64_t){__builtin_bswap32((uint32_t)chunk.size)}, 8);
        chunk_pack(kind, chunk, out);
        store32(out->data + start + 4, __builtin_bswap32((uint32_t)(out->size - start - 8)));
        plain = str_from(plain, chunk.size);
    }
}
