/* The rows that a loop keeps for later runs. */
#include "exec/columns.h"
#include "exec/holder.h"

struct KeptRows {
    RowStore *store;
    Arena arena;
    Blocks blocks;
    Columns columns; /* instead of the store, if that is NULL */
    size_t held_bytes;
};

KeptRows *kept_rows_new(void) { return memory_allocate_zeros(NULL, sizeof(KeptRows)); }

size_t kept_rows_bytes(const KeptRows *kept) { return kept->held_bytes; }

void kept_rows_free(KeptRows *kept)
{
    if (!kept)
        return;
    row_store_free(kept->store);
    columns_free(&kept->columns);
    arena_free(&kept->arena);
    memory_free(NULL, kept, sizeof *kept);
}

static bool open_kept(Operator *op, Worker *worker)
{
    holder_open((Holder *)op, op->node->kind == NODE_KEEP
                                  ? row_store_new(op->run, (RowStoreOptions){1, true})
                                  : NULL);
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
        holder_emit_blocks(op, &worker->arena, kept->blocks);
    else
        columns_emit(&kept->columns, op);
    return true;
}

const OperatorClass keep_operator = {sizeof(Holder), open_kept, holder_push, .end_input = hand_over,
                                     .release = holder_release};
const OperatorClass kept_operator = {sizeof(Holder), open_kept, .produce = produce_kept};
