/* STORE and DUMP. Threads encode and compress; the sequencer writes. */
#include "base/client.h"
#include "exec/packer.h"
#include "exec/sequencer.h"
#include "io/compression.h"
#include "io/file.h"
#include "io/routes.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    Operator op;
    Sequencer *sequencer;
    atomic_size_t row_count;
    Draft *draft; /* NULL for standard output */
    const char *shown;
    const Codec *codec;
    Routes *routes; /* for a storer that names its own files */
    Packer *packer; /* for one that packs blocks */
    Buffer header;  /* compressed like the rows */
    bool *part_exists;
    size_t open_part;
    Buffer name;      /* of that part */
    int file;         /* of that part, or -1 */
    void *own_output; /* the state of a storer that has one */
} Store;

static void compress(void *sink, Buffer *bytes)
{
    Buffer packed = {0};
    codec_compress(((Store *)sink)->codec, buffer_str(bytes), &packed);
    buffer_free(bytes);
    *bytes = packed;
}

static bool close_part(Store *store, Error *error)
{
    bool ok = store->file < 0 || close(store->file) == 0 ||
              error_system(error, "cannot write to %s", store->shown);
    store->file = -1;
    return ok;
}

static bool write_part(Store *store, size_t part, Str bytes, Error *error)
{
    if (store->file < 0 || part != store->open_part) {
        const char *extension = store->op.node->setup.extension;
        store->name.size = 0;
        buffer_printf(&store->name, "part-%c-%05zu%s%s", store->op.node->shuffled ? 'r' : 'm', part,
                      extension ? extension : "",
                      store->codec ? codec_extension(store->codec) : "");
        store->file =
            close_part(store, error) ? draft_open_file(store->draft, store->name.data, error) : -1;
        store->open_part = part;
    }
    bool is_new = !store->part_exists[part];
    store->part_exists[part] = true;
    return store->file >= 0 &&
           (!is_new || file_write(store->file, store->shown, buffer_str(&store->header), error)) &&
           file_write(store->file, store->shown, bytes, error) &&
           draft_send(store->draft, store->name.data, error);
}

static bool write_out(void *sink, size_t part, Str bytes, Error *error)
{
    Store *store = sink;
    if (store->draft)
        return write_part(store, part, bytes, error);
    const RunWatch *watch = store->op.run->watch;
    if (store->op.outcome.reader_left ||
        (watch && watch->print ? watch->print(watch->watcher, bytes, error)
                               : file_write(client->output, "standard output", bytes, error)))
        return true;
    if (errno != EPIPE)
        return false;
    store->op.outcome.reader_left = true;
    operator_satisfy(&store->op);
    return true;
}

static size_t part_count(const Store *store)
{
    return format_writes_files(&store->op.node->setup) ? store->op.node->parallel : 1;
}

static bool write_bytes(void *sink, Str bytes, double position, Error *error)
{
    Store *store = sink;
    size_t part = part_at(position, part_count(store));
    if (store->own_output)
        return store->op.node->format->storer->own_output->write(store->own_output, part, bytes,
                                                                 error);
    if (store->routes)
        return routes_take(store->routes, bytes, error);
    if (store->packer)
        packer_gather(store->packer, part, bytes);
    return store->packer || write_out(store, part, bytes, error);
}

static bool choose_codec(Store *store, Error *error)
{
    const Node *node = store->op.node;
    const char *enabled = settings_get(store->op.run->settings, "output.compression.enabled");
    const char *name = settings_get(store->op.run->settings, "output.compression.codec");
    store->codec = node->setup.codec;
    if (store->codec || node->format->storer->pack)
        return true;
    if (node->format->storer->is_text && enabled && str_is_ignoring_case(str_of(enabled), "true"))
        return (store->codec = codec_for_class(name ? name : "", error));
    store->codec = codec_for_path(node->setup.target);
    return true;
}

