/* A piece of a plain file holds the lines that start within its range of offsets. */
#include "formats/lines.h"

#include "io/compression.h"
#include "io/input.h"
#include "io/reader.h"

enum { CACHE_LINE = 64, FIRST_OVERRUN = 4096, LEAST_SHARED_BYTES = 16 << 10, FEWEST_PIECES = 16 };

typedef struct {
    Buffer buffer;
    const InputFile *file;
    bool starts_file, ends_file;
    uint64_t number;
    /* Of a plain file: */
    uint64_t start, end;
    const InputFile *opened;
    FileReader *source;
    /* Of a stream, whose piece is in the buffer once it is claimed: */
    bool is_streamed;
    uint64_t lines_before;
} THREAD_ALIGNED Reader;

struct Lines {
    InputFiles files;
    const char *encoding;
    size_t piece_bytes;
    Reader *readers;
    size_t reader_count;
    size_t next_file;
    const InputFile *file; /* being cut; NULL between files */
    bool at_start;
    size_t skipped_bytes;
    uint64_t claim_count;
    uint64_t offset;
    Stream *stream;
    Buffer unfinished; /* the stream's last line so far */
    uint64_t line_count;
};

static void close_lines(void *object)
{
    Lines *lines = object;
    for (size_t i = 0; i < lines->reader_count; i++) {
        buffer_free(&lines->readers[i].buffer);
        reader_close(lines->readers[i].source);
    }
    stream_close(lines->stream);
    buffer_free(&lines->unfinished);
}

Lines *lines_open(Arena *arena, const InputFiles *files, const char *encoding,
                  const Settings *settings, size_t *piece_count)
{
    Lines *lines = NEW(arena, Lines);
    *lines = (Lines){*files, encoding, settings->piece_bytes,
                     NEW_ZEROS(arena, Reader, settings->threads), settings->threads};
    arena_defer(arena, close_lines, lines);
    /* A small input may still be much work, as before a CROSS or a function, so it too is shared.
     */
    uint64_t total = 0;
    for (size_t i = 0; i < files->count; i++)
        total += files->items[i].regular ? files->items[i].size : UINT32_MAX;
    lines->piece_bytes = MIN(lines->piece_bytes, MAX(LEAST_SHARED_BYTES, total / FEWEST_PIECES));
    *piece_count = 0;
    for (size_t i = 0; i < files->count; i++) {
        const InputFile *file = &files->items[i];
        uint64_t size = codec_for_path(file->path) ? 4 * file->size : file->size;
        *piece_count += file->regular ? divide_up(size, lines->piece_bytes) : settings->threads;
    }
    return lines;
}

static bool fail_long_line(const InputFile *file, Error *error)
{
    return error_set(error, "'%s' has a line longer than the limit of 1 GB",
                     path_shown(file->path));
}

static bool open_for(Reader *reader, const InputFile *file, Error *error)
{
    if (reader->opened == file)
        return true;
    reader_close(reader->source);
    reader->source = reader_open(file, READ_THROUGH, error);
    reader->opened = reader->source ? file : NULL;
    return reader->opened;
}

const InputFile *lines_next_file(const Lines *lines)
{
    return lines->file || lines->next_file == lines->files.count
               ? NULL
               : &lines->files.items[lines->next_file];
}

void lines_skip(Lines *lines, size_t size) { lines->skipped_bytes = size; }

static uint64_t count_lines(Str text)
{
    size_t line_feeds = str_count(text, '\n');
    return line_feeds ? line_feeds : str_count(text, '\r');
}

static bool skip_in_stream(Lines *lines, size_t size, Error *error)
{
    char *skipped = buffer_reserve(&lines->unfinished, size);
    if (!stream_fill(lines->stream, skipped, &size, error))
        return false;
    lines->line_count = count_lines((Str){skipped, size});
    return true;
}

static uint64_t end_of_range(const InputFile *file) { return file->end ? file->end : file->size; }

static bool start_file(Lines *lines, Reader *reader, Error *error)
{
    const InputFile *file = lines->file = &lines->files.items[lines->next_file++];
    const Codec *codec = codec_for_path(file->path);
    size_t skipped = lines->skipped_bytes;
    lines->skipped_bytes = 0;
    lines->at_start = !file->start;
    lines->line_count = 0;
    if (file->regular && file->size && !codec && !lines->encoding) {
        char head[4];
        size_t size = sizeof head, mark_size;
        if (!open_for(reader, file, error) ||
            !reader_read_at(reader->source, head, &size, 0, error))
            return false;
        const char *marked = stream_marked_encoding((Str){head, size}, &mark_size);
        lines->offset = MIN(MAX(mark_size + skipped, file->start), file->size);
        if (!marked || strcmp(marked, "UTF-8") == 0)
            return true;
    }
    if (file->start) { /* The range at its start has all of a file that cannot be cut. */
        lines->offset = end_of_range(file);
        return true;
    }
    lines->stream = input_open(file, lines->encoding, error);
    return lines->stream && skip_in_stream(lines, skipped, error);
}

/* Whether a line starts at `c`, which must not be past the last byte that has been read. */
static bool starts_line(const char *c) { return c[-1] == '\n' || (c[-1] == '\r' && *c != '\n'); }

size_t lines_whole_size(Str text)
{
    while (--text.size && !starts_line(str_end(text)))
        continue;
    return text.size;
}

