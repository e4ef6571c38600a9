#include "formats/field_names.h"

#include <glib.h>

const char *name_from_heading(Arena *arena, Str heading, size_t column)
{
    char *valid = g_utf8_make_valid(heading.data, (gssize)heading.size);
    char *ascii = g_str_to_ascii(valid, "C"), *to = ascii;
    for (const char *c = ascii; *c; c++) {
        if (is_letter(*c) || is_digit(*c) || (*c == '_' && to > ascii))
            *to++ = *c;
        else if (to > ascii && to[-1] != '_')
            *to++ = '_';
    }
    while (to > ascii && to[-1] == '_')
        to--;
    *to = 0;
    const char *name = *ascii
                           ? arena_printf(arena, "%s%s", is_digit(*ascii) ? "column_" : "", ascii)
                           : arena_printf(arena, "column%zu", column + 1);
    g_free(valid);
    g_free(ascii);
    return name;
}

void names_make_distinct(Arena *arena, Field *fields, size_t count)
{
    GHashTable *uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        const char *stem = fields[i].name;
        size_t *use_count = g_hash_table_lookup(uses, stem);
        while (use_count && g_hash_table_contains(uses, fields[i].name))
            fields[i].name = arena_printf(arena, "%s_%zu", stem, ++*use_count);
        g_hash_table_insert(uses, (char *)fields[i].name, CLONE(arena, &(size_t){1}));
    }
    g_hash_table_destroy(uses);
}
