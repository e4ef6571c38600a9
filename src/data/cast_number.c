/* Every cast goes through one of three wide forms: long, double or decimal. */
#include "data/cast_simple.h"

#include "data/cast.h"
#include "data/number_parse.h"
#include "data/print.h"
#include "data/value.h"

#include <math.h>

const Cause cause_overflow = {"overflow: the result does not fit its type",
                              "Cast to a wider type first, such as long or biginteger."};
static const Cause cause_not_finite = {"a big number cannot hold this value", NULL};

static Vector *start_result(Arena *arena, const Vector *from, Kind kind)
{
    Vector *out = vector_new(arena, kind, from->count);
    out->valid = from->valid;
    return out;
}

static bool overflowed(Context *context, const Vector *from, size_t row)
{
    return !from->valid[row] ||
           context_refuse(context, &cause_overflow, vector_value(context->arena, from, row));
}

static Vector *from_longs(Context *context, const Vector *from, Kind to)
{
    Vector *out = start_result(context->arena, from, to);
    const int64_t *longs = from->longs;
    size_t count = from->count;
    switch (to) {
    case KIND_BOOLEAN:
        for (size_t i = 0; i < count; i++)
            out->booleans[i] = longs[i] != 0;
        break;
    case KIND_INT:
        for (size_t i = 0; i < count; i++)
            if ((out->ints[i] = (int32_t)longs[i]) != longs[i] && !overflowed(context, from, i))
                return NULL;
        break;
    case KIND_FLOAT:
        for (size_t i = 0; i < count; i++)
            out->floats[i] = (float)longs[i];
        break;
    case KIND_DOUBLE:
        for (size_t i = 0; i < count; i++)
            out->doubles[i] = (double)longs[i];
        break;
    default:
        for (size_t i = 0; i < count; i++)
            out->decimals[i] = decimal_of_long(longs[i]);
    }
    return out;
}

/* Java clamps what does not fit, and makes NaN zero. */
static Vector *from_doubles(Context *context, const Vector *from, Kind to)
{
    Vector *out = start_result(context->arena, from, to);
    int64_t most = to == KIND_INT ? INT32_MAX : INT64_MAX;
    for (size_t i = 0; i < from->count; i++) {
        double real = from->doubles[i];
        int64_t whole;
        if (to == KIND_BOOLEAN) {
            out->booleans[i] = real != 0;
        } else if (to == KIND_FLOAT) {
            out->floats[i] = (float)real;
            if (UNLIKELY(isinf(out->floats[i])) && !isinf(real) && from->valid[i] &&
                !context_note(context, &cause_infinite, vector_value(context->arena, from, i)))
                return NULL;
        } else {
            if (!double_to_long(real, &whole) || whole > most || whole < -most - 1) {
                if (!overflowed(context, from, i))
                    return NULL;
                whole = isnan(real) ? 0 : real > 0 ? most : -most - 1;
            }
            if (to == KIND_INT)
                out->ints[i] = (int32_t)whole;
            else
                out->longs[i] = whole;
        }
    }
    return out;
}

static Vector *from_decimals(Context *context, const Vector *from, Kind to)
{
    Arena *arena = context->arena;
    if (to == KIND_FLOAT || to == KIND_DOUBLE)
        return cast_text(context, vector_text(arena, from), to, true);
    Vector *out = start_result(arena, from, to == KIND_INT ? KIND_LONG : to);
    for (size_t i = 0; i < from->count; i++) {
        Decimal x = from->decimals[i];
        if (to == KIND_BOOLEAN) {
            out->booleans[i] = decimal_sign(x) != 0;
            continue;
        }
        x = to == KIND_BIGDECIMAL ? x : decimal_rescale(arena, x, 0, ROUND_DOWN);
        if (out->kind != KIND_LONG)
            out->decimals[i] = x;
        else if (!x.signed_limb_count)
            out->longs[i] = x.small;
        else if (overflowed(context, from, i)) /* Java keeps the low bits. */
            out->longs[i] = (int64_t)(x.signed_limb_count < 0 ? -x.limbs[0] : x.limbs[0]);
        else
            return NULL;
    }
    return cast_number(context, out, to);
}

/* A double becomes the decimal that it prints as. */
static Vector *reals_to_decimals(Context *context, const Vector *from)
{
    const Vector *texts = vector_text(context->arena, from);
    Vector *out = start_result(context->arena, from, KIND_BIGDECIMAL);
    for (size_t i = 0; i < from->count; i++) {
        out->decimals[i] = decimal_of_long(0);
        if (from->valid[i] &&
            !decimal_parse(context->arena, texts->texts[i], false, &out->decimals[i])) {
            context_fail(context, &cause_not_finite, value_text(KIND_CHARARRAY, texts->texts[i]));
            return NULL;
        }
    }
    return out;
}

static Vector *widen(Context *context, const Vector *from, Kind to)
{
    if (from->kind == KIND_DOUBLE)
        return reals_to_decimals(context, from);
    Vector *wide =
        start_result(context->arena, from, from->kind == KIND_FLOAT ? KIND_DOUBLE : KIND_LONG);
    size_t count = from->count;
    for (size_t i = 0; from->kind == KIND_BOOLEAN && i < count; i++)
        wide->longs[i] = from->booleans[i];
    for (size_t i = 0; from->kind == KIND_INT && i < count; i++)
        wide->longs[i] = from->ints[i];
    for (size_t i = 0; from->kind == KIND_FLOAT && i < count; i++)
        wide->doubles[i] = from->floats[i];
    return wide;
}

Vector *cast_number(Context *context, const Vector *numbers, Kind to)
{
    Kind from = numbers->kind;
    if (from == to)
        return (Vector *)numbers;
    if (from == KIND_LONG)
        return from_longs(context, numbers, to);
    if (from == KIND_DOUBLE && to < KIND_BIGINTEGER)
        return from_doubles(context, numbers, to);
    if (from >= KIND_BIGINTEGER)
        return from_decimals(context, numbers, to);
    Vector *wide = widen(context, numbers, to);
    return wide ? cast_number(context, wide, to) : NULL;
}
