/* STREAM. Threads write rows as lines, and the sequencer hands them on in order. Each copy of the
 * command gets one stretch of the input, cut between pieces, and so never inside a group.
 *
 * The command's output is read like a file that is loaded, in pieces that the scheduler takes
 * between those of the stage's source. What is left when the input ends is a stage of its own. */
#include "exec/copies.h"
#include "exec/scan.h"
#include "exec/sequencer.h"
#include "formats/delimited.h"
#include "formats/pig_storage.h"

/* What a thread has claimed. */
typedef struct {
    Chunk *chunk;
    size_t copy;
} THREAD_ALIGNED Claim;

typedef struct {
    Scan scan;
    Arena arena;
    StreamShape shape;
    Spool spool;
    Drafts outputs;
    Copies *copies;
    Sequencer *sequencer;
    const Stage *stage; /* of the latest input */
    size_t stage_count;
    InputFile output; /* what notes call it */
    Claim *claims;
} Streamer;

/* Of the STOREs that depend on it, which are opened later than it is. */
static Drafts find_outputs(Streamer *streamer)
{
    Drafts drafts = {0};
    const Run *run = streamer->scan.op.run;
    const Node *stream = streamer->scan.op.node;
    const Nodes *nodes = &run->plan->nodes;
    bool *depends = NEW_ZEROS(&streamer->arena, bool, nodes->count);
    depends[stream->index] = true;
    for (size_t i = stream->index; i < nodes->count; i++) {
        const Node *node = nodes->items[i];
        for (size_t j = 0; depends[i] && j < node->consumers.count; j++)
            depends[node->consumers.items[j].node->index] = true;
        if (depends[i] && node->kind == NODE_STORE && store_draft(run->operators[node->id]))
            LIST_ADD(&streamer->arena, drafts, store_draft(run->operators[node->id]));
    }
    return drafts;
}

static bool feed(void *sink, Str bytes, double position, Error *error)
{
    Streamer *streamer = sink;
    const StreamShape *shape = &streamer->shape;
    const Stage *stage = streamer->scan.op.run->stage;
    if (!streamer->stage)
        streamer->outputs = find_outputs(streamer);
    streamer->stage_count += stage != streamer->stage;
    streamer->stage = stage;
    double earlier = (double)(MIN(streamer->stage_count, shape->source_count) - 1);
    return copies_feed(
        streamer->copies,
        part_at((earlier + position) / (double)shape->source_count, shape->copy_count), bytes,
        error);
}

static bool open_streamer(Operator *op, Worker *worker)
{
    enum { SPOOLED_BYTES_PER_THREAD = 32 << 20 };
    Streamer *streamer = (Streamer *)op;
    Run *run = op->run;
    Arena *arena = &streamer->arena;
    size_t threads = pool_size(run->pool);
    const Launcher *launcher =
        launcher_new(arena, op->node->command, run->settings, &streamer->outputs, &worker->error);
    if (!launcher)
        return false;
    streamer->shape = stream_shape(run->plan, op->node, run->settings);
    streamer->spool =
        (Spool){run, MIN(threads * SPOOLED_BYTES_PER_THREAD, run->budget.limit_bytes / 4),
                PTHREAD_MUTEX_INITIALIZER};
    streamer->copies = copies_new(launcher, &streamer->spool, streamer->shape);
    streamer->sequencer = sequencer_new(run, (Delivery){NULL, feed, streamer});
    streamer->output.path = arena_printf(run->arena, "the output of %s", launcher_name(launcher));
    streamer->claims = NEW_ZEROS(arena, Claim, threads);
    scan_open(&streamer->scan, arena);
    return true;
}

static bool encode_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Sequencer *sequencer = ((Streamer *)op)->sequencer;
    return delimited_write(&worker->context, rows, node_input(op->node)->type,
                           op->node->command->input_delimiter, sequencer_buffer(sequencer, worker),
                           NULL) &&
           sequencer_appended(sequencer, worker);
}

static bool end_piece(Operator *op, Worker *worker)
{
    return sequencer_end_piece(((Streamer *)op)->sequencer, worker, op->wanted);
}

static bool end_input(Operator *op, Worker *worker, size_t input)
{
    copies_end_input(((Streamer *)op)->copies);
    return true;
}

static bool claim_output(void *state, Worker *worker, bool *claimed)
{
    Streamer *streamer = state;
    Claim *claim = &streamer->claims[worker->context.thread];
    bool ok = copies_take(streamer->copies, &streamer->scan.op.wanted, &claim->chunk, &claim->copy,
                          &worker->error);
    *claimed = claim->chunk;
    return ok;
}

static bool read_output(void *state, Worker *worker, size_t index)
{
    Streamer *streamer = state;
    Claim *claim = &streamer->claims[worker->context.thread];
    /* A STORE then writes a part for each copy, and a later STREAM pairs its copies with these. */
    worker->position = (double)claim->copy / (double)streamer->shape.copy_count;
    bool ok = chunk_unseal(&streamer->spool, claim->chunk, &worker->error);
    if (ok)
        delimited_offer(streamer->scan.state, &worker->context, &claim->chunk->bytes,
                        &streamer->output, claim->chunk->lines_before);
    chunk_recycle(&streamer->spool, claim->chunk);
    return ok && scan_read_piece(&streamer->scan, worker, index);
}

static Pieces output_pieces(Operator *op)
{
    return (Pieces){pool_size(op->run->pool), read_output, op, claim_output};
}

static bool produce_rest(Operator *op, Worker *worker)
{
    run_pieces(op, output_pieces(op));
    return true;
}

static void release_streamer(Operator *op)
{
    Streamer *streamer = (Streamer *)op;
    copies_free(streamer->copies);
    spool_free(&streamer->spool);
    sequencer_release(streamer->sequencer);
    arena_free(&streamer->arena);
}

const OperatorClass stream_operator = {sizeof(Streamer), open_streamer, encode_rows,
                                       end_piece,        end_input,     produce_rest,
                                       release_streamer, output_pieces};
