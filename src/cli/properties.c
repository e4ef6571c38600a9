#include "cli/properties.h"

#include "io/file.h"

#include <stdlib.h>

static const char blanks[] = " \t\f";

/* Moves past the escape at `*c`. One at the end of a line joins the next line to it. */
static void read_escape(const char **c, Buffer *text)
{
    static const char letters[] = "tnrf", meanings[] = "\t\n\r\f";
    const char *next = *c + 1, *letter = *next ? strchr(letters, *next) : NULL;
    if (*next == 'u' && strspn(next + 1, "0123456789abcdefABCDEF") >= 4) {
        char digits[5] = {0};
        uint32_t unit = (uint32_t)strtoul(memcpy(digits, next + 1, 4), NULL, 16);
        text->size += utf8_encode(unit, buffer_reserve(text, 4));
        *c = next + 5;
    } else if (strchr("\r\n", *next)) {
        next += *next == '\r';
        next += *next == '\n';
        *c = next + strspn(next, blanks);
    } else {
        buffer_add_byte(text, letter ? meanings[letter - letters] : *next);
        *c = next + 1;
    }
}

static const char *read_up_to(Arena *arena, const char **c, const char *ends)
{
    Buffer text = {0};
    while (!strchr(ends, **c)) {
        if (**c == '\\')
            read_escape(c, &text);
        else
            buffer_add_byte(&text, *(*c)++);
    }
    return buffer_finish(&text, arena).data;
}

bool properties_load(Arena *arena, Settings *settings, const char *path, Error *error)
{
    Str text;
    if (!file_read_text(arena, path_given(arena, path), &text, error))
        return false;
    for (const char *c = text.data; *(c += strspn(c, " \t\f\r\n"));) {
        if (*c == '#' || *c == '!') {
            c += strcspn(c, "\r\n");
            continue;
        }
        const char *key = read_up_to(arena, &c, "=: \t\f\r\n");
        c += strspn(c, blanks);
        c += *c == '=' || *c == ':';
        c += strspn(c, blanks);
        settings_set(arena, settings, key, read_up_to(arena, &c, "\r\n"));
    }
    return true;
}
