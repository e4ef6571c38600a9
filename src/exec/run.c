/* The scheduler: runs the stages one after another, each on all threads. */
#include "exec/operator.h"

#include "base/client.h"
#include "base/overflow.h"
#include "expr/evaluate.h"
#include "io/file.h"

static const OperatorClass *const classes[] = {
    [NODE_LOAD] = &scan_operator,
    [NODE_PROJECT] = &project_operator,
    [NODE_FILTER] = &filter_operator,
    [NODE_UNNEST] = &unnest_operator,
    [NODE_UNION] = &union_operator,
    [NODE_LIMIT] = &limit_operator,
    [NODE_TOP] = &top_operator,
    [NODE_SIEVE] = &sieve_operator,
    [NODE_JOIN] = &join_operator,
    [NODE_GROUP] = &group_operator,
    [NODE_AGGREGATE] = &aggregate_operator,
    [NODE_SORT] = &sort_operator,
    [NODE_BUFFER] = &buffer_operator,
    [NODE_SCALAR] = &scalar_operator,
    [NODE_STORE] = &store_operator,
    [NODE_STREAM] = &stream_operator,
    [NODE_KEEP] = &keep_operator,
    [NODE_KEPT] = &kept_operator,
};

static Operator *operator_of(const Run *run, const Node *node) { return run->operators[node->id]; }

static const Error *failure_before(const Run *run, const Node *node)
{
    const Error *error = NULL;
    for (size_t i = 0; i < node->inputs.count && !error; i++)
        error = operator_of(run, node->inputs.items[i].node)->outcome.error;
    for (size_t i = 0; i < node->scalars.count && !error; i++)
        error = operator_of(run, node->scalars.items[i])->outcome.error;
    return error;
}

/* Failures spread toward the outputs, and then what no output needs is no longer wanted. */
static void update_wanted(Run *run, const Error *stop_all)
{
    const Nodes *nodes = &run->plan->nodes;
    bool *needed = memory_allocate_zeros(NULL, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        Operator *op = operator_of(run, nodes->items[i]);
        if (!op->outcome.error && !op->satisfied && !op->released)
            op->outcome.error = stop_all ? stop_all : failure_before(run, op->node);
    }
    for (size_t i = nodes->count; i--;) {
        const Node *node = nodes->items[i];
        Operator *op = operator_of(run, node);
        op->wanted = (needed[i] || node->kind == NODE_STORE || node->kind == NODE_KEEP) &&
                     !op->outcome.error && !op->satisfied;
        for (size_t j = 0; op->wanted && j < node->inputs.count; j++)
            needed[node->inputs.items[j].node->index] = true;
        for (size_t j = 0; op->wanted && j < node->scalars.count; j++)
            needed[node->scalars.items[j]->index] = true;
    }
    memory_free(NULL, needed, nodes->count);
}

static void fail(Operator *op, Worker *worker)
{
    Run *run = op->run;
    pthread_mutex_lock(&run->lock);
    if (op->wanted) {
        if (client->is_cancelled) /* which also kills the programs that it waits for */
            error_set(&worker->error, "the job was cancelled");
        error_place(&worker->error, op->node->span);
        if (run->watch)
            run->watch->measures[op->node->id].has_failed = true;
        op->outcome.error = CLONE(&worker->lasting, &worker->error);
        update_wanted(run, run->stop_on_failure ? op->outcome.error : NULL);
    }
    pthread_mutex_unlock(&run->lock);
}

void operator_satisfy(Operator *op)
{
    pthread_mutex_lock(&op->run->lock);
    op->satisfied = true;
    update_wanted(op->run, NULL);
    pthread_mutex_unlock(&op->run->lock);
}

static void measure_as(const Operator *op)
{
    if (UNLIKELY(op->run->watch))
        measure_enter(op->run->watch, op->node);
}

