/* The functions of Java's Math, but for ROUND. The C library does the hard ones. */
#include "functions/numbers.h"

#include "data/cast.h"
#include "data/value.h"

#include <float.h>
#include <math.h>

/* Each makes the kernel `name`, which works out `formula` of x, or of x and y, for every row. */
#define UNARY(name, from, to, formula)                                                             \
    static bool name(Call *call, Vector *out)                                                      \
    {                                                                                              \
        const from *xs = call->args[0]->data;                                                      \
        for (size_t i = 0, count = call->row_count; i < count; i++) {                              \
            from x = xs[i];                                                                        \
            ((to *)out->data)[i] = (formula);                                                      \
        }                                                                                          \
        return true;                                                                               \
    }
#define BINARY(name, from, second, formula)                                                        \
    static bool name(Call *call, Vector *out)                                                      \
    {                                                                                              \
        const from *xs = call->args[0]->data;                                                      \
        const second *ys = call->args[1]->data;                                                    \
        for (size_t i = 0, count = call->row_count; i < count; i++) {                              \
            from x = xs[i];                                                                        \
            second y = ys[i];                                                                      \
            ((from *)out->data)[i] = (formula);                                                    \
        }                                                                                          \
        return true;                                                                               \
    }
#define OF_DOUBLE(name, formula) UNARY(name, double, double, formula)

/* glibc's cbrt() is often a few units off in the last place, even for the cube of a whole number.
 * One step of Newton's method, in more bits, makes it right. */
static double cube_root(double x)
{
    long double root = cbrt(x);
    return isnormal(root) ? (double)(root - (root * root * root - x) / (3 * root * root))
                          : (double)root;
}

OF_DOUBLE(ceil_all, ceil(x))
OF_DOUBLE(floor_all, floor(x))
OF_DOUBLE(rint_all, rint(x))
OF_DOUBLE(sqrt_all, sqrt(x))
OF_DOUBLE(cbrt_all, cube_root(x))
OF_DOUBLE(exp_all, exp(x))
OF_DOUBLE(expm1_all, expm1(x))
OF_DOUBLE(log_all, log(x))
OF_DOUBLE(log10_all, log10(x))
OF_DOUBLE(log1p_all, log1p(x))
OF_DOUBLE(sin_all, sin(x))
OF_DOUBLE(cos_all, cos(x))
OF_DOUBLE(tan_all, tan(x))
OF_DOUBLE(asin_all, asin(x))
OF_DOUBLE(acos_all, acos(x))
OF_DOUBLE(atan_all, atan(x))
OF_DOUBLE(sinh_all, sinh(x))
OF_DOUBLE(cosh_all, cosh(x))
OF_DOUBLE(tanh_all, tanh(x))
OF_DOUBLE(to_degrees, x * 180 / M_PI)
OF_DOUBLE(to_radians, x / 180 * M_PI)
OF_DOUBLE(abs_doubles, fabs(x))
OF_DOUBLE(signum_doubles, x > 0 ? 1 : x < 0 ? -1 : x)
OF_DOUBLE(next_up_doubles, nextafter(x, INFINITY))
OF_DOUBLE(ulp_doubles, isfinite(x) ? ldexp(DBL_EPSILON, MAX(ilogb(x), DBL_MIN_EXP - 1)) : fabs(x))
UNARY(abs_floats, float, float, fabsf(x))
UNARY(signum_floats, float, float, x > 0 ? 1 : x < 0 ? -1 : x)
UNARY(next_up_floats, float, float, nextafterf(x, INFINITY))
UNARY(ulp_floats, float, float,
      isfinite(x) ? ldexpf(FLT_EPSILON, MAX(ilogbf(x), FLT_MIN_EXP - 1)) : fabsf(x))
UNARY(exponent_doubles, double, int32_t, isfinite(x) ? MAX(ilogb(x), DBL_MIN_EXP - 2) : DBL_MAX_EXP)
UNARY(exponent_floats, float, int32_t, isfinite(x) ? MAX(ilogbf(x), FLT_MIN_EXP - 2) : FLT_MAX_EXP)
UNARY(abs_decimals, Decimal, Decimal,
      decimal_sign(x) < 0 ? decimal_negate(call->context->arena, x) : x)

/* Unlike in C, 1 to the power of NaN or an infinity is NaN. */
BINARY(pow_all, double, double, fabs(x) == 1 && !isfinite(y) ? NAN : pow(x, y))
BINARY(atan2_all, double, double, atan2(x, y))
BINARY(hypot_all, double, double, hypot(x, y))
BINARY(remainder_all, double, double, remainder(x, y))
BINARY(copy_sign_doubles, double, double, copysign(x, y))
BINARY(copy_sign_floats, float, float, copysignf(x, y))
BINARY(next_after_doubles, double, double, nextafter(x, y))
BINARY(next_after_floats, float, double, nexttowardf(x, y))
BINARY(scale_doubles, double, int32_t, scalbn(x, y))
BINARY(scale_floats, float, int32_t, scalbnf(x, y))

