/* Hash aggregation, and so DISTINCT, in two phases.
 *
 * First each thread combines rows in a table of its own, for as long as that pays. When too few
 * rows find their group, it moves its states to 256 partitions and sends further rows there as they
 * are, trying again now and then. Then each partition is aggregated on its own, in a table that
 * fits the cache. Only the partitions hold much, and they can spill.
 *
 * Whole numbers that lie close together skip both: see dense_groups.h. */
#include "exec/aggregator.h"
#include "exec/dense_merge.h"
#include "exec/few_groups.h"
#include "exec/group_key.h"

#include "exec/row_store.h"
#include "expr/evaluate.h"

enum {
    FIRST_REVIEW = 1 << 15,  /* groups in a thread's table */
    WORTH_HOLDING = 1 << 19, /* a table grows while the groups seem to be no more than this */
    MOST_HELD = 1 << 20,
    FIRST_BYPASS = 1 << 20, /* rows */
    FEW_ROWS = 1 << 13,     /* are aggregated in one table */
    MOST_SORTED = 100000,   /* groups come out in the order of their keys */
    MOST_DENSE_KEYS = 1 << 21,
    FREE_PLACES = 4096,    /* an array is used if it has no more than these, */
    PLACES_FOR_GROUP = 24, /* and these for each group */
};

typedef struct {
    KeyTable table;
    DenseGroups dense; /* instead of the table, while it has an array */
    FewGroups *few;    /* for each input */
    size_t reviewed_count, rows_since_review;
    size_t bypass_left, bypass_count;
} THREAD_ALIGNED Local;

typedef struct {
    KeyTable table;
    bool is_done;
} Partition;

typedef struct {
    Operator op;
    const Aggregator *aggregator;
    Local *locals;
    size_t dense_width;   /* the most keys that an array may span; 0 if none can be used */
    KeyRange dense_range; /* if the groups stayed in arrays to the end; otherwise NO_KEYS */
    /* For each input its rows as they are, and then one for saved states: */
    const RecordLayout **layouts;
    RowStore **stores;
    size_t store_count;
    Partition *partitions;
    size_t partition_count;
    atomic_size_t group_count; /* in the partitions that are done */
} Combiner;

static size_t thread_budget(const Run *run)
{
    return run->budget.limit_bytes / (8 * pool_size(run->pool));
}

static void prepare_arrays(Combiner *combiner)
{
    Run *run = combiner->op.run;
    const Node *node = combiner->op.node;
    const Expr *keys = node->inputs.items[0].keys;
    size_t state_bytes = aggregator_state_bytes(combiner->aggregator), tag_count = 0;
    combiner->dense_range = NO_KEYS;
    if (!is_one_whole_number(keys->type) || aggregator_holds_pointers(combiner->aggregator))
        return;
    combiner->dense_width = MIN(MOST_DENSE_KEYS, thread_budget(run) / (2 * state_bytes + 2));
    for (size_t i = 0; i < node->inputs.count; i++)
        tag_count = MAX(tag_count, node->inputs.items[i].null_tag + 1U);
    for (size_t i = 0; i < pool_size(run->pool); i++)
        combiner->locals[i].dense = dense_groups_make(keys->type->fields[0].type->kind, state_bytes,
                                                      tag_count, &run->budget);
}

