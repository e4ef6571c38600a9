/* Each loop first works out every row without a branch, and notes whether any had trouble. Only
 * then are such rows looked at, and the null ones among them ignored. */
#include "expr/kernels.h"

#include "data/cast.h"
#include "data/print.h"
#include "data/value.h"

static const Cause cause_zero_divisor = {
    "a division by zero gave null",
    "To choose the result, test the divisor: (y == 0 ? 0 : x / y)."};
static const Cause cause_zero_modulus = {"the remainder of a division by zero is undefined",
                                         "Test the divisor first: (y == 0 ? 0 : x % y)."};

static Value shown_operands(Arena *arena, Operation operation, const Vector *left,
                            const Vector *right, size_t row)
{
    return value_text(
        KIND_CHARARRAY,
        str_of(arena_printf(arena, "%s %s %s", value_shown(arena, vector_value(arena, left, row)),
                            operation_symbols[operation],
                            value_shown(arena, vector_value(arena, right, row)))));
}

static bool divided_by_zero(Context *context, Operation operation, Vector *out, size_t row)
{
    if (!out->valid[row])
        return true;
    vector_set_null(out, row);
    return operation == OPERATION_DIVIDE ? context_note(context, &cause_zero_divisor, (Value){0})
                                         : context_fail(context, &cause_zero_modulus, (Value){0});
}

/* These write Java's result, which wraps, and return whether the row needs attention. */
static ALWAYS_INLINE bool int_row(Operation operation, int32_t a, int32_t b, int32_t *out)
{
    if (operation < OPERATION_DIVIDE) {
        int64_t wide = operation == OPERATION_ADD        ? (int64_t)a + b
                       : operation == OPERATION_SUBTRACT ? (int64_t)a - b
                                                         : (int64_t)a * b;
        return (*out = (int32_t)wide) != wide;
    }
    /* Doubles divide ints exactly enough, and unlike ints they can do it a vector at a time. */
    int32_t is_wild = (b == 0) | (((a ^ INT32_MIN) | ~b) == 0);
    int32_t divisor = (b & (is_wild - 1)) | is_wild, quotient = (int32_t)((double)a / divisor);
    *out = operation == OPERATION_DIVIDE ? quotient : a - quotient * divisor;
    return operation == OPERATION_DIVIDE ? is_wild : b == 0;
}

static ALWAYS_INLINE bool long_row(Operation operation, int64_t a, int64_t b, int64_t *out)
{
    if (operation <= OPERATION_SUBTRACT) {
        bool adds = operation == OPERATION_ADD;
        int64_t result = *out =
            (int64_t)(adds ? (uint64_t)a + (uint64_t)b : (uint64_t)a - (uint64_t)b);
        return ((a ^ result) & (adds ? b ^ result : a ^ b)) < 0;
    }
    if (operation == OPERATION_MULTIPLY || (operation == OPERATION_DIVIDE && b == -1))
        return __builtin_mul_overflow(a, b, out);
    *out = b == 0 || b == -1 ? 0 : operation == OPERATION_DIVIDE ? a / b : a % b;
    return b == 0;
}

static ALWAYS_INLINE bool real_row(Operation operation, Kind kind, const void *left,
                                   const void *right, void *out, size_t row)
{
    /* Rounding a double result to float gives what float arithmetic does. */
    double a = kind == KIND_FLOAT ? ((const float *)left)[row] : ((const double *)left)[row];
    double b = kind == KIND_FLOAT ? ((const float *)right)[row] : ((const double *)right)[row];
    double result = operation == OPERATION_ADD        ? a + b
                    : operation == OPERATION_SUBTRACT ? a - b
                    : operation == OPERATION_MULTIPLY ? a * b
                                                      : a / b;
    if (kind == KIND_FLOAT)
        ((float *)out)[row] = (float)result;
    else
        ((double *)out)[row] = result;
    return operation == OPERATION_DIVIDE && b == 0;
}

static ALWAYS_INLINE bool any_row(Operation operation, Kind kind, const void *left,
                                  const void *right, void *out, size_t row)
{
    if (kind == KIND_INT)
        return int_row(operation, ((const int32_t *)left)[row], ((const int32_t *)right)[row],
                       (int32_t *)out + row);
    if (kind == KIND_LONG)
        return long_row(operation, ((const int64_t *)left)[row], ((const int64_t *)right)[row],
                        (int64_t *)out + row);
    return real_row(operation, kind, left, right, out, row);
}

static ALWAYS_INLINE bool all_rows(Operation operation, Kind kind, const void *left,
                                   const void *right, void *restrict out, size_t count)
{
    unsigned trouble = 0;
    for (size_t i = 0; i < count; i++)
        trouble |= any_row(operation, kind, left, right, out, i);
    return trouble;
}

