/* Comparisons agree with keys: NaN equals itself and is the greatest number, and -0.0 is below 0.0.
 */
#include "expr/kernels.h"

#include "data/key.h"

/* Which of the three outcomes make the operation true. */
typedef struct {
    uint8_t less, equal, greater;
} Outcomes;

static const Outcomes outcomes_of[OPERATION_COUNT] = {
    [OPERATION_EQUAL] = {0, 1, 0},   [OPERATION_NOT_EQUAL] = {1, 0, 1},
    [OPERATION_LESS] = {1, 0, 0},    [OPERATION_LESS_EQUAL] = {1, 1, 0},
    [OPERATION_GREATER] = {0, 0, 1}, [OPERATION_GREATER_EQUAL] = {0, 1, 1},
};

#define JUDGE(wanted, a, b)                                                                        \
    (((wanted).less & ((a) < (b))) | ((wanted).equal & ((a) == (b))) |                             \
     ((wanted).greater & ((a) > (b))))

static ALWAYS_INLINE int64_t order_of(Kind kind, const void *data, size_t row)
{
    switch (kind) {
    case KIND_BOOLEAN: return ((const uint8_t *)data)[row];
    case KIND_INT: return ((const int32_t *)data)[row];
    case KIND_LONG: return ((const int64_t *)data)[row];
    case KIND_DATETIME: return ((const DateTime *)data)[row].millis;
    default:
        return (int64_t)(double_order(kind == KIND_FLOAT ? ((const float *)data)[row]
                                                         : ((const double *)data)[row]) ^
                         (uint64_t)1 << 63);
    }
}

static ALWAYS_INLINE void compare_fixed(Kind kind, Outcomes wanted, const void *left,
                                        const void *right, uint8_t *restrict out, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t a = order_of(kind, left, i), b = order_of(kind, right, i);
        out[i] = JUDGE(wanted, a, b);
    }
}

/* The first words settle most rows, and without a branch on their outcome. */
FOR_EACH_VECTOR_WIDTH static void compare_texts(Outcomes wanted, const Str *left, const Str *right,
                                                uint8_t *restrict out, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t a = sort_word(left[i], 0), b = sort_word(right[i], 0);
        out[i] = JUDGE(wanted, a, b);
        if (UNLIKELY((a == b) & (left[i].size >= 8))) {
            int order = str_compare(left[i], right[i]);
            out[i] = JUDGE(wanted, order, 0);
        }
    }
}

FOR_EACH_VECTOR_WIDTH Vector *kernel_compare(Context *context, Operation operation,
                                             const Vector *left, const Vector *right)
{
    Arena *arena = context->arena;
    Vector *out = kernel_result(arena, KIND_BOOLEAN, left, right);
    Outcomes wanted = outcomes_of[operation];
    size_t count = out->count;
    switch (left->kind) {
    case KIND_BOOLEAN:
        compare_fixed(KIND_BOOLEAN, wanted, left->data, right->data, out->booleans, count);
        break;
    case KIND_INT:
        compare_fixed(KIND_INT, wanted, left->data, right->data, out->booleans, count);
        break;
    case KIND_LONG:
        compare_fixed(KIND_LONG, wanted, left->data, right->data, out->booleans, count);
        break;
    case KIND_FLOAT:
        compare_fixed(KIND_FLOAT, wanted, left->data, right->data, out->booleans, count);
        break;
    case KIND_DOUBLE:
        compare_fixed(KIND_DOUBLE, wanted, left->data, right->data, out->booleans, count);
        break;
    case KIND_DATETIME:
        compare_fixed(KIND_DATETIME, wanted, left->data, right->data, out->booleans, count);
        break;
    case KIND_BYTES:
    case KIND_CHARARRAY:
        compare_texts(wanted, left->texts, right->texts, out->booleans, count);
        break;
    case KIND_BIGINTEGER:
    case KIND_BIGDECIMAL:
        for (size_t i = 0; i < count; i++) {
            int order = decimal_compare(arena, left->decimals[i], right->decimals[i]);
            out->booleans[i] = JUDGE(wanted, order, 0);
        }
        break;
    default: {
        const Key *a = keys_encode(arena, (Vector **)&left, 1, count, NULL, 0),
                  *b = keys_encode(arena, (Vector **)&right, 1, count, NULL, 0);
        for (size_t i = 0; i < count; i++) {
            int order = key_compare(&a[i], &b[i]);
            out->booleans[i] = JUDGE(wanted, order, 0);
        }
    }
    }
    return out;
}
