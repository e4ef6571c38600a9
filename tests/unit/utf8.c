/* The check of UTF-8 against GLib's. */
#include "base/utf8.h"

#include "unit.h"

#include <glib.h>

static void the_check_agrees_with_glib(void **state)
{
    static const char edges[] =
        "a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf3\xf4\xf5\xff";
    size_t valid_count = 0;
    for (size_t round = 0; round < 400000; round++) {
        char text[160];
        size_t size = round % 2 ? draw_below(5) : draw_below(sizeof text),
               start = draw_below(size + 1);
        memset(text, 'x', size);
        for (size_t i = start, end = start + draw_below(5); i < MIN(size, end); i++)
            text[i] = edges[draw_below(sizeof edges - 1)];
        bool is_valid = g_utf8_validate_len(text, size, NULL);
        assert_int_equal(text_is_utf8((Str){text, size}), is_valid);
        valid_count += is_valid;
    }
    assert_true(valid_count > 0 && text_is_utf8((Str){"\0\xf4\x8f\xbf\xbf", 5}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_check_agrees_with_glib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
