/* Hash join, and with no keys, CROSS.
 *
 * One side is held in a table, and the other streams past it in its own order. If the held side has
 * spilled, both are cut into partitions by hash instead, and these are joined one after another.
 * A partition that is still too large, as for one very frequent key, is held a part at a time. */
#include "data/nested.h"
#include "exec/dense_table.h"
#include "exec/join_table.h"
#include "expr/evaluate.h"

enum { MOST_DECODED_BYTES = 1 << 20 };

typedef struct {
    Operator op;
    size_t held, streamed; /* the inputs */
    const RecordLayout *layouts[2];
    RowStore *stores[2];    /* the streamed side has one only if there are partitions */
    size_t partition_count; /* 0 for none */
    JoinTable table;
    DenseTable dense; /* instead, where the keys allow */
    KeyRange *ranges; /* of the held keys, for each thread; NULL if they cannot be dense */
    size_t item_count;
    _Atomic uint8_t *matched; /* for each item, if the held side is kept */
    Vector *decoded; /* the rows of a small table, in the order of its items; otherwise NULL */
    Arena decoded_arena;
    BlockRuns waiting; /* the streamed rows of the partition in the table */
    uint8_t *met;      /* for each of those, if they are kept and the table has only a part */
    bool has_more_parts;
} Joiner;

static const NodeInput *side(const Joiner *joiner, size_t input)
{
    return &joiner->op.node->inputs.items[input];
}

static bool open_joiner(Operator *op, Worker *worker)
{
    Joiner *joiner = (Joiner *)op;
    joiner->held = op->node->build_input;
    joiner->streamed = !joiner->held;
    for (size_t i = 0; i < 2; i++)
        joiner->layouts[i] = record_layout(op->run->arena, side(joiner, i)->node->type,
                                           demand_field(op->node->demand, i), NO_TAG);
    joiner->stores[joiner->held] =
        row_store_new(op->run, (RowStoreOptions){1, true, 2 * sizeof(SortItem) + sizeof(uint64_t)});
    const NodeInput *held = side(joiner, joiner->held);
    if (dense_table_suits(held->keys->type, held->node->type,
                          demand_field(op->node->demand, joiner->held)))
        joiner->ranges = NEW_ARRAY(op->run->arena, KeyRange, pool_size(op->run->pool));
    for (size_t i = 0; joiner->ranges && i < pool_size(op->run->pool); i++)
        joiner->ranges[i] = NO_KEYS;
    return true;
}

static void drop_table(Joiner *joiner)
{
    memory_free(&joiner->op.run->budget, (void *)joiner->matched, joiner->item_count);
    joiner->matched = NULL;
    joiner->decoded = NULL;
    arena_free(&joiner->decoded_arena);
    dense_table_free(&joiner->dense);
    join_table_free(joiner->op.run, &joiner->table);
}

static void release_joiner(Operator *op)
{
    Joiner *joiner = (Joiner *)op;
    drop_table(joiner);
    row_store_free(joiner->stores[0]);
    row_store_free(joiner->stores[1]);
}

/* The held rows for some items of the table, or with NULL, for all. */
static Vector *read_items(const Joiner *joiner, Arena *arena, const size_t *items, size_t count)
{
    if (joiner->decoded) {
        uint32_t *rows = NEW_ARRAY(arena, uint32_t, count);
        for (size_t i = 0; i < count; i++)
            rows[i] = (uint32_t)items[i];
        return vector_take(arena, joiner->decoded, rows, count);
    }
    const char **records = NEW_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        records[i] = joiner->table.index.items[items ? items[i] : i].ref;
    return records_read(arena, joiner->layouts[joiner->held], records, count);
}

static bool load_dense(Joiner *joiner, const Blocks *blocks)
{
    KeyRange range = NO_KEYS;
    for (size_t i = 0; joiner->ranges && i < pool_size(joiner->op.run->pool); i++)
        range = key_range_join(range, joiner->ranges[i]);
    if (!dense_table_build(&joiner->op, side(joiner, joiner->held)->keys->type,
                           joiner->layouts[joiner->held], blocks, range, &joiner->dense))
        return false;
    joiner->decoded = joiner->dense.rows;
    return true;
}

