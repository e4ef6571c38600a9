/* Decompresses one file on several threads, as far as it is made of parts that stand alone: the
 * blocks of bzip2, and the members or frames that parallel compressors write. */
#pragma once

#include "io/compression.h"

/* Like codec_decompress(). The threads are its own, and work only during a read, which is when the
 * threads of a scan wait for their next piece. */
Stream *codec_decompress_shared(const Codec *codec, Stream *inner, size_t threads);