static void enter(const Operator *op, Worker *worker)
{
    measure_as(op);
    worker->context.span = op->node->span;
    worker->context.subject = NULL;
}

void operator_emit(Operator *op, Worker *worker, Vector *rows)
{
    ArenaMark mark = arena_mark(&worker->arena);
    if (UNLIKELY(client->is_cancelled)) { /* One piece may give any number of rows. */
        fail(op, worker);
        return;
    }
    if (UNLIKELY(op->run->watch))
        measure_rows(op->run->watch, &worker->arena, op->node, rows);
    for (size_t i = 0; i < op->node->consumers.count && rows->count; i++) {
        Consumer consumer = op->node->consumers.items[i];
        Operator *next = operator_of(op->run, consumer.node);
        enter(next, worker);
        if (next->wanted && !next->class->push(next, worker, consumer.input, rows))
            fail(next, worker);
        arena_rewind(&worker->arena, mark);
    }
    enter(op, worker);
}

/* ---- Pieces ---- */

void worker_await_turn(Run *run, Worker *worker)
{
    pthread_mutex_lock(&run->lock);
    run->waiting_count++;
    for (size_t i = 0; i < pool_size(run->pool); i++)
        while (run->workers[i].piece < worker->piece)
            measure_wait(&run->piece_ended, &run->lock);
    run->waiting_count--;
    pthread_mutex_unlock(&run->lock);
}

typedef struct {
    Operator *source;
    Pieces pieces;
    size_t index; /* of the next piece, or in a thread's copy, of the one that it claimed */
} PieceRun;

static bool goes_on(Operator *source, Worker *worker)
{
    if (client->is_cancelled)
        fail(source, worker);
    return source->wanted;
}

static bool try_claim(const PieceRun *job, Worker *worker)
{
    const Pieces *pieces = &job->pieces;
    measure_as(job->source);
    bool claimed = goes_on(job->source, worker) && (pieces->claim || job->index < pieces->count);
    if (claimed && pieces->claim && !pieces->claim(pieces->job, worker, &claimed)) {
        fail(job->source, worker);
        claimed = false;
    }
    return claimed;
}

/* The operators furthest from the source go first, so that rows leave before more come in. */
static bool claim_piece(PieceRun *stage_job, Worker *worker, PieceRun *job)
{
    Run *run = stage_job->source->run;
    bool claimed = false;
    pthread_mutex_lock(&run->claim_lock);
    for (size_t i = run->stage->reached.count; i-- && !claimed;) {
        Operator *op = run->operators[run->stage->reached.items[i]];
        if (op->class->own_pieces && op->wanted) {
            *job = (PieceRun){op, op->class->own_pieces(op)};
            claimed = try_claim(job, worker);
        }
    }
    if (!claimed) {
        *job = *stage_job;
        claimed = try_claim(job, worker);
        stage_job->index += claimed;
    }
    if (claimed)
        worker->piece = worker->context.piece = run->next_piece++;
    pthread_mutex_unlock(&run->claim_lock);
    const Pieces *pieces = &job->pieces;
    size_t index = job->index;
    Stretch stretch = pieces->stretch.size > 0 ? pieces->stretch : (Stretch){0, 1};
    worker->position =
        stretch.start + stretch.size * (double)index / (double)MAX(pieces->count, index + 1);
    if (run->watch && claimed && job->source == stage_job->source)
        run->watch->stage_passed = index < pieces->count ? worker->position : -1;
    return claimed;
}

static void end_piece(Run *run, Worker *worker)
{
    for (size_t i = 0; i < run->stage->reached.count; i++) {
        Operator *op = run->operators[run->stage->reached.items[i]];
        if (!op->class->end_piece || op->released)
            continue;
        measure_as(op);
        if (!op->class->end_piece(op, worker))
            fail(op, worker);
    }
    measure_leave();
    worker->context.origin = (Origin){0};
    worker->piece = NO_PIECE;
    if (!run->waiting_count)
        return;
    pthread_mutex_lock(&run->lock);
    pthread_cond_broadcast(&run->piece_ended);
    pthread_mutex_unlock(&run->lock);
}

