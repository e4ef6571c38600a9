#include "functions/extremes.h"

#include "data/key.h"
#include "data/value.h"
#include "data/wire.h"

#include <math.h>

static bool wants_least(const Call *call)
{
    return strcmp(call->bound->function->name, "MIN") == 0;
}

/* ---- Numbers: each is mapped to a word, and the greatest word is kept ---- */

typedef struct {
    uint64_t best;
    uint64_t seen;
} BestNumber;

static const uint64_t sign_bit = (uint64_t)1 << 63;

/* NaN wins in both directions, as in Java. */
static ALWAYS_INLINE uint64_t number_word(const Vector *input, Kind kind, size_t row, uint64_t flip)
{
    if (kind <= KIND_LONG)
        return (uint64_t)(kind == KIND_INT ? input->ints[row] : input->longs[row]) ^ sign_bit ^
               flip;
    double value = kind == KIND_FLOAT ? input->floats[row] : input->doubles[row];
    return isnan(value) ? UINT64_MAX : double_order(value) ^ flip;
}

static ALWAYS_INLINE void offer_word(BestNumber *state, uint64_t word, uint64_t seen)
{
    state->best = MAX(state->best, word & -seen);
    state->seen |= seen;
}

static ALWAYS_INLINE void offer_numbers(const Vector input, Kind kind, uint64_t flip, States states,
                                        const uint32_t *groups)
{
    for (size_t i = 0; i < input.count; i++)
        offer_word(state_of(states, groups[i]), number_word(&input, kind, i, flip), input.valid[i]);
}

static bool number_update(Call *call, States states, const uint32_t *groups)
{
    uint64_t flip = -(uint64_t)wants_least(call);
    switch (call->args[0]->kind) {
    case KIND_INT: offer_numbers(*call->args[0], KIND_INT, flip, states, groups); break;
    case KIND_LONG: offer_numbers(*call->args[0], KIND_LONG, flip, states, groups); break;
    case KIND_FLOAT: offer_numbers(*call->args[0], KIND_FLOAT, flip, states, groups); break;
    default: offer_numbers(*call->args[0], KIND_DOUBLE, flip, states, groups);
    }
    return true;
}

static bool number_merge(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++) {
        const char *other = call->args[0]->texts[i].data;
        offer_word(state_of(states, groups[i]), load64(other),
                   load64(other + offsetof(BestNumber, seen)));
    }
    return true;
}

static bool number_finish(Call *call, void *const *states, Vector *out)
{
    uint64_t flip = -(uint64_t)wants_least(call);
    for (size_t i = 0; i < call->row_count; i++) {
        const BestNumber *state = states[i];
        uint64_t word = state->best ^ flip;
        double real = double_of_order(word);
        out->valid[i] = (uint8_t)state->seen;
        if (out->kind == KIND_INT)
            out->ints[i] = (int32_t)word;
        else if (out->kind == KIND_LONG)
            out->longs[i] = (int64_t)(word ^ sign_bit);
        else if (out->kind == KIND_FLOAT)
            out->floats[i] = (float)real;
        else
            out->doubles[i] = real;
    }
    return true;
}

static const Aggregate best_number = {sizeof(BestNumber), number_update, NULL, number_merge,
                                      number_finish};

/* ---- Text, datetimes and big numbers ---- */

typedef struct {
    Value best;
    size_t capacity; /* of the text, which is reused while it fits */
} BestValue;

/* Equal values that print differently are told apart, so that the result does not depend on the
 * order in which rows arrive. */
static int compare(Arena *arena, const Value *a, const Value *b)
{
    if (kind_is_text(a->kind))
        return str_compare(a->text, b->text);
    if (a->kind == KIND_DATETIME && a->datetime.millis != b->datetime.millis)
        return a->datetime.millis < b->datetime.millis ? -1 : 1;
    if (a->kind == KIND_DATETIME)
        return a->datetime.zone - b->datetime.zone;
    int order = decimal_compare(arena, a->decimal, b->decimal);
    return order ? order : a->decimal.scale - b->decimal.scale;
}

