/* LOAD. Each condition gets the fields that it reads, for the rows that the ones before it kept;
 * the other fields are built last, for the rows that are left. */
#include "exec/scan.h"

#include "base/client.h"
#include "data/cast.h"
#include "data/nested.h"
#include "expr/evaluate.h"
#include "io/compression.h"

/* A batch while it is being filtered. */
typedef struct {
    void *state; /* the loader's */
    Vector *rows;
    uint32_t *selected; /* of the loader's rows; NULL for all */
} Partial;

static bool add_fields(const Scan *scan, Context *context, Partial *batch, const Demand *demand)
{
    const Node *node = scan->op.node;
    Vector *rows = batch->rows;
    context->span = node->span;
    context->subject = NULL;
    if (rows->kind == KIND_OPEN_TUPLE)
        return true;
    if (node->type->kind == KIND_OPEN_TUPLE && demand->whole)
        return (batch->rows =
                    scan->loader->open_rows(batch->state, context, batch->selected, rows->count));
    for (size_t i = 0; i < scan->width; i++) {
        if (rows->children[i] || !demand_field(demand, i))
            continue;
        context->subject = i < node->type->field_count ? node->type->fields[i].name : NULL;
        Vector *raw = scan->loader->column(batch->state, context, i, batch->selected, rows->count);
        if (!raw || !(rows->children[i] = cast_vector(context, raw, type_field(node->type, i))))
            return false;
    }
    return true;
}

static bool apply_condition(const Scan *scan, Context *context, Partial *batch, size_t index)
{
    const Node *node = scan->op.node;
    uint32_t *kept;
    size_t count;
    if (!add_fields(scan, context, batch, scan->condition_demands[index]) ||
        !expr_select(context, node->conditions.items[index], batch->rows, &kept, &count))
        return false;
    if (count == batch->rows->count)
        return true;
    Vector *rows = index + 1 == node->conditions.count
                       ? vector_narrow(context->arena, batch->rows, node->demand)
                       : batch->rows;
    batch->rows = vector_take(context->arena, rows, kept, count);
    for (size_t i = 0; batch->selected && i < count; i++)
        kept[i] = batch->selected[kept[i]];
    batch->selected = kept;
    return true;
}

static bool read_piece(Scan *scan, void *state, Worker *worker)
{
    const Node *node = scan->op.node;
    Context *context = &worker->context;
    ArenaMark mark = arena_mark(context->arena);
    do { /* A loader may count on the first call: later pieces wait for it. */
        size_t count;
        context->span = node->span;
        context->subject = NULL;
        if (!scan->loader->next(state, context, &count))
            return false;
        if (!count)
            break;
        if (scan->op.run->watch)
            scan->op.run->watch->measures[node->id].read_count += count;
        Partial batch = {state, vector_tuple(context->arena, NULL, scan->width, count)};
        for (size_t i = 0; i < node->conditions.count && batch.rows->count; i++)
            if (!apply_condition(scan, context, &batch, i))
                return false;
        if (batch.rows->count && !add_fields(scan, context, &batch, node->demand))
            return false;
        operator_emit(&scan->op, worker, batch.rows);
        arena_rewind(context->arena, mark);
    } while (scan->op.wanted);
    return true;
}

bool scan_read_piece(void *state, Worker *worker, size_t index)
{
    return read_piece(state, ((Scan *)state)->state, worker);
}

static bool claim_piece(void *state, Worker *worker, bool *claimed)
{
    Scan *scan = state;
    size_t limit = scan->op.node->limit;
    *claimed = !limit || scan->claim_count++ < limit;
    return !*claimed || scan->loader->claim(scan->state, &worker->context, claimed);
}

static const Demand *all_demands(const Scan *scan, Arena *arena)
{
    Demand *all = NEW(arena, Demand);
    demand_add(arena, all, scan->op.node->demand);
    for (size_t i = 0; i < scan->op.node->conditions.count; i++)
        demand_add(arena, all, scan->condition_demands[i]);
    return all;
}

