/* Counts, sums and averages. */
#include "functions/aggregates.h"

#include "base/simd.h"
#include "data/cast.h"
#include "data/wire.h"

/* ---- Counts ---- */

static bool count_update(Call *call, States states, const uint32_t *groups)
{
    const uint8_t *is_null = call->arg_count ? call->args[0]->booleans : NULL;
    for (size_t i = 0, count = call->row_count; i < count; i++)
        *(int64_t *)state_of(states, groups[i]) += is_null ? is_null[i] ^ 1 : 1;
    return true;
}

static bool count_merge(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++)
        *(uint64_t *)state_of(states, groups[i]) += load64(call->args[0]->texts[i].data);
    return true;
}

static bool count_finish(Call *call, void *const *states, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        int64_t count = *(int64_t *)states[i];
        if (out->kind == KIND_BOOLEAN)
            out->booleans[i] = count == 0;
        else
            out->longs[i] = count;
    }
    return true;
}

const Aggregate counting = {sizeof(int64_t), count_update, NULL, count_merge, count_finish};

bool function_is_empty(const Function *function)
{
    return function->aggregate == &counting && strcmp(function->name, "IsEmpty") == 0;
}

/* ---- Whole numbers: kept wide, so that only the total can overflow ---- */

typedef struct {
    int64_t low, wraps; /* the sum is low + wraps * 2^64 */
    int64_t count;
} WholeSum;

static ALWAYS_INLINE void whole_add(WholeSum *sum, int64_t value, int64_t count)
{
    int64_t low;
    if (UNLIKELY(__builtin_add_overflow(sum->low, value, &low)))
        sum->wraps += value < 0 ? -1 : 1;
    sum->low = low;
    sum->count += count;
}

static ALWAYS_INLINE void whole_update_as(Vector input, States states, const uint32_t *groups,
                                          bool has_nulls)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < input.count; i++) {
        int64_t value = input.kind == KIND_INT ? input.ints[i] : input.longs[i],
                valid = has_nulls ? input.valid[i] : 1;
        whole_add(state_of(states, groups[i]), value & -valid, valid);
    }
}

static bool whole_update(Call *call, States states, const uint32_t *groups)
{
    if (vector_has_nulls(call->args[0]))
        whole_update_as(*call->args[0], states, groups, true);
    else
        whole_update_as(*call->args[0], states, groups, false);
    return true;
}

static bool whole_merge(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++) {
        WholeSum other, *sum = state_of(states, groups[i]);
        memcpy(&other, call->args[0]->texts[i].data, sizeof other);
        whole_add(sum, other.low, other.count);
        sum->wraps += other.wraps;
    }
    return true;
}

static bool whole_finish(Call *call, void *const *states, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        const WholeSum *sum = states[i];
        out->valid[i] = sum->count > 0;
        if (out->kind == KIND_DOUBLE) {
            out->doubles[i] =
                ((double)sum->low + (double)sum->wraps * 0x1p64) / (double)MAX(sum->count, 1);
            continue;
        }
        out->longs[i] = sum->low;
        if (sum->wraps && !context_refuse(call->context, &cause_overflow, (Value){0}))
            return false;
    }
    return true;
}

static const Aggregate whole_sum = {sizeof(WholeSum), whole_update, NULL, whole_merge,
                                    whole_finish};

/* ---- Doubles ---- */

typedef struct {
    double sum, count; /* side by side, so that one vector addition updates both */
} RealSum;

static ALWAYS_INLINE void real_update_as(Vector input, States states, const uint32_t *groups,
                                         bool has_nulls)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < input.count; i++) {
        double *sum = state_of(states, groups[i]);
        __m128d valid =
            _mm_castsi128_pd(_mm_set1_epi64x(has_nulls ? -(int64_t)input.valid[i] : -1));
        _mm_storeu_pd(
            sum, _mm_add_pd(_mm_loadu_pd(sum), _mm_and_pd(_mm_set_pd(1, input.doubles[i]), valid)));
    }
}

static bool real_update(Call *call, States states, const uint32_t *groups)
{
    if (vector_has_nulls(call->args[0]))
        real_update_as(*call->args[0], states, groups, true);
    else
        real_update_as(*call->args[0], states, groups, false);
    return true;
}

static bool real_merge(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++) {
        RealSum other, *sum = state_of(states, groups[i]);
        memcpy(&other, call->args[0]->texts[i].data, sizeof other);
        sum->sum += other.sum;
        sum->count += other.count;
    }
    return true;
}

static bool is_average(const Call *call) { return strcmp(call->bound->function->name, "AVG") == 0; }

static bool real_finish(Call *call, void *const *states, Vector *out)
{
    bool average = is_average(call);
    for (size_t i = 0; i < call->row_count; i++) {
        const RealSum *sum = states[i];
        out->valid[i] = sum->count > 0;
        out->doubles[i] = average && out->valid[i] ? sum->sum / sum->count : sum->sum;
    }
    return true;
}

static const Aggregate real_sum = {sizeof(RealSum), real_update, NULL, real_merge, real_finish};

/* ---- Big numbers ---- */

typedef struct {
    Decimal sum;
    int64_t count;
    uint64_t *limbs; /* room for the sum's, reused while they fit */
    size_t limb_capacity;
} BigSum;

