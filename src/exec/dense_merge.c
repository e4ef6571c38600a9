#include "exec/dense_merge.h"

#include "exec/group_key.h"

enum { BATCHES_IN_PIECE = 8 };

typedef struct {
    Operator *op;
    const Aggregator *aggregator;
    const DenseGroups *arrays;
    KeyRange range;
    size_t batch_keys;
} Merging;

/* With NO_KEYS, the groups of the null keys. */
static bool emit_batch(const Merging *job, Worker *worker, KeyRange keys)
{
    Arena *arena = &worker->arena;
    Context *context = &worker->context;
    size_t width = key_range_width(keys), state_bytes = job->arrays->state_bytes;
    size_t place_count = width ? width : job->arrays->tag_count;
    DenseGroups merged = {job->arrays->kind,
                          state_bytes,
                          width ? 0 : place_count,
                          .range = keys,
                          .base = (uint64_t)keys.lowest,
                          .seen = NEW_ZEROS(arena, uint8_t, place_count),
                          .states = NEW_ZEROS(arena, char, place_count *state_bytes)};
    for (size_t i = 0; i < pool_size(job->op->run->pool); i++) {
        SeenGroups seen = width ? dense_groups_of_keys(&job->arrays[i], arena, keys)
                                : dense_groups_of_nulls(&job->arrays[i], arena);
        Vector *saved;
        if (seen.count &&
            (!aggregator_save(job->aggregator, context, seen.states, seen.count, &saved) ||
             !aggregator_merge(job->aggregator, context, saved, dense_groups_states(&merged, arena),
                               seen.offsets)))
            return false;
        for (size_t j = 0; j < seen.count; j++)
            merged.seen[seen.offsets[j]] = 1;
    }
    SeenGroups seen =
        width ? dense_groups_of_keys(&merged, arena, keys) : dense_groups_of_nulls(&merged, arena);
    if (!seen.count)
        return true;
    Vector *rows, *column = width ? dense_groups_keys(&merged, arena, keys.lowest, seen)
                                  : vector_nulls(arena, type_of(merged.kind), seen.count);
    if (!aggregator_finish(job->aggregator, context, seen.states, seen.count, &rows))
        return false;
    rows->children[0] =
        group_key_of_parts(job->op->node, vector_tuple(arena, &column, 1, seen.count));
    operator_emit(job->op, worker, rows);
    return true;
}

static bool emit_piece(void *state, Worker *worker, size_t piece)
{
    const Merging *job = state;
    size_t piece_keys = BATCHES_IN_PIECE * job->batch_keys;
    KeyRange keys = key_range_part(job->range, piece * piece_keys, piece_keys);
    ArenaMark mark = arena_mark(&worker->arena);
    if (!piece && !emit_batch(job, worker, NO_KEYS))
        return false;
    for (size_t done = 0; done < key_range_width(keys) && job->op->wanted;
         done += job->batch_keys) {
        arena_rewind(&worker->arena, mark);
        if (!emit_batch(job, worker, key_range_part(keys, done, job->batch_keys)))
            return false;
    }
    return true;
}

void dense_groups_emit(Operator *op, const Aggregator *aggregator, const DenseGroups *arrays,
                       KeyRange range)
{
    Merging job = {op, aggregator, arrays, range, op->run->settings->batch_rows};
    run_pieces(op, (Pieces){divide_up(key_range_width(range), BATCHES_IN_PIECE * job.batch_keys),
                            emit_piece, &job});
}
