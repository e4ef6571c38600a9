#include "exec/partial_groups.h"

#include "exec/few_groups.h"
#include "exec/group_key.h"
#include "expr/evaluate.h"

enum {
    FIRST_REVIEW = 1 << 15,  /* groups in a thread's table */
    WORTH_HOLDING = 1 << 19, /* a table grows while the groups seem to be no more than this */
    MOST_HELD = 1 << 20,
    FIRST_BYPASS = 1 << 20, /* rows */
    MOST_DENSE_KEYS = 1 << 21,
    FREE_PLACES = 4096,    /* an array is used if it has no more than these, */
    PLACES_FOR_GROUP = 24, /* and these for each group */
};

struct Local {
    KeyTable table;
    DenseGroups dense; /* instead of the table, while it has an array */
    KeyRange met;      /* all keys, until they are too far apart for any array */
    FewGroups *few;    /* for each input */
    size_t reviewed_count, rows_since_review;
    size_t bypass_left, bypass_count;
} THREAD_ALIGNED;

static size_t thread_budget(const Run *run)
{
    return run->budget.limit_bytes / (8 * pool_size(run->pool));
}

static void prepare_arrays(PartialGroups *partial)
{
    Run *run = partial->op->run;
    const Node *node = partial->op->node;
    const Expr *keys = node->inputs.items[0].keys;
    size_t state_bytes = aggregator_state_bytes(partial->aggregator), tag_count = 0;
    partial->has_whole_keys =
        is_one_whole_number(keys->type) && !aggregator_holds_pointers(partial->aggregator);
    if (!partial->has_whole_keys)
        return;
    partial->dense_width = MIN(MOST_DENSE_KEYS, thread_budget(run) / (2 * state_bytes + 2));
    for (size_t i = 0; i < node->inputs.count; i++)
        tag_count = MAX(tag_count, node->inputs.items[i].null_tag + 1U);
    for (size_t i = 0; i < pool_size(run->pool); i++)
        partial->locals[i].dense = dense_groups_make(keys->type->fields[0].type->kind, state_bytes,
                                                     tag_count, &run->budget);
}

void partial_groups_open(PartialGroups *partial, Operator *op)
{
    partial->op = op;
    Run *run = op->run;
    const Aggregator *aggregator = partial->aggregator = aggregator_new(run->arena, op->node);
    size_t inputs = op->node->inputs.count;
    partial->locals = NEW_ZEROS(run->arena, Local, pool_size(run->pool));
    for (size_t i = 0; i < pool_size(run->pool); i++) {
        partial->locals[i].table = key_table_make(aggregator_state_bytes(aggregator), &run->budget);
        partial->locals[i].met = NO_KEYS;
        partial->locals[i].few =
            arena_zeros(run->arena, inputs * sizeof(FewGroups), _Alignof(Local));
    }
    prepare_arrays(partial);
    partial->store_count = inputs + 1;
    partial->layouts = NEW_ARRAY(run->arena, const RecordLayout *, inputs + 1);
    partial->stores = NEW_ARRAY(run->arena, RowStore *, inputs + 1);
    for (size_t i = 0; i <= inputs; i++) {
        const Type *type =
            i < inputs ? aggregator_input_type(aggregator, i) : aggregator_saved_type(aggregator);
        partial->layouts[i] = record_layout(run->arena, type, &demand_whole, NO_TAG);
        partial->stores[i] = row_store_new(run, (RowStoreOptions){MOST_PARTITIONS});
    }
}

static void empty_local(const PartialGroups *partial, Local *local)
{
    for (size_t i = 0; i < partial->op->node->inputs.count; i++)
        few_groups_free(&local->few[i]);
    dense_groups_free(&local->dense);
    key_table_free(&local->table);
    local->reviewed_count = local->rows_since_review = 0;
}

void partial_groups_free(PartialGroups *partial)
{
    for (size_t i = 0; partial->locals && i < pool_size(partial->op->run->pool); i++)
        empty_local(partial, &partial->locals[i]);
    for (; partial->store_count; partial->store_count--)
        row_store_free(partial->stores[partial->store_count - 1]);
}

Entries entries_apart(Arena *arena, Key *const *entries, size_t count)
{
    Entries apart = {NEW_ARRAY(arena, Key, count), NEW_ARRAY(arena, char *, count)};
    for (size_t i = 0; i < count; i++) {
        apart.keys[i] = *entries[i];
        apart.states[i] = (char *)(entries[i] + 1);
    }
    return apart;
}

