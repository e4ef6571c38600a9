/* Hash aggregation, and so DISTINCT. After the first phase (partial_groups.h) each partition is
 * aggregated on its own, in a table that fits the cache.
 *
 * The order of the groups follows from their keys alone: it is that of the keys if they are few, or
 * whole numbers that lie close together, and otherwise that of their hashes. */
#include "exec/dense_merge.h"
#include "exec/group_key.h"
#include "exec/partial_groups.h"
#include "exec/sort.h"

enum {
    FEW_ROWS = 1 << 13, /* are aggregated in one table */
    MOST_SORTED = 100000,
};

typedef struct {
    KeyTable table;
    bool is_done;
} THREAD_ALIGNED Partition;

typedef struct {
    union {
        Operator op;
        Sorter sorter; /* has a store only where a small budget kept close keys out of arrays */
    };
    PartialGroups partial;
    Partition *partitions; /* and after them one for each thread to work in */
    size_t partition_count;
    atomic_size_t group_count; /* in the partitions that are done */
} Combiner;

PartialGroups *partial_groups_of(Operator *op) { return &((Combiner *)op)->partial; }

static bool open_combiner(Operator *op, Worker *worker)
{
    partial_groups_open(&((Combiner *)op)->partial, op);
    return true;
}

static bool add_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    return partial_groups_add(&((Combiner *)op)->partial, worker, input, rows);
}

static bool end_rows(Operator *op, Worker *worker, size_t input)
{
    if (!op->open_inputs)
        partial_groups_end(&((Combiner *)op)->partial);
    return true;
}

static void free_groups(Combiner *combiner)
{
    partial_groups_free(&combiner->partial);
    for (size_t i = 0;
         combiner->partitions && i < combiner->partition_count + pool_size(combiner->op.run->pool);
         i++)
        key_table_free(&combiner->partitions[i].table);
}

static void release_combiner(Operator *op)
{
    free_groups((Combiner *)op);
    holder_release(op);
}

/* ---- For each partition ---- */

static bool add_records(Combiner *combiner, Worker *worker, size_t store,
                        const char *const *records, size_t count, KeyTable *table)
{
    Arena *arena = &worker->arena;
    const Key *keys = keys_of_records(arena, records, count);
    uint32_t *groups = NEW_ARRAY(arena, uint32_t, count);
    key_table_insert(table, keys, keys_hash(arena, keys, count), count, groups);
    const Vector *rows = records_read(arena, combiner->partial.layouts[store], records, count);
    return store + 1 == combiner->partial.store_count
               ? aggregator_merge(combiner->partial.aggregator, &worker->context, rows,
                                  states_of_table(table), groups)
               : aggregator_update(combiner->partial.aggregator, &worker->context, store, rows,
                                   states_of_table(table), groups);
}

static bool add_blocks(Combiner *combiner, Worker *worker, size_t store, const Blocks *blocks,
                       KeyTable *table)
{
    enum { LEAST_ROWS = 512 };
    Arena *arena = &worker->arena;
    for (size_t first = 0, end; first < blocks->count; first = end) {
        ArenaMark mark = arena_mark(arena);
        size_t count = 0;
        for (end = first; end < blocks->count && count < LEAST_ROWS; end++)
            count += blocks->items[end]->row_count;
        const char **records = NEW_ARRAY(arena, const char *, count), **next = records;
        for (size_t i = first; i < end; next += blocks->items[i++]->row_count)
            if (!block_read(combiner->op.run, worker, blocks->items[i], arena, next))
                return false;
        if (!add_records(combiner, worker, store, records, count, table))
            return false;
        arena_rewind(arena, mark);
    }
    return true;
}

static bool aggregate_partition(Combiner *combiner, Worker *worker, size_t index, KeyTable *table)
{
    size_t span = MOST_PARTITIONS / combiner->partition_count;
    table->borrows_keys = true;
    for (size_t store = 0; store < combiner->partial.store_count; store++)
        table->borrows_keys &= !row_store_has_spilled(combiner->partial.stores[store]);
    for (size_t store = 0; store < combiner->partial.store_count; store++) {
        for (size_t partition = index * span; partition < (index + 1) * span; partition++) {
            Blocks blocks =
                row_store_blocks(combiner->partial.stores[store], partition, &worker->arena);
            if (!add_blocks(combiner, worker, store, &blocks, table))
                return false;
        }
    }
    return true;
}

static bool emit_entries(Combiner *combiner, Worker *worker, Key *const *entries, size_t count)
{
    for (size_t done = 0, taken; done < count && combiner->op.wanted; done += taken) {
        ArenaMark mark = arena_mark(&worker->arena);
        taken = MIN(count - done, combiner->op.run->settings->batch_rows);
        Vector *rows;
        Entries apart = entries_apart(&worker->arena, entries + done, taken);
        if (!aggregator_finish(combiner->partial.aggregator, &worker->context, apart.states, taken,
                               &rows))
            return false;
        if (!rows->children[0])
            rows->children[0] =
                group_key_decode(&worker->arena, combiner->op.node, apart.keys, taken);
        const Holder *holder = &combiner->sorter.holder;
        if (!holder->store)
            operator_emit(&combiner->op, worker, rows);
        else if (!row_store_add(holder->store, worker, holder->layout, rows, apart.keys, NULL))
            return false;
        arena_rewind(&worker->arena, mark);
    }
    return true;
}

