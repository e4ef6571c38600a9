#include "io/stream.h"

#include "io/file.h"

#include <errno.h>
#include <iconv.h>
#include <unistd.h>

bool stream_fill(Stream *stream, char *to, size_t *size, Error *error)
{
    size_t done = 0;
    for (size_t got = 1; got && done < *size; done += got) {
        got = *size - done;
        if (!stream->read(stream, to + done, &got, error))
            return false;
    }
    *size = done;
    return true;
}

void stream_close(Stream *stream)
{
    if (stream)
        stream->close(stream);
}

/* ---- A descriptor ---- */

typedef struct {
    Stream stream;
    int file;
} Descriptor;

static bool read_descriptor(Stream *stream, char *to, size_t *size, Error *error)
{
    ssize_t got;
    while ((got = read(((Descriptor *)stream)->file, to, *size)) < 0)
        if (errno != EINTR)
            return error_system(error, "cannot read '%s'", path_shown(stream->name));
    *size = (size_t)got;
    return true;
}

static void close_descriptor(Stream *stream)
{
    close(((Descriptor *)stream)->file);
    memory_free(NULL, stream, sizeof(Descriptor));
}

Stream *stream_of_descriptor(int file, const char *name)
{
    Descriptor *descriptor = memory_allocate(NULL, sizeof *descriptor);
    *descriptor = (Descriptor){{name, read_descriptor, close_descriptor}, file};
    return &descriptor->stream;
}

/* ---- A text encoding ---- */

enum { RAW_BYTES = 16 << 10, LONGEST_MARK = 4 };

typedef struct {
    Stream stream;
    Stream *inner;
    const char *encoding; /* NULL passes bytes through */
    iconv_t converter;
    uint64_t offset; /* of raw[0] in the inner stream */
    size_t raw_size;
    Str ready; /* what is left of `decoded` */
    char raw[RAW_BYTES], decoded[4 * RAW_BYTES];
} Decoder;

const char *stream_marked_encoding(Str head, size_t *mark_size)
{
    static const struct {
        Str mark;
        const char *encoding;
    } marks[] = {
        {{"\xef\xbb\xbf", 3}, "UTF-8"},    {{"\xff\xfe\0\0", 4}, "UTF-32LE"},
        {{"\0\0\xfe\xff", 4}, "UTF-32BE"}, {{"\xff\xfe", 2}, "UTF-16LE"},
        {{"\xfe\xff", 2}, "UTF-16BE"},
    };
    for (size_t i = 0; i < LENGTH(marks); i++) {
        *mark_size = marks[i].mark.size;
        if (head.size >= *mark_size && memcmp(head.data, marks[i].mark.data, *mark_size) == 0)
            return marks[i].encoding;
    }
    *mark_size = 0;
    return NULL;
}

/* Leaves `ready` empty only at the end. */
static bool decode_more(Decoder *decoder, Error *error)
{
    size_t got = RAW_BYTES - decoder->raw_size;
    if (!stream_fill(decoder->inner, decoder->raw + decoder->raw_size, &got, error))
        return false;
    char *from = decoder->raw, *to = decoder->decoded;
    size_t left = decoder->raw_size + got, room = sizeof decoder->decoded;
    bool stuck =
        iconv(decoder->converter, &from, &left, &to, &room) == (size_t)-1 && to == decoder->decoded;
    decoder->offset += (uint64_t)(from - decoder->raw);
    if (stuck)
        return error_set(error, "'%s' is not %s text at byte %llu",
                         path_shown(decoder->stream.name), decoder->encoding,
                         (unsigned long long)decoder->offset);
    memmove(decoder->raw, from, left);
    decoder->raw_size = left;
    decoder->ready = str_between(decoder->decoded, to);
    return true;
}

static bool read_decoded(Stream *stream, char *to, size_t *size, Error *error)
{
    Decoder *decoder = (Decoder *)stream;
    if (!decoder->ready.size && !decoder->encoding)
        return decoder->inner->read(decoder->inner, to, size, error);
    if (!decoder->ready.size && !decode_more(decoder, error))
        return false;
    *size = MIN(*size, decoder->ready.size);
    memcpy(to, decoder->ready.data, *size);
    decoder->ready = str_from(decoder->ready, *size);
    return true;
}

static void close_decoder(Stream *stream)
{
    Decoder *decoder = (Decoder *)stream;
    if (decoder->encoding)
        iconv_close(decoder->converter);
    stream_close(decoder->inner);
    memory_free(NULL, decoder, sizeof *decoder);
}

static bool start_decoding(Decoder *decoder, const char *encoding, Error *error)
{
    size_t size = LONGEST_MARK, mark_size;
    if (!stream_fill(decoder->inner, decoder->raw, &size, error))
        return false;
    const char *marked = stream_marked_encoding((Str){decoder->raw, size}, &mark_size);
    encoding = marked ? marked : encoding;
    memmove(decoder->raw, decoder->raw + mark_size, size - mark_size);
    decoder->offset = mark_size;
    decoder->raw_size = size - mark_size;
    if (!encoding || str_is_ignoring_case(str_of(encoding), "UTF-8")) {
        decoder->ready = (Str){decoder->raw, decoder->raw_size};
        return true;
    }
    decoder->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)decoder->converter == -1) {
        error_set(error, "there is no encoding named '%s'", encoding);
        return error_hint(error, "`iconv -l` lists the names.");
    }
    decoder->encoding = encoding;
    return true;
}

Stream *stream_decode(Stream *inner, const char *encoding, Error *error)
{
    Decoder *decoder = memory_allocate_zeros(NULL, sizeof *decoder);
    decoder->stream = (Stream){inner->name, read_decoded, close_decoder};
    decoder->inner = inner;
    if (start_decoding(decoder, encoding, error))
        return &decoder->stream;
    close_decoder(&decoder->stream);
    return NULL;
}
