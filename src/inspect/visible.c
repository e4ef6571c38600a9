#include "inspect/visible.h"

#include <glib.h>
#include <locale.h>
#include <pthread.h>
#include <wchar.h>

static locale_t utf8;

static void load_locale(void) { utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL); }

/* Returns the locale to go back to. */
static locale_t use_utf8(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    return uselocale(utf8);
}

/* Negative for a control character, and for one that would reverse the text after it. */
static int columns_of(wchar_t c)
{
    return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ? -1 : wcwidth(c);
}

/* Appends the first character, drops it from `text`, and returns its columns. */
static size_t add_character(Buffer *out, Str *text)
{
    wchar_t character;
    size_t size = mbrtowc(&character, text->data, text->size, &(mbstate_t){0}), before = out->size;
    int columns = size && size <= text->size ? columns_of(character) : -1;
    if (columns >= 0)
        buffer_add(out, text->data, size);
    else if (*text->data == '\t' || *text->data == '\n')
        buffer_add_text(out, *text->data == '\t' ? "\\t" : "\\n");
    else
        buffer_printf(out, "\\x%02x", (uint8_t)*text->data);
    *text = str_from(*text, columns >= 0 ? size : 1);
    return columns >= 0 ? (size_t)columns : out->size - before;
}

size_t add_visible(Buffer *out, Str text, size_t most_columns)
{
    locale_t outer = use_utf8();
    size_t columns = 0, cut_size = out->size, cut_columns = 0;
    while (text.size && columns <= most_columns) {
        columns += add_character(out, &text);
        if (columns + 3 <= most_columns) {
            cut_size = out->size;
            cut_columns = columns;
        }
    }
    uselocale(outer);
    if (columns <= most_columns)
        return columns;
    out->size = cut_size;
    buffer_add_text(out, "...");
    return cut_columns + 3;
}

size_t visible_fold(Str text, size_t most_columns)
{
    locale_t outer = use_utf8();
    Buffer shown = {0};
    size_t fitting = 0, to_space = 0, columns = 0;
    for (Str rest = text; rest.size && (columns += add_character(&shown, &rest)) <= most_columns;) {
        fitting = text.size - rest.size;
        if (!rest.size || (rest.data[-1] == ' ' && columns > most_columns / 2))
            to_space = fitting;
    }
    buffer_free(&shown);
    uselocale(outer);
    return to_space ? to_space : fitting;
}

const char *visible_text(Arena *arena, const char *text)
{
    Buffer shown = {0};
    add_visible(&shown, str_of(text), SIZE_MAX);
    return buffer_finish(&shown, arena).data;
}

const char *markup_text(Arena *arena, Str text)
{
    Buffer shown = {0};
    add_visible(&shown, text, SIZE_MAX);
    char *escaped = g_markup_escape_text(buffer_str(&shown).data, (gssize)shown.size);
    const char *copy = str_to_c(arena, str_of(escaped));
    g_free(escaped);
    buffer_free(&shown);
    return copy;
}
