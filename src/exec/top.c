/* Drops rows that cannot be among the first few of their group.
 *
 * Each thread keeps for each group a heap of the best sort keys that it has passed on, cut to 15
 * bytes. A row that is no better than the worst in a full heap is dropped. Whatever is in doubt is
 * passed on, and the sort that follows decides. */
#include "data/key_table.h"
#include "data/nested.h"
#include "exec/operator.h"

enum { MOST_TABLE_BYTES = 32 << 20 };

/* The first 15 bytes of a key, and then its size, or 16 for more. */
typedef struct {
    uint64_t high, low;
} Prefix;

/* The worst is kept apart, since most rows are only compared with that. */
typedef struct {
    Prefix worst;
    size_t count;
    Prefix *worst_first; /* NULL while there is one */
} Heap;

typedef struct {
    KeyTable table;
    size_t row_count;
    bool has_given_up;
} THREAD_ALIGNED Local;

typedef struct {
    Operator op;
    Local *locals;
} Top;

static bool open_top(Operator *op, Worker *worker)
{
    Top *top = (Top *)op;
    top->locals = NEW_ZEROS(op->run->arena, Local, pool_size(op->run->pool));
    for (size_t i = 0; i < pool_size(op->run->pool); i++)
        top->locals[i].table = key_table_make(sizeof(Heap), &op->run->budget);
    return true;
}

static void release_top(Operator *op)
{
    for (size_t i = 0; ((Top *)op)->locals && i < pool_size(op->run->pool); i++)
        key_table_free(&((Top *)op)->locals[i].table);
}

static Prefix prefix_of(Key key)
{
    if (key_is_long(key))
        key = (Key){.low = load64(key.data),
                    .high = (load64(key.data + 8) & key_masks[KEY_INLINE_BYTES][1]) | (uint64_t)16
                                                                                          << 56};
    return (Prefix){__builtin_bswap64(key.low), __builtin_bswap64(key.high)};
}

static bool is_before(Prefix a, Prefix b)
{
    return ((UInt128)a.high << 64 | a.low) < ((UInt128)b.high << 64 | b.low);
}

static void heap_add(Arena *arena, Heap *heap, Prefix prefix)
{
    size_t at = heap->count++;
    if (!(at & (at - 1)))
        heap->worst_first = arena_enlarge(arena, at > 1 ? heap->worst_first : &heap->worst, at,
                                          &(size_t){0}, sizeof prefix);
    for (; at && is_before(heap->worst_first[(at - 1) / 2], prefix); at = (at - 1) / 2)
        heap->worst_first[at] = heap->worst_first[(at - 1) / 2];
    heap->worst_first[at] = prefix;
}

static void heap_replace_worst(Heap *heap, Prefix prefix)
{
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count &&
                 is_before(heap->worst_first[child], heap->worst_first[child + 1]);
        if (!is_before(prefix, heap->worst_first[child]))
            break;
        heap->worst_first[at] = heap->worst_first[child];
    }
    heap->worst_first[at] = prefix;
}

static bool admit(Arena *arena, Heap *heap, size_t limit, Prefix prefix)
{
    if (heap->count == limit && LIKELY(is_before(heap->worst, prefix)))
        return false;
    /* An equal key loses to the earlier row, but a cut one may differ further on. */
    if (heap->count == limit && !is_before(prefix, heap->worst))
        return (uint8_t)prefix.low > KEY_INLINE_BYTES;
    if (!heap->count || limit == 1) {
        *heap = (Heap){prefix, 1};
        return true;
    }
    if (heap->count < limit)
        heap_add(arena, heap, prefix);
    else
        heap_replace_worst(heap, prefix);
    heap->worst = heap->worst_first[0];
    return true;
}

/* Then few rows would be dropped. Among n rows of g groups, about n * n / 2g repeat a key. */
static bool has_too_many_groups(const Local *local, const Run *run)
{
    enum { ENOUGH_TO_JUDGE = 1 << 16 };
    double rows = (double)local->row_count, groups = (double)local->table.count,
           group_bytes =
               (double)local->table.entry_bytes + (double)local->table.arena.held_bytes / groups;
    if (groups > ENOUGH_TO_JUDGE && groups > rows / 2)
        groups = rows * rows / (2 * (rows - groups) + 1);
    return groups > 1 &&
           groups * group_bytes >
               (double)MIN(MOST_TABLE_BYTES, run->budget.limit_bytes / (4 * pool_size(run->pool)));
}

static bool drop_losers(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    const Node *node = op->node;
    Arena *arena = &worker->arena;
    Local *local = &((Top *)op)->locals[worker->context.thread];
    KeyTable *table = &local->table;
    size_t key_count = node->inputs.items[0].keys->flags & EXPR_USES_ROW ? rows->count : 1,
           kept = 0;
    if (local->has_given_up) {
        operator_emit(op, worker, rows);
        return true;
    }
    const Key *keys = evaluate_keys(worker, &node->inputs.items[0],
                                    vector_slice(arena, rows, 0, key_count), NULL);
    const Key *order = keys ? evaluate_order(worker, node->order, rows) : NULL;
    if (!order)
        return false;
    uint32_t *groups = NEW_ZEROS(arena, uint32_t, rows->count),
             *chosen = NEW_ARRAY(arena, uint32_t, rows->count);
    key_table_insert(table, keys, keys_hash(arena, keys, key_count), key_count, groups);
    for (size_t i = 0, count = rows->count, limit = node->limit; i < count; i++)
        if (admit(&table->arena, key_table_state(table, groups[i]), limit, prefix_of(order[i])))
            chosen[kept++] = (uint32_t)i;
    local->row_count += rows->count;
    if ((local->has_given_up = has_too_many_groups(local, op->run)))
        key_table_free(table);
    operator_emit(op, worker,
                  vector_take(arena, vector_narrow(arena, rows, node->demand), chosen, kept));
    return true;
}

const OperatorClass top_operator = {sizeof(Top), open_top, drop_losers, .release = release_top};
