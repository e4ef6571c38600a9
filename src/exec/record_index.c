#include "exec/record_index.h"

enum { BLOCKS_PER_TASK = 16 };

typedef struct {
    Run *run;
    const Blocks *blocks;
    const size_t *starts;
    const SortPlan *plan;
    RecordIndex *index;
} Indexing;

static bool index_blocks(void *state, Worker *worker, size_t task)
{
    const Indexing *job = state;
    Arena *arena = &worker->arena;
    for (size_t i = task * BLOCKS_PER_TASK;
         i < MIN(job->blocks->count, (task + 1) * BLOCKS_PER_TASK); i++) {
        ArenaMark mark = arena_mark(arena);
        size_t count = job->blocks->items[i]->row_count;
        const char **records = NEW_ARRAY(arena, const char *, count);
        if (!block_read(job->run, worker, job->blocks->items[i],
                        &job->index->arenas[worker->context.thread], records))
            return false;
        const uint64_t *hashes =
            job->plan ? NULL : keys_hash(arena, keys_of_records(arena, records, count), count);
        SortItem *items = job->index->items + job->starts[i];
        for (size_t j = 0; j < count; j++)
            items[j] =
                (SortItem){hashes ? hashes[j]
                                  : sort_word_by_plan(job->plan, sort_head(record_key(records[j]))),
                           records[j]};
        arena_rewind(arena, mark);
    }
    return true;
}

bool record_index_build(Operator *op, const Blocks *blocks, const SortPlan *plan,
                        RecordIndex *index)
{
    Run *run = op->run;
    *index = (RecordIndex){.count = blocks->row_count, .arena = {.budget = &run->budget}};
    index->items = memory_allocate(&run->budget, index->count * sizeof(SortItem));
    index->spare = memory_allocate(&run->budget, index->count * sizeof(SortItem));
    index->arenas = NEW_ZEROS(&index->arena, Arena, pool_size(run->pool));
    for (size_t i = 0; i < pool_size(run->pool); i++)
        index->arenas[i].budget = &run->budget;
    size_t *starts = NEW_ARRAY(&index->arena, size_t, blocks->count);
    for (size_t i = 0, start = 0; i < blocks->count; start += blocks->items[i++]->row_count)
        starts[i] = start;
    return run_tasks(op, divide_up(blocks->count, BLOCKS_PER_TASK), index_blocks,
                     &(Indexing){run, blocks, starts, plan, index});
}

void record_index_drop_spare(Run *run, RecordIndex *index)
{
    memory_free(&run->budget, index->spare, index->count * sizeof(SortItem));
    index->spare = NULL;
}

void record_index_free(Run *run, RecordIndex *index)
{
    record_index_drop_spare(run, index);
    memory_free(&run->budget, index->items, index->count * sizeof(SortItem));
    for (size_t i = 0; index->arenas && i < pool_size(run->pool); i++)
        arena_free(&index->arenas[i]);
    arena_free(&index->arena);
    *index = (RecordIndex){0};
}