static bool open_combiner(Operator *op, Worker *worker)
{
    Combiner *combiner = (Combiner *)op;
    Run *run = op->run;
    const Aggregator *aggregator = combiner->aggregator = aggregator_new(run->arena, op->node);
    size_t inputs = op->node->inputs.count;
    combiner->locals = NEW_ZEROS(run->arena, Local, pool_size(run->pool));
    for (size_t i = 0; i < pool_size(run->pool); i++) {
        combiner->locals[i].table =
            key_table_make(aggregator_state_bytes(aggregator), &run->budget);
        combiner->locals[i].few =
            arena_zeros(run->arena, inputs * sizeof(FewGroups), _Alignof(Local));
    }
    prepare_arrays(combiner);
    combiner->store_count = inputs + 1;
    combiner->layouts = NEW_ARRAY(run->arena, const RecordLayout *, inputs + 1);
    combiner->stores = NEW_ARRAY(run->arena, RowStore *, inputs + 1);
    for (size_t i = 0; i <= inputs; i++) {
        const Type *type =
            i < inputs ? aggregator_input_type(aggregator, i) : aggregator_saved_type(aggregator);
        combiner->layouts[i] = record_layout(run->arena, type, &demand_whole, NO_TAG);
        combiner->stores[i] = row_store_new(run, (RowStoreOptions){MOST_PARTITIONS});
    }
    return true;
}

static void empty_local(const Combiner *combiner, Local *local)
{
    for (size_t i = 0; i < combiner->op.node->inputs.count; i++)
        few_groups_free(&local->few[i]);
    dense_groups_free(&local->dense);
    key_table_free(&local->table);
    local->reviewed_count = local->rows_since_review = 0;
}

static void release_combiner(Operator *op)
{
    Combiner *combiner = (Combiner *)op;
    for (size_t i = 0; combiner->locals && i < pool_size(op->run->pool); i++)
        empty_local(combiner, &combiner->locals[i]);
    for (size_t i = 0; i < combiner->store_count; i++)
        row_store_free(combiner->stores[i]);
    for (size_t i = 0; i < combiner->partition_count; i++)
        key_table_free(&combiner->partitions[i].table);
}

static States states_of(KeyTable *table)
{
    return (States){key_table_state(table, 0), table->entry_bytes, &table->arena};
}

/* Entries of tables, taken apart. */
typedef struct {
    Key *keys;
    char **states;
} Entries;

static Entries entries_apart(Arena *arena, Key *const *entries, size_t count)
{
    Entries apart = {NEW_ARRAY(arena, Key, count), NEW_ARRAY(arena, char *, count)};
    for (size_t i = 0; i < count; i++) {
        apart.keys[i] = *entries[i];
        apart.states[i] = (char *)(entries[i] + 1);
    }
    return apart;
}

/* ---- On each thread ---- */