static ALWAYS_INLINE bool all_rows_of(Operation operation, Kind kind, const void *left,
                                      const void *right, void *out, size_t count)
{
    switch (operation) {
    case OPERATION_ADD: return all_rows(OPERATION_ADD, kind, left, right, out, count);
    case OPERATION_SUBTRACT: return all_rows(OPERATION_SUBTRACT, kind, left, right, out, count);
    case OPERATION_MULTIPLY: return all_rows(OPERATION_MULTIPLY, kind, left, right, out, count);
    case OPERATION_DIVIDE: return all_rows(OPERATION_DIVIDE, kind, left, right, out, count);
    default: return all_rows(OPERATION_MODULO, kind, left, right, out, count);
    }
}

static bool attend(Context *context, Operation operation, const Vector *left, const Vector *right,
                   Vector *out)
{
    for (size_t i = 0; i < out->count; i++) {
        if (!out->valid[i] || !any_row(operation, out->kind, left->data, right->data, out->data, i))
            continue;
        bool by_zero = out->kind > KIND_LONG ||
                       (out->kind == KIND_INT ? right->ints[i] : right->longs[i]) == 0;
        if (by_zero ? !divided_by_zero(context, operation, out, i)
                    : !context_refuse(context, &cause_overflow,
                                      shown_operands(context->arena, operation, left, right, i)))
            return false;
    }
    return true;
}

static Decimal big_quotient(Arena *arena, Operation operation, Kind kind, Decimal a, Decimal b)
{
    enum { LEAST_SCALE = 6 };
    if (kind == KIND_BIGDECIMAL)
        return decimal_divide(
            arena, a, b, MAX(LEAST_SCALE, a.scale + (int32_t)decimal_digits(arena, b).size + 1),
            ROUND_HALF_UP);
    if (operation == OPERATION_DIVIDE)
        return decimal_divide(arena, a, b, 0, ROUND_DOWN);
    /* A biginteger's remainder is never negative. */
    Decimal times =
        decimal_divide(arena, a, b, 0, decimal_sign(b) > 0 ? ROUND_FLOOR : ROUND_CEILING);
    return decimal_add(arena, a, decimal_negate(arena, decimal_multiply(arena, times, b)));
}

/* About how many it has when written without an exponent. */
static size_t digits_of(Decimal x)
{
    enum { LIMB_DIGITS = 19 };
    return LIMB_DIGITS * decimal_limb_count(x) + (size_t)MAX(x.scale, -x.scale);
}

static bool big_rows(Context *context, Operation operation, const Vector *left, const Vector *right,
                     Vector *out)
{
    enum { MOST_DIGITS = 10000000 };
    static const Cause too_long = {"a big number grows past the limit of 10 million digits"};
    Arena *arena = context->arena;
    for (size_t i = 0; i < out->count; i++) {
        Decimal a = left->decimals[i], b = right->decimals[i];
        out->decimals[i] = decimal_of_long(0);
        if (!out->valid[i])
            continue;
        if (operation > OPERATION_SUBTRACT && digits_of(a) + digits_of(b) > MOST_DIGITS)
            return context_fail(context, &too_long, (Value){0});
        if (operation == OPERATION_MULTIPLY)
            out->decimals[i] = decimal_multiply(arena, a, b);
        else if (operation <= OPERATION_SUBTRACT)
            out->decimals[i] =
                decimal_add(arena, a, operation == OPERATION_ADD ? b : decimal_negate(arena, b));
        else if (decimal_sign(b))
            out->decimals[i] = big_quotient(arena, operation, out->kind, a, b);
        else if (!divided_by_zero(context, operation, out, i))
            return false;
    }
    return true;
}

FOR_EACH_VECTOR_WIDTH Vector *kernel_arithmetic(Context *context, Operation operation,
                                                const Vector *left, const Vector *right)
{
    Vector *out = kernel_result(context->arena, left->kind, left, right);
    const void *a = left->data, *b = right->data;
    bool trouble;
    switch (out->kind) {
    case KIND_INT: trouble = all_rows_of(operation, KIND_INT, a, b, out->data, out->count); break;
    case KIND_LONG: trouble = all_rows_of(operation, KIND_LONG, a, b, out->data, out->count); break;
    case KIND_FLOAT:
        trouble = all_rows_of(operation, KIND_FLOAT, a, b, out->data, out->count);
        break;
    case KIND_DOUBLE:
        trouble = all_rows_of(operation, KIND_DOUBLE, a, b, out->data, out->count);
        break;
    default: return big_rows(context, operation, left, right, out) ? out : NULL;
    }
    return !trouble || attend(context, operation, left, right, out) ? out : NULL;
}

/* Multiplying by -1 gives -0.0 for 0.0, and overflows where negating does. */
Vector *kernel_negate(Context *context, Vector *operand)
{
    Arena *arena = context->arena;
    Vector *minus_one =
        vector_of_values(arena, type_of(KIND_INT), &(Value){.kind = KIND_INT, .int32 = -1}, 1);
    minus_one = cast_vector(context, minus_one, type_of(operand->kind));
    return kernel_arithmetic(context, OPERATION_MULTIPLY, operand,
                             vector_repeat(arena, minus_one, operand->count));
}
