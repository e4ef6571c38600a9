#include "formats/parquet/packing.h"

#include "base/library.h"
#include "formats/cursor.h"
#include "io/blocks.h"
#include "io/compression.h"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <isa-l/crc.h>
#include <zstd.h>

#define DECODER_FUNCTIONS(X) X(BrotliDecoderDecompress)
#define ENCODER_FUNCTIONS(X) X(BrotliEncoderCompress) X(BrotliEncoderMaxCompressedSize)

static struct {
    DECODER_FUNCTIONS(LIBRARY_POINTER)
} decoder;

static struct {
    ENCODER_FUNCTIONS(LIBRARY_POINTER)
} encoder;

static bool brotli_open(bool writes, Error *error)
{
    static const char *const reading[] = {DECODER_FUNCTIONS(LIBRARY_SYMBOL)};
    static const char *const writing[] = {ENCODER_FUNCTIONS(LIBRARY_SYMBOL)};
    static Library libraries[] = {
        {"libbrotlidec.so.1", "Brotli data", reading, LENGTH(reading), &decoder},
        {"libbrotlienc.so.1", "Brotli data", writing, LENGTH(writing), &encoder}};
    return library_open(&libraries[writes], error);
}

bool packing_open(int64_t packing, bool writes, Error *error)
{
    if (packing == PACKING_LZO || packing < 0 || packing > PACKING_LZ4_RAW)
        return error_set(error, "it is compressed with %s",
                         packing == PACKING_LZO ? "LZO, which Trotter does not read"
                                                : "an unknown codec");
    return packing == PACKING_SNAPPY ? !writes || snappy_open(error)
                                     : packing != PACKING_BROTLI || brotli_open(writes, error);
}

bool packing_named(const char *name, Packing *packing, const char **extension, Error *error)
{
    static const struct {
        const char *name, *extension;
        Packing packing;
    } known[] = {
        {"uncompressed", ".parquet", PACKING_NONE},      {"none", ".parquet", PACKING_NONE},
        {"snappy", ".snappy.parquet", PACKING_SNAPPY},   {"gzip", ".gz.parquet", PACKING_GZIP},
        {"brotli", ".br.parquet", PACKING_BROTLI},       {"zstd", ".zstd.parquet", PACKING_ZSTD},
        {"lz4", ".lz4raw.parquet", PACKING_LZ4_RAW}, /* Readers disagree about the older framing. */
        {"lz4_raw", ".lz4raw.parquet", PACKING_LZ4_RAW},
    };
    for (size_t i = 0; i < LENGTH(known); i++) {
        *packing = known[i].packing;
        *extension = known[i].extension;
        if (str_is_ignoring_case(str_of(name), known[i].name))
            return true;
    }
    error_set(error, "Parquet cannot be written with the codec '%s'", name);
    return error_hint(
        error, "Set parquet.compression to snappy, zstd, gzip, lz4, brotli or uncompressed.");
}

/* Some writers leave Hadoop's sizes out under the same number. */
static bool unpack_lz4_blocks(Str packed, size_t size, Buffer *out)
{
    Cursor cursor = cursor_over(packed);
    bool ok = true;
    while (ok && cursor_left(&cursor)) {
        size_t end = out->size + cursor_big_endian(&cursor, 4);
        for (ok = end <= size; ok && out->size < end;)
            ok = chunk_unpack(BLOCKS_LZ4, cursor_take(&cursor, cursor_big_endian(&cursor, 4)),
                              end - out->size, out) &&
                 !cursor.problem;
    }
    if (ok && out->size == size)
        return true;
    out->size = 0;
    return chunk_unpack(BLOCKS_LZ4, packed, size, out);
}

static bool unpack(Packing packing, Str packed, size_t size, Buffer *out)
{
    switch (packing) {
    case PACKING_SNAPPY: return chunk_unpack(BLOCKS_SNAPPY, packed, size, out);
    case PACKING_LZ4_RAW: return chunk_unpack(BLOCKS_LZ4, packed, size, out);
    case PACKING_LZ4_HADOOP: return unpack_lz4_blocks(packed, size, out);
    case PACKING_GZIP: return codec_unpack(codec_for_path(".gz"), packed, size, out);
    case PACKING_ZSTD: {
        size_t got = ZSTD_decompress(buffer_reserve(out, size), size, packed.data, packed.size);
        out->size = ZSTD_isError(got) ? 0 : got;
        return true;
    }
    case PACKING_BROTLI: {
        uint8_t *to = (uint8_t *)buffer_reserve(out, size);
        out->size = size;
        return decoder.BrotliDecoderDecompress(packed.size, (const uint8_t *)packed.data,
                                               &out->size, to) == BROTLI_DECODER_RESULT_SUCCESS;
    }
    default: buffer_add_str(out, packed); return true;
    }
}

bool page_unpack(Packing packing, Str packed, size_t size, Buffer *out)
{
    out->size = 0;
    return !size || (unpack(packing, packed, size, out) && out->size == size);
}

static void pack_brotli(Str plain, Buffer *out)
{
    enum { QUALITY = 4 };
    size_t size = encoder.BrotliEncoderMaxCompressedSize(plain.size);
    encoder.BrotliEncoderCompress(QUALITY, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, plain.size,
                                  (const uint8_t *)plain.data, &size,
                                  (uint8_t *)buffer_reserve(out, size));
    out->size += size;
}

void page_pack(Packing packing, Str plain, Buffer *out)
{
    switch (packing) {
    case PACKING_SNAPPY: chunk_pack(BLOCKS_SNAPPY, plain, out); break;
    case PACKING_LZ4_RAW: chunk_pack(BLOCKS_LZ4, plain, out); break;
    case PACKING_GZIP: codec_compress(codec_for_path(".gz"), plain, out); break;
    case PACKING_ZSTD: codec_compress(codec_for_path(".zst"), plain, out); break;
    case PACKING_BROTLI: pack_brotli(plain, out); break;
    default: buffer_add_str(out, plain);
    }
}

uint32_t page_checksum(Str packed)
{
    return crc32_gzip_refl(0, (const unsigned char *)packed.data, packed.size);
}