static bool add_to_partitions(PartialGroups *partial, Worker *worker, size_t store,
                              const Vector *rows, const Key *keys)
{
    const uint64_t *hashes = keys_hash(&worker->arena, keys, rows->count);
    uint8_t *partitions = NEW_ARRAY(&worker->arena, uint8_t, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        partitions[i] = (uint8_t)(hashes[i] >> 56);
    return row_store_add(partial->stores[store], worker, partial->layouts[store], rows, keys,
                         partitions);
}

static bool flush_entries(PartialGroups *partial, Worker *worker, Entries entries, size_t count)
{
    Vector *saved;
    return !count ||
           (aggregator_save(partial->aggregator, &worker->context, entries.states, count, &saved) &&
            add_to_partitions(partial, worker, partial->store_count - 1, saved, entries.keys));
}

static bool flush_array(PartialGroups *partial, Worker *worker, const DenseGroups *dense)
{
    Arena *arena = &worker->arena;
    SeenGroups seen = dense_groups_of_nulls(dense, arena);
    Vector *column = vector_nulls(arena, type_of(dense->kind), 1);
    for (size_t i = 0; i < seen.count; i++) {
        Key *key = keys_encode(arena, &column, 1, 1, NULL, (uint8_t)seen.offsets[i]);
        if (!flush_entries(partial, worker, (Entries){key, seen.states + i}, 1))
            return false;
    }
    ArenaMark mark = arena_mark(arena);
    for (uint64_t done = 0; done < key_range_width(dense->range); done += FREE_PLACES) {
        KeyRange part = key_range_part(dense->range, done, FREE_PLACES);
        seen = dense_groups_of_keys(dense, arena, part);
        column = dense_groups_keys(dense, arena, part.lowest, seen);
        Key *keys = keys_encode(arena, &column, 1, seen.count, NULL, 0);
        if (!flush_entries(partial, worker, (Entries){keys, seen.states}, seen.count))
            return false;
        arena_rewind(arena, mark);
    }
    return true;
}

static bool flush_groups(PartialGroups *partial, Worker *worker, Local *local)
{
    Arena *arena = &worker->arena;
    KeyTable *table = &local->table;
    if (local->dense.seen && !flush_array(partial, worker, &local->dense))
        return false;
    for (size_t done = 0, count; done < table->count; done += count) {
        ArenaMark mark = arena_mark(arena);
        count = MIN(table->count - done, partial->op->run->settings->batch_rows);
        Key **entries = NEW_ARRAY(arena, Key *, count);
        for (size_t i = 0; i < count; i++)
            entries[i] = key_table_key(table, done + i);
        if (!flush_entries(partial, worker, entries_apart(arena, entries, count), count))
            return false;
        arena_rewind(arena, mark);
    }
    empty_local(partial, local);
    return true;
}

bool partial_groups_flush(PartialGroups *partial, Worker *worker)
{
    return flush_groups(partial, worker, &partial->locals[worker->context.thread]);
}

bool partial_groups_import(PartialGroups *partial, Worker *worker, size_t store,
                           const char *const *records, size_t count)
{
    Arena *arena = &worker->arena;
    const Key *keys = keys_of_records(arena, records, count);
    return add_to_partitions(partial, worker, store,
                             records_read(arena, partial->layouts[store], records, count), keys);
}

/* Nothing is flushed while this holds. */
static bool fits_array(const PartialGroups *partial, KeyRange range)
{
    return partial->dense_width && key_range_width(range) <= partial->dense_width;
}

/* Each time the table has doubled. If a share h of the rows find their group among n, there are
 * about n / h groups in all. */
static bool review_table(PartialGroups *partial, Worker *worker, Local *local)
{
    const Run *run = partial->op->run;
    size_t count = local->table.count;
    size_t bytes =
        count * (local->table.entry_bytes + 2 * sizeof(uint64_t)) + local->table.arena.held_bytes;
    bool is_too_large = bytes > thread_budget(run) &&
                        run->budget.used_bytes > run->budget.limit_bytes / 2 &&
                        count >= run->settings->batch_rows;
    if ((count < MAX(FIRST_REVIEW, 2 * local->reviewed_count) && !is_too_large) ||
        fits_array(partial, local->dense.range))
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
    return flush_groups(partial, worker, local);
}

/* Leaves an array for the keys, if they and those before them are close enough together. */
static bool consider_array(PartialGroups *partial, Worker *worker, Local *local, const Vector *keys)
{
    DenseGroups *dense = &local->dense;
    bool may_fit = !local->bypass_left && fits_array(partial, dense->range);
    if (!may_fit && key_range_width(local->met) > MOST_DENSE_KEYS)
        return true;
    KeyRange range = whole_keys_range(keys);
    local->met = key_range_join(local->met, range);
    if (!may_fit)
        return true;
    if (dense->seen && !fits_array(partial, key_range_join(dense->range, range)) &&
        !flush_groups(partial, worker, local))
        return false;
    dense->range = key_range_join(dense->range, range);
    if (dense->seen ||
        (fits_array(partial, dense->range) &&
         key_range_width(dense->range) <= FREE_PLACES + PLACES_FOR_GROUP * local->table.count))
        dense_groups_cover(dense, &local->table, &worker->arena);
    return true;
}

bool partial_groups_add(PartialGroups *partial, Worker *worker, size_t input, Vector *rows)
{
    const Operator *op = partial->op;
    Local *local = &partial->locals[worker->context.thread];
    const NodeInput *source = &op->node->inputs.items[input];
    Arena *arena = &worker->arena;
    size_t count = rows->count;
    bool is_one_group = !(source->keys->flags & (EXPR_USES_ROW | EXPR_VOLATILE)) &&
                        group_key_is_reversible(op->node) && !local->bypass_left &&
                        !partial->has_whole_keys;
    Vector *parts, *inputs;
    if (!expr_evaluate(&worker->context, source->keys,
                       is_one_group ? vector_slice(arena, rows, 0, 1) : rows, &parts) ||
        !aggregator_inputs(partial->aggregator, &worker->context, input, rows, parts, &inputs))
        return false;
    if (partial->has_whole_keys && !consider_array(partial, worker, local, parts->children[0]))
        return false;
    uint32_t *groups = NEW_ARRAY(arena, uint32_t, count);
    if (local->dense.seen) {
        dense_groups_find(&local->dense, parts->children[0], source->null_tag, groups);
        return aggregator_update(partial->aggregator, &worker->context, input, inputs,
                                 dense_groups_states(&local->dense, arena), groups);
    }
    if (local->bypass_left) {
        local->bypass_left -= MIN(count, local->bypass_left);
        const Key *keys =
            keys_encode(arena, parts->children, parts->child_count, count, NULL, source->null_tag);
        return add_to_partitions(partial, worker, input, inputs, keys);
    }
    if (is_one_group || !few_groups_insert(&local->few[input], &local->table, arena, parts,
                                           source->null_tag, groups))
        key_table_insert_parts(&local->table, arena, parts, source->null_tag, groups);
    for (size_t i = parts->count; i < count; i++)
        groups[i] = groups[0];
    local->rows_since_review += count;
    return aggregator_update(partial->aggregator, &worker->context, input, inputs,
                             states_of_table(&local->table), groups) &&
           review_table(partial, worker, local);
}

static bool end_local(void *state, Worker *worker, size_t thread)
{
    PartialGroups *partial = state;
    Local *local = &partial->locals[thread];
    if (!partial->arrays)
        return flush_groups(partial, worker, local);
    dense_groups_cover(&local->dense, &local->table, &worker->arena);
    partial->arrays[thread] = local->dense;
    return true;
}

size_t partial_groups_partitioned(const PartialGroups *partial)
{
    size_t rows = 0;
    for (size_t i = 0; i < partial->store_count; i++)
        rows += row_store_count(partial->stores[i]);
    return rows;
}

/* Where keys are sparse, no array is made only to be merged. With several parts in the output, each
 * must get an even share of the groups, which ranges of keys would not give. */
void partial_groups_end(PartialGroups *partial)
{
    const Run *run = partial->op->run;
    KeyRange range = NO_KEYS;
    size_t threads = 0;
    bool has_array = false;
    for (size_t i = 0; i < pool_size(run->pool); i++) {
        const Local *local = &partial->locals[i];
        range = key_range_join(range, local->met);
        has_array |= local->dense.seen != NULL;
        threads = local->table.count || local->dense.seen ? i + 1 : threads;
    }
    bool is_close = key_range_width(range) <= MOST_DENSE_KEYS && partial->op->node->parallel == 1;
    partial->close_keys = is_close ? range : NO_KEYS;
    if (has_array && key_range_width(partial->close_keys) && fits_array(partial, range) &&
        !partial_groups_partitioned(partial)) {
        partial->arrays = NEW_ARRAY(run->arena, DenseGroups, pool_size(run->pool));
        for (size_t i = threads; i < pool_size(run->pool); i++)
            partial->arrays[i] = partial->locals[i].dense;
    }
    run_tasks(partial->op, threads, end_local, partial);
}
