#include "exec/columns.h"

bool columns_suit(const Type *rows)
{
    bool suits = rows->kind == KIND_TUPLE;
    for (size_t i = 0; i < rows->field_count; i++) {
        Kind kind = rows->fields[i].type->kind;
        suits &= kind == KIND_INT || kind == KIND_LONG || kind == KIND_FLOAT || kind == KIND_DOUBLE;
    }
    return suits;
}

typedef struct {
    Columns *columns;
    Operator *op;
    const RecordLayout *layout;
    BlockRuns runs;
} Filling;

/* Reading leaves scratch behind, so the rows are copied out of it. */
static bool fill_piece(void *state, Worker *worker, size_t piece)
{
    const Filling *job = state;
    size_t count;
    const char **records = block_run_read(job->op->run, worker, &job->runs, piece, &count);
    if (!records)
        return false;
    uint32_t *all = NEW_ARRAY(&worker->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        all[i] = i;
    job->columns->pieces[piece] =
        vector_take(&job->columns->arenas[worker->context.thread],
                    records_read(&worker->arena, job->layout, records, count), all, count);
    return true;
}

size_t columns_fill(Columns *columns, Operator *op, Arena *arena, const RecordLayout *layout,
                    const Blocks *blocks)
{
    Filling job = {columns, op, layout, block_runs(op->run, op->run->arena, blocks)};
    size_t threads = pool_size(op->run->pool), bytes = 0;
    *columns = (Columns){NEW_ARRAY(arena, Vector *, job.runs.count), job.runs.count,
                         NEW_ZEROS(arena, Arena, threads), threads};
    run_tasks(op, columns->count, fill_piece, &job);
    for (size_t i = 0; i < threads; i++)
        bytes += columns->arenas[i].held_bytes;
    return bytes;
}

typedef struct {
    const Columns *columns;
    Operator *source;
} Emitting;

static bool emit_piece(void *state, Worker *worker, size_t piece)
{
    const Emitting *job = state;
    const Vector *rows = job->columns->pieces[piece];
    size_t most = job->source->run->settings->batch_rows;
    for (size_t done = 0; done < rows->count && job->source->wanted; done += most)
        operator_emit(job->source, worker,
                      vector_slice(&worker->arena, rows, done, MIN(most, rows->count - done)));
    return true;
}

void columns_emit(const Columns *columns, Operator *source)
{
    run_pieces(source, (Pieces){columns->count, emit_piece, &(Emitting){columns, source}});
}

void columns_free(Columns *columns)
{
    for (size_t i = 0; i < columns->arena_count; i++)
        arena_free(&columns->arenas[i]);
}