static void offer_values(Call *call, States states, const uint32_t *groups, const Value *values)
{
    enum { AHEAD = 16 };
    int direction = wants_least(call) ? -1 : 1;
    for (size_t i = 0; i < call->row_count; i++) {
        const BestValue *later = state_of(states, groups[MIN(i + AHEAD, call->row_count - 1)]);
        if (kind_is_text(values[i].kind))
            __builtin_prefetch(later->best.text.data);
        BestValue *state = state_of(states, groups[i]);
        const Value *value = &values[i];
        if (value->kind == KIND_NULL ||
            (state->best.kind != KIND_NULL &&
             compare(call->context->arena, value, &state->best) * direction <= 0))
            continue;
        if (!kind_is_text(value->kind)) {
            state->best = value_copy(states.arena, *value);
            continue;
        }
        char *room = (char *)state->best.text.data;
        if (value->text.size >= state->capacity) {
            state->capacity = (value->text.size + value->text.size / 2 + 16) & ~(size_t)15;
            room = arena_allocate(states.arena, state->capacity);
        }
        state->best = value_text(
            value->kind, (Str){memcpy(room, value->text.data, value->text.size), value->text.size});
    }
}

static bool value_update(Call *call, States states, const uint32_t *groups)
{
    offer_values(call, states, groups, vector_values(call->context->arena, call->args[0]));
    return true;
}

static bool value_merge(Call *call, States states, const uint32_t *groups)
{
    offer_values(call, states, groups,
                 wire_unpack(call->context->arena, call->args[0], type_of(KIND_ANY))->values);
    return true;
}

static Vector *best_values(Call *call, void *const *states)
{
    Value *values = NEW_ARRAY(call->context->arena, Value, call->row_count);
    for (size_t i = 0; i < call->row_count; i++)
        values[i] = ((const BestValue *)states[i])->best;
    return vector_of_values(call->context->arena, call->bound->result, values, call->row_count);
}

static bool value_save(Call *call, void *const *states, Vector *out)
{
    *out = *wire_pack(call->context->arena, best_values(call, states));
    return true;
}

static bool value_finish(Call *call, void *const *states, Vector *out)
{
    *out = *best_values(call, states);
    return true;
}

static const Aggregate best_value = {sizeof(BestValue), value_update, value_save, value_merge,
                                     value_finish};

static const Function least_bytes_function = {"MIN", .aggregate = &best_value};
static const Type bytes_type = {.kind = KIND_BYTES};
const BoundFunction least_bytes = {&least_bytes_function, &bytes_type,
                                   .state_bytes = sizeof(BestValue)};

#define FORM(name, type, more_flags, summary, aggregate)                                           \
    {                                                                                              \
        name, "({" type "}) -> " type, NULL, FUNCTION_NEVER_FAILS | (more_flags), summary, NULL,   \
            aggregate                                                                              \
    }
#define FORMS(name, summary)                                                                       \
    FORM(name, "int", 0, summary, &best_number), FORM(name, "long", 0, NULL, &best_number),        \
        FORM(name, "float", 0, NULL, &best_number),                                                \
        FORM(name, "double", FUNCTION_PREFERRED, NULL, &best_number),                              \
        FORM(name, "biginteger", 0, NULL, &best_value),                                            \
        FORM(name, "bigdecimal", 0, NULL, &best_value),                                            \
        FORM(name, "chararray", 0, NULL, &best_value),                                             \
        FORM(name, "datetime", 0, NULL, &best_value)

const Function extreme_functions[] = {
    FORMS("MIN", "The least value that is not null; NaN if there is one."),
    FORMS("MAX", "The greatest value that is not null; NaN if there is one."),
    {.summary = "Least and greatest values"},
};
