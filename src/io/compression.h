/* Compressed files, recognised by the ends of their names. */
#pragma once

#include "io/stream.h"

typedef struct Codec Codec;

/* NULL for a plain file. */
const Codec *codec_for_path(const char *path);
/* By the name of Hadoop's class, with or without its package. NULL on failure. */
const Codec *codec_for_class(const char *name, Error *error);
const char *codec_extension(const Codec *codec);
bool codec_is_bzip2(const Codec *codec);

/* Takes over `inner`. A cut or corrupt file makes a read fail. */
Stream *codec_decompress(const Codec *codec, Stream *inner);
/* The same for a stream that starts at that byte of its file. */
Stream *codec_decompress_from(const Codec *codec, Stream *inner, uint64_t offset);
/* Fills `out` from whole members. False if they are damaged, or once it holds more than `most`. */
MUST_USE bool codec_unpack(const Codec *codec, Str packed, size_t most, Buffer *out);
/* Sets the error for a damaged file, and returns false. */
bool codec_fail(const Codec *codec, const char *path, uint64_t offset, bool is_cut, Error *error);

/* Must have succeeded before compressing. */
MUST_USE bool codec_prepare(const Codec *codec, Error *error);
/* Appends a complete compressed member. Members that follow one another make a valid file, so
 * threads can compress the pieces of one output at the same time. */
void codec_compress(const Codec *codec, Str plain, Buffer *out);