static bool add_to_partitions(Combiner *combiner, Worker *worker, size_t store, const Vector *rows,
                              const Key *keys, const uint64_t *hashes)
{
    uint8_t *partitions = NEW_ARRAY(&worker->arena, uint8_t, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        partitions[i] = (uint8_t)(hashes[i] >> 56);
    return row_store_add(combiner->stores[store], worker, combiner->layouts[store], rows, keys,
                         partitions);
}

static bool flush_entries(Combiner *combiner, Worker *worker, Entries entries, size_t count)
{
    Vector *saved;
    return !count ||
           (aggregator_save(combiner->aggregator, &worker->context, entries.states, count,
                            &saved) &&
            add_to_partitions(combiner, worker, combiner->store_count - 1, saved, entries.keys,
                              keys_hash(&worker->arena, entries.keys, count)));
}

static bool flush_array(Combiner *combiner, Worker *worker, const DenseGroups *dense)
{
    Arena *arena = &worker->arena;
    SeenGroups seen = dense_groups_of_nulls(dense, arena);
    Vector *column = vector_nulls(arena, type_of(dense->kind), 1);
    for (size_t i = 0; i < seen.count; i++) {
        Key *key = keys_encode(arena, &column, 1, 1, NULL, (uint8_t)seen.offsets[i]);
        if (!flush_entries(combiner, worker, (Entries){key, seen.states + i}, 1))
            return false;
    }
    ArenaMark mark = arena_mark(arena);
    for (uint64_t done = 0; done < key_range_width(dense->range); done += FREE_PLACES) {
        KeyRange part = key_range_part(dense->range, done, FREE_PLACES);
        seen = dense_groups_of_keys(dense, arena, part);
        column = dense_groups_keys(dense, arena, part.lowest, seen);
        Key *keys = keys_encode(arena, &column, 1, seen.count, NULL, 0);
        if (!flush_entries(combiner, worker, (Entries){keys, seen.states}, seen.count))
            return false;
        arena_rewind(arena, mark);
    }
    return true;
}

static bool flush_groups(Combiner *combiner, Worker *worker, Local *local)
{
    Arena *arena = &worker->arena;
    KeyTable *table = &local->table;
    if (local->dense.seen && !flush_array(combiner, worker, &local->dense))
        return false;
    for (size_t done = 0, count; done < table->count; done += count) {
        ArenaMark mark = arena_mark(arena);
        count = MIN(table->count - done, combiner->op.run->settings->batch_rows);
        Key **entries = NEW_ARRAY(arena, Key *, count);
        for (size_t i = 0; i < count; i++)
            entries[i] = key_table_key(table, done + i);
        if (!flush_entries(combiner, worker, entries_apart(arena, entries, count), count))
            return false;
        arena_rewind(arena, mark);
    }
    empty_local(combiner, local);
    return true;
}

/* Nothing is flushed while this holds. So whether the groups end in arrays, and with that their
 * order, follows from the keys alone. */
static bool fits_array(const Combiner *combiner, KeyRange range)
{
    return combiner->dense_width && key_range_width(range) <= combiner->dense_width;
}

/* Each time the table has doubled. If a share h of the rows find their group among n, there are
 * about n / h groups in all. */
static bool review_table(Combiner *combiner, Worker *worker, Local *local)
{
    const Run *run = combiner->op.run;
    size_t count = local->table.count;
    size_t bytes =
        count * (local->table.entry_bytes + 2 * sizeof(uint64_t)) + local->table.arena.held_bytes;
    bool is_too_large = bytes > thread_budget(run) && count >= run->settings->batch_rows;
    if ((count < MAX(FIRST_REVIEW, 2 * local->reviewed_count) && !is_too_large) ||
        fits_array(combiner, local->dense.range))
        return true;
    double found = 1 - (double)(count - local->reviewed_count) / (double)local->rows_since_review;
    bool pays = found >= MIN(0.5, (double)count / WORTH_HOLDING);
    local->reviewed_count = count;
    local->rows_since_review = 0;
    if (pays && count < MOST_HELD && !is_too_large)
        return true;
    if (!pays || (is_too_large && found < 0.5))
        local->bypass_left = (size_t)FIRST_BYPASS << MIN(local->bypass_count, 8);
    local->bypass_count += local->bypass_left > 0;
    return flush_groups(combiner, worker, local);
}

/* Leaves an array for the keys, if they and those before them are close enough together. */
static bool consider_array(Combiner *combiner, Worker *worker, Local *local, const Vector *keys)
{
    DenseGroups *dense = &local->dense;
    KeyRange range = whole_keys_range(keys);
    if (dense->seen && !fits_array(combiner, key_range_join(dense->range, range)) &&
        !flush_groups(combiner, worker, local))
        return false;
    dense->range = key_range_join(dense->range, range);
    if (dense->seen ||
        (fits_array(combiner, dense->range) &&
         key_range_width(dense->range) <= FREE_PLACES + PLACES_FOR_GROUP * local->table.count))
        dense_groups_cover(dense, &local->table, &worker->arena);
    return true;
}

static bool add_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Combiner *combiner = (Combiner *)op;
    Local *local = &combiner->locals[worker->context.thread];
    const NodeInput *source = &op->node->inputs.items[input];
    Arena *arena = &worker->arena;
    size_t count = rows->count;
    bool is_one_group = !(source->keys->flags & (EXPR_USES_ROW | EXPR_VOLATILE)) &&
                        group_key_is_reversible(op->node) && !local->bypass_left &&
                        !combiner->dense_width;
    Vector *parts, *inputs;
    if (!expr_evaluate(&worker->context, source->keys,
                       is_one_group ? vector_slice(arena, rows, 0, 1) : rows, &parts) ||
        !aggregator_inputs(combiner->aggregator, &worker->context, input, rows, parts, &inputs))
        return false;
    if (!local->bypass_left && fits_array(combiner, local->dense.range) &&
        !consider_array(combiner, worker, local, parts->children[0]))
        return false;
    uint32_t *groups = NEW_ARRAY(arena, uint32_t, count);
    if (local->dense.seen) {
        dense_groups_find(&local->dense, parts->children[0], source->null_tag, groups);
        return aggregator_update(combiner->aggregator, &worker->context, input, inputs,
                                 dense_groups_states(&local->dense, arena), groups);
    }
    if (local->bypass_left) {
        local->bypass_left -= MIN(count, local->bypass_left);
        const Key *keys =
            keys_encode(arena, parts->children, parts->child_count, count, NULL, source->null_tag);
        return add_to_partitions(combiner, worker, input, inputs, keys,
                                 keys_hash(arena, keys, count));
    }
    if (is_one_group || !few_groups_insert(&local->few[input], &local->table, arena, parts,
                                           source->null_tag, groups))
        key_table_insert_parts(&local->table, arena, parts, source->null_tag, groups);
    for (size_t i = parts->count; i < count; i++)
        groups[i] = groups[0];
    local->rows_since_review += count;
    return aggregator_update(combiner->aggregator, &worker->context, input, inputs,
                             states_of(&local->table), groups) &&
           review_table(combiner, worker, local);
}

