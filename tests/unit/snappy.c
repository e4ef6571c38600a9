#include "io/blocks.h"
#include "unit.h"

#include <dlfcn.h>
#include <snappy-c.h>

/* Runs and repeats of every length and distance. */
static Str draw_repetitive(Arena *arena, size_t size)
{
    char *text = draw_text(arena, "abcdefghijklmnop", 1 + draw_below(16), size);
    for (size_t at = 1; at < size; at += draw_below(1 << draw_below(9)))
        for (size_t back = 1 + draw_below(1 << draw_below(13)) % at, n = draw_below(90);
             n-- && at < size; at++)
            text[at] = text[at - back];
    return (Str){text, size};
}

static void sound_and_damaged_data_reads_as_the_library_reads_it(void **state)
{
    assert_true(snappy_open(&(Error){0}));
    __typeof__(snappy_uncompress) *uncompress =
        dlsym(dlopen("libsnappy.so.1", RTLD_NOW), "snappy_uncompress");
    for (size_t round = 0; round < 3000; round++) {
        Arena arena = {0};
        Buffer packed = {0}, ours = {0};
        Str plain = draw_repetitive(&arena, draw_below(1 << round % 14));
        chunk_pack(BLOCKS_SNAPPY, plain, &packed);
        if (round % 3 == 1)
            packed.data[draw_below(packed.size)] = (char)draw();
        size_t size = plain.size;
        char *theirs = arena_allocate(&arena, size);
        bool is_sound = uncompress(packed.data, packed.size, theirs, &size) == SNAPPY_OK;
        assert_true(is_sound || round % 3 == 1);
        assert_int_equal(chunk_unpack(BLOCKS_SNAPPY, buffer_str(&packed), plain.size, &ours),
                         is_sound);
        assert_true(!is_sound || str_equal(buffer_str(&ours), (Str){theirs, size}));
        buffer_free(&packed);
        buffer_free(&ours);
        arena_free(&arena);
    }
}

static void a_distance_may_have_four_bytes(void **state)
{
    static const char packed[10 + PADDING] = "\x07\x04xy\x13\x02\0\0\0";
    Buffer out = {0};
    assert_true(chunk_unpack(BLOCKS_SNAPPY, (Str){packed, 9}, 7, &out));
    assert_true(str_is(buffer_str(&out), "xyxyxyx"));
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_and_damaged_data_reads_as_the_library_reads_it),
        cmocka_unit_test(a_distance_may_have_four_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
