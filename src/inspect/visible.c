#include "inspect/visible.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

static locale_t utf8;

static void load_locale(void) { utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL); }

/* Appends the first character, drops it from `text`, and returns its columns. */
static size_t add_character(Buffer *out, Str *text)
{
    wchar_t character;
    size_t size = mbrtowc(&character, text->data, text->size, &(mbstate_t){0}), before = out->size;
    int columns = size && size <= text->size ? wcwidth(character) : -1;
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
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    locale_t outer = uselocale(utf8);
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

const char *visible_text(Arena *arena, const char *text)
{
    Buffer shown = {0};
    add_visible(&shown, str_of(text), SIZE_MAX);
    return buffer_finish(&shown, arena).data;
}