static bool end_local(void *state, Worker *worker, size_t thread)
{
    Combiner *combiner = state;
    Local *local = &combiner->locals[thread];
    if (!key_range_width(combiner->dense_range))
        return flush_groups(combiner, worker, local);
    dense_groups_cover(&local->dense, &local->table, &worker->arena);
    return true;
}

/* ---- For each partition ---- */

static bool add_records(Combiner *combiner, Worker *worker, size_t store,
                        const char *const *records, size_t count, KeyTable *table)
{
    Arena *arena = &worker->arena;
    const Key *keys = keys_of_records(arena, records, count);
    uint32_t *groups = NEW_ARRAY(arena, uint32_t, count);
    key_table_insert(table, keys, keys_hash(arena, keys, count), count, groups);
    const Vector *rows = records_read(arena, combiner->layouts[store], records, count);
    return store + 1 == combiner->store_count
               ? aggregator_merge(combiner->aggregator, &worker->context, rows, states_of(table),
                                  groups)
               : aggregator_update(combiner->aggregator, &worker->context, store, rows,
                                   states_of(table), groups);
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
    for (size_t store = 0; store < combiner->store_count; store++)
        table->borrows_keys &= !row_store_has_spilled(combiner->stores[store]);
    for (size_t store = 0; store < combiner->store_count; store++) {
        for (size_t partition = index * span; partition < (index + 1) * span; partition++) {
            Blocks blocks = row_store_blocks(combiner->stores[store], partition, &worker->arena);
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
        if (!aggregator_finish(combiner->aggregator, &worker->context, apart.states, taken, &rows))
            return false;
        if (!rows->children[0])
            rows->children[0] =
                group_key_decode(&worker->arena, combiner->op.node, apart.keys, taken);
        operator_emit(&combiner->op, worker, rows);
        arena_rewind(&worker->arena, mark);
    }
    return true;
}

static bool emit_partition(void *state, Worker *worker, size_t index)
{
    Combiner *combiner = state;
    Partition *partition = &combiner->partitions[index];
    KeyTable *table =
        partition->is_done ? &partition->table : &combiner->locals[worker->context.thread].table;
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
    SortItem *items = NEW_ARRAY(arena, SortItem, 2 * count), *next = items;
    for (size_t i = 0; i < combiner->partition_count; i++) {
        const KeyTable *table = &combiner->partitions[i].table;
        for (size_t j = 0; j < table->count; j++)
            *next++ = (SortItem){sort_word(key_bytes(key_table_key(table, j)), 0),
                                 key_table_key(table, j)};
    }
    sort_items_in_parallel(combiner->op.run->pool, items, items + count, count, key_sort_bytes);
    SortedGroups job = {combiner, NEW_ARRAY(arena, Key *, count), count,
                        rows_for_piece(&combiner->op, count)};
    for (size_t i = 0; i < count; i++)
        job.entries[i] = (Key *)items[i].ref;
    run_pieces(&combiner->op, (Pieces){divide_up(count, job.piece_rows), emit_sorted, &job});
}

static size_t partitioned_rows(const Combiner *combiner)
{
    size_t rows = 0;
    for (size_t i = 0; i < combiner->store_count; i++)
        rows += row_store_count(combiner->stores[i]);
    return rows;
}

/* Few groups come out in the same order either way. Parts need an even share of the groups. */
static KeyRange range_of_arrays(const Combiner *combiner, size_t threads)
{
    KeyRange range = NO_KEYS;
    size_t in_tables = 0;
    bool has_array = false;
    for (size_t i = 0; i < threads; i++) {
        range = key_range_join(range, combiner->locals[i].dense.range);
        in_tables += combiner->locals[i].table.count;
        has_array |= combiner->locals[i].dense.seen != NULL;
    }
    bool stays = fits_array(combiner, range) && !partitioned_rows(combiner) &&
                 (has_array || in_tables > MOST_SORTED) && combiner->op.node->parallel == 1;
    return stays ? range : NO_KEYS;
}

static bool end_rows(Operator *op, Worker *worker, size_t input)
{
    Combiner *combiner = (Combiner *)op;
    size_t threads = pool_size(op->run->pool);
    if (op->open_inputs)
        return true;
    while (threads && !combiner->locals[threads - 1].table.count &&
           !combiner->locals[threads - 1].dense.seen)
        threads--;
    combiner->dense_range = range_of_arrays(combiner, threads);
    run_tasks(op, threads, end_local, combiner);
    return true;
}

static void produce_dense(Combiner *combiner, Arena *arena)
{
    size_t threads = pool_size(combiner->op.run->pool);
    DenseGroups *arrays = NEW_ARRAY(arena, DenseGroups, threads);
    for (size_t i = 0; i < threads; i++)
        arrays[i] = combiner->locals[i].dense;
    dense_groups_emit(&combiner->op, combiner->aggregator, arrays, combiner->dense_range);
}

static bool produce_groups(Operator *op, Worker *worker)
{
    Combiner *combiner = (Combiner *)op;
    if (key_range_width(combiner->dense_range)) {
        produce_dense(combiner, &worker->arena);
        return true;
    }
    combiner->partition_count = partitioned_rows(combiner) <= FEW_ROWS ? 1 : MOST_PARTITIONS;
    combiner->partitions = NEW_ZEROS(op->run->arena, Partition, combiner->partition_count);
    for (size_t i = 0; i < combiner->partition_count; i++)
        combiner->partitions[i].table =
            key_table_make(aggregator_state_bytes(combiner->aggregator), &op->run->budget);
    if (!op->node->order_is_free &&
        !run_tasks(op, combiner->partition_count, keep_partition, combiner))
        return true;
    if (!op->node->order_is_free && combiner->group_count <= MOST_SORTED)
        produce_sorted(combiner, &worker->arena);
    else
        run_pieces(op, (Pieces){combiner->partition_count, emit_partition, combiner});
    return true;
}

const OperatorClass aggregate_operator = {sizeof(Combiner), open_combiner,  add_rows,        NULL,
                                          end_rows,         produce_groups, release_combiner};
