#include "exec/holder.h"

void holder_open(Holder *holder, RowStore *store)
{
    const Node *node = holder->op.node;
    /* What later runs will ask of kept rows is not known. */
    bool is_kept = node->kind == NODE_KEEP || node->kind == NODE_KEPT;
    holder->layout =
        record_layout(holder->op.run->arena, node->numbering ? node_input(node)->type : node->type,
                      is_kept           ? &demand_whole
                      : node->numbering ? demand_field(node->demand, 1)
                                        : node->demand,
                      NO_TAG);
    holder->store = store;
}

bool holder_push(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Holder *holder = (Holder *)op;
    const Key *keys = NULL;
    return (op->node->kind != NODE_SORT ||
            (keys = evaluate_order(worker, op->node->order, rows))) &&
           row_store_add(holder->store, worker, holder->layout, rows, keys, NULL);
}

void holder_release(Operator *op) { row_store_free(((Holder *)op)->store); }

void holder_emit(Holder *holder, Worker *worker, const char *const *records, int64_t *numbers,
                 size_t count)
{
    Arena *arena = &worker->arena;
    for (size_t done = 0, taken; done < count && holder->op.wanted; done += taken) {
        ArenaMark mark = arena_mark(arena);
        taken = records_for_batch(holder->op.run, records + done, count - done);
        Vector *rows = records_read(arena, holder->layout, records + done, taken);
        if (holder->op.node->numbering) {
            Vector *pair[] = {vector_new(arena, KIND_LONG, taken), rows};
            pair[0]->longs = numbers + done;
            rows = vector_tuple(arena, pair, 2, taken);
        }
        operator_emit(&holder->op, worker, rows);
        arena_rewind(arena, mark);
    }
}

typedef struct {
    Holder *holder;
    BlockRuns runs;
} BufferedPieces;

static bool emit_buffered(void *state, Worker *worker, size_t piece)
{
    const BufferedPieces *job = state;
    size_t count;
    const char **records = block_run_read(job->holder->op.run, worker, &job->runs, piece, &count);
    if (!records)
        return false;
    int64_t *numbers = NEW_ARRAY(&worker->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = job->runs.rows_before[job->runs.firsts[piece]] + (int64_t)i + 1;
    holder_emit(job->holder, worker, records, numbers, count);
    return true;
}

void holder_emit_blocks(Operator *op, Arena *arena, Blocks blocks)
{
    BufferedPieces job = {(Holder *)op, block_runs(op->run, arena, &blocks)};
    run_pieces(op, (Pieces){job.runs.count, emit_buffered, &job});
}

static bool open_buffer(Operator *op, Worker *worker)
{
    holder_open((Holder *)op, row_store_new(op->run, (RowStoreOptions){1, true}));
    return true;
}

static bool produce_buffered(Operator *op, Worker *worker)
{
    holder_emit_blocks(op, &worker->arena,
                       row_store_blocks(((Holder *)op)->store, 0, &worker->arena));
    return true;
}

const OperatorClass buffer_operator = {sizeof(Holder), open_buffer, holder_push,
                                       .produce = produce_buffered, .release = holder_release};
