/* Each tuple gets a state of the ordinary aggregate, and windows are made by merging states.
 *
 * A narrow window merges its tuples one by one, so that doubles add up exactly as in Pig. For a
 * wide one the bag is cut into blocks of the window's width. Every window is then the end of one
 * block and the start of the next, and running totals from both ends of each block give those (van
 * Herk's method). Nothing is ever subtracted, so a NaN or a huge value leaves no trace once it has
 * passed. */
#include "functions/window_frames.h"

enum { NARROW_MOST = 8, QUEUE_SIZE = 512 };

/* Merges are queued, and run in order, so each sees the results of those before it. */
typedef struct {
    Call call;
    States states;
    Vector *sources;
    uint32_t targets[QUEUE_SIZE];
    size_t queued;
    bool failed;
    Arena scratch; /* for one saved state at a time */
} Merging;

static void run_merges(Merging *merging)
{
    Call call = merging->call;
    call.args = &merging->sources;
    call.arg_count = 1;
    call.row_count = merging->sources->count = merging->queued;
    merging->queued = 0;
    merging->failed |=
        !call.bound->function->aggregate->merge(&call, merging->states, merging->targets);
}

/* A state that holds pointers must be saved first, so it cannot wait in the queue. */
static NEVER_INLINE void merge_saved(Merging *merging, void *state)
{
    Call call = merging->call;
    call.row_count = 1;
    call.context->arena = &merging->scratch;
    Vector *saved = vector_new(call.context->arena, KIND_BYTES, 1);
    merging->failed |= !aggregate_save(&call, &state, saved);
    merging->sources->texts[0] = saved->texts[0];
    run_merges(merging);
    call.context->arena = merging->states.arena;
    arena_rewind(&merging->scratch, (ArenaMark){0});
}

static ALWAYS_INLINE void merge(Merging *merging, uint32_t target, uint32_t source)
{
    void *state = state_of(merging->states, source);
    merging->sources->texts[merging->queued] = (Str){state, merging->call.bound->state_bytes};
    merging->targets[merging->queued++] = target;
    if (merging->call.bound->function->aggregate->save)
        merge_saved(merging, state);
    else if (merging->queued == QUEUE_SIZE)
        run_merges(merging);
}

/* State `row` starts as that of its tuple, and state `second + row` empty. */
static void slide_narrow(Merging *merging, Frame frame, Range bag, uint32_t second, void **results)
{
    for (uint32_t row = bag.start; row < bag.start + bag.size; row++) {
        for (uint32_t i = frame_first(frame, bag, row), last = frame_last(frame, bag, row);
             i <= last; i++)
            merge(merging, second + row, i);
        results[row] = state_of(merging->states, second + row);
    }
}

/* State `row` becomes the total from its block's start, and `second + row` that to the block's end.
 */
static void slide_wide(Merging *merging, Frame frame, Range bag, uint32_t second, void **results)
{
    uint64_t width = (uint64_t)frame.before + frame.after + 1, end = bag.start + bag.size;
    bool needs_ends = frame.before < bag.size;
    for (uint64_t block = bag.start; block < end; block += width) {
        uint32_t first = (uint32_t)block, last = (uint32_t)MIN(block + width, end) - 1;
        for (uint32_t row = last; needs_ends && row > first; row--) {
            merge(merging, second + row, row);
            if (row < last)
                merge(merging, second + row, second + row + 1);
        }
        for (uint32_t row = first; row < last; row++)
            merge(merging, row + 1, row);
    }
    uint64_t block = bag.start;
    for (uint32_t row = bag.start; row < end; row++) {
        uint32_t first = frame_first(frame, bag, row), last = frame_last(frame, bag, row);
        block += first == block + width ? width : 0;
        if (last >= block + width)
            merge(merging, second + first, last);
        results[row] = state_of(merging->states, first == block ? last : second + first);
    }
}

Vector *frames_aggregate(Context *context, const BoundFunction *function, Frame frame,
                         const Vector *bags, Vector *input)
{
    Arena *arena = context->arena;
    const Aggregate *aggregate = function->function->aggregate;
    size_t total = input->count, stride = divide_up(function->state_bytes, 8) * 8;
    size_t state_count = frame.before == FRAME_UNBOUNDED ? total : 2 * total;
    Merging merging = {{context, function},
                       {arena_zeros(arena, state_count * stride, 8), stride, arena},
                       vector_new(arena, KIND_BYTES, QUEUE_SIZE)};
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, total);
    for (uint32_t row = 0; row < total; row++)
        rows[row] = row;
    if (!aggregate->update(&(Call){context, function, &input, 1, total}, merging.states, rows))
        return NULL;
    void **results = NEW_ARRAY(arena, void *, total);
    bool is_narrow = (uint64_t)frame.before + frame.after < NARROW_MOST;
    for (size_t i = 0; i < bags->count; i++)
        (is_narrow ? slide_narrow : slide_wide)(&merging, frame, bags->ranges[i], (uint32_t)total,
                                                results);
    run_merges(&merging);
    arena_free(&merging.scratch);
    Call call = {context, function, .row_count = total};
    Vector *out = call_result(&call);
    return !merging.failed && aggregate->finish(&call, results, out) ? out : NULL;
}
