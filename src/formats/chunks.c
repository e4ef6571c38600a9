#include "formats/chunks.h"

#include "io/file.h"
#include "io/input.h"

struct Chunks {
    InputFiles files;
    const char *format;
    ChunkMode mode;
    size_t piece_bytes, next_file;
    Stream *stream;    /* NULL between files */
    uint64_t offset;   /* of `unfinished` */
    Buffer unfinished; /* what has been read of the next record */
};

static void close_chunks(void *object)
{
    Chunks *chunks = object;
    stream_close(chunks->stream);
    buffer_free(&chunks->unfinished);
}

Chunks *chunks_open(Arena *arena, const InputFiles *files, const char *format, ChunkMode mode,
                    const Settings *settings, size_t *piece_count)
{
    Chunks *chunks = CLONE(arena, (&(Chunks){*files, format, mode, settings->piece_bytes}));
    arena_defer(arena, close_chunks, chunks);
    *piece_count = 0;
    for (size_t i = 0; i < files->count; i++)
        *piece_count += files->items[i].regular
                            ? divide_up(files->items[i].size + 1, chunks->piece_bytes)
                            : settings->threads;
    return chunks;
}

bool chunks_fail(const Chunks *chunks, const Chunk *chunk, const char *place, const char *problem,
                 Error *error)
{
    return error_set(error, "'%s' cannot be read as %s at byte %llu: %s",
                     path_shown(chunk->file->path), chunks->format,
                     (unsigned long long)chunk->offset + (size_t)(place - chunk->bytes.data),
                     problem);
}

static bool start_file(Chunks *chunks, Error *error)
{
    const InputFile *file = &chunks->files.items[chunks->next_file++];
    chunks->offset = 0;
    return (chunks->stream = input_bytes(file, chunks->mode == CHUNKS_PEEK, error));
}

/* Why a record that lacks `missing` bytes will never be whole; NULL if it may yet be. */
static const char *why_hopeless(const Chunk *chunk, uint64_t missing, bool has_ended)
{
    const InputFile *file = chunk->file;
    if (has_ended || (file->regular && !codec_for_path(file->path) &&
                      missing > file->size - (chunk->offset + chunk->bytes.size)))
        return "what starts there runs past the end, so the file is cut short or corrupt";
    return missing > RECORD_MOST_BYTES || chunk->bytes.size + missing > RECORD_MOST_BYTES
               ? "what starts there is larger than the limit of 1 GB"
               : NULL;
}

bool chunks_claim(Chunks *chunks, Chunk *chunk, PassRecord *pass, void *state, bool *claimed,
                  Error *error)
{
    if (!(*claimed = chunks->stream || chunks->next_file < chunks->files.count))
        return true;
    if (!chunks->stream && !start_file(chunks, error))
        return false;
    Buffer *bytes = &chunk->bytes;
    bytes->size = 0;
    buffer_add_str(bytes, buffer_str(&chunks->unfinished));
    chunk->file = &chunks->files.items[chunks->next_file - 1];
    chunk->offset = chunks->offset;
    size_t whole = 0;
    bool has_ended = false;
    while (!whole && !has_ended) {
        size_t wanted = MAX(chunks->piece_bytes, bytes->size), got = wanted;
        if (!stream_fill(chunks->stream, buffer_reserve(bytes, wanted), &got, error))
            return false;
        bytes->size += got;
        has_ended = got < wanted;
        Cursor cursor = cursor_over(buffer_str(bytes));
        while (cursor_left(&cursor)) {
            pass(state, &cursor, !chunk->offset && !whole);
            if (!cursor.problem)
                whole = (size_t)(cursor.at - bytes->data);
        }
        if (cursor.problem && !cursor.missing)
            return chunks_fail(chunks, chunk, cursor.at, cursor.problem, error);
        const char *problem = cursor.missing && (has_ended || !whole)
                                  ? why_hopeless(chunk, cursor.missing, has_ended)
                                  : NULL;
        if (problem)
            return chunks_fail(chunks, chunk, bytes->data + whole, problem, error);
    }
    chunks->unfinished.size = 0;
    buffer_add_str(&chunks->unfinished, str_from(buffer_str(bytes), whole));
    chunks->offset += bytes->size = whole;
    chunk->records = cursor_over(buffer_str(bytes));
    if (chunks->mode != CHUNKS_PLAIN && !chunks->offset)
        return chunks_fail(chunks, chunk, bytes->data, "the file is empty", error);
    if (has_ended) {
        stream_close(chunks->stream);
        chunks->stream = NULL;
    }
    return true;
}

const char block_is_corrupt[] = "the block does not decompress",
           block_is_too_large[] = "the block holds more than the limit of 1 GB";

const char *record_unpack(const Codec *codec, Str packed, Buffer *out)
{
    return codec_unpack(codec, packed, RECORD_MOST_BYTES, out) ? NULL
           : out->size > RECORD_MOST_BYTES                     ? block_is_too_large
                                                               : block_is_corrupt;
}
