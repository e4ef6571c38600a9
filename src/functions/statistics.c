/* Variance, covariance and correlation.
 *
 * Sums are taken of distances from the first value, which keeps the digits that sums of raw squares
 * would lose when values are large and close together. */
#include "functions/shapes.h"

#include "data/value.h"

#include <math.h>

typedef struct {
    double count, origin, sum, squares;
} Moments;

/* Returns the value's distance from the origin. */
static ALWAYS_INLINE double moments_add(Moments *moments, double value)
{
    if (UNLIKELY(moments->count == 0))
        moments->origin = value;
    double distance = value - moments->origin;
    moments->count++;
    moments->sum += distance;
    moments->squares += distance * distance;
    return distance;
}

/* The variance times the square of the count. */
static double moments_spread(const Moments *moments)
{
    double spread = moments->count * moments->squares - moments->sum * moments->sum;
    return spread < 0 ? 0 : spread;
}

static bool variance_update(Call *call, States states, const uint32_t *groups)
{
    const Vector input = *call->args[0];
    for (size_t i = 0; i < input.count; i++)
        if (input.valid[i])
            moments_add(state_of(states, groups[i]), input.doubles[i]);
    return true;
}

static bool variance_merge(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Moments other, *own = state_of(states, groups[i]);
        memcpy(&other, call->args[0]->texts[i].data, sizeof other);
        if (own->count == 0) {
            *own = other;
        } else if (other.count > 0) {
            double shift = other.origin - own->origin;
            own->squares += other.squares + shift * (2 * other.sum + shift * other.count);
            own->sum += other.sum + shift * other.count;
            own->count += other.count;
        }
    }
    return true;
}

static bool variance_finish(Call *call, void *const *states, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        const Moments *moments = states[i];
        out->valid[i] = moments->count > 0;
        out->doubles[i] = moments_spread(moments) / MAX(moments->count * moments->count, 1);
    }
    return true;
}

static const Aggregate variance = {sizeof(Moments), variance_update, NULL, variance_merge,
                                   variance_finish};

/* ---- Pairs of bags ---- */

/* Of the bags in one row, which are equally long. Pairs that hold a null are skipped. */
static double relate(const Vector *left, const Vector *right, size_t row, bool normalized)
{
    const Vector *xs = left->children[0]->children[0], *ys = right->children[0]->children[0];
    Moments x = {0}, y = {0};
    double products = 0;
    for (size_t i = left->ranges[row].start, j = right->ranges[row].start,
                n = left->ranges[row].size;
         n; n--, i++, j++)
        if (xs->valid[i] & ys->valid[j])
            products += moments_add(&x, xs->doubles[i]) * moments_add(&y, ys->doubles[j]);
    return (x.count * products - x.sum * y.sum) /
           (normalized ? sqrt(moments_spread(&x) * moments_spread(&y)) : x.count * x.count);
}

static bool bind_related(Binding *binding)
{
    Value *labels = NEW_ARRAY(binding->arena, Value, binding->arg_count);
    for (size_t i = 0; i < binding->arg_count; i++)
        labels[i] = value_text(KIND_CHARARRAY, str_of(arena_printf(binding->arena, "var%zu", i)));
    binding->bound.data = labels;
    binding->bound.result = type_bare_bag(binding->arena, type_of(KIND_OPEN_TUPLE));
    return true;
}

static bool relate_all(Call *call, bool normalized, Vector *out)
{
    enum { WIDTH = 3 };
    Arena *arena = call->context->arena;
    const Value *labels = call->bound->data;
    size_t pair_count = call->arg_count * (call->arg_count - 1) / 2,
           total = call->row_count * pair_count;
    if (!check_tuple_count(call->context, total * WIDTH))
        return false;
    Vector *tuples = vector_new(arena, KIND_OPEN_TUPLE, total),
           *fields = vector_new(arena, KIND_ANY, total * WIDTH);
    for (size_t row = 0, next = 0; row < call->row_count; row++) {
        out->ranges[row] = (Range){(uint32_t)next, (uint32_t)pair_count};
        for (size_t i = 0; i < call->arg_count; i++) {
            for (size_t j = i + 1; j < call->arg_count; j++, next++) {
                const Vector *left = call->args[i], *right = call->args[j];
                if (left->ranges[row].size != right->ranges[row].size)
                    return error_set(call->context->error,
                                     "%s needs bags of one size, and these have %u and %u tuples",
                                     call->bound->function->name, left->ranges[row].size,
                                     right->ranges[row].size);
                tuples->ranges[next] = (Range){(uint32_t)(next * WIDTH), WIDTH};
                Value *field = &fields->values[next * WIDTH];
                field[0] = labels[i];
                field[1] = labels[j];
                field[2] =
                    (Value){.kind = KIND_DOUBLE, .float64 = relate(left, right, row, normalized)};
            }
        }
    }
    tuples->children[0] = fields;
    out->children[0] = tuples;
    return true;
}

static bool covariances(Call *call, Vector *out) { return relate_all(call, false, out); }
static bool correlations(Call *call, Vector *out) { return relate_all(call, true, out); }

const Function statistic_functions[] = {
    {"COV", "({double}, {double}...) -> ?", covariances, 0,
     "The population covariance of each pair of bags, as `(var0, var1, value)`.", bind_related},
    {"COR", "({double}, {double}...) -> ?", correlations, 0,
     "The Pearson correlation of each pair of bags, as `(var0, var1, value)`.", bind_related},
    {DATAFU "stats.VAR", "({double}) -> double", NULL, FUNCTION_NEVER_FAILS,
     "The population variance of the values that are not null.", NULL, &variance},
    {.summary = "Statistics"},
};