static void work_on_pieces(void *state, size_t task, size_t thread)
{
    Run *run = ((PieceRun *)state)->source->run;
    Worker *worker = &run->workers[thread];
    ArenaMark mark = arena_mark(&worker->arena);
    for (PieceRun job; claim_piece(state, worker, &job);) {
        enter(job.source, worker);
        if (!job.pieces.produce(job.pieces.job, worker, job.index))
            fail(job.source, worker);
        end_piece(run, worker);
        arena_rewind(&worker->arena, mark);
    }
    measure_leave();
}

bool run_pieces(Operator *source, Pieces pieces)
{
    Run *run = source->run;
    run->first_piece = run->next_piece;
    pool_run(run->pool, MIN(MAX(pieces.count, 1), pool_size(run->pool)), work_on_pieces,
             &(PieceRun){source, pieces});
    measure_as(source);
    return source->wanted;
}

static void work_on_task(void *state, size_t task, size_t thread)
{
    const PieceRun *job = state;
    Worker *worker = &job->source->run->workers[thread];
    ArenaMark mark = arena_mark(&worker->arena);
    enter(job->source, worker);
    if (goes_on(job->source, worker) && !job->pieces.produce(job->pieces.job, worker, task))
        fail(job->source, worker);
    arena_rewind(&worker->arena, mark);
    measure_leave();
}

bool run_tasks(Operator *op, size_t count, Work *work, void *job)
{
    pool_run(op->run->pool, count, work_on_task, &(PieceRun){op, {count, work, job}});
    measure_as(op);
    return op->wanted;
}

size_t rows_for_piece(const Operator *source, size_t row_count)
{
    return MAX(
        1, MIN(source->run->settings->batch_rows, divide_up(row_count, source->node->parallel)));
}

static Key *keys_of(Worker *worker, const Expr *keys, const bool *descending, uint8_t null_tag,
                    Vector *rows, Vector **parts)
{
    if (!expr_evaluate(&worker->context, keys, rows, parts))
        return NULL;
    return keys_encode(&worker->arena, (*parts)->children, (*parts)->child_count, rows->count,
                       descending, null_tag);
}

Key *evaluate_keys(Worker *worker, const NodeInput *input, Vector *rows, Vector **parts)
{
    return keys_of(worker, input->keys, NULL, input->null_tag, rows,
                   parts ? parts : &(Vector *){0});
}

Key *evaluate_order(Worker *worker, Ordering order, Vector *rows)
{
    return keys_of(worker, order.keys, order.descending, 0, rows, &(Vector *){0});
}

/* ---- Stages ---- */

static void release(Operator *op)
{
    measure_as(op);
    if (!op->released && op->class->release)
        op->class->release(op);
    op->released = true;
}

/* Tells the consumers that the source has ended, and so on through those that this ends too. */
static void end_source(Run *run, Operator *source)
{
    Worker *worker = run->workers;
    LIST(Operator *) ended = {0};
    for (Operator *op = source; op; op = ended.count ? ended.items[--ended.count] : NULL) {
        release(op);
        for (size_t i = 0; i < op->node->consumers.count; i++) {
            Consumer consumer = op->node->consumers.items[i];
            Operator *next = operator_of(run, consumer.node);
            next->open_inputs--;
            enter(next, worker);
            if (next->wanted && next->class->end_input &&
                !next->class->end_input(next, worker, consumer.input))
                fail(next, worker);
            if (!next->open_inputs && !node_is_source(next->node))
                LIST_ADD(run->arena, ended, next);
        }
    }
}

static const OperatorClass *class_of(const RunPlan *plan, const Node *node)
{
    return node->id < plan->class_count && plan->classes[node->id] ? plan->classes[node->id]
                                                                   : classes[node->kind];
}

