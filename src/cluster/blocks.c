/* Blocks of records, and the files in which they wait for a later job. */
#include "cluster/ends.h"

#include "io/reader.h"

#include <lz4.h>
#include <unistd.h>

enum { FILE_BLOCK_BYTES = 256 << 10, MOST_RECORD_BYTES = 1 << 30 };

/* What later runs will ask of kept rows is not known. */
const RecordLayout *layout_in_files(Arena *arena, const Node *node)
{
    bool is_kept = node->kind == NODE_KEEP || node->kind == NODE_KEPT;
    return record_layout(arena, node->type, is_kept ? &demand_whole : node->demand, NO_TAG);
}

Str records_pack(Arena *arena, Str records, size_t store)
{
    enum { ACCELERATION = 12 };
    char *block = arena_allocate(arena, sizeof(BlockHeader) + records.size);
    size_t size =
        (size_t)LZ4_compress_fast(records.data, block + sizeof(BlockHeader), (int)records.size,
                                  (int)(records.size - divide_up(records.size, 8)), ACCELERATION);
    if (!size)
        memcpy(block + sizeof(BlockHeader), records.data, size = records.size);
    memcpy(block, &(BlockHeader){(uint32_t)size, (uint32_t)records.size, (uint32_t)store},
           sizeof(BlockHeader));
    return (Str){block, sizeof(BlockHeader) + size};
}

const char **records_unpack(Arena *arena, BlockHeader header, const char *packed, size_t *count,
                            Error *error)
{
    const char *start = packed;
    if (header.packed_size != header.size) {
        char *unpacked = arena_allocate(arena, header.size);
        if (LZ4_decompress_safe(packed, unpacked, (int)header.packed_size, (int)header.size) !=
            (int)header.size) {
            error_set(error, "a block of rows from another task is corrupt");
            return NULL;
        }
        start = unpacked;
    }
    const char **records = NEW_ARRAY(arena, const char *, header.size / RECORD_HEADER_BYTES);
    *count = 0;
    for (const char *at = start; at < start + header.size; at += record_size(at))
        records[(*count)++] = at;
    return records;
}

bool records_append(Worker *worker, const RecordLayout *layout, const Vector *rows, Buffer *buffers,
                    const uint32_t *targets)
{
    RecordBatch batch = records_measure(&worker->arena, layout, rows, NULL);
    size_t *offsets = NEW_ARRAY(&worker->arena, size_t, batch.count);
    char **places = NEW_ARRAY(&worker->arena, char *, batch.count);
    for (size_t i = 0; i < batch.count; i++) {
        Buffer *buffer = &buffers[targets ? targets[i] : 0];
        if (buffer->size + batch.sizes[i] > MOST_RECORD_BYTES)
            return error_set(&worker->error,
                             "a batch of rows for another task is larger than the limit of 1 GB");
        buffer_reserve(buffer, batch.sizes[i]);
        offsets[i] = buffer->size;
        buffer->size += batch.sizes[i];
    }
    for (size_t i = 0; i < batch.count; i++)
        places[i] = buffers[targets ? targets[i] : 0].data + offsets[i];
    records_write(&batch, places);
    return true;
}

void records_emit(Operator *op, Worker *worker, const RecordLayout *layout,
                  const char *const *records, size_t count)
{
    ArenaMark mark = arena_mark(&worker->arena);
    for (size_t done = 0, taken; done < count && op->wanted; done += taken) {
        taken = MIN(count - done, op->run->settings->batch_rows);
        operator_emit(op, worker, records_read(&worker->arena, layout, records + done, taken));
        arena_rewind(&worker->arena, mark);
    }
}

/* ---- Writing ---- */

typedef struct {
    Operator op;
    const RecordLayout *layout;
    Buffer records;
    const char *path;
    Draft *draft; /* NULL until there is a block */
    int file;
} Writer;

static bool open_writer(Operator *op, Worker *worker)
{
    ((Writer *)op)->layout = layout_in_files(op->run->arena, end_of(op)->original);
    return true;
}

