/* Keys order as their values do and read back; sorting and the table agree with them. */
#include "unit.h"

#include "data/key_table.h"
#include "data/value.h"

#include <math.h>

enum { PARTS = 3 };

static const Kind kinds[] = {KIND_BOOLEAN, KIND_INT,    KIND_LONG,
                             KIND_FLOAT,   KIND_DOUBLE, KIND_CHARARRAY};

static Value draw_value(Arena *arena, Kind kind)
{
    static const double reals[] = {-INFINITY, -2.5, -0.0, 0.0, 1e-30, 1, INFINITY, NAN};
    Value value = {.kind = draw_below(8) ? kind : KIND_NULL};
    int64_t whole = (int64_t)draw() >> (draw_below(2) ? 62 : 0);
    size_t size = draw_below(2) ? draw_below(3) : draw_below(80);
    switch (kind) {
    case KIND_BOOLEAN: value.boolean = whole & 1; break;
    case KIND_INT: value.int32 = (int32_t)whole; break;
    case KIND_LONG: value.int64 = whole; break;
    case KIND_FLOAT: value.float32 = (float)reals[draw_below(LENGTH(reals))]; break;
    case KIND_DOUBLE: value.float64 = reals[draw_below(LENGTH(reals))]; break;
    default: value.text = (Str){draw_text(arena, "a\0\1\2\xff", 1 + draw_below(5), size), size};
    }
    return value;
}

static int sign(Int128 x) { return (x > 0) - (x < 0); }

/* Written without the encoding, to check it against. */
static int plain_order(Value a, Value b)
{
    if (a.kind == KIND_NULL || b.kind == KIND_NULL)
        return (a.kind != KIND_NULL) - (b.kind != KIND_NULL);
    if (a.kind == KIND_CHARARRAY) {
        int order = memcmp(a.text.data, b.text.data, MIN(a.text.size, b.text.size));
        return sign(order ? order : (Int128)a.text.size - (Int128)b.text.size);
    }
    if (a.kind < KIND_FLOAT)
        return sign(a.kind == KIND_BOOLEAN ? a.boolean - b.boolean
                    : a.kind == KIND_INT   ? (Int128)a.int32 - b.int32
                                           : (Int128)a.int64 - b.int64);
    double x = a.kind == KIND_FLOAT ? a.float32 : a.float64,
           y = a.kind == KIND_FLOAT ? b.float32 : b.float64;
    if (isnan(x) || isnan(y))
        return !!isnan(x) - !!isnan(y);
    return x == y ? !!signbit(y) - !!signbit(x) : x < y ? -1 : 1;
}

typedef struct {
    Field fields[PARTS];
    Value *values[PARTS];
    Vector *columns[PARTS];
    size_t part_count;
} Table;

static Table draw_table(Arena *arena, size_t count)
{
    Table table = {.part_count = 1 + draw_below(PARTS)};
    for (size_t part = 0; part < table.part_count; part++) {
        const Type *type = table.fields[part].type =
            type_of(draw_below(2) ? KIND_CHARARRAY : kinds[draw_below(LENGTH(kinds))]);
        table.values[part] = NEW_ARRAY(arena, Value, count);
        for (size_t i = 0; i < count; i++)
            table.values[part][i] = draw_value(arena, type->kind);
        table.columns[part] = vector_of_values(arena, type, table.values[part], count);
    }
    return table;
}

