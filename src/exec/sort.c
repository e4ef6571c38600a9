/* ORDER and RANK; and the buffer, which holds rows in the order that they came in, for this run or
 * for later ones. */
#include "exec/columns.h"
#include "exec/sorted_rows.h"

typedef struct {
    Operator op;
    const RecordLayout *layout;
    RowStore *store;
    int64_t rows_before, rank; /* at the end of the last range */
} Holder;

static bool open_holder(Operator *op, Worker *worker)
{
    Holder *holder = (Holder *)op;
    const Node *node = op->node;
    holder->layout =
        record_layout(op->run->arena, node_input(node)->type,
                      node->numbering ? demand_field(node->demand, 1) : node->demand, NO_TAG);
    holder->store = node->kind == NODE_SORT ? sorted_rows_store(op->run)
                                            : row_store_new(op->run, (RowStoreOptions){1, true});
    return true;
}

static bool hold(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Holder *holder = (Holder *)op;
    const Key *keys = NULL;
    return (op->node->kind != NODE_SORT ||
            (keys = evaluate_order(worker, op->node->order, rows))) &&
           row_store_add(holder->store, worker, holder->layout, rows, keys, NULL);
}

static void release_holder(Operator *op) { row_store_free(((Holder *)op)->store); }

/* `numbers` has one for each record if the node numbers its rows. */
static void emit_records(Holder *holder, Worker *worker, const char *const *records,
                         int64_t *numbers, size_t count)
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

/* ---- Sorted ---- */

typedef struct {
    Holder *holder;
    const SortedRange *range;
    size_t piece_rows;
    int64_t *ranks; /* of the row before each piece */
} SortedPieces;

static int64_t next_rank(const Holder *holder, const SortedRange *range, size_t row, int64_t rank)
{
    if (range->items[row].word)
        return rank;
    return holder->op.node->numbering == NUMBER_DENSE_RANKS
               ? rank + 1
               : holder->rows_before + (int64_t)row + 1;
}

static bool emit_sorted(void *state, Worker *worker, size_t piece)
{
    const SortedPieces *job = state;
    size_t start = piece * job->piece_rows, count = MIN(job->piece_rows, job->range->count - start);
    const char **records = NEW_ARRAY(&worker->arena, const char *, count);
    int64_t *ranks = NEW_ARRAY(&worker->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        records[i] = job->range->items[start + i].ref;
    for (size_t i = 0; job->holder->op.node->numbering && i < count; i++)
        ranks[i] =
            next_rank(job->holder, job->range, start + i, i ? ranks[i - 1] : job->ranks[piece]);
    emit_records(job->holder, worker, records, ranks, count);
    return true;
}

static bool emit_range(Operator *op, const SortedRange *range)
{
    Holder *holder = (Holder *)op;
    SortedPieces job = {holder, range, MIN(rows_for_piece(op, range->count), range->rows_in_batch)};
    size_t piece_count = divide_up(range->count, job.piece_rows);
    job.ranks = NEW_ARRAY(op->run->arena, int64_t, op->node->numbering ? piece_count : 0);
    for (size_t piece = 0, row = 0; op->node->numbering && piece < piece_count; piece++) {
        job.ranks[piece] = holder->rank;
        for (size_t end = MIN(range->count, row + job.piece_rows); row < end; row++)
            holder->rank = next_rank(holder, range, row, holder->rank);
    }
    bool wanted = run_pieces(
        op, (Pieces){piece_count, emit_sorted, &job, NULL, range->round, range->round_count});
    holder->rows_before += (int64_t)range->count;
    return wanted;
}

static bool produce_sorted(Operator *op, Worker *worker)
{
    sorted_rows_visit(op, &((Holder *)op)->store, true, emit_range);
    return true;
}

const OperatorClass sort_operator = {sizeof(Holder), open_holder, hold, .produce = produce_sorted,
                                     .release = release_holder};

/* ---- Buffered ---- */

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
    emit_records(job->holder, worker, records, numbers, count);
    return true;
}