static bool write_block(Writer *writer, Worker *worker)
{
    const End *end = end_of(&writer->op);
    Error *error = &worker->error;
    if (!writer->draft) {
        writer->path = path_join(end->arena, end->part->folder, unique_name(end->arena));
        if (!(writer->draft = draft_start_file(writer->path, error)) ||
            (writer->file = draft_open_file(writer->draft, DRAFT_FILE, error)) < 0)
            return false;
    }
    Str block = records_pack(&worker->arena, buffer_str(&writer->records), 0);
    writer->records.size = 0;
    return file_write(writer->file, writer->path, block, error) &&
           draft_send(writer->draft, DRAFT_FILE, error);
}

static bool write_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Writer *writer = (Writer *)op;
    op->outcome.row_count += rows->count;
    return records_append(worker, writer->layout, rows, &writer->records, NULL) &&
           (writer->records.size < MIN(FILE_BLOCK_BYTES, op->run->settings->piece_bytes) ||
            write_block(writer, worker));
}

static bool finish_writing(Operator *op, Worker *worker, size_t input)
{
    Writer *writer = (Writer *)op;
    const End *end = end_of(op);
    Error *error = &worker->error;
    if (writer->records.size && !write_block(writer, worker))
        return false;
    if (!writer->draft)
        return true;
    int file = writer->file;
    writer->file = -1;
    FileStatus status; /* has the version that a remote file is read by */
    if ((close(file) != 0 && !error_system(error, "cannot write to %s", writer->path)) ||
        !draft_publish(writer->draft, false, error) ||
        !path_find(end->arena, writer->path, &status, error))
        return false;
    LIST_ADD(end->arena, end->outcome->written, status.file);
    return true;
}

static void release_writer(Operator *op)
{
    Writer *writer = (Writer *)op;
    if (writer->draft && writer->file >= 0)
        close(writer->file);
    draft_free(writer->draft);
    buffer_free(&writer->records);
}

const OperatorClass write_operator = {sizeof(Writer), open_writer, write_rows,
                                      .end_input = finish_writing, .release = release_writer};

/* ---- Reading. Each block is a piece. ---- */

typedef struct {
    Operator *op;
    const RecordLayout *layout;
    size_t next_file, block_count;
    Stream *stream;
    uint64_t left_bytes;
} Reading;

static bool claim_block(void *state, Worker *worker, bool *claimed)
{
    Reading *reading = state;
    const Node *node = reading->op->node;
    *claimed = (reading->left_bytes || reading->next_file < node->files.count) &&
               (!node->limit || reading->block_count++ < node->limit);
    if (!*claimed || reading->left_bytes)
        return true;
    const InputFile *file = &node->files.items[reading->next_file++];
    stream_close(reading->stream);
    reading->left_bytes = file->size;
    return (reading->stream = stream_of_file(file, READ_THROUGH, &worker->error));
}

static bool read_exactly(Reading *reading, void *to, size_t size, Error *error)
{
    size_t got = size;
    if (size <= reading->left_bytes && !stream_fill(reading->stream, to, &got, error))
        return false;
    if (size > reading->left_bytes || got < size)
        return error_set(error, "the rows that an earlier job left in '%s' are cut short",
                         reading->stream->name);
    reading->left_bytes -= size;
    return true;
}

static bool read_block(void *state, Worker *worker, size_t index)
{
    Reading *reading = state;
    BlockHeader header;
    size_t count;
    if (!read_exactly(reading, &header, sizeof header, &worker->error))
        return false;
    char *packed = arena_allocate(&worker->arena, header.packed_size);
    const char **records =
        read_exactly(reading, packed, header.packed_size, &worker->error)
            ? records_unpack(&worker->arena, header, packed, &count, &worker->error)
            : NULL;
    if (records)
        records_emit(reading->op, worker, reading->layout, records, count);
    return records;
}

static bool read_files(Operator *op, Worker *worker)
{
    Reading reading = {op, layout_in_files(op->run->arena, end_of(op)->original)};
    uint64_t bytes = 0;
    for (size_t i = 0; i < op->node->files.count; i++)
        bytes += op->node->files.items[i].size;
    run_pieces(op, (Pieces){divide_up(bytes, FILE_BLOCK_BYTES), read_block, &reading, claim_block});
    stream_close(reading.stream);
    return true;
}

const OperatorClass read_operator = {sizeof(Operator), .produce = read_files};