/* Only the smallest number of the type stays negative. */
static ALWAYS_INLINE bool abs_whole(Call *call, Vector *out, Kind kind)
{
    const Vector *in = call->args[0];
    for (size_t i = 0; i < call->row_count; i++) {
        int64_t x = kind == KIND_INT ? in->ints[i] : in->longs[i];
        uint64_t magnitude = x < 0 ? -(uint64_t)x : (uint64_t)x;
        bool wraps = kind == KIND_INT ? (out->ints[i] = (int32_t)magnitude) < 0
                                      : (out->longs[i] = (int64_t)magnitude) < 0;
        if (wraps &&
            !context_refuse(call->context, &cause_overflow, (Value){KIND_LONG, .int64 = x}))
            return false;
    }
    return true;
}

static bool abs_ints(Call *call, Vector *out) { return abs_whole(call, out, KIND_INT); }
static bool abs_longs(Call *call, Vector *out) { return abs_whole(call, out, KIND_LONG); }

/* NaN beats every number, and -0.0 is less than 0.0. */
static ALWAYS_INLINE bool real_wins(double x, double y, bool greatest)
{
    return isnan(x) || (x == y ? !signbit(x) == greatest : greatest ? x > y : x < y);
}

/* A null loses to any number. */
static ALWAYS_INLINE void choose_rows(const Call *call, Vector *out, Kind kind, bool greatest)
{
    const Vector *x = call->args[0], *y = call->args[1];
    size_t width = kind == KIND_INT || kind == KIND_FLOAT ? 4 : 8;
    for (size_t i = 0; i < call->row_count; i++) {
        bool wins = kind == KIND_INT     ? (x->ints[i] > y->ints[i]) == greatest
                    : kind == KIND_LONG  ? (x->longs[i] > y->longs[i]) == greatest
                    : kind == KIND_FLOAT ? real_wins(x->floats[i], y->floats[i], greatest)
                                         : real_wins(x->doubles[i], y->doubles[i], greatest);
        const char *winners = (x->valid[i] & (wins | !y->valid[i])) ? x->data : y->data;
        memcpy((char *)out->data + i * width, winners + i * width, width);
        out->valid[i] = x->valid[i] | y->valid[i];
    }
}

static ALWAYS_INLINE bool choose(const Call *call, Vector *out, bool greatest)
{
    switch (out->kind) {
    case KIND_INT: choose_rows(call, out, KIND_INT, greatest); break;
    case KIND_LONG: choose_rows(call, out, KIND_LONG, greatest); break;
    case KIND_FLOAT: choose_rows(call, out, KIND_FLOAT, greatest); break;
    default: choose_rows(call, out, KIND_DOUBLE, greatest);
    }
    return true;
}

static bool greater(Call *call, Vector *out) { return choose(call, out, true); }
static bool lesser(Call *call, Vector *out) { return choose(call, out, false); }

enum {
    SAFE = FUNCTION_NEVER_FAILS,
    SAFE_DEFAULT = SAFE | FUNCTION_PREFERRED, /* the form for untyped values */
};

#define ONE(type) "(" #type ") -> " #type
#define TWO(type) "(" #type ", " #type ") -> " #type
#define COMMON(name, kernel, summary)                                                              \
    BUILTIN_AND_PIGGYBANK(name, ONE(double), kernel, SAFE, summary)
#define EXTRA(name, signature, kernel, summary)                                                    \
    {                                                                                              \
        PIGGYBANK_MATH name, signature, kernel, SAFE, summary                                      \
    }

/* One form of piggybank's function `name`, and the class that has only that form. */
#define FORM(name, class, signature, kernel, flags, summary)                                       \
    {PIGGYBANK_MATH name, signature, kernel, flags, summary},                                      \
    {                                                                                              \
        PIGGYBANK_MATH class, signature, kernel, flags, "One form of " name "."                    \
    }
#define ABS_FORM(class, type, kernel, flags, summary)                                              \
    BUILTIN_AND_PIGGYBANK("ABS", ONE(type), kernel, flags, summary),                               \
        BUILTIN_AND_PIGGYBANK(class, ONE(type), kernel, flags, "One form of ABS.")
#define CHOICE(name, class, kernel, summary)                                                       \
    FORM(name, "Double" class, TWO(double), kernel, SAFE_DEFAULT | FUNCTION_SEES_NULLS, summary),  \
        FORM(name, "Float" class, TWO(float), kernel, SAFE | FUNCTION_SEES_NULLS, NULL),           \
        FORM(name, "Int" class, TWO(int), kernel, SAFE | FUNCTION_SEES_NULLS, NULL),               \
        FORM(name, "Long" class, TWO(long), kernel, SAFE | FUNCTION_SEES_NULLS, NULL)

