#include "io/input.h"

#include "io/reader.h"
#include "io/shared_unpacking.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

enum {
    LEAST_SHARED_BYTES = 128 << 10 /* of a compressed file, for threads to be worth starting */
};

/* A pipe belongs to the process, and so does the memory of what has been taken from it. */
typedef struct Pipe {
    const char *path;
    Stream *source; /* NULL once a stream that is no peek has taken it over */
    Buffer peeked;
    struct Pipe *next;
} Pipe;

static pthread_mutex_t pipes_lock = PTHREAD_MUTEX_INITIALIZER;
static Arena pipes_arena;
static Pipe *pipes;

typedef struct {
    Stream stream;
    Stream *source;
    Pipe *pipe;
    size_t offset;
    bool peeks;
} Replay;

static bool read_replay(Stream *stream, char *to, size_t *size, Error *error)
{
    Replay *replay = (Replay *)stream;
    Buffer *peeked = &replay->pipe->peeked;
    if (replay->offset < peeked->size) {
        *size = MIN(*size, peeked->size - replay->offset);
        memcpy(to, peeked->data + replay->offset, *size);
    } else if (!replay->source->read(replay->source, to, size, error)) {
        return false;
    } else if (replay->peeks) {
        buffer_add(peeked, to, *size);
    }
    replay->offset += *size;
    return true;
}

static void close_replay(Stream *stream)
{
    Replay *replay = (Replay *)stream;
    if (!replay->peeks) {
        stream_close(replay->source);
        buffer_free(&replay->pipe->peeked);
    }
    memory_free(NULL, replay, sizeof *replay);
}

static Stream *open_standard_input(Error *error)
{
    int file = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0); /* A socket cannot be opened by name. */
    if (file < 0)
        error_system(error, "cannot read standard input");
    return file < 0 ? NULL : stream_of_descriptor(file, STANDARD_INPUT);
}

static Pipe *find_pipe(const char *path, Error *error)
{
    bool is_standard = strcmp(path, STANDARD_INPUT) == 0;
    for (Pipe *pipe = pipes; pipe; pipe = pipe->next) {
        if (strcmp(pipe->path, path) != 0)
            continue;
        if (pipe->source)
            return pipe;
        if (is_standard) {
            error_set(error, "standard input has been read already");
            error_hint(error,
                       "Redirect it from a file, or STORE its rows and LOAD them from there.");
            return NULL;
        }
    }
    path = str_to_c(&pipes_arena, str_of(path));
    Pipe pipe = {path,
                 is_standard ? open_standard_input(error)
                             : stream_of_file(&(InputFile){path}, READ_THROUGH, error),
                 .next = pipes};
    return pipe.source ? pipes = CLONE(&pipes_arena, &pipe) : NULL;
}

static Stream *open_pipe(const char *path, bool peeks, Error *error)
{
    Replay *replay = NULL;
    pthread_mutex_lock(&pipes_lock);
    Pipe *pipe = find_pipe(path, error);
    if (pipe) {
        replay = memory_allocate(NULL, sizeof *replay);
        *replay = (Replay){{pipe->path, read_replay, close_replay}, pipe->source, pipe, 0, peeks};
        pipe->source = peeks ? pipe->source : NULL;
    }
    pthread_mutex_unlock(&pipes_lock);
    return (Stream *)replay;
}

Stream *input_bytes(const InputFile *file, bool peeks, Error *error)
{
    Stream *stream = file->regular ? stream_of_file(file, peeks ? READ_SPOTS : READ_THROUGH, error)
                                   : open_pipe(file->path, peeks, error);
    const Codec *codec = codec_for_path(file->path);
    if (!stream || !codec)
        return stream;
    return !peeks && file->threads > 1 && file->regular && file->size >= LEAST_SHARED_BYTES
               ? codec_decompress_shared(codec, stream, file->threads)
               : codec_decompress(codec, stream);
}

static Stream *open_text(const InputFile *file, const char *encoding, bool peeks, Error *error)
{
    Stream *stream = input_bytes(file, peeks, error);
    return stream ? stream_decode(stream, encoding, error) : NULL;
}

Stream *input_open(const InputFile *file, const char *encoding, Error *error)
{
    return open_text(file, encoding, false, error);
}

Stream *input_peek(const InputFile *file, const char *encoding, Error *error)
{
    return open_text(file, encoding, true, error);
}