static void emit_blocks(Operator *op, Arena *arena, Blocks blocks)
{
    BufferedPieces job = {(Holder *)op, block_runs(op->run, arena, &blocks)};
    run_pieces(op, (Pieces){job.runs.count, emit_buffered, &job});
}

static bool produce_buffered(Operator *op, Worker *worker)
{
    emit_blocks(op, &worker->arena, row_store_blocks(((Holder *)op)->store, 0, &worker->arena));
    return true;
}

const OperatorClass buffer_operator = {sizeof(Holder), open_holder, hold,
                                       .produce = produce_buffered, .release = release_holder};

/* ---- Kept for later runs ---- */

struct KeptRows {
    SpillFile spill; /* its own, so that freeing the rows frees the disk too */
    RowStore *store;
    Arena arena;
    Blocks blocks;
    Columns columns; /* instead of the store, if that is NULL */
    size_t held_bytes;
};

KeptRows *kept_rows_new(void)
{
    KeptRows *kept = memory_allocate(NULL, sizeof *kept);
    *kept = (KeptRows){SPILL_FILE_START};
    return kept;
}

size_t kept_rows_bytes(const KeptRows *kept) { return kept->held_bytes; }

void kept_rows_free(KeptRows *kept)
{
    if (!kept)
        return;
    row_store_free(kept->store);
    columns_free(&kept->columns);
    spill_close(&kept->spill);
    arena_free(&kept->arena);
    memory_free(NULL, kept, sizeof *kept);
}

/* All fields are kept, since what later runs will ask for is not known. */
static bool open_kept(Operator *op, Worker *worker)
{
    Holder *holder = (Holder *)op;
    holder->layout = record_layout(op->run->arena, op->node->type, &demand_whole, NO_TAG);
    if (op->node->kind == NODE_KEEP)
        holder->store =
            row_store_new(op->run, (RowStoreOptions){1, true, .spill = &op->node->kept->spill});
    return true;
}

/* Kept rows leave half of the budget to the runs that read them. */
static bool hand_over(Operator *op, Worker *worker, size_t input)
{
    Holder *holder = (Holder *)op;
    KeptRows *kept = op->node->kept;
    Run *run = op->run;
    size_t half = run->budget.limit_bytes / 2;
    kept->store = holder->store;
    holder->store = NULL;
    size_t room = half - MIN(half, run->kept_bytes);
    kept->held_bytes = row_store_detach(op, kept->store, room);
    kept->blocks = row_store_blocks(kept->store, 0, &kept->arena);
    if (columns_suit(op->node->type) && !row_store_has_spilled(kept->store) &&
        kept->held_bytes <= room / 2) {
        kept->held_bytes =
            columns_fill(&kept->columns, op, &kept->arena, holder->layout, &kept->blocks);
        row_store_free(kept->store);
        kept->store = NULL;
    }
    run->kept_bytes += kept->held_bytes;
    op->outcome.row_count = kept->blocks.row_count;
    return true;
}

static bool emit_empty_row(void *op, Worker *worker, size_t piece)
{
    operator_emit(op, worker, vector_tuple(&worker->arena, NULL, 0, 1));
    return true;
}

static bool produce_kept(Operator *op, Worker *worker)
{
    const KeptRows *kept = op->node->kept;
    if (!kept)
        run_pieces(op, (Pieces){1, emit_empty_row, op});
    else if (kept->store)
        emit_blocks(op, &worker->arena, kept->blocks);
    else
        columns_emit(&kept->columns, op);
    return true;
}

const OperatorClass keep_operator = {sizeof(Holder), open_kept, hold, .end_input = hand_over,
                                     .release = release_holder};
const OperatorClass kept_operator = {sizeof(Holder), open_kept, .produce = produce_kept};
