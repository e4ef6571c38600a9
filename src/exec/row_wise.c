/* The operators that hold no rows, or just one. */
#include "data/map_text.h"
#include "data/nested.h"
#include "data/value.h"
#include "exec/operator.h"
#include "expr/evaluate.h"

static bool project(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Vector *result;
    if (!expr_evaluate(&worker->context, op->node->expr, rows, &result))
        return false;
    operator_emit(op, worker, result);
    return true;
}

const OperatorClass project_operator = {sizeof(Operator), .push = project};

static bool filter(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Arena *arena = &worker->arena;
    uint32_t *kept;
    size_t count;
    ArenaMark mark = arena_mark(arena);
    if (!expr_select(&worker->context, op->node->expr, rows, &kept, &count))
        return false;
    if (count == rows->count)
        arena_rewind(arena, mark);
    operator_emit(
        op, worker,
        count == rows->count
            ? rows
            : vector_take(arena, vector_narrow(arena, rows, op->node->demand), kept, count));
    return true;
}

const OperatorClass filter_operator = {sizeof(Operator), .push = filter};

static bool unnest(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Arena *arena = &worker->arena;
    size_t field = op->node->field, most = op->run->settings->batch_rows;
    Unnesting walk = {vector_parsed_map(arena, rows->children[field])};
    uint32_t *outer = NEW_ARRAY(arena, uint32_t, most), *inner = NEW_ARRAY(arena, uint32_t, most);
    rows = vector_narrow(arena, rows, op->node->demand);
    ArenaMark mark = arena_mark(arena);
    for (size_t count; op->wanted && (count = unnesting_next(&walk, most, outer, inner));
         arena_rewind(arena, mark))
        operator_emit(op, worker,
                      unnested_rows(arena, rows, field, walk.lists, outer, inner, count));
    return true;
}

const OperatorClass unnest_operator = {sizeof(Operator), .push = unnest};

static bool pass_on(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    operator_emit(op, worker, rows);
    return true;
}

const OperatorClass union_operator = {sizeof(Operator), .push = pass_on};

/* Only the thread with the earliest piece touches it. */
typedef struct {
    Operator op;
    uint64_t passed;
} Limit;

static bool limit(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Limit *state = (Limit *)op;
    Vector *most;
    if (!expr_evaluate(&worker->context, op->node->expr, vector_tuple(&worker->arena, NULL, 0, 1),
                       &most))
        return false;
    if (!most->valid[0] || most->longs[0] < 0)
        return error_set(&worker->error, "the count of this LIMIT is %s",
                         most->valid[0] ? "negative" : "null");
    worker_await_turn(op->run, worker);
    uint64_t left = (uint64_t)most->longs[0] - state->passed, count = MIN(rows->count, left);
    state->passed += count;
    operator_emit(op, worker, vector_slice(&worker->arena, rows, 0, count));
    if (count == left && op->wanted)
        operator_satisfy(op);
    return true;
}

const OperatorClass limit_operator = {sizeof(Limit), .push = limit};

static bool keep_scalar(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Scalar *scalar = &op->run->scalars[op->node->id];
    worker_await_turn(op->run, worker);
    scalar->name = op->node->name;
    if (scalar->row || rows->count > 1) {
        scalar->has_more_rows = true;
        operator_satisfy(op);
        return true;
    }
    Value row = value_copy(&worker->lasting, vector_value(&worker->arena, rows, 0));
    scalar->row = vector_of_values(&worker->lasting, op->node->type, &row, 1);
    return true;
}

const OperatorClass scalar_operator = {sizeof(Operator), .push = keep_scalar};
