/* The two ends of a shuffle. Rows go as they are, and the reducer's ordinary operator works out
 * their keys again. Before an aggregation they are combined first, and what goes is the contents of
 * its partitions. */
#include "cluster/ends.h"

#include "exec/partial_groups.h"
#include "exec/sorted_rows.h"

enum { MOST_BLOCK_BYTES = 1 << 20, LEAST_BLOCK_BYTES = 16 << 10, BUFFERED_BYTES = 128 << 20 };

bool port_send(TaskPort *port, uint64_t key, Str bytes, Error *error)
{
    char head[sizeof key + sizeof(uint32_t)];
    store64(head, key);
    store32(head + sizeof key, (uint32_t)bytes.size);
    port->sent_bytes += bytes.size;
    return file_write(port->output, "the launcher", (Str){head, sizeof head}, error) &&
           file_write(port->output, "the launcher", bytes, error);
}

/* The held side of a join comes first. */
static uint64_t turn_of(const End *end) { return end->part->input ^ end->original->build_input; }

static const RecordLayout *layout_of_input(const Operator *op)
{
    const End *end = end_of(op);
    const Node *input = end->original->inputs.items[end->part->input].node;
    return record_layout(op->run->arena, input->type, input->demand, NO_TAG);
}

/* ---- Sending ---- */

typedef struct {
    Operator op;
    const Route *route;
    const RecordLayout *layout;
    Buffer *buffers; /* these two for each reducer */
    uint32_t *block_counts;
    size_t block_bytes, spread_count;
    Operator aggregation; /* all that `partial` needs of one */
    PartialGroups partial;
} Sender;

static bool open_sender(Operator *op, Worker *worker)
{
    Sender *sender = (Sender *)op;
    const End *end = end_of(op);
    const Route *route = sender->route = &end->part->route;
    sender->layout = layout_of_input(op);
    sender->buffers = NEW_ZEROS(op->run->arena, Buffer, route->reducer_count);
    sender->block_counts = NEW_ZEROS(op->run->arena, uint32_t, route->reducer_count);
    sender->block_bytes =
        MIN(4 * op->run->settings->piece_bytes,
            MIN(MOST_BLOCK_BYTES, MAX(LEAST_BLOCK_BYTES, BUFFERED_BYTES / route->reducer_count)));
    sender->spread_count = end->spec->number;
    sender->aggregation = (Operator){.run = op->run, .node = end->original};
    if (end->original->kind == NODE_AGGREGATE && route->kind != ROUTE_SAMPLE)
        partial_groups_open(&sender->partial, &sender->aggregation);
    return true;
}

static void release_sender(Operator *op)
{
    Sender *sender = (Sender *)op;
    for (size_t i = 0; sender->buffers && i < sender->route->reducer_count; i++)
        buffer_free(&sender->buffers[i]);
    partial_groups_free(&sender->partial);
}

static bool send_block(Sender *sender, Worker *worker, size_t reducer, size_t store)
{
    const End *end = end_of(&sender->op);
    Buffer *buffer = &sender->buffers[reducer];
    uint64_t sequence = sender->block_counts[reducer]++;
    if (sequence >> SEQUENCE_BITS)
        return error_set(&worker->error,
                         "a task has more blocks for one reducer than the limit of %d",
                         1 << SEQUENCE_BITS);
    uint64_t key = (sender->route->first_reducer + reducer) << TURN_BITS | turn_of(end);
    key = (key << TASK_BITS | end->spec->number) << SEQUENCE_BITS | sequence;
    ArenaMark mark = arena_mark(&worker->arena);
    bool ok = port_send(end->port, key, records_pack(&worker->arena, buffer_str(buffer), store),
                        &worker->error);
    arena_rewind(&worker->arena, mark);
    buffer->size = 0;
    return ok;
}

static bool send_blocks(Sender *sender, Worker *worker, size_t least_bytes, size_t store)
{
    for (size_t i = 0; i < sender->route->reducer_count; i++)
        if (sender->buffers[i].size >= least_bytes && !send_block(sender, worker, i, store))
            return false;
    return true;
}