static bool load_table(Joiner *joiner, Blocks blocks)
{
    joiner->item_count = blocks.row_count;
    bool is_dense = !joiner->partition_count && load_dense(joiner, &blocks);
    if (!is_dense && !join_table_build(&joiner->op, &blocks, &joiner->table))
        return false;
    if (side(joiner, joiner->held)->kept)
        joiner->matched = memory_allocate_zeros(&joiner->op.run->budget, blocks.row_count);
    if (!is_dense && blocks.size <= MOST_DECODED_BYTES)
        joiner->decoded = read_items(joiner, &joiner->decoded_arena, NULL, blocks.row_count);
    return true;
}

/* By the low bits of the hash, since the table uses the top ones. */
static void partition_by_hash(const void *rule, Arena *arena, const Key *keys, size_t count,
                              uint8_t *partitions)
{
    const uint64_t *hashes = keys_hash(arena, keys, count);
    for (size_t i = 0; i < count; i++)
        partitions[i] =
            (uint8_t)((hashes[i] & UINT32_MAX) * ((const Joiner *)rule)->partition_count >> 32);
}

static bool end_side(Operator *op, Worker *worker, size_t input)
{
    Joiner *joiner = (Joiner *)op;
    RowStore **store = &joiner->stores[input];
    if (input != joiner->held)
        return true;
    Blocks blocks = row_store_blocks(*store, 0, &worker->arena);
    if (!row_store_has_spilled(*store)) {
        load_table(joiner, blocks);
        return true;
    }
    joiner->partition_count = partitions_needed(op->run, &blocks);
    joiner->stores[joiner->streamed] =
        row_store_new(op->run, (RowStoreOptions){joiner->partition_count, true});
    RowStore *whole = *store;
    blocks_partition(op, &blocks, joiner->partition_count, partition_by_hash, joiner, store);
    row_store_free(whole);
    return true;
}

/* Pairs of rows on their way out. */
typedef struct {
    Vector *streamed;
    uint32_t *rows;      /* of `streamed`, for each pair */
    size_t *items;       /* of the table, for the pairs that have a partner */
    uint32_t *partnered; /* which those are */
    size_t count, record_count, bytes;
} Pairs;

static void emit_pairs(Joiner *joiner, Worker *worker, Pairs *pairs)
{
    Arena *arena = &worker->arena;
    ArenaMark mark = arena_mark(arena);
    Vector *sides[2];
    sides[joiner->streamed] = vector_take(arena, pairs->streamed, pairs->rows, pairs->count);
    sides[joiner->held] = read_items(joiner, arena, pairs->items, pairs->record_count);
    if (pairs->record_count < pairs->count)
        sides[joiner->held] =
            vector_spread(arena, sides[joiner->held], pairs->partnered, pairs->count);
    operator_emit(&joiner->op, worker, vector_tuple(arena, sides, 2, pairs->count));
    arena_rewind(arena, mark);
    pairs->count = pairs->record_count = pairs->bytes = 0;
}

/* Nothing of the table is copied. */
static void pair_row_by_row(Joiner *joiner, Worker *worker, const Vector *rows)
{
    Arena *arena = &worker->arena;
    ArenaMark mark = arena_mark(arena);
    size_t most = joiner->op.run->settings->batch_rows;
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t done = 0; done < joiner->item_count && joiner->op.wanted; done += most) {
            size_t count = MIN(most, joiner->item_count - done);
            Vector *sides[2];
            sides[joiner->streamed] =
                vector_repeat(arena, vector_slice(arena, rows, row, 1), count);
            sides[joiner->held] = vector_slice(arena, joiner->decoded, done, count);
            operator_emit(&joiner->op, worker, vector_tuple(arena, sides, 2, count));
            arena_rewind(arena, mark);
        }
    }
}

/* CROSS, which has no keys to compare. */
static void pair_with_all(Joiner *joiner, Worker *worker, Pairs *pairs)
{
    size_t most = joiner->op.run->settings->batch_rows, item_count = joiner->item_count;
    if (item_count > most / 8) {
        pair_row_by_row(joiner, worker, pairs->streamed);
        return;
    }
    for (uint32_t row = 0; row < pairs->streamed->count && joiner->op.wanted; row++) {
        for (size_t done = 0, taken; done < item_count; done += taken) {
            taken = MIN(item_count - done, most - pairs->count);
            uint32_t *restrict rows = pairs->rows + pairs->count;
            size_t *restrict items = pairs->items + pairs->count;
            for (size_t i = 0; i < taken; i++) {
                rows[i] = row;
                items[i] = done + i;
            }
            pairs->record_count = pairs->count += taken;
            if (pairs->count == most)
                emit_pairs(joiner, worker, pairs);
        }
    }
    emit_pairs(joiner, worker, pairs);
}

