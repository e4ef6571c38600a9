#include "io/compression.h"

#include "io/blocks.h"
#include "io/file.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

enum { PACKED_BYTES = 64 << 10, LARGEST_STEP = 1 << 30 };

typedef enum { STEP_MORE, STEP_MEMBER_END, STEP_CORRUPT } Step;

typedef struct {
    Stream stream;
    Stream *inner;   /* NULL if `packed` is all there is */
    uint64_t offset; /* in the file, of the end of `packed` */
    const Codec *codec;
    bool in_member;
    Str packed; /* read, and not yet decompressed */
    union {
        struct {
            struct inflate_state inflate;
            struct isal_gzip_header header;
            bool in_header;
        };
        z_stream zlib;
        bz_stream bzip2;
        ZSTD_DStream *zstd;
        struct {
            LZ4F_dctx *lz4_frame; /* NULL for one of Hadoop's blocks */
            BlockReader block;
        };
    };
    char buffer[]; /* of PACKED_BYTES */
} Decompressor;

struct Codec {
    const char *extension, *name, *hadoop_class;
    /* `packed` is not empty. */
    void (*start_member)(Decompressor *state);
    /* Consumes from `packed`; sets `*size` to the bytes that it wrote. */
    Step (*step)(Decompressor *state, char *to, size_t *size);
    void (*end_member)(Decompressor *state);
    void (*compress)(Str plain, Buffer *out);
    bool (*open_library)(Error *error); /* for compressing; NULL if it is linked */
};

/* isal_inflate() would forget the flags of a header that comes in two reads. */
static void gzip_start(Decompressor *state)
{
    isal_inflate_init(&state->inflate);
    state->inflate.crc_flag = ISAL_GZIP_NO_HDR_VER;
    state->header = (struct isal_gzip_header){0};
    state->in_header = true;
}

static Step gzip_step(Decompressor *state, char *to, size_t *size)
{
    struct inflate_state *z = &state->inflate;
    z->next_in = (uint8_t *)state->packed.data;
    z->avail_in = (uint32_t)state->packed.size;
    z->next_out = (uint8_t *)to;
    z->avail_out = (uint32_t)*size;
    int status = state->in_header ? isal_read_gzip_header(z, &state->header) : isal_inflate(z);
    state->in_header &= status != ISAL_DECOMP_OK;
    state->packed = (Str){(const char *)z->next_in, z->avail_in};
    *size -= z->avail_out;
    return status < 0                            ? STEP_CORRUPT
           : z->block_state == ISAL_BLOCK_FINISH ? STEP_MEMBER_END
                                                 : STEP_MORE;
}

static void gzip_end(Decompressor *state) {}

static void compress_wrapped(Str plain, uint16_t wrapper, Buffer *out)
{
    struct {
        struct isal_zstream z;
        uint8_t level_buffer[ISAL_DEF_LVL2_DEFAULT];
    } *state = memory_allocate(NULL, sizeof *state);
    struct isal_zstream *z = &state->z;
    isal_deflate_stateless_init(z);
    z->level = 2;
    z->level_buf = state->level_buffer;
    z->level_buf_size = sizeof state->level_buffer;
    z->gzip_flag = wrapper;
    z->end_of_stream = 1;
    z->next_in = (uint8_t *)plain.data;
    z->avail_in = (uint32_t)plain.size;
    z->avail_out =
        (uint32_t)(plain.size + plain.size / 100 + 1024); /* enough to store it as it is */
    z->next_out = (uint8_t *)buffer_reserve(out, z->avail_out);
    int status = isal_deflate_stateless(z);
    assert(status == COMP_OK);
    out->size += z->total_out;
    memory_free(NULL, state, sizeof *state);
}

static void gzip_compress(Str plain, Buffer *out) { compress_wrapped(plain, IGZIP_GZIP, out); }
static void zlib_compress(Str plain, Buffer *out) { compress_wrapped(plain, IGZIP_ZLIB, out); }

/* ISA-L reads past the end of such a member, and so into the next. */
static void zlib_start(Decompressor *state)
{
    state->zlib = (z_stream){0};
    inflateInit(&state->zlib);
}

static Step zlib_step(Decompressor *state, char *to, size_t *size)
{
    z_stream *z = &state->zlib;
    z->next_in = (Bytef *)state->packed.data;
    z->avail_in = (uInt)state->packed.size;
    z->next_out = (Bytef *)to;
    z->avail_out = (uInt)*size;
    int status = inflate(z, Z_NO_FLUSH);
    state->packed = (Str){(const char *)z->next_in, z->avail_in};
    *size -= z->avail_out;
    return status == Z_STREAM_END                    ? STEP_MEMBER_END
           : status == Z_OK || status == Z_BUF_ERROR ? STEP_MORE
                                                     : STEP_CORRUPT;
}

