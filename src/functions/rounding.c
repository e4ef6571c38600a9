/* ROUND and ROUND_TO. */
#include "functions/numbers.h"

#include "data/cast.h"
#include "data/floating.h"
#include "data/number_parse.h"
#include "data/value.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROUND_EXACT = ROUND_HALF_EVEN + 1, /* the mode that fails instead */
    MOST_DIGITS = 400,                 /* on either side of the point: more than any double has */
};

static const Cause cause_rounded_nan = {"ROUND of NaN gave 0"};
static const Cause cause_inexact = {"ROUND_TO would have to round, which its mode 7 forbids"};
static const Cause cause_no_mode = {"ROUND_TO has no such mode", "The modes are 0 to 7."};

static ALWAYS_INLINE double real_at(const Vector *vector, Kind kind, size_t row)
{
    return kind == KIND_FLOAT ? vector->floats[row] : vector->doubles[row];
}

/* Java clamps what does not fit. */
static NEVER_INLINE bool round_misfit(Call *call, size_t row, double x, int64_t most,
                                      int64_t *whole)
{
    Value example = vector_value(call->context->arena, call->args[0], row);
    *whole = isnan(x) ? 0 : x > 0 ? most : -most - 1;
    return isnan(x) ? context_note(call->context, &cause_rounded_nan, (Value){0})
                    : context_refuse(call->context, &cause_overflow, example);
}

static ALWAYS_INLINE bool round_all(Call *call, Vector *out, Kind kind)
{
    double limit = kind == KIND_FLOAT ? 0x1p31 : 0x1p63;
    for (size_t i = 0; i < call->row_count; i++) {
        double x = real_at(call->args[0], kind, i), below = floor(x);
        int64_t whole;
        if (LIKELY(x >= -limit && x < limit))
            whole = (int64_t)below + (x - below >= 0.5); /* floor(x + 0.5) would round twice. */
        else if (!round_misfit(call, i, x, kind == KIND_FLOAT ? INT32_MAX : INT64_MAX, &whole))
            return false;
        if (kind == KIND_FLOAT)
            out->ints[i] = (int32_t)whole;
        else
            out->longs[i] = whole;
    }
    return true;
}

static bool round_doubles(Call *call, Vector *out) { return round_all(call, out, KIND_DOUBLE); }
static bool round_floats(Call *call, Vector *out) { return round_all(call, out, KIND_FLOAT); }

/* Pig takes whole numbers through float, and so changes the large ones. */
static bool round_whole(Call *call, Vector *out)
{
    out->data = call->args[0]->data;
    return true;
}

/* What ROUND_TO rounds is the shortest decimal form of x. That is within a unit in the last place
 * of x, so binary arithmetic decides as well, unless x is very near to where the answer changes. */
static ALWAYS_INLINE bool round_in_binary(double x, int digits, int mode, double *result)
{
    if (digits <= -(int)LENGTH(powers_of_ten) || digits >= (int)LENGTH(powers_of_ten) ||
        mode >= ROUND_EXACT)
        return false;
    double power = (double)powers_of_ten[abs(digits)], scaled = digits < 0 ? x / power : x * power;
    double whole = rint(scaled), margin = fabs(scaled - whole);
    if (mode >= ROUND_HALF_UP)
        margin = 0.5 - margin;
    else
        whole = mode == ROUND_CEILING || (mode != ROUND_FLOOR && (mode == ROUND_UP) == (x > 0))
                    ? ceil(scaled)
                    : floor(scaled);
    /* Both operands are exact, so the result is the nearest double. Adding 0 turns -0.0 into 0.0.
     */
    *result = (digits < 0 ? whole * power : whole / power) + 0.0;
    return margin > fabs(scaled) * 0x1p-50;
}

static NEVER_INLINE bool round_in_decimal(Context *context, double x, int digits, int mode,
                                          double *result)
{
    *result = x + 0.0;
    if (!isfinite(x) || x == 0)
        return true;
    ShortestDecimal shortest = double_shortest(x);
    if (-shortest.exponent <= digits)
        return true;
    if (mode == ROUND_EXACT)
        return context_fail(context, &cause_inexact, (Value){KIND_DOUBLE, .float64 = x});
    Decimal exact = {.small = (x < 0 ? -1 : 1) * (int64_t)shortest.digits,
                     .scale = -shortest.exponent};
    *result = decimal_to_double(
        context->arena, decimal_rescale(context->arena, exact, MAX(digits, -MOST_DIGITS), mode));
    return true;
}

static ALWAYS_INLINE bool round_to(Call *call, Vector *out, Kind kind)
{
    const int32_t *digits = call->args[1]->ints,
                  *modes = call->arg_count > 2 ? call->args[2]->ints : NULL;
    for (size_t i = 0; i < call->row_count; i++) {
        double x = real_at(call->args[0], kind, i), result;
        int mode = modes ? modes[i] : ROUND_HALF_EVEN;
        if (mode < 0 || mode > ROUND_EXACT)
            return context_fail(call->context, &cause_no_mode, (Value){KIND_INT, .int32 = mode});
        if (!round_in_binary(x, digits[i], mode, &result) &&
            !round_in_decimal(call->context, x, digits[i], mode, &result))
            return false;
        if (kind == KIND_FLOAT)
            out->floats[i] = (float)result;
        else
            out->doubles[i] = result;
    }
    return true;
}

static bool round_doubles_to(Call *call, Vector *out) { return round_to(call, out, KIND_DOUBLE); }
static bool round_floats_to(Call *call, Vector *out) { return round_to(call, out, KIND_FLOAT); }

const Function rounding_functions[] = {
    BUILTIN_AND_PIGGYBANK("ROUND", "(double) -> long", round_doubles, FUNCTION_PREFERRED,
                          "The nearest whole number; a half goes up, so -2.5 gives -2. A result "
                          "that does not fit is an overflow."),
    BUILTIN_AND_PIGGYBANK("ROUND", "(float) -> int", round_floats),
    BUILTIN_AND_PIGGYBANK("ROUND", "(int) -> int", round_whole, FUNCTION_NEVER_FAILS),
    BUILTIN_AND_PIGGYBANK("ROUND", "(long) -> long", round_whole, FUNCTION_NEVER_FAILS),
    BUILTIN_AND_PIGGYBANK("DoubleRound", "(double) -> long", round_doubles, 0,
                          "One form of ROUND."),
    BUILTIN_AND_PIGGYBANK("FloatRound", "(float) -> int", round_floats, 0, "One form of ROUND."),
    {"ROUND_TO", "(double, int, int?) -> double", round_doubles_to, 0,
     "Rounds the number as it prints to so many digits after the point, which may be negative. The "
     "modes are 0 away from zero, 1 towards zero, 2 ceiling, 3 floor, 4 half up, 5 half down, 6 "
     "half even (the default) and 7 fail if inexact."},
    {"ROUND_TO", "(float, int, int?) -> float", round_floats_to},
    {"DoubleRoundTo", "(double, int, int?) -> double", round_doubles_to, 0,
     "One form of ROUND_TO."},
    {"FloatRoundTo", "(float, int, int?) -> float", round_floats_to, 0, "One form of ROUND_TO."},
    {.summary = "Math"},
};
