/* Every width of vector finds the same fields as a plain loop, and the readers of nested text
 * survive anything and agree with one another. */
#include "unit.h"

#include "data/cast.h"
#include "data/map_text.h"
#include "data/pack.h"
#include "data/print.h"
#include "formats/csv_index.h"
#include "syntax/parser.h"

static void every_level_finds_the_same_fields(void **state)
{
    static const char alphabet[] = "\t\nabcdefghijklmnopqrstuvwxyz\r\xc3";
    Arena arena = {0};
    FieldIndex index = {0};
    for (size_t round = 0; round < 3000; round++) {
        size_t size = 1 + draw_below(400);
        char *text =
            draw_text(&arena, alphabet, 1 + draw_below(sizeof alphabet - 1), size + PADDING);
        text[size - 1] = '\n';
        field_index_build_at(&index, (Str){text, size}, '\t',
                             (int)round % (field_index_best_level() + 1));
        size_t field = 0, line = 0;
        for (size_t i = 0; i < size; i++) {
            if (text[i] == '\t' || text[i] == '\n')
                assert_int_equal(index.starts[++field], i + 1);
            if (text[i] == '\n')
                assert_int_equal(index.firsts[++line], field);
        }
        assert_int_equal(index.line_count, line);
        assert_int_equal(index.has_carriage_return, memchr(text, '\r', size) != NULL);
        assert_int_equal(index.is_ascii, memchr(text, '\xc3', size) == NULL);
    }
    field_index_free(&index);
    arena_free(&arena);
}

static void every_level_finds_the_same_quoted_fields(void **state)
{
    static const char *const values[] = {"", "abcdefg", "\"\"", "\"a,\r\nb\"", "\"\"\"\r\""};
    static const char *const ends[] = {",", ",", "\n", "\r\n", "\r"};
    FieldIndex quick = {0};
    CsvIndex slow = {0};
    Buffer text = {0};
    for (size_t round = 0; round < 3000; round++) {
        text.size = 0;
        for (size_t i = draw_below(80); i--;)
            buffer_printf(&text, "%s%s", values[draw_below(LENGTH(values))],
                          ends[draw_below(LENGTH(ends))]);
        bool has_stray = draw_below(4) == 0;
        buffer_add_text(&text, !has_stray ? "\n" : draw_below(2) ? "a\"b\"\n" : "\"a\"b\n");
        field_index_build_quoted(&quick, buffer_str(&text), ',',
                                 (int)round % (field_index_best_level() + 1));
        csv_index_slowly(&slow, buffer_str(&text), (CsvDialect){',', .is_multiline = true});
        assert_int_equal(quick.has_stray_quote, has_stray);
        assert_int_equal(quick.line_count, slow.fields.line_count);
        assert_memory_equal(quick.firsts, slow.fields.firsts,
                            (quick.line_count + 1) * sizeof(uint32_t));
        assert_memory_equal(quick.starts, slow.fields.starts,
                            (quick.firsts[quick.line_count] + 1) * sizeof(uint32_t));
    }
    field_index_free(&quick);
    field_index_free(&slow.fields);
    buffer_free(&text);
}

static void assert_same_text(Arena *arena, const Vector *a, const Vector *b)
{
    a = vector_text(arena, a);
    b = vector_text(arena, b);
    for (size_t i = 0; i < a->count; i++)
        assert_true(a->valid[i] == b->valid[i] && str_equal(a->texts[i], b->texts[i]));
}

static Vector *draw_damaged(Arena *arena, const char *sound, size_t count)
{
    Vector *texts = vector_new(arena, KIND_BYTES, count);
    for (size_t i = 0; i < count; i++) {
        char *text = str_to_c(arena, str_of(sound));
        for (size_t n = draw_below(3); n; n--)
            text[draw_below(strlen(sound))] = *draw_text(arena, "ab1#,,()[]{} ", 13, 1);
        texts->texts[i] =
            (Str){text, draw_below(8) ? strlen(sound) : 1 + draw_below(strlen(sound))};
    }
    return texts;
}

static void nested_text_survives_damage_and_packing(void **state)
{
    static const char *const samples[][2] = {
        {"map[]", "[a#1,b#,ab#a value that runs on past the first block of sixty-four bytes,c#2]"},
        {"map[int]", "[a#1,b#2,c#3]"},
        {"(int,{(chararray,map[])},())", "(1,{(a,[a#b]),(,[])},(x,(y),))"},
        {"{()}", "{(a,(b)),(),(,)}"},
    };
    for (size_t round = 0; round < 8000; round++) {
        Arena arena = {0};
        Context context = {&arena, &arena, &(Error){.span = {0}}, &(Settings){0}};
        const char *const *sample = samples[round % LENGTH(samples)];
        const Type *type = parse_type_text(&arena, sample[0], context.error);
        const Vector *values =
            cast_vector(&context, draw_damaged(&arena, sample[1], 1 + draw_below(3)), type);
        assert_same_text(&arena, values, vector_unpack(&arena, vector_pack(&arena, values), type));
        if (values->unparsed_values) {
            const Vector *parsed = vector_parsed_map(&arena, values);
            Str key = str_of(draw_text(&arena, "abc", 3, draw_below(3)));
            assert_same_text(&arena, values, parsed);
            assert_same_text(&arena, map_lookup(&arena, values, key),
                             map_lookup(&arena, parsed, key));
        }
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_finds_the_same_fields),
        cmocka_unit_test(every_level_finds_the_same_quoted_fields),
        cmocka_unit_test(nested_text_survives_damage_and_packing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
