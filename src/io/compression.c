#include "io/compression.h"

#include "io/file.h"

#include <bzlib.h>
#include <zlib.h>

enum { PACKED_BYTES = 64 << 10, LARGEST_STEP = 1 << 30, GZIP_WINDOW = 15 + 16 };

typedef enum { STEP_MORE, STEP_MEMBER_END, STEP_CORRUPT } Step;

typedef struct {
    Stream stream;
    Stream *inner;
    const Codec *codec;
    bool in_member;
    Str packed; /* read, and not yet decompressed */
    union {
        z_stream gzip;
        bz_stream bzip2;
    };
    char buffer[PACKED_BYTES];
} Decompressor;

struct Codec {
    const char *extension, *name, *hadoop_class;
    void (*start_member)(Decompressor *state);
    /* Consumes from `packed`; sets `*size` to the bytes that it wrote. */
    Step (*step)(Decompressor *state, char *to, size_t *size);
    void (*end_member)(Decompressor *state);
    void (*compress)(Str plain, Buffer *out);
};

static void gzip_start(Decompressor *state)
{
    state->gzip = (z_stream){0};
    inflateInit2(&state->gzip, GZIP_WINDOW);
}

static Step gzip_step(Decompressor *state, char *to, size_t *size)
{
    z_stream *z = &state->gzip;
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

static void gzip_end(Decompressor *state) { inflateEnd(&state->gzip); }

static void gzip_compress(Str plain, Buffer *out)
{
    z_stream z = {.next_in = (Bytef *)plain.data, .avail_in = (uInt)plain.size};
    deflateInit2(&z, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY);
    z.avail_out = (uInt)deflateBound(&z, plain.size);
    z.next_out = (Bytef *)buffer_reserve(out, z.avail_out);
    deflate(&z, Z_FINISH);
    out->size += z.total_out;
    deflateEnd(&z);
}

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
    BZ2_bzBuffToBuffCompress(buffer_reserve(out, size), &size, (char *)plain.data,
                             (unsigned)plain.size, 9, 0, 0);
    out->size += size;
}

static const Codec codecs[] = {
    {".gz", "gzip", "GzipCodec", gzip_start, gzip_step, gzip_end, gzip_compress},
    {".bz2", "bzip2", "BZip2Codec", bzip2_start, bzip2_step, bzip2_end, bzip2_compress},
    {".bz", "bzip2", "BZip2Codec", bzip2_start, bzip2_step, bzip2_end, bzip2_compress},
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
        if (strcmp(dot ? dot + 1 : name, codecs[i].hadoop_class) == 0)
            return &codecs[i];
    error_set(error, "there is no codec named '%s'", name);
    error_hint(error, "Set output.compression.codec to GzipCodec or BZip2Codec.");
    return NULL;
}

const char *codec_extension(const Codec *codec) { return codec->extension; }

static bool read_decompressed(Stream *stream, char *to, size_t *size, Error *error)
{
    Decompressor *state = (Decompressor *)stream;
    size_t room = MIN(*size, LARGEST_STEP);
    for (*size = 0; !*size;) {
        if (!state->packed.size) {
            state->packed = (Str){state->buffer, PACKED_BYTES};
            if (!state->inner->read(state->inner, state->buffer, &state->packed.size, error))
                return false;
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
        if (step == STEP_CORRUPT)
            return error_set(error, "'%s' is corrupt, or is not %s data", path_shown(stream->name),
                             state->codec->name);
        if (step == STEP_MEMBER_END) {
            state->codec->end_member(state);
            state->in_member = false;
        } else if (ended && !*size) {
            return error_set(error, "'%s' is cut short: its %s data has no end",
                             path_shown(stream->name), state->codec->name);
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
    memory_free(NULL, state, sizeof *state);
}

Stream *codec_decompress(const Codec *codec, Stream *inner)
{
    Decompressor *state = memory_allocate_zeros(NULL, sizeof *state);
    state->stream = (Stream){inner->name, read_decompressed, close_decompressor};
    state->inner = inner;
    state->codec = codec;
    return &state->stream;
}

void codec_compress(const Codec *codec, Str plain, Buffer *out)
{
    do {
        Str member = {plain.data, MIN(plain.size, LARGEST_STEP)};
        codec->compress(member, out);
        plain = str_from(plain, member.size);
    } while (plain.size);
}