/* `met`, if given, tells which rows had a partner in an earlier part of the table. */
static void probe(Joiner *joiner, Worker *worker, Vector *rows, const Key *keys, uint8_t *met)
{
    enum { AHEAD = 8 };
    Arena *arena = &worker->arena;
    const Settings *settings = joiner->op.run->settings;
    const SortItem *items = joiner->table.index.items;
    size_t most = settings->batch_rows, most_bytes = 4 * settings->piece_bytes,
           item_count = joiner->item_count;
    const uint64_t *hashes = keys_hash(arena, keys, rows->count);
    size_t *firsts = NEW_ARRAY(arena, size_t, rows->count);
    join_table_probe(&joiner->table, hashes, rows->count, firsts);
    bool is_kept = side(joiner, joiner->streamed)->kept;
    Pairs pairs = {rows, NEW_ARRAY(arena, uint32_t, most), NEW_ARRAY(arena, size_t, most),
                   NEW_ARRAY(arena, uint32_t, most)};
    if (joiner->decoded && !side(joiner, 0)->keys->arg_count && !is_kept && !joiner->matched) {
        pair_with_all(joiner, worker, &pairs);
        return;
    }
    for (uint32_t row = 0; row < rows->count; row++) {
        bool found = false;
        for (size_t i = firsts[row]; i < item_count && items[i].word == hashes[row]; i++) {
            if (found && i + AHEAD < item_count)
                __builtin_prefetch(items[i + AHEAD].ref);
            if (!key_equal(keys[row], key_of_bytes(record_key(items[i].ref))))
                continue;
            found = true;
            if (joiner->matched && !atomic_load_explicit(&joiner->matched[i], memory_order_relaxed))
                atomic_store_explicit(&joiner->matched[i], 1, memory_order_relaxed);
            pairs.items[pairs.record_count] = i;
            pairs.partnered[pairs.record_count++] = (uint32_t)pairs.count;
            pairs.rows[pairs.count++] = row;
            if (pairs.count < most && (pairs.bytes += record_size(items[i].ref)) < most_bytes)
                continue;
            emit_pairs(joiner, worker, &pairs);
            if (!joiner->op.wanted)
                return;
        }
        if (met)
            found = (met[row] |= found) || joiner->has_more_parts;
        if (!found && is_kept)
            pairs.rows[pairs.count++] = row;
        if (pairs.count == most)
            emit_pairs(joiner, worker, &pairs);
    }
    emit_pairs(joiner, worker, &pairs);
}

/* Each row has at most one partner. */
static bool probe_dense(Joiner *joiner, Worker *worker, Vector *rows)
{
    Arena *arena = &worker->arena;
    const NodeInput *streamed = side(joiner, joiner->streamed);
    Vector *parts, *sides[2];
    if (!expr_evaluate(&worker->context, streamed->keys, rows, &parts))
        return false;
    uint32_t *found = dense_table_find(&joiner->dense, arena, parts->children[0]);
    for (size_t i = 0; joiner->matched && i < rows->count; i++)
        if (found[i] != NO_ROW &&
            !atomic_load_explicit(&joiner->matched[found[i]], memory_order_relaxed))
            atomic_store_explicit(&joiner->matched[found[i]], 1, memory_order_relaxed);
    uint32_t *partnered = NEW_ARRAY(arena, uint32_t, rows->count);
    size_t count = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        partnered[count] = i;
        found[count] = found[i];
        count += found[i] != NO_ROW;
    }
    rows = vector_narrow(arena, rows, demand_field(joiner->op.node->demand, joiner->streamed));
    sides[joiner->held] = dense_table_take(&joiner->dense, arena, found, count);
    if (count < rows->count && streamed->kept)
        sides[joiner->held] = vector_spread(arena, sides[joiner->held], partnered, rows->count);
    else if (count < rows->count)
        rows = vector_take(arena, rows, partnered, count);
    sides[joiner->streamed] = rows;
    operator_emit(&joiner->op, worker, vector_tuple(arena, sides, 2, rows->count));
    return true;
}

