#include "functions/characters.h"

#include <glib.h>

Character character_at(Str text, size_t at)
{
    uint8_t lead = (uint8_t)text.data[at];
    if (lead < 0x80)
        return (Character){lead, 1};
    gunichar code_point = g_utf8_get_char_validated(text.data + at, (gssize)(text.size - at));
    return code_point > 0x10ffff ? (Character){REPLACEMENT_CHARACTER, 1}
                                 : (Character){code_point, (uint32_t)g_utf8_skip[lead]};
}

/* Passes whole characters while they fit in `*units`, and takes them off. Returns the offset. */
static size_t advance(Str text, size_t *units)
{
    size_t at = 0;
    while (at < text.size) {
        size_t size = text.data[at] & 0x80 ? character_at(text, at).size : 1, width = 1 + size / 4;
        if (width > *units)
            break;
        *units -= width;
        at += size;
    }
    return at;
}

size_t count_units(Str text)
{
    size_t left = SIZE_MAX;
    advance(text, &left);
    return SIZE_MAX - left;
}

size_t text_offset(Str text, size_t units) { return advance(text, &units); }

Str text_slice(Arena *arena, Str text, size_t from, size_t to)
{
    if (from == to)
        return STR_EMPTY;
    size_t start = advance(text, &from), end = advance(text, &to);
    Str whole = str_between(text.data + start + 4 * from, text.data + end);
    return from || to ? text_join(arena, (Str[]){{"?", from}, whole, {"?", to}}, 3) : whole;
}

Str text_join(Arena *arena, const Str *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    char *joined = arena_allocate(arena, size), *to = joined;
    for (size_t i = 0; i < count; i++)
        to = mempcpy(to, parts[i].data, parts[i].size);
    return (Str){joined, size};
}
