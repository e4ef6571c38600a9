#include "functions/phases.h"

/* The hooks must see the function as it was bound, since they may keep state under its address. */
static Call call_of_whole(const Call *call)
{
    Call whole = *call;
    whole.bound = call->bound->data;
    return whole;
}

static bool update(Call *call, States states, const uint32_t *groups)
{
    Call whole = call_of_whole(call);
    return whole.bound->function->aggregate->update(&whole, states, groups);
}

static bool save(Call *call, void *const *states, Vector *out)
{
    Call whole = call_of_whole(call);
    return aggregate_save(&whole, states, out);
}

static bool merge(Call *call, States states, const uint32_t *groups)
{
    Call whole = call_of_whole(call);
    return whole.bound->function->aggregate->merge(&whole, states, groups);
}

static bool finish(Call *call, void *const *states, Vector *out)
{
    Call whole = call_of_whole(call);
    return whole.bound->function->aggregate->finish(&whole, states, out);
}

static const BoundFunction *phase_of(Arena *arena, const BoundFunction *whole, Aggregate hooks,
                                     const Type *result)
{
    Function function = *whole->function;
    hooks.state_bytes = whole->state_bytes;
    hooks.save = function.aggregate->save ? save : NULL;
    hooks.merge = merge;
    function.aggregate = CLONE(arena, &hooks);
    function.flags &= ~(unsigned)(hooks.update == merge ? FUNCTION_TESTS_NULLS : 0);
    BoundFunction phase = {CLONE(arena, &function), result, NULL, whole, whole->state_bytes};
    return CLONE(arena, &phase);
}

const BoundFunction *aggregate_first_phase(Arena *arena, const BoundFunction *whole)
{
    return phase_of(arena, whole, (Aggregate){.update = update, .finish = save},
                    type_of(KIND_BYTES));
}

const BoundFunction *aggregate_second_phase(Arena *arena, const BoundFunction *whole)
{
    return phase_of(arena, whole, (Aggregate){.update = merge, .finish = finish}, whole->result);
}