const Function math_functions[] = {
    ABS_FORM("DoubleAbs", double, abs_doubles, SAFE_DEFAULT,
             "The absolute value. That of the smallest int or long is an overflow."),
    ABS_FORM("FloatAbs", float, abs_floats, SAFE, NULL),
    ABS_FORM("IntAbs", int, abs_ints, 0, NULL),
    ABS_FORM("LongAbs", long, abs_longs, 0, NULL),
    {"ABS", ONE(biginteger), abs_decimals, SAFE},
    {"ABS", ONE(bigdecimal), abs_decimals, SAFE},
    {"BigIntegerAbs", ONE(biginteger), abs_decimals, SAFE, "One form of ABS."},
    {"BigDecimalAbs", ONE(bigdecimal), abs_decimals, SAFE, "One form of ABS."},
    COMMON("CEIL", ceil_all, "The least whole number that is not below the argument."),
    COMMON("FLOOR", floor_all, "The greatest whole number that is not above the argument."),
    COMMON("SQRT", sqrt_all, "The square root; NaN for a negative number."),
    COMMON("CBRT", cbrt_all, "The cube root."),
    COMMON("EXP", exp_all, "e to the power of the argument."),
    COMMON("LOG", log_all, "The natural logarithm."),
    COMMON("LOG10", log10_all, "The logarithm to base 10."),
    COMMON("SIN", sin_all, "The sine of an angle in radians."),
    COMMON("COS", cos_all, "The cosine of an angle in radians."),
    COMMON("TAN", tan_all, "The tangent of an angle in radians."),
    COMMON("ASIN", asin_all, "The arc sine, in radians."),
    COMMON("ACOS", acos_all, "The arc cosine, in radians."),
    COMMON("ATAN", atan_all, "The arc tangent, in radians."),
    COMMON("SINH", sinh_all, "The hyperbolic sine."),
    COMMON("COSH", cosh_all, "The hyperbolic cosine."),
    COMMON("TANH", tanh_all, "The hyperbolic tangent."),
    EXTRA("RINT", ONE(double), rint_all, "The nearest whole number; a half goes to the even one."),
    EXTRA("EXPM1", ONE(double), expm1_all, "EXP(x) - 1, accurate for small x."),
    EXTRA("LOG1P", ONE(double), log1p_all, "LOG(1 + x), accurate for small x."),
    EXTRA("toDegrees", ONE(double), to_degrees, "Radians as degrees."),
    EXTRA("toRadians", ONE(double), to_radians, "Degrees as radians."),
    EXTRA("POW", TWO(double), pow_all, "The first to the power of the second."),
    EXTRA("ATAN2", TWO(double), atan2_all,
          "Given y and then x, the angle of that point in radians."),
    EXTRA("HYPOT", TWO(double), hypot_all, "The square root of the sum of the squares."),
    EXTRA("IEEEremainder", TWO(double), remainder_all,
          "The first minus the nearest multiple of the second."),
    {PIGGYBANK_MATH "SCALB", "(double, int) -> double", scale_doubles, SAFE_DEFAULT,
     "The first times 2 to the power of the second."},
    EXTRA("SCALB", "(float, int) -> float", scale_floats, NULL),
    CHOICE("MAX", "Max", greater, "The greater of two numbers; if one is null, the other."),
    CHOICE("MIN", "Min", lesser, "The lesser of two numbers; if one is null, the other."),
    FORM("SIGNUM", "DoubleSignum", ONE(double), signum_doubles, SAFE_DEFAULT,
         "-1, 0 or 1, by the sign."),
    FORM("SIGNUM", "FloatSignum", ONE(float), signum_floats, SAFE, NULL),
    FORM("NEXTUP", "DoubleNextup", ONE(double), next_up_doubles, SAFE_DEFAULT,
         "The next greater number of the type."),
    FORM("NEXTUP", "FloatNextup", ONE(float), next_up_floats, SAFE, NULL),
    FORM("ULP", "DoubleUlp", ONE(double), ulp_doubles, SAFE_DEFAULT, "The unit in the last place."),
    FORM("ULP", "FloatUlp", ONE(float), ulp_floats, SAFE, NULL),
    FORM("copySign", "DoubleCopySign", TWO(double), copy_sign_doubles, SAFE_DEFAULT,
         "The first, with the sign of the second."),
    FORM("copySign", "FloatCopySign", TWO(float), copy_sign_floats, SAFE, NULL),
    FORM("getExponent", "DoubleGetExponent", "(double) -> int", exponent_doubles, SAFE_DEFAULT,
         "The binary exponent."),
    FORM("getExponent", "FloatGetExponent", "(float) -> int", exponent_floats, SAFE, NULL),
    FORM("nextAfter", "DoubleNextAfter", TWO(double), next_after_doubles, SAFE_DEFAULT,
         "The number next to the first, in the direction of the second."),
    FORM("nextAfter", "FloatNextAfter", "(float, double) -> float", next_after_floats, SAFE, NULL),
    {.summary = "Math"},
};