static bool claim_from_stream(Lines *lines, Reader *reader, Error *error)
{
    Buffer *buffer = &reader->buffer;
    buffer->size = 0;
    buffer_add_str(buffer, buffer_str(&lines->unfinished));
    size_t whole = 0;
    while (!whole && lines->stream) {
        size_t wanted = MAX(lines->piece_bytes, buffer->size), got = wanted;
        if (buffer->size > LINE_MOST_BYTES)
            return fail_long_line(lines->file, error);
        if (!stream_fill(lines->stream, buffer_reserve(buffer, wanted + 1), &got, error))
            return false;
        whole = buffer->size += got;
        if (got < wanted) {
            stream_close(lines->stream);
            lines->stream = NULL;
            lines->file = NULL;
            break;
        }
        whole = lines_whole_size(buffer_str(buffer));
    }
    lines->unfinished.size = 0;
    buffer_add_str(&lines->unfinished, str_from(buffer_str(buffer), whole));
    buffer->size = whole;
    reader->lines_before = lines->line_count;
    lines->line_count += count_lines(buffer_str(buffer));
    return true;
}

bool lines_claim(Lines *lines, Context *context, bool *claimed)
{
    Reader *reader = &lines->readers[context->thread];
    *claimed = lines->file || lines->next_file < lines->files.count;
    if (!*claimed)
        return true;
    if (!lines->file && !start_file(lines, reader, context->error))
        return false;
    reader->file = lines->file;
    reader->starts_file = lines->at_start;
    reader->is_streamed = lines->stream;
    lines->at_start = false;
    if (!lines->stream) {
        reader->start = lines->offset;
        reader->end = lines->offset =
            MIN(lines->offset + lines->piece_bytes, end_of_range(lines->file));
        if (reader->end == end_of_range(lines->file))
            lines->file = NULL;
    } else if (!claim_from_stream(lines, reader, context->error)) {
        return false;
    }
    reader->ends_file = !lines->file;
    reader->number = lines->claim_count++;
    return true;
}

void lines_offer(Lines *lines, Context *context, Buffer *text, const InputFile *source,
                 uint64_t lines_before)
{
    Reader *reader = &lines->readers[context->thread];
    Buffer used = reader->buffer;
    *reader = (Reader){*text, source, .is_streamed = true, .lines_before = lines_before};
    *text = used;
}

/* The part of a plain file that is in a reader's buffer. */
typedef struct {
    Reader *reader;
    uint64_t from, to;
    size_t lead; /* puts the bytes at their offset's alignment, where the kernel copies fastest */
} Window;

static char *window_at(const Window *window, uint64_t offset)
{
    return window->reader->buffer.data + window->lead + (offset - window->from);
}

static bool window_extend(Window *window, uint64_t to, Error *error)
{
    Reader *reader = window->reader;
    size_t wanted = MIN(to, reader->file->size) - window->to, got = wanted;
    buffer_reserve(&reader->buffer, wanted + CACHE_LINE);
    if (window->to == window->from)
        window->lead = (window->from - (uintptr_t)reader->buffer.data) % CACHE_LINE;
    if (!reader_read_at(reader->source, window_at(window, window->to), &got, window->to, error))
        return false;
    window->to += got;
    reader->buffer.size = window->lead + (window->to - window->from);
    return got == wanted || error_set(error, "'%s' became shorter while it was being read",
                                      path_shown(reader->file->path));
}

/* Moves `*offset` to the next start of a line, or to `limit`. */
static bool window_find_line(Window *window, uint64_t *offset, uint64_t limit, Error *error)
{
    for (; *offset < limit; ++*offset) {
        if (*offset >= window->to) {
            if (*offset - window->reader->end > LINE_MOST_BYTES)
                return fail_long_line(window->reader->file, error);
            if (!window_extend(window, 2 * window->to - window->reader->end, error))
                return false;
        }
        if (starts_line(window_at(window, *offset)))
            break;
    }
    return true;
}

static bool read_plain(Reader *reader, LinePiece *piece, Origin *origin, Error *error)
{
    uint64_t start = reader->start, end = reader->end;
    Window window = {reader, start - !reader->starts_file, start - !reader->starts_file};
    reader->buffer.size = 0;
    if (!open_for(reader, reader->file, error) ||
        !window_extend(&window, end + FIRST_OVERRUN, error) ||
        (!reader->starts_file && !window_find_line(&window, &start, end, error)) ||
        (start < end && !window_find_line(&window, &end, reader->file->size, error)))
        return false;
    piece->text = window_at(&window, start);
    piece->size = end - start;
    origin->offset = start;
    return true;
}

bool lines_read(Lines *lines, Context *context, LinePiece *piece)
{
    Reader *reader = &lines->readers[context->thread];
    *piece = (LinePiece){reader->buffer.data, reader->buffer.size, reader->file,
                         reader->starts_file, reader->ends_file,   .number = reader->number};
    Origin origin = {.path = reader->file->path,
                     .lines_before = reader->is_streamed ? reader->lines_before : 0};
    if (!reader->is_streamed && !read_plain(reader, piece, &origin, context->error))
        return false;
    piece->has_added_end = piece->size && piece->text[piece->size - 1] != '\n';
    if (piece->has_added_end)
        piece->text[piece->size++] = '\n';
    origin.text = (Str){piece->text, piece->size};
    context->origin = origin;
    return true;
}

void lines_normalize(LinePiece *piece)
{
    char *to = piece->text, *end = piece->text + piece->size;
    for (char *from = to; from < end;) {
        char *stop = memchr(from, '\r', (size_t)(end - from));
        stop = stop ? stop : end;
        to = (char *)memmove(to, from, (size_t)(stop - from)) + (stop - from);
        if (stop < end && stop[1] != '\n')
            *to++ = '\n';
        from = stop + 1;
    }
    piece->size = (size_t)(to - piece->text);
}
