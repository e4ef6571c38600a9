/* GROUP and COGROUP where the bags are really needed. The rows of all inputs are sorted together,
 * which gives the groups in the order of their keys, and each bag in the order of its input. */
#include "data/nested.h"
#include "exec/group_key.h"
#include "exec/sorted_rows.h"

typedef struct {
    Operator op;
    const RecordLayout **layouts; /* of (row, key parts), for each input */
    bool keeps_keys;
    RowStore *store;
} Grouper;

static bool open_grouper(Operator *op, Worker *worker)
{
    Grouper *grouper = (Grouper *)op;
    const Node *node = op->node;
    Arena *arena = op->run->arena;
    grouper->keeps_keys = !group_key_is_reversible(node);
    grouper->layouts = NEW_ARRAY(arena, const RecordLayout *, node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++) {
        Field fields[] = {{NULL, node->inputs.items[i].node->type},
                          {NULL, node->inputs.items[i].keys->type}};
        Demand *demand = NEW(arena, Demand);
        demand_add(arena, demand_enter(arena, demand, 0), demand_field(node->demand, 1 + i));
        if (grouper->keeps_keys)
            demand_enter(arena, demand, 1)->whole = true;
        grouper->layouts[i] = record_layout(arena, type_tuple(arena, fields, 2), demand,
                                            node->inputs.count > 1 ? (int)i : NO_TAG);
    }
    grouper->store = sorted_rows_store(op->run);
    return true;
}

static bool add_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Grouper *grouper = (Grouper *)op;
    Vector *pair[] = {rows, NULL};
    const Key *keys = evaluate_keys(worker, &op->node->inputs.items[input], rows, &pair[1]);
    return keys && row_store_add(grouper->store, worker, grouper->layouts[input],
                                 vector_tuple(&worker->arena, pair, 2, rows->count), keys, NULL);
}

/* Whole groups, as a slice of the sorted items. */
typedef struct {
    const SortItem *items;
    size_t row_count, group_count;
    const char **firsts; /* the first record of each group */
} Groups;

static Vector *bags_of_input(const Grouper *grouper, Arena *arena, const Groups *groups,
                             size_t input)
{
    enum { AHEAD = 16 };
    bool is_only = grouper->op.node->inputs.count == 1;
    const char **records = NEW_ARRAY(arena, const char *, groups->row_count);
    uint32_t *sizes = NEW_ZEROS(arena, uint32_t, groups->group_count);
    size_t count = 0;
    for (size_t i = 0, group = SIZE_MAX; i < groups->row_count; i++) {
        const char *record = groups->items[i].ref;
        __builtin_prefetch(groups->items[MIN(i + AHEAD, groups->row_count - 1)].ref);
        bool belongs = is_only || record_tag(record) == input;
        group += !groups->items[i].word;
        records[count] = record;
        count += belongs;
        sizes[group] += belongs;
    }
    Vector *tuples = records_read(arena, grouper->layouts[input], records, count)->children[0];
    return list_of_sizes(arena, KIND_BAG, sizes, groups->group_count, tuples, NULL);
}

/* Each group shows the key as its first row has it. */
static Vector *kept_keys(const Grouper *grouper, Arena *arena, const Groups *groups)
{
    size_t input_count = grouper->op.node->inputs.count, next = 0;
    Vector **parts = NEW_ARRAY(arena, Vector *, input_count);
    const char **records = NEW_ARRAY(arena, const char *, groups->group_count);
    uint32_t *sources = NEW_ARRAY(arena, uint32_t, groups->group_count);
    for (size_t input = 0; input < input_count; input++) {
        size_t start = next;
        for (size_t i = 0; i < groups->group_count; i++) {
            if (input_count == 1 || record_tag(groups->firsts[i]) == input) {
                records[next] = groups->firsts[i];
                sources[i] = (uint32_t)next++;
            }
        }
        parts[input] = records_read(arena, grouper->layouts[input], records + start, next - start)
                           ->children[1];
    }
    return group_key_of_parts(
        grouper->op.node,
        vector_take(arena, vector_concat(arena, parts, input_count), sources, next));
}

typedef struct {
    Grouper *grouper;
    const SortedRange *range;
    size_t piece_rows;    /* a piece has the groups that start among so many */
    const size_t *starts; /* of each piece, and then the end */
} GroupPieces;
static bool emit_groups(void *state, Worker *worker, size_t piece)
{
    const GroupPieces *job = state;
    const Node *node = job->grouper->op.node;
    const SortItem *items = job->range->items;
    Arena *arena = &worker->arena;
    size_t start = job->starts[piece], end = job->starts[piece + 1];
    Groups groups = {items + start,
                     .firsts = NEW_ARRAY(arena, const char *, MIN(end - start, job->piece_rows))};
    for (size_t i = start; i < MIN(end, start + job->piece_rows); i++)
        if (!items[i].word)
            groups.firsts[groups.group_count++] = items[i].ref;
    if ((groups.row_count = end - start) >= NO_ROW)
        return error_set(&worker->error, "a group has more rows than the limit of %u", NO_ROW - 1);
    Vector *rows = vector_tuple(arena, NULL, node->type->field_count, groups.group_count);
    for (size_t input = 0; input < node->inputs.count; input++)
        if (demand_field(node->demand, 1 + input))
            rows->children[1 + input] = bags_of_input(job->grouper, arena, &groups, input);
    rows->children[0] =
        job->grouper->keeps_keys
            ? kept_keys(job->grouper, arena, &groups)
            : group_key_decode(arena, node, keys_of_records(arena, groups.firsts, rows->count),
                               rows->count);
    operator_emit(&job->grouper->op, worker, rows);
    return true;
}

static bool emit_range(Operator *op, const SortedRange *range)
{
    GroupPieces job = {(Grouper *)op, range,
                       MIN(rows_for_piece(op, range->count), range->rows_in_batch)};
    Arena arena = {0};
    LIST(size_t) starts = {0};
    for (size_t row = 0; row < range->count;) {
        LIST_ADD(&arena, starts, row);
        for (row += job.piece_rows; row < range->count && range->items[row].word;)
            row++;
    }
    LIST_ADD(&arena, starts, range->count);
    job.starts = starts.items;
    bool is_wanted =
        run_pieces(op, (Pieces){starts.count - 1, emit_groups, &job, NULL, range->stretch});
    arena_free(&arena);
    return is_wanted;
}

static bool produce_groups(Operator *op, Worker *worker)
{
    return sorted_rows_visit(op, worker, &((Grouper *)op)->store, false, emit_range);
}

static void release_grouper(Operator *op) { row_store_free(((Grouper *)op)->store); }

const OperatorClass group_operator = {sizeof(Grouper), open_grouper, add_rows,
                                      .produce = produce_groups, .release = release_grouper};
