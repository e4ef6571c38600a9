#include "exec/sort.h"

static bool open_sorter(Operator *op, Worker *worker)
{
    holder_open((Holder *)op, sorted_rows_store(op->run));
    return true;
}

typedef struct {
    Sorter *sorter;
    const SortedRange *range;
    size_t piece_rows;
    int64_t *ranks; /* of the row before each piece */
} SortedPieces;

static int64_t next_rank(const Sorter *sorter, const SortedRange *range, size_t row, int64_t rank)
{
    if (range->items[row].word)
        return rank;
    return sorter->holder.op.node->numbering == NUMBER_DENSE_RANKS
               ? rank + 1
               : sorter->rows_before + (int64_t)row + 1;
}

static bool emit_sorted(void *state, Worker *worker, size_t piece)
{
    const SortedPieces *job = state;
    size_t start = piece * job->piece_rows, count = MIN(job->piece_rows, job->range->count - start);
    const char **records = NEW_ARRAY(&worker->arena, const char *, count);
    int64_t *ranks = NEW_ARRAY(&worker->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        records[i] = job->range->items[start + i].ref;
    for (size_t i = 0; job->sorter->holder.op.node->numbering && i < count; i++)
        ranks[i] =
            next_rank(job->sorter, job->range, start + i, i ? ranks[i - 1] : job->ranks[piece]);
    holder_emit(&job->sorter->holder, worker, records, ranks, count);
    return true;
}

/* What the rank would be after the piece, had it been 0 before. */
static bool rank_piece(void *state, Worker *worker, size_t piece)
{
    const SortedPieces *job = state;
    int64_t rank = 0;
    for (size_t row = piece * job->piece_rows;
         row < MIN(job->range->count, (piece + 1) * job->piece_rows); row++)
        rank = next_rank(job->sorter, job->range, row, rank);
    job->ranks[piece] = rank;
    return true;
}

static bool emit_range(Operator *op, const SortedRange *range)
{
    Sorter *sorter = (Sorter *)op;
    SortedPieces job = {sorter, range, MIN(rows_for_piece(op, range->count), range->rows_in_batch)};
    size_t piece_count = divide_up(range->count, job.piece_rows);
    job.ranks = NEW_ARRAY(op->run->arena, int64_t, op->node->numbering ? piece_count : 0);
    if (op->node->numbering && !run_tasks(op, piece_count, rank_piece, &job))
        return false;
    for (size_t piece = 0; op->node->numbering && piece < piece_count; piece++) {
        int64_t own = job.ranks[piece];
        job.ranks[piece] = sorter->rank;
        sorter->rank =
            op->node->numbering == NUMBER_DENSE_RANKS ? sorter->rank + own : MAX(sorter->rank, own);
    }
    bool wanted = run_pieces(op, (Pieces){piece_count, emit_sorted, &job, NULL, range->stretch});
    sorter->rows_before += (int64_t)range->count;
    return wanted;
}

bool sorter_produce(Operator *op, Worker *worker)
{
    return sorted_rows_visit(op, worker, &((Holder *)op)->store, true, emit_range);
}

const OperatorClass sort_operator = {sizeof(Sorter), open_sorter, holder_push,
                                     .produce = sorter_produce, .release = holder_release};
