/* The quick ways of reading and printing numbers agree with the C library's. */
#include "unit.h"

#include "data/cast.h"
#include "data/number_parse.h"
#include "data/number_print.h"
#include "data/print.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 100000 };

static void columns_agree_with_the_full_parsers(void **state)
{
    static const char alphabet[] = "00112233445566778899..-e /:\xae";
    Arena arena = {0};
    Context context = {&arena, &arena, &(Error){.span = {0}}, &(Settings){0}};
    Vector *texts = vector_new(&arena, KIND_BYTES, ROUNDS);
    for (size_t i = 0; i < ROUNDS; i++)
        texts->texts[i] =
            str_of(draw_text(&arena, alphabet, i % 2 ? 21 : sizeof alphabet - 1, draw_below(20)));
    const Vector *ints = cast_vector(&context, texts, type_of(KIND_INT)),
                 *longs = cast_vector(&context, texts, type_of(KIND_LONG));
    const Vector *floats = cast_vector(&context, texts, type_of(KIND_FLOAT)),
                 *doubles = cast_vector(&context, texts, type_of(KIND_DOUBLE));
    for (size_t i = 0; i < ROUNDS; i++) {
        Str text = texts->texts[i];
        int64_t whole = 0;
        bool is_whole = parse_long(text, &whole, &(bool){0}),
             is_real = parse_double(text, &(double){0});
        assert_int_equal(longs->valid[i], is_whole);
        assert_int_equal(ints->valid[i], is_whole && whole == (int32_t)whole);
        assert_int_equal(doubles->valid[i], is_real);
        assert_int_equal(floats->valid[i], is_real);
        assert_true(!longs->valid[i] || longs->longs[i] == whole);
        assert_true(!ints->valid[i] || ints->ints[i] == whole);
        assert_true(!is_real || (doubles->doubles[i] == strtod(text.data, NULL) &&
                                 floats->floats[i] == strtof(text.data, NULL)));
    }
    arena_free(&arena);
}

static void whole_numbers_print_as_printf_does(void **state)
{
    Arena arena = {0};
    Vector *longs = vector_new(&arena, KIND_LONG, ROUNDS),
           *ints = vector_new(&arena, KIND_INT, ROUNDS);
    for (size_t i = 0; i < ROUNDS; i++) {
        longs->longs[i] = i ? (int64_t)draw() >> draw_below(64) : INT64_MIN;
        ints->ints[i] = i ? (int32_t)longs->longs[i] : INT32_MIN;
        longs->valid[i] = i % 50 != 1;
    }
    const Str *long_texts = vector_text(&arena, longs)->texts,
              *int_texts = vector_text(&arena, ints)->texts;
    for (size_t i = 0; i < ROUNDS; i++) {
        assert_string_equal(
            str_to_c(&arena, long_texts[i]),
            longs->valid[i] ? arena_printf(&arena, "%lld", (long long)longs->longs[i]) : "");
        assert_string_equal(str_to_c(&arena, int_texts[i]),
                            arena_printf(&arena, "%d", ints->ints[i]));
    }
    arena_free(&arena);
}

static void doubles_print_shortest_and_read_back(void **state)
{
    static const double edges[] = {0.0,         -0.0, 1e-3, 0.00099999, 1e7, -9999999.99999999,
                                   0.999999999, NAN};
    Arena arena = {0};
    Vector *doubles = vector_new(&arena, KIND_DOUBLE, ROUNDS);
    for (size_t i = 0; i < ROUNDS; i++) {
        doubles->doubles[i] =
            (double)((int64_t)draw() >> draw_below(64)) / (double)powers_of_ten[draw_below(12)];
        if (i % 4 == 0)
            store64(&doubles->doubles[i], draw());
    }
    memcpy(doubles->doubles, edges, sizeof edges);
    const Str *texts = vector_text(&arena, doubles)->texts;
    for (size_t i = 0; i < ROUNDS; i++) {
        char full[NUMBER_TEXT_BYTES];
        *print_double(full, doubles->doubles[i]) = 0;
        assert_string_equal(str_to_c(&arena, texts[i]), full);
        assert_true(isnan(doubles->doubles[i]) || strtod(full, NULL) == doubles->doubles[i]);
    }
    arena_free(&arena);
}

static void decimal_operations_undo_one_another(void **state)
{
    Arena arena = {0};
    for (size_t i = 0; i < ROUNDS / 10; i++) {
        Decimal a = {.small = (int64_t)draw() >> draw_below(64), .scale = (int32_t)draw_below(25)};
        Decimal b = {.small = (int64_t)draw() >> draw_below(64) | 1,
                     .scale = (int32_t)draw_below(25)},
                read;
        Decimal product = decimal_multiply(&arena, a, b), sum = decimal_add(&arena, a, b);
        assert_int_equal(decimal_divide(&arena, product, b, a.scale, ROUND_UP).small, a.small);
        assert_int_equal(
            decimal_compare(&arena, decimal_add(&arena, sum, decimal_negate(&arena, b)), a), 0);
        assert_true(decimal_parse(&arena, decimal_text(&arena, product), false, &read));
        assert_int_equal(read.scale, product.scale);
        assert_int_equal(decimal_compare(&arena, read, product), 0);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_agree_with_the_full_parsers),
        cmocka_unit_test(whole_numbers_print_as_printf_does),
        cmocka_unit_test(doubles_print_shortest_and_read_back),
        cmocka_unit_test(decimal_operations_undo_one_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
