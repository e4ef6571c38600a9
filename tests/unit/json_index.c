#include "formats/json_index.h"
#include "base/simd_wide.h"
#include "unit.h"

static void check_tokens(const JsonIndex *index, Str text)
{
    JsonAt at = JSON_FIRST_LINE;
    bool in_string = false, is_escaped = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        in_string = c != '\n' && in_string != (c == '"' && !is_escaped);
        is_escaped = c == '\\' && !is_escaped;
        if (!in_string && strchr("{}[],:\n", c))
            assert_int_equal(index->ends[++at], i + 1);
    }
    assert_int_equal(index->last, at);
    assert_int_equal(index->is_ascii, !memchr(text.data, '\xfb', text.size));
    assert_int_equal(index->has_carriage_return, !!memchr(text.data, '\r', text.size));
}

static void every_width_of_vector_finds_the_same_tokens(void **state)
{
    static const char alphabet[] = "\"\"\\\\\\{}[],:\n a\r\xfb";
    char text[300 + PADDING];
    JsonIndex index = {0};
    for (size_t round = 0; round < 3000; round++) {
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = alphabet[draw_below(strlen(alphabet))];
        Str lines = {text, 1 + round % 300};
        text[lines.size - 1] = '\n';
        for (int level = 0; level <= simd_best_level(); level++) {
            json_index_build(&index, lines, level);
            check_tokens(&index, lines);
        }
    }
    json_index_free(&index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_of_vector_finds_the_same_tokens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