static bool emit_partition(void *state, Worker *worker, size_t index)
{
    Combiner *combiner = state;
    Partition *partition = &combiner->partitions[index];
    KeyTable *table =
        partition->is_done
            ? &partition->table
            : &combiner->partitions[combiner->partition_count + worker->context.thread].table;
    if (!partition->is_done && !aggregate_partition(combiner, worker, index, table))
        return false;
    Key **entries = NEW_ARRAY(&worker->arena, Key *, table->count);
    uint32_t *order =
        combiner->op.node->order_is_free ? NULL : NEW_ARRAY(&worker->arena, uint32_t, table->count);
    if (order)
        key_table_order(table, order);
    for (size_t i = 0; i < table->count; i++)
        entries[i] = key_table_key(table, order ? order[i] : i);
    bool ok = emit_entries(combiner, worker, entries, table->count);
    (partition->is_done ? key_table_free : key_table_clear)(table);
    return ok;
}

/* ---- In the order of the keys ---- */

/* Partitions are kept until it is clear that there are too many groups to sort. */
static bool keep_partition(void *state, Worker *worker, size_t index)
{
    Combiner *combiner = state;
    Partition *partition = &combiner->partitions[index];
    if (combiner->group_count > MOST_SORTED)
        return true;
    partition->is_done = true;
    bool ok = aggregate_partition(combiner, worker, index, &partition->table);
    combiner->group_count += partition->table.count;
    return ok;
}

typedef struct {
    Combiner *combiner;
    Key **entries;
    size_t count, piece_rows;
} SortedGroups;

static bool emit_sorted(void *state, Worker *worker, size_t piece)
{
    const SortedGroups *job = state;
    size_t start = piece * job->piece_rows;
    return emit_entries(job->combiner, worker, job->entries + start,
                        MIN(job->piece_rows, job->count - start));
}

static void produce_sorted(Combiner *combiner, Arena *arena)
{
    size_t count = combiner->group_count;
    Key **entries = NEW_ARRAY(arena, Key *, count), **next = entries;
    for (size_t i = 0; i < combiner->partition_count; i++)
        for (size_t j = 0; j < combiner->partitions[i].table.count; j++)
            *next++ = key_table_key(&combiner->partitions[i].table, j);
    const Key *keys = entries_apart(arena, entries, count).keys;
    SortPlan plan;
    SortItem *items = keys_as_items(arena, keys, count, &plan);
    sort_items_by_plan(combiner->op.run->pool, items, items + count, count, key_sort_bytes, &plan);
    SortedGroups job = {combiner, NEW_ARRAY(arena, Key *, count), count,
                        rows_for_piece(&combiner->op, count)};
    for (size_t i = 0; i < count; i++)
        job.entries[i] = entries[(const Key *)items[i].ref - keys];
    run_pieces(&combiner->op, (Pieces){divide_up(count, job.piece_rows), emit_sorted, &job});
}

static bool produce_groups(Operator *op, Worker *worker)
{
    Combiner *combiner = (Combiner *)op;
    const PartialGroups *partial = &combiner->partial;
    if (partial->arrays) {
        dense_groups_emit(op, partial->aggregator, partial->arrays, partial->close_keys);
        return true;
    }
    combiner->partition_count =
        partial_groups_partitioned(partial) <= FEW_ROWS ? 1 : MOST_PARTITIONS;
    size_t table_count = combiner->partition_count + pool_size(op->run->pool);
    combiner->partitions = NEW_ZEROS(op->run->arena, Partition, table_count);
    for (size_t i = 0; i < table_count; i++)
        combiner->partitions[i].table =
            key_table_make(aggregator_state_bytes(partial->aggregator), &op->run->budget);
    bool is_ordered = !op->node->order_is_free;
    if (is_ordered && !run_tasks(op, combiner->partition_count, keep_partition, combiner))
        return true;
    if (is_ordered && combiner->group_count <= MOST_SORTED) {
        produce_sorted(combiner, &worker->arena);
    } else if (is_ordered && key_range_width(partial->close_keys)) {
        holder_open(&combiner->sorter.holder, sorted_rows_store(op->run));
        bool is_wanted = run_tasks(op, combiner->partition_count, emit_partition, combiner);
        free_groups(combiner);
        return !is_wanted || sorter_produce(op, worker);
    } else {
        run_pieces(op, (Pieces){combiner->partition_count, emit_partition, combiner});
    }
    return true;
}

const OperatorClass aggregate_operator = {sizeof(Combiner), open_combiner,  add_rows,        NULL,
                                          end_rows,         produce_groups, release_combiner};