static bool open_store(Operator *op, Worker *worker)
{
    Store *store = (Store *)op;
    const char *target = format_writes_files(&op->node->setup) ? op->node->setup.target : NULL;
    const OwnOutput *own = op->node->format->storer->own_output;
    store->file = -1;
    if (own) {
        store->sequencer = sequencer_new(op->run, (Delivery){NULL, write_bytes, store});
        return (store->own_output =
                    own->start(&op->node->setup, op->node->shuffled, &worker->error));
    }
    if ((target && !choose_codec(store, &worker->error)) ||
        (store->codec && !codec_prepare(store->codec, &worker->error)))
        return false;
    bool names_files = op->node->format->storer->names_files;
    store->sequencer = sequencer_new(
        op->run, (Delivery){store->codec && !names_files ? compress : NULL, write_bytes, store});
    if (op->node->format->storer->pack)
        store->packer = packer_new(op->run->arena, op->node, part_count(store), write_out, store);
    if (op->node->format->storer->header)
        op->node->format->storer->header(&op->node->setup, &store->header);
    if (store->codec && store->header.size)
        compress(store, &store->header);
    if (!target)
        return !store->header.size ||
               write_out(store, 0, buffer_str(&store->header), &worker->error);
    store->shown = arena_printf(op->run->arena, "'%s'", path_shown(target));
    store->part_exists = NEW_ZEROS(op->run->arena, bool, op->node->parallel);
    store->draft = draft_start(target, &worker->error);
    if (store->draft && names_files)
        store->routes = routes_new(store->draft, store->codec, pool_size(op->run->pool));
    return store->draft;
}

static bool encode_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Store *store = (Store *)op;
    Buffer *out = sequencer_buffer(store->sequencer, worker);
    size_t start = out->size;
    if (!op->node->format->storer->encode(&op->node->setup, &worker->context, rows, out))
        return false;
    store->row_count += node_input(op->node)->setup.passes_lines
                            ? str_count(str_from(buffer_str(out), start), '\n')
                            : rows->count;
    /* To pack for other threads in the middle of a piece would hold up the pieces after it. */
    return sequencer_appended(store->sequencer, worker) &&
           (!store->packer || out->size || packer_work(store->packer, &worker->error));
}

static bool end_piece(Operator *op, Worker *worker)
{
    Store *store = (Store *)op;
    return sequencer_end_piece(store->sequencer, worker, op->wanted) &&
           (!store->packer || packer_work(store->packer, &worker->error));
}

static bool publish(Operator *op, Worker *worker, size_t input)
{
    Store *store = (Store *)op;
    const Node *node = op->node;
    Error *error = &worker->error;
    op->outcome.row_count = store->row_count;
    if (store->packer && !packer_finish(store->packer, error))
        return false;
    if (store->own_output)
        return node->format->storer->own_output->commit(store->own_output, &worker->context,
                                                        node->parallel);
    if (!store->draft)
        return true;
    Buffer empty = {0};
    if (store->codec)
        compress(store, &empty);
    bool ok = !store->routes || routes_flush(store->routes, error);
    for (size_t part = 0; part < node->parallel && ok && !store->routes; part++)
        ok = store->part_exists[part] || write_part(store, part, buffer_str(&empty), error);
    buffer_free(&empty);
    const Storer *storer = node->format->storer;
    return ok && close_part(store, error) &&
           (!storer->finish || storer->finish(&node->setup, store->draft, error)) &&
           draft_add_file(store->draft, "_SUCCESS", STR_EMPTY, error) &&
           draft_publish(store->draft, node->setup.overwrite, error);
}

Draft *store_draft(const Operator *store) { return ((const Store *)store)->draft; }

static void release_store(Operator *op)
{
    Store *store = (Store *)op;
    if (store->draft && store->file >= 0)
        close(store->file);
    packer_release(store->packer);
    if (store->own_output)
        op->node->format->storer->own_output->end(store->own_output);
    routes_free(store->routes);
    draft_free(store->draft);
    buffer_free(&store->header);
    buffer_free(&store->name);
    sequencer_release(store->sequencer);
}

const OperatorClass store_operator = {sizeof(Store), open_store, encode_rows,  end_piece,
                                      publish,       NULL,       release_store};