static bool is_hot(const Route *route, const Key *key)
{
    size_t place = sorted_keys_below(route->keys.items, route->keys.count, key_bytes(key));
    return place < route->keys.count && str_equal(route->keys.items[place], key_bytes(key));
}

/* The hash is mixed again, since the reducer's own tables and partitions use its bits. */
static uint32_t *choose_reducers(Sender *sender, Arena *arena, const Key *keys, size_t count)
{
    const Route *route = sender->route;
    uint32_t *reducers = NEW_ARRAY(arena, uint32_t, count);
    if (route->kind == ROUTE_STRETCH) {
        uint64_t place = route->tasks_before + end_of(&sender->op)->spec->index;
        for (size_t i = 0; i < count; i++)
            reducers[i] = (uint32_t)(place * route->reducer_count / route->task_count);
    } else if (route->kind == ROUTE_RANGE) {
        for (size_t i = 0; i < count; i++)
            reducers[i] = (uint32_t)sorted_keys_below(route->keys.items, route->keys.count,
                                                      key_bytes(&keys[i]));
    } else {
        const uint64_t *hashes = keys_hash(arena, keys, count);
        for (size_t i = 0; i < count; i++)
            reducers[i] =
                (uint32_t)((hashes[i] * 0xd6e8feb86659fd93 >> 32) * route->reducer_count >> 32);
        for (size_t i = 0; route->kind == ROUTE_HASH && route->keys.count && i < count; i++)
            if (is_hot(route, &keys[i]))
                reducers[i] = (uint32_t)(sender->spread_count++ % route->reducer_count);
    }
    return reducers;
}

/* Their notes are left to the reducer. */
static const Key *keys_of_rows(const End *end, Worker *worker, Vector *rows)
{
    Notes notes = worker->context.notes;
    worker->context.notes = (Notes){0};
    const Node *node = end->original;
    const Key *keys =
        node->kind == NODE_SORT
            ? evaluate_order(worker, node->order, rows)
            : evaluate_keys(worker, &node->inputs.items[end->part->input], rows, NULL);
    worker->context.notes = notes;
    return keys;
}

static void take_samples(TaskPort *port, const Key *keys, size_t count)
{
    enum { MOST_IN_BATCH = 128 };
    for (size_t i = 0; i < count; i += divide_up(count, MOST_IN_BATCH))
        LIST_ADD(port->sample_arena, port->samples,
                 str_copy(port->sample_arena, key_bytes(&keys[i])));
}

/* Each row with a hot key has just been added to the buffer of one reducer. */
static bool copy_hot_rows(Sender *sender, Worker *worker, Vector *rows, const Key *keys,
                          const uint32_t *reducers)
{
    Buffer record = {0};
    bool ok = true;
    for (size_t i = 0; i < rows->count && ok; i++, record.size = 0) {
        if (!is_hot(sender->route, &keys[i]))
            continue;
        ok = records_append(worker, sender->layout, vector_slice(&worker->arena, rows, i, 1),
                            &record, NULL);
        for (size_t reducer = 0; reducer < sender->route->reducer_count; reducer++)
            if (reducer != reducers[i])
                buffer_add_str(&sender->buffers[reducer], buffer_str(&record));
        ok = ok && send_blocks(sender, worker, sender->block_bytes, 0);
    }
    buffer_free(&record);
    return ok;
}

static bool send_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Sender *sender = (Sender *)op;
    const End *end = end_of(op);
    const Route *route = sender->route;
    if (sender->partial.op)
        return partial_groups_add(&sender->partial, worker, end->part->input, rows);
    const Key *keys = NULL;
    if (route->kind != ROUTE_STRETCH && !(keys = keys_of_rows(end, worker, rows)))
        return false;
    if (route->kind == ROUTE_SAMPLE) {
        take_samples(end->port, keys, rows->count);
        return true;
    }
    const uint32_t *reducers = choose_reducers(sender, &worker->arena, keys, rows->count);
    return records_append(worker, sender->layout, rows, sender->buffers, reducers) &&
           (route->kind != ROUTE_COPY || copy_hot_rows(sender, worker, rows, keys, reducers)) &&
           send_blocks(sender, worker, sender->block_bytes, 0);
}