static void zlib_end(Decompressor *state) { inflateEnd(&state->zlib); }

static void bzip2_start(Decompressor *state)
{
    state->bzip2 = (bz_stream){0};
    BZ2_bzDecompressInit(&state->bzip2, 0, 0);
}

static Step bzip2_step(Decompressor *state, char *to, size_t *size)
{
    bz_stream *z = &state->bzip2;
    z->next_in = (char *)state->packed.data;
    z->avail_in = (unsigned)state->packed.size;
    z->next_out = to;
    z->avail_out = (unsigned)*size;
    int status = BZ2_bzDecompress(z);
    state->packed = (Str){z->next_in, z->avail_in};
    *size -= z->avail_out;
    return status == BZ_STREAM_END ? STEP_MEMBER_END : status == BZ_OK ? STEP_MORE : STEP_CORRUPT;
}

static void bzip2_end(Decompressor *state) { BZ2_bzDecompressEnd(&state->bzip2); }

static void bzip2_compress(Str plain, Buffer *out)
{
    unsigned size = (unsigned)(plain.size + plain.size / 100 + 601); /* the manual's bound */
    if (BZ2_bzBuffToBuffCompress(buffer_reserve(out, size), &size, (char *)plain.data,
                                 (unsigned)plain.size, 9, 0, 0) != BZ_OK)
        memory_exhausted(plain.size);
    out->size += size;
}

static void zstd_start(Decompressor *state) { state->zstd = ZSTD_createDStream(); }

static Step zstd_step(Decompressor *state, char *to, size_t *size)
{
    ZSTD_inBuffer in = {state->packed.data, state->packed.size};
    ZSTD_outBuffer out = {to, *size};
    size_t status = ZSTD_decompressStream(state->zstd, &out, &in);
    state->packed = str_from(state->packed, in.pos);
    *size = out.pos;
    return ZSTD_isError(status) ? STEP_CORRUPT : status ? STEP_MORE : STEP_MEMBER_END;
}

static void zstd_end(Decompressor *state) { ZSTD_freeDStream(state->zstd); }

static void zstd_compress(Str plain, Buffer *out)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t room = ZSTD_compressBound(plain.size);
    size_t size = ZSTD_compress2(context, buffer_reserve(out, room), room, plain.data, plain.size);
    assert(!ZSTD_isError(size));
    out->size += size;
    ZSTD_freeCCtx(context);
}

static void snappy_start(Decompressor *state)
{
    state->lz4_frame = NULL;
    state->block = (BlockReader){BLOCKS_SNAPPY};
}

/* The lz4 program and Hadoop give their different formats the same extension. */
static void lz4_start(Decompressor *state)
{
    state->lz4_frame = NULL;
    state->block = (BlockReader){BLOCKS_LZ4};
    if ((uint8_t)state->packed.data[0] > BLOCK_MOST_BYTES >> 24)
        LZ4F_createDecompressionContext(&state->lz4_frame, LZ4F_VERSION);
}

static Step block_step(Decompressor *state, char *to, size_t *size)
{
    if (!state->lz4_frame)
        return !block_unpack(&state->block, &state->packed, to, size) ? STEP_CORRUPT
               : block_has_ended(&state->block)                       ? STEP_MEMBER_END
                                                                      : STEP_MORE;
    size_t taken = state->packed.size;
    size_t status = LZ4F_decompress(state->lz4_frame, to, size, state->packed.data, &taken, NULL);
    state->packed = str_from(state->packed, taken);
    return LZ4F_isError(status) ? STEP_CORRUPT : status ? STEP_MORE : STEP_MEMBER_END;
}

static void block_end(Decompressor *state)
{
    LZ4F_freeDecompressionContext(state->lz4_frame);
    block_reader_free(&state->block);
}

static void lz4_frame_compress(Str plain, Buffer *out)
{
    LZ4F_preferences_t wishes = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
    size_t room = LZ4F_compressFrameBound(plain.size, &wishes);
    size_t size =
        LZ4F_compressFrame(buffer_reserve(out, room), room, plain.data, plain.size, &wishes);
    assert(!LZ4F_isError(size));
    out->size += size;
}

static void lz4_block_compress(Str plain, Buffer *out) { blocks_write(BLOCKS_LZ4, plain, out); }
static void snappy_block_compress(Str plain, Buffer *out)
{
    blocks_write(BLOCKS_SNAPPY, plain, out);
}