static void open_operators(Run *run)
{
    const Nodes *nodes = &run->plan->nodes;
    Worker *worker = run->workers;
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->items[i];
        const OperatorClass *class = class_of(run->plan, node);
        Operator *op = run->operators[node->id] =
            arena_zeros(run->arena, class->size, _Alignof(Worker));
        *op = (Operator){class, run, node, .open_inputs = node->inputs.count,
                         .outcome = {node->error}};
    }
    const Error *first = NULL;
    for (size_t i = 0; i < nodes->count && run->stop_on_failure && !first; i++)
        first = nodes->items[i]->error;
    update_wanted(run, first);
    for (size_t i = 0; i < nodes->count; i++) {
        Operator *op = operator_of(run, nodes->items[i]);
        enter(op, worker);
        if (op->wanted && op->class->open && !op->class->open(op, worker))
            fail(op, worker);
    }
}

static RunResult collect(Run *run)
{
    const Nodes *outputs = &run->plan->outputs;
    RunResult result = {NEW_ARRAY(run->arena, Outcome, outputs->count)};
    for (size_t i = 0; i < outputs->count; i++) {
        Outcome *outcome = &result.outcomes[i];
        *outcome = operator_of(run, outputs->items[i])->outcome;
        if (outcome->error)
            outcome->error = CLONE(run->arena, outcome->error);
    }
    for (size_t i = 0; i < pool_size(run->pool); i++)
        notes_merge(run->arena, &result.notes, &run->workers[i].context.notes);
    return result;
}

/* Well above what operators that spill can reach. */
static size_t ceiling_for(const Settings *settings)
{
    return MAX(64 << 20, settings->memory_bytes + settings->memory_bytes / 4) +
           settings->threads * (8 << 20);
}

RunResult run_plan(RunPlan *plan, const Settings *settings, Pool *pool, bool stop_on_failure,
                   RunWatch *watch)
{
    Arena *arena = plan->graph.arena;
    Stages stages = stages_of(plan);
    overflow_set_ceiling(ceiling_for(settings), file_create_temporary);
    size_t id_count = plan->graph.nodes.count;
    /* An eighth of the memory is left for batches on their way, which are not counted. */
    Run run = {plan,
               settings,
               pool,
               arena,
               {.limit_bytes = settings->memory_bytes - settings->memory_bytes / 8,
                .used_bytes = plan->kept_bytes},
               SPILL_FILE_START,
               NEW_ZEROS(arena, Worker, pool_size(pool)),
               NEW_ZEROS(arena, Operator *, id_count),
               NEW_ZEROS(arena, Scalar, id_count),
               stop_on_failure,
               plan->kept_bytes,
               watch,
               .next_piece = plan->first_piece,
               .claim_lock = PTHREAD_MUTEX_INITIALIZER,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .piece_ended = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < pool_size(pool); i++) {
        Worker *worker = &run.workers[i];
        worker->context =
            (Context){&worker->arena, &worker->lasting, &worker->error, settings, run.scalars, i};
        worker->piece = NO_PIECE;
    }
    if (watch)
        measure_start(watch, plan, stages);
    open_operators(&run);
    for (size_t i = 0; i < stages.count; i++) {
        run.stage = &stages.items[i];
        if (watch)
            measure_stage(watch, run.stage);
        Operator *source = run.operators[run.stage->source];
        enter(source, run.workers);
        if (source->wanted && !source->class->produce(source, run.workers))
            fail(source, run.workers);
        end_source(&run, source);
        arena_rewind(&run.workers->arena, (ArenaMark){0});
    }
    measure_leave();
    RunResult result = collect(&run);
    for (size_t i = 0; i < pool_size(pool); i++) {
        arena_free(&run.workers[i].lasting);
        arena_free(&run.workers[i].arena);
    }
    spill_close(&run.spill);
    return result;
}