static bool send_groups(Sender *sender, Worker *worker, const Block *block, size_t store)
{
    Arena *arena = &worker->arena;
    ArenaMark mark = arena_mark(arena);
    size_t count = block->row_count;
    const char **records = NEW_ARRAY(arena, const char *, count);
    bool ok = block_read(sender->op.run, worker, block, arena, records);
    const uint32_t *reducers =
        ok ? choose_reducers(sender, arena, keys_of_records(arena, records, count), count) : NULL;
    for (size_t i = 0; i < count && ok; i++) {
        Buffer *buffer = &sender->buffers[reducers[i]];
        buffer_add(buffer, records[i], record_size(records[i]));
        ok = buffer->size < sender->block_bytes || send_block(sender, worker, reducers[i], store);
    }
    arena_rewind(arena, mark);
    return ok;
}

static bool finish_sending(Operator *op, Worker *worker, size_t input)
{
    Sender *sender = (Sender *)op;
    PartialGroups *partial = &sender->partial;
    bool ok =
        partial->op ? partial_groups_flush(partial, worker) : send_blocks(sender, worker, 1, 0);
    for (size_t store = 0; store < partial->store_count && ok; store++) {
        for (size_t partition = 0; partition < MOST_PARTITIONS && ok; partition++) {
            Blocks blocks = row_store_blocks(partial->stores[store], partition, &worker->arena);
            for (size_t i = 0; i < blocks.count && ok; i++)
                ok = send_groups(sender, worker, blocks.items[i], store);
        }
        ok = ok && send_blocks(sender, worker, 1, store);
    }
    return ok;
}

const OperatorClass send_operator = {sizeof(Sender), open_sender, send_rows,
                                     .end_input = finish_sending, .release = release_sender};

/* ---- Receiving. Each block is a piece. ---- */

typedef struct {
    Operator *op;
    const RecordLayout *layout;
    Buffer block;
} Receiving;

/* Blocks of an earlier turn are for an input that is no longer wanted. */
static bool claim_block(void *state, Worker *worker, bool *claimed)
{
    Receiving *receiving = state;
    const End *end = end_of(receiving->op);
    TaskPort *port = end->port;
    for (*claimed = false; !*claimed;) {
        port->has_key = port->has_key || pipe_read(port->input, &port->key, sizeof port->key);
        uint64_t turn = port->key >> (TASK_BITS + SEQUENCE_BITS) & low_bits(TURN_BITS);
        if (!port->has_key || turn > turn_of(end))
            break;
        uint32_t size;
        port->has_key = false;
        if (!pipe_read(port->input, &size, sizeof size) ||
            !pipe_read(port->input, buffer_reserve(&receiving->block, size), size))
            return error_set(&worker->error, "the launcher broke off a block of rows");
        *claimed = turn == turn_of(end);
    }
    return true;
}

static bool receive_block(void *state, Worker *worker, size_t index)
{
    Receiving *receiving = state;
    Operator *op = receiving->op, *next = op->run->operators[op->node->consumers.items[0].node->id];
    BlockHeader header;
    size_t count;
    memcpy(&header, receiving->block.data, sizeof header);
    const char **records = records_unpack(
        &worker->arena, header, receiving->block.data + sizeof header, &count, &worker->error);
    if (records && end_of(op)->original->kind == NODE_AGGREGATE)
        return partial_groups_import(partial_groups_of(next), worker, header.store, records, count);
    if (records)
        records_emit(op, worker, receiving->layout, records, count);
    return records;
}

static bool receive(Operator *op, Worker *worker)
{
    Receiving receiving = {op, layout_of_input(op)};
    run_pieces(op, (Pieces){1, receive_block, &receiving, claim_block});
    buffer_free(&receiving.block);
    return true;
}

const OperatorClass receive_operator = {sizeof(Operator), .produce = receive};