static const Codec codecs[] = {
    {".gz", "gzip", "GzipCodec", gzip_start, gzip_step, gzip_end, gzip_compress},
    {".deflate", "zlib", "DefaultCodec", zlib_start, zlib_step, zlib_end, zlib_compress},
    {".bz2", "bzip2", "BZip2Codec", bzip2_start, bzip2_step, bzip2_end, bzip2_compress},
    {".bz", "bzip2", NULL, bzip2_start, bzip2_step, bzip2_end, bzip2_compress},
    {".zst", "zstd", "ZStandardCodec", zstd_start, zstd_step, zstd_end, zstd_compress},
    {".zstd", "zstd", NULL, zstd_start, zstd_step, zstd_end, zstd_compress},
    {".lz4", "LZ4", NULL, lz4_start, block_step, block_end, lz4_frame_compress},
    {".lz4", "LZ4", "Lz4Codec", lz4_start, block_step, block_end, lz4_block_compress},
    {".snappy", "Snappy", "SnappyCodec", snappy_start, block_step, block_end, snappy_block_compress,
     snappy_open},
};

const Codec *codec_for_path(const char *path)
{
    for (size_t i = 0; i < LENGTH(codecs); i++)
        if (str_ends_with(str_of(path), codecs[i].extension))
            return &codecs[i];
    return NULL;
}

const Codec *codec_for_class(const char *name, Error *error)
{
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; i < LENGTH(codecs); i++)
        if (codecs[i].hadoop_class && strcmp(dot ? dot + 1 : name, codecs[i].hadoop_class) == 0)
            return &codecs[i];
    error_set(error, "there is no codec named '%s'", name);
    error_hint(error, "Set output.compression.codec to GzipCodec, BZip2Codec, ZStandardCodec, "
                      "Lz4Codec, SnappyCodec or DefaultCodec.");
    return NULL;
}

const char *codec_extension(const Codec *codec) { return codec->extension; }

bool codec_is_bzip2(const Codec *codec) { return codec->step == bzip2_step; }

bool codec_prepare(const Codec *codec, Error *error)
{
    return !codec->open_library || codec->open_library(error);
}

bool codec_fail(const Codec *codec, const char *path, uint64_t offset, bool is_cut, Error *error)
{
    return error_set(error,
                     is_cut ? "'%s' is cut short: its %s data has no end at byte %llu"
                            : "'%s' is corrupt, or is not %s data, near byte %llu",
                     path_shown(path), codec->name, (unsigned long long)offset);
}

static bool read_decompressed(Stream *stream, char *to, size_t *size, Error *error)
{
    Decompressor *state = (Decompressor *)stream;
    size_t room = MIN(*size, LARGEST_STEP);
    for (*size = 0; !*size;) {
        if (!state->packed.size && state->inner) {
            state->packed = (Str){state->buffer, PACKED_BYTES};
            if (!state->inner->read(state->inner, state->buffer, &state->packed.size, error))
                return false;
            state->offset += state->packed.size;
        }
        bool ended = !state->packed.size;
        if (!state->in_member) {
            if (ended)
                break;
            state->codec->start_member(state);
            state->in_member = true;
        }
        *size = room;
        Step step = state->codec->step(state, to, size);
        if (step == STEP_MEMBER_END) {
            state->codec->end_member(state);
            state->in_member = false;
        } else if (step == STEP_CORRUPT || (ended && !*size)) {
            return codec_fail(state->codec, stream->name, state->offset - state->packed.size,
                              step != STEP_CORRUPT, error);
        }
    }
    return true;
}

static void close_decompressor(Stream *stream)
{
    Decompressor *state = (Decompressor *)stream;
    if (state->in_member)
        state->codec->end_member(state);
    stream_close(state->inner);
    memory_free(NULL, state, sizeof *state + PACKED_BYTES);
}

Stream *codec_decompress_from(const Codec *codec, Stream *inner, uint64_t offset)
{
    Decompressor *state = memory_allocate(NULL, sizeof *state + PACKED_BYTES);
    *state = (Decompressor){
        {inner ? inner->name : "", read_decompressed, close_decompressor}, inner, offset, codec};
    return &state->stream;
}

Stream *codec_decompress(const Codec *codec, Stream *inner)
{
    return codec_decompress_from(codec, inner, 0);
}

bool codec_unpack(const Codec *codec, Str packed, size_t most, Buffer *out)
{
    enum { LEAST_STEP = 1 << 17 };
    Stream *stream = codec_decompress(codec, NULL);
    ((Decompressor *)stream)->packed = packed;
    Error ignored;
    bool ok = true;
    out->size = 0;
    for (size_t got = 1; ok && got && out->size <= most; out->size += ok ? got : 0) {
        char *to = buffer_reserve(out, LEAST_STEP);
        got = out->capacity - out->size;
        ok = read_decompressed(stream, to, &got, &ignored);
    }
    stream_close(stream);
    return ok && out->size <= most;
}

void codec_compress(const Codec *codec, Str plain, Buffer *out)
{
    do {
        Str member = {plain.data, MIN(plain.size, LARGEST_STEP)};
        codec->compress(member, out);
        plain = str_from(plain, member.size);
    } while (plain.size);
}