static void keys_order_as_values_and_read_back(void **state)
{
    enum { COUNT = 40 };
    for (size_t round = 0; round < 300; round++) {
        Arena arena = {0};
        Table table = draw_table(&arena, COUNT);
        bool descending[PARTS] = {draw_below(2), draw_below(2), draw_below(2)};
        const Key *keys =
            keys_encode(&arena, table.columns, table.part_count, COUNT, descending, 0);
        for (size_t pair = 0; pair < COUNT * COUNT; pair++) {
            size_t a = pair / COUNT, b = pair % COUNT;
            int order = 0;
            for (size_t part = 0; part < table.part_count && !order; part++)
                order = plain_order(table.values[part][a], table.values[part][b]) *
                        (descending[part] ? -1 : 1);
            assert_int_equal(sign(key_compare(&keys[a], &keys[b])), order);
            assert_int_equal(key_equal(keys[a], keys[b]), order == 0);
        }
        Vector *read[PARTS];
        keys = keys_encode(&arena, table.columns, table.part_count, COUNT, NULL,
                           (uint8_t)draw_below(KEY_MOST_TAGS));
        keys_decode(&arena, keys, COUNT, table.fields, table.part_count, table.part_count, read);
        for (size_t part = 0; part < table.part_count; part++)
            for (size_t i = 0; i < COUNT; i++)
                assert_int_equal(
                    plain_order(vector_value(&arena, read[part], i), table.values[part][i]), 0);
        arena_free(&arena);
    }
}

static void sorting_is_stable_and_the_table_finds_the_same_groups(void **state)
{
    Pool *pool = pool_new(3);
    for (size_t round = 0; round < 24; round++) {
        Arena arena = {0};
        size_t count = round % 3 ? draw_below(3000) : 100000, distinct = 0;
        Table rows = draw_table(&arena, count);
        const Key *keys = keys_encode(&arena, rows.columns, rows.part_count, count, NULL, 0);
        const uint64_t *hashes = keys_hash(&arena, keys, count);
        uint32_t *numbers = NEW_ARRAY(&arena, uint32_t, count);
        KeyTable table = key_table_make(0, NULL);
        for (size_t i = 0; i < count; i += 700)
            key_table_insert(&table, keys + i, hashes + i, MIN(700, count - i), numbers + i);
        SortPlan plan;
        SortItem *items = keys_as_items(&arena, keys, count, &plan);
        sort_items_by_plan(pool, items, items + count, count, key_sort_bytes, &plan);
        for (size_t i = 0; i < count; distinct += !items[i++].word) {
            const Key *key = items[i].ref, *before = i ? items[i - 1].ref : NULL;
            int order = before ? key_compare(before, key) : -1;
            assert_true(order < 0 || (order == 0 && before < key));
            assert_int_equal(items[i].word, order == 0);
            assert_true(key_equal(*key_table_key(&table, numbers[key - keys]), *key));
        }
        assert_int_equal(table.count, distinct);
        key_table_free(&table);
        arena_free(&arena);
    }
    pool_free(pool);
}

/* Each place of the keys varies or not, and their sizes may all be one. */
static void sorting_skips_only_bytes_that_all_keys_share(void **state)
{
    Pool *pool = pool_new(3);
    for (size_t round = 0; round < 3000; round++) {
        Arena arena = {0};
        size_t count = round % 300 ? draw_below(80) : 40000, least = draw_below(20),
               more = round % 2 ? 1 : 1 + draw_below(8);
        uint64_t varying = draw() >> 32 & (round % 3 ? draw() >> 32 : UINT64_MAX);
        const char *model = draw_text(&arena, "\0a\xff", 3, least + more);
        Key *keys = NEW_ARRAY(&arena, Key, count);
        for (size_t i = 0; i < count; i++) {
            size_t size = least + draw_below(more);
            char *bytes = draw_text(&arena, "\0\x10\xff", 3, size);
            for (size_t at = 0; at < size; at++)
                if (!(varying >> at & 1))
                    bytes[at] = model[at];
            keys[i] = key_of_bytes((Str){bytes, size});
        }
        SortPlan plan;
        SortItem *items = keys_as_items(&arena, keys, count, &plan);
        sort_items_by_plan(pool, items, items + count, count, key_sort_bytes, &plan);
        for (size_t i = 1; i < count; i++) {
            int order = key_compare(items[i - 1].ref, items[i].ref);
            assert_true(order < 0 || (order == 0 && items[i - 1].ref < items[i].ref));
            assert_int_equal(items[i].word, order == 0);
        }
        arena_free(&arena);
    }
    pool_free(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_order_as_values_and_read_back),
        cmocka_unit_test(sorting_skips_only_bytes_that_all_keys_share),
        cmocka_unit_test(sorting_is_stable_and_the_table_finds_the_same_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