static void big_add(Call *call, States states, BigSum *state, Decimal value, int64_t count)
{
    Decimal sum = decimal_add(call->context->arena, state->sum, value);
    size_t limb_count = decimal_limb_count(sum);
    if (limb_count > state->limb_capacity) {
        state->limb_capacity = 2 * limb_count;
        state->limbs = NEW_ARRAY(states.arena, uint64_t, state->limb_capacity);
    }
    if (limb_count)
        sum.limbs = memcpy(state->limbs, sum.limbs, limb_count * sizeof *sum.limbs);
    state->sum = sum;
    state->count += count;
}

static bool big_update(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++)
        if (call->args[0]->valid[i])
            big_add(call, states, state_of(states, groups[i]), call->args[0]->decimals[i], 1);
    return true;
}

static bool big_save(Call *call, void *const *states, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        const BigSum *state = states[i];
        Buffer saved = {0};
        buffer_add(&saved, &state->count, sizeof state->count);
        wire_write(&saved, (Value){.kind = KIND_BIGDECIMAL, .decimal = state->sum});
        out->texts[i] = buffer_finish(&saved, call->context->arena);
    }
    return true;
}

static bool big_merge(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++) {
        const char *saved = call->args[0]->texts[i].data, *sum = saved + sizeof(int64_t);
        big_add(call, states, state_of(states, groups[i]),
                wire_read(call->context->arena, &sum).decimal, (int64_t)load64(saved));
    }
    return true;
}

/* As Java's DECIMAL128 division: 34 digits, and no more zeros than an exact quotient needs. */
static Decimal big_average(Arena *arena, Decimal sum, int64_t count)
{
    enum { DIGITS = 34 };
    Decimal divisor = decimal_of_long(count);
    int32_t scale = sum.scale + DIGITS + (int32_t)decimal_digits(arena, divisor).size -
                    (int32_t)decimal_digits(arena, sum).size;
    Decimal mean = decimal_divide(arena, sum, divisor, scale, ROUND_HALF_EVEN);
    while (decimal_digits(arena, mean).size > DIGITS)
        mean = decimal_divide(arena, sum, divisor, --scale, ROUND_HALF_EVEN);
    if (decimal_compare(arena, decimal_multiply(arena, mean, divisor), sum) != 0)
        return mean;
    Str digits = decimal_digits(arena, mean);
    while (scale > sum.scale && digits.size && digits.data[--digits.size] == '0')
        scale--;
    return decimal_rescale(arena, mean, decimal_sign(mean) ? scale : sum.scale, ROUND_DOWN);
}

static bool big_finish(Call *call, void *const *states, Vector *out)
{
    bool average = is_average(call);
    for (size_t i = 0; i < call->row_count; i++) {
        const BigSum *state = states[i];
        out->valid[i] = state->count > 0;
        out->decimals[i] = average && state->count
                               ? big_average(call->context->arena, state->sum, state->count)
                               : state->sum;
    }
    return true;
}

static const Aggregate big_sum = {sizeof(BigSum), big_update, big_save, big_merge, big_finish};

/* ---- Maps ---- */

static bool is_empty_map(Call *call, Vector *out)
{
    const Vector *maps = call->args[0];
    for (size_t i = 0; i < call->row_count; i++)
        out->booleans[i] =
            maps->unparsed_values ? maps->texts[i].size == strlen("[]") : maps->ranges[i].size == 0;
    return true;
}

const Function aggregate_functions[] = {
    {"COUNT", "({any, ...}) -> long", NULL, FUNCTION_NEVER_FAILS | FUNCTION_TESTS_NULLS,
     "Counts the tuples whose first field is not null.", NULL, &counting},
    {"COUNT_STAR", "({...}) -> long", NULL, FUNCTION_NEVER_FAILS, "Counts all tuples.", NULL,
     &counting},
    {"IsEmpty", "({...}) -> boolean", NULL, FUNCTION_NEVER_FAILS | FUNCTION_PREFERRED,
     "Whether a bag or map holds nothing.", NULL, &counting},
    {"IsEmpty", "(map) -> boolean", is_empty_map, FUNCTION_NEVER_FAILS},
    {"SUM", "({int}) -> long", NULL, 0,
     "Adds the values that are not null; null if there are none.", NULL, &whole_sum},
    {"SUM", "({long}) -> long", .aggregate = &whole_sum},
    {"SUM", "({double}) -> double", .flags = FUNCTION_PREFERRED, .aggregate = &real_sum},
    {"SUM", "({biginteger}) -> biginteger", .aggregate = &big_sum},
    {"SUM", "({bigdecimal}) -> bigdecimal", .aggregate = &big_sum},
    {"AVG", "({int}) -> double", NULL, 0,
     "The mean of the values that are not null; null if there are none.", NULL, &whole_sum},
    {"AVG", "({long}) -> double", .aggregate = &whole_sum},
    {"AVG", "({double}) -> double", .flags = FUNCTION_PREFERRED, .aggregate = &real_sum},
    {"AVG", "({biginteger}) -> bigdecimal", .aggregate = &big_sum},
    {"AVG", "({bigdecimal}) -> bigdecimal", .aggregate = &big_sum},
    {.summary = "Counts, sums and averages"},
};