static const FormatSetup *prepare(Scan *scan, Arena *arena)
{
    const Node *node = scan->op.node;
    scan->loader = node->format->loader;
    scan->width = MAX(node->type->field_count, node->demand->fields.count);
    scan->condition_demands = NEW_ARRAY(arena, Demand *, node->conditions.count);
    for (size_t i = 0; i < node->conditions.count; i++) {
        expr_demand(arena, node->conditions.items[i], &demand_whole,
                    scan->condition_demands[i] = NEW(arena, Demand));
        scan->width = MAX(scan->width, scan->condition_demands[i]->fields.count);
    }
    FormatSetup *setup = CLONE(arena, &node->setup);
    setup->demand = all_demands(scan, arena);
    setup->conditions = node->conditions.items;
    setup->condition_count = node->conditions.count;
    return setup;
}

static size_t open_files(Scan *scan, const InputFiles *files, Arena *arena)
{
    size_t piece_count;
    const FormatSetup *setup = prepare(scan, arena);
    scan->state = scan->loader->open(setup, files, arena, &piece_count);
    return piece_count;
}

size_t scan_open(Scan *scan, Arena *arena)
{
    return open_files(scan, &scan->op.node->files, arena);
}

/* ---- Many compressed files. A loader unpacks one at a time, while it hands out pieces; so here a
 * piece is whole files instead, which its thread reads with a loader of its own. ---- */

typedef struct {
    Scan *scan;
    const FormatSetup *setup;
    InputFiles files;
    size_t piece_count;
} WholeFiles;

/* Not if one file is most of the work, or if a thread would have to wait for the files before its
 * own.
 */
static bool suits_whole_files(const Operator *load)
{
    enum { ENOUGH_AT_ONCE = 4 }; /* to beat one thread that unpacks for all the others */
    const Run *run = load->run;
    const InputFiles *files = &load->node->files;
    for (size_t i = 0; i < run->stage->reached.count; i++) {
        NodeKind kind = run->operators[run->stage->reached.items[i]]->node->kind;
        if (kind == NODE_STORE || kind == NODE_STREAM || kind == NODE_LIMIT || kind == NODE_SCALAR)
            return false;
    }
    uint64_t total = 0, largest = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (!files->items[i].regular || !codec_for_path(files->items[i].path))
            return false;
        total += files->items[i].size;
        largest = MAX(largest, files->items[i].size);
    }
    size_t at_once = MIN(pool_size(run->pool), ENOUGH_AT_ONCE);
    return !load->node->format->loader->finds_input && at_once > 1 && files->count > 1 &&
           largest * at_once <= total + total / 4;
}

static bool read_whole_files(void *state, Worker *worker, size_t index)
{
    const WholeFiles *job = state;
    Scan *scan = job->scan;
    size_t first = index * job->files.count / job->piece_count;
    size_t end = (index + 1) * job->files.count / job->piece_count;
    Arena arena = {0};
    InputFiles files = {job->files.items + first, end - first};
    void *own = scan->loader->open(job->setup, &files, &arena, &(size_t){0});
    bool ok = true, claimed = true;
    while (ok && claimed && scan->op.wanted && !client->is_cancelled)
        ok = scan->loader->claim(own, &worker->context, &claimed) &&
             (!claimed || read_piece(scan, own, worker));
    worker->context.origin = (Origin){0};
    arena_free(&arena);
    return ok;
}

static bool produce_rows(Operator *op, Worker *worker)
{
    enum { PIECES_PER_THREAD = 16 };
    Scan *scan = (Scan *)op;
    Arena arena = {0};
    InputFiles files = op->node->files;
    size_t threads = pool_size(op->run->pool);
    bool takes_whole_files = suits_whole_files(op);
    files.items = arena_copy(&arena, files.items, files.count * sizeof *files.items);
    for (size_t i = 0; i < files.count; i++)
        files.items[i].threads = takes_whole_files ? threads / files.count : threads;
    if (takes_whole_files) {
        WholeFiles job = {scan, prepare(scan, &arena), files,
                          MIN(files.count, PIECES_PER_THREAD * threads)};
        run_pieces(op, (Pieces){job.piece_count, read_whole_files, &job});
    } else {
        run_pieces(op,
                   (Pieces){open_files(scan, &files, &arena), scan_read_piece, op, claim_piece});
    }
    arena_free(&arena);
    return true;
}

const OperatorClass scan_operator = {sizeof(Scan), .produce = produce_rows};
