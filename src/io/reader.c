#include "io/reader.h"

#include "io/file_system.h"

#include <sys/stat.h>
#include <unistd.h>

FileReader *reader_open(const InputFile *file, ReadOrder order, Error *error)
{
    return file_system_of(file->path)->open(file, order, error);
}

bool reader_read_at(FileReader *reader, void *to, size_t *size, uint64_t offset, Error *error)
{
    return reader->read_at(reader, to, size, offset, error);
}

void reader_close(FileReader *reader)
{
    if (reader)
        reader->close(reader);
}

/* ---- A descriptor ---- */

typedef struct {
    FileReader reader;
    int file;
    const char *name;
} Descriptor;

static bool read_descriptor(FileReader *reader, void *to, size_t *size, uint64_t offset,
                            Error *error)
{
    const Descriptor *descriptor = (Descriptor *)reader;
    return file_read_at(descriptor->file, descriptor->name, to, size, offset, error);
}

static void close_descriptor(FileReader *reader)
{
    close(((Descriptor *)reader)->file);
    memory_free(NULL, reader, sizeof(Descriptor));
}

FileReader *reader_of_descriptor(int file, const char *name)
{
    struct stat status;
    uint64_t size = fstat(file, &status) == 0 ? (uint64_t)status.st_size : 0;
    Descriptor *descriptor = memory_allocate(NULL, sizeof *descriptor);
    *descriptor = (Descriptor){{size, read_descriptor, close_descriptor}, file, name};
    return &descriptor->reader;
}

/* ---- As a stream ---- */

typedef struct {
    Stream stream;
    FileReader *reader;
    uint64_t offset;
} Sequence;

static bool read_sequence(Stream *stream, char *to, size_t *size, Error *error)
{
    Sequence *sequence = (Sequence *)stream;
    bool ok = reader_read_at(sequence->reader, to, size, sequence->offset, error);
    sequence->offset += *size;
    return ok;
}

static void close_sequence(Stream *stream)
{
    reader_close(((Sequence *)stream)->reader);
    memory_free(NULL, stream, sizeof(Sequence));
}

Stream *stream_of_file(const InputFile *file, ReadOrder order, Error *error)
{
    if (!file->regular && path_is_local(file->path)) {
        int pipe = file_open(file->path, error);
        return pipe < 0 ? NULL : stream_of_descriptor(pipe, file->path);
    }
    FileReader *reader = reader_open(file, order, error);
    if (!reader)
        return NULL;
    Sequence *sequence = memory_allocate(NULL, sizeof *sequence);
    *sequence = (Sequence){{file->path, read_sequence, close_sequence}, reader};
    return &sequence->stream;
}

/* ---- By path alone ---- */

static Stream *open_path(Arena *arena, const char *path, Error *error)
{
    FileStatus status;
    return path_find(arena, path, &status, error) &&
                   (status.kind != ENTRY_FOLDER ||
                    error_set(error, "cannot read '%s': it is a folder", path_shown(path)))
               ? stream_of_file(&status.file, READ_THROUGH, error)
               : NULL;
}

/* Closes the stream, which is NULL after a failure. */
static bool read_all(Arena *arena, Stream *stream, Str *contents, Error *error)
{
    enum { STEP = 16 << 10 };
    Buffer buffer = {0};
    bool ok = stream;
    for (size_t got = STEP; ok && got; buffer.size += ok ? got : 0) {
        got = STEP;
        ok = stream->read(stream, buffer_reserve(&buffer, STEP), &got, error);
    }
    *contents = buffer_finish(&buffer, arena);
    stream_close(stream);
    return ok;
}

bool file_read_whole(Arena *arena, const char *path, Str *contents, Error *error)
{
    return read_all(arena, open_path(arena, path, error), contents, error);
}

bool file_read_text(Arena *arena, const char *path, Str *text, Error *error)
{
    Stream *stream = path ? open_path(arena, path, error)
                          : stream_of_descriptor(dup(STDIN_FILENO), "standard input");
    if (!read_all(arena, stream ? stream_decode(stream, NULL, error) : NULL, text, error))
        return false;
    bool has_feeds = memchr(text->data, '\n', text->size);
    char *to = (char *)text->data;
    for (const char *c = text->data; c < str_end(*text); c++)
        if (*c != '\r' || c[1] != '\n')
            *to++ = (char)(*c == '\r' && !has_feeds ? '\n' : *c);
    *to = 0;
    *text = str_between(text->data, to);
    return true;
}

uint64_t file_count_lines(const char *path, uint64_t size)
{
    enum { STEP = 256 << 10 };
    Arena arena = {0};
    Error ignored;
    FileStatus status;
    FileReader *reader =
        size && path_find(&arena, path, &status, &ignored)
            ? reader_open(&status.file, size > STEP ? READ_THROUGH : READ_SPOTS, &ignored)
            : NULL;
    char *text = reader ? arena_allocate(&arena, STEP + 2) : NULL;
    uint64_t lines = 0;
    for (uint64_t at = 0; reader && at < size; at += STEP) {
        size_t wanted = MIN(STEP, size - at), got = wanted + 1;
        if (!reader_read_at(reader, text, &got, at, &ignored))
            break;
        text[got] = 0;
        const char *end = text + MIN(wanted, got);
        lines += str_count(str_between(text, end), '\n');
        for (const char *c = text; (c = memchr(c, '\r', (size_t)(end - c))); c++)
            lines += c[1] != '\n';
    }
    reader_close(reader);
    arena_free(&arena);
    return lines;
}