static bool add_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Joiner *joiner = (Joiner *)op;
    Arena *arena = &worker->arena;
    if (joiner->dense.numbers)
        return probe_dense(joiner, worker, rows);
    Vector *parts;
    const Key *keys = evaluate_keys(worker, side(joiner, input), rows, &parts);
    if (!keys)
        return false;
    if (joiner->ranges && input == joiner->held) {
        KeyRange *range = &joiner->ranges[worker->context.thread];
        *range = key_range_join(*range, whole_keys_range(parts->children[0]));
    }
    if (!joiner->stores[input]) {
        probe(joiner, worker, vector_narrow(arena, rows, demand_field(op->node->demand, input)),
              keys, NULL);
        return true;
    }
    uint8_t *partitions = input == joiner->streamed ? NEW_ARRAY(arena, uint8_t, rows->count) : NULL;
    if (partitions)
        partition_by_hash(joiner, arena, keys, rows->count, partitions);
    return row_store_add(joiner->stores[input], worker, joiner->layouts[input], rows, keys,
                         partitions);
}

static bool probe_waiting(void *state, Worker *worker, size_t index)
{
    Joiner *joiner = state;
    Arena *arena = &worker->arena;
    const BlockRuns *waiting = &joiner->waiting;
    size_t count;
    const char **records = block_run_read(joiner->op.run, worker, waiting, index, &count);
    if (!records)
        return false;
    probe(joiner, worker, records_read(arena, joiner->layouts[joiner->streamed], records, count),
          keys_of_records(arena, records, count),
          joiner->met ? joiner->met + waiting->rows_before[waiting->firsts[index]] : NULL);
    return true;
}

static bool emit_unmatched(void *state, Worker *worker, size_t piece)
{
    Joiner *joiner = state;
    Arena *arena = &worker->arena;
    size_t most = joiner->op.run->settings->batch_rows, count = 0;
    size_t *items = NEW_ARRAY(arena, size_t, most);
    for (size_t i = piece * most; i < MIN(joiner->item_count, (piece + 1) * most); i++)
        if (!joiner->matched[i])
            items[count++] = i;
    Vector *sides[2];
    sides[joiner->held] = read_items(joiner, arena, items, count);
    sides[joiner->streamed] =
        vector_nulls(arena, side(joiner, joiner->streamed)->node->type, count);
    operator_emit(&joiner->op, worker, vector_tuple(arena, sides, 2, count));
    return true;
}

static void produce_unmatched(Joiner *joiner)
{
    if (joiner->matched)
        run_pieces(&joiner->op,
                   (Pieces){divide_up(joiner->item_count, joiner->op.run->settings->batch_rows),
                            emit_unmatched, joiner});
}

static void join_partition(Joiner *joiner, Arena *arena, size_t partition)
{
    Run *run = joiner->op.run;
    Blocks rest = row_store_blocks(joiner->stores[joiner->held], partition, arena),
           waiting = row_store_blocks(joiner->stores[joiner->streamed], partition, arena);
    joiner->waiting = block_runs(run, arena, &waiting);
    joiner->met = side(joiner, joiner->streamed)->kept && !blocks_can_be_loaded(run, &rest)
                      ? NEW_ZEROS(arena, uint8_t, waiting.row_count)
                      : NULL;
    size_t row_count = MAX(rest.row_count, 1);
    do {
        size_t before = partition * row_count + row_count - MAX(rest.row_count, 1);
        if (!load_table(joiner, blocks_take(run, &rest)))
            return;
        joiner->has_more_parts = rest.count;
        run_pieces(&joiner->op, (Pieces){joiner->waiting.count, probe_waiting, joiner, NULL,
                                         stretch_of(before, MAX(joiner->item_count, 1),
                                                    joiner->partition_count * row_count)});
        produce_unmatched(joiner);
        drop_table(joiner);
    } while (rest.count);
}

static bool produce_rest(Operator *op, Worker *worker)
{
    Joiner *joiner = (Joiner *)op;
    produce_unmatched(joiner);
    for (size_t i = 0; i < joiner->partition_count && op->wanted; i++) {
        Arena arena = {.budget = &op->run->budget};
        join_partition(joiner, &arena, i);
        arena_free(&arena);
    }
    return true;
}

const OperatorClass join_operator = {sizeof(Joiner), open_joiner,  add_rows,      NULL,
                                     end_side,       produce_rest, release_joiner};
