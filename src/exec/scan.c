/* LOAD. Each condition gets the fields that it reads, for the rows that the ones before it kept;
 * the other fields are built last, for the rows that are left. */
#include "exec/scan.h"

#include "data/cast.h"
#include "data/nested.h"
#include "expr/evaluate.h"

/* A batch while it is being filtered. */
typedef struct {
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
                    scan->loader->open_rows(scan->state, context, batch->selected, rows->count));
    for (size_t i = 0; i < scan->width; i++) {
        if (rows->children[i] || !demand_field(demand, i))
            continue;
        context->subject = i < node->type->field_count ? node->type->fields[i].name : NULL;
        Vector *raw = scan->loader->column(scan->state, context, i, batch->selected, rows->count);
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

bool scan_read_piece(void *state, Worker *worker, size_t index)
{
    Scan *scan = state;
    const Node *node = scan->op.node;
    Context *context = &worker->context;
    ArenaMark mark = arena_mark(context->arena);
    do { /* A loader may count on the first call: later pieces wait for it. */
        size_t count;
        context->span = node->span;
        context->subject = NULL;
        if (!scan->loader->next(scan->state, context, &count))
            return false;
        if (!count)
            break;
        if (scan->op.run->watch)
            scan->op.run->watch->measures[node->id].read_count += count;
        Partial batch = {vector_tuple(context->arena, NULL, scan->width, count)};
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

static bool claim_piece(void *state, Worker *worker, bool *claimed)
{
    Scan *scan = state;
    return scan->loader->claim(scan->state, &worker->context, claimed);
}

static const Demand *all_demands(const Scan *scan, Arena *arena)
{
    Demand *all = NEW(arena, Demand);
    demand_add(arena, all, scan->op.node->demand);
    for (size_t i = 0; i < scan->op.node->conditions.count; i++)
        demand_add(arena, all, scan->condition_demands[i]);
    return all;
}

size_t scan_open(Scan *scan, Arena *arena)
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
    size_t piece_count;
    scan->state = scan->loader->open(setup, &node->files, arena, &piece_count);
    return piece_count;
}

static bool produce_rows(Operator *op, Worker *worker)
{
    Arena arena = {0};
    run_pieces(op, (Pieces){scan_open((Scan *)op, &arena), scan_read_piece, op, claim_piece});
    arena_free(&arena);
    return true;
}

const OperatorClass scan_operator = {sizeof(Scan), .produce = produce_rows};
