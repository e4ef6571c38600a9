#include "io/remote/xml.h"

#include <glib.h>

typedef struct {
    Arena *arena;
    Buffer path, text;
    XmlElements elements;
} Parser;

static void start_element(GMarkupParseContext *context, const char *name, const char **names,
                          const char **values, void *state, GError **error)
{
    enum { LONGEST_PATH = 500 };
    Parser *parser = state;
    buffer_printf(&parser->path, "/%s", name);
    parser->text.size = 0;
    if (parser->path.size > LONGEST_PATH)
        g_set_error_literal(error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT, "too deep");
}

static void end_element(GMarkupParseContext *context, const char *name, void *state, GError **error)
{
    Parser *parser = state;
    LIST_ADD(parser->arena, parser->elements,
             (XmlElement){str_to_c(parser->arena, str_from(buffer_str(&parser->path), 1)),
                          str_to_c(parser->arena, buffer_str(&parser->text))});
    parser->path.size -= strlen(name) + 1;
    parser->text.size = 0;
}

static void add_text(GMarkupParseContext *context, const char *text, gsize size, void *state,
                     GError **error)
{
    buffer_add(&((Parser *)state)->text, text, size);
}

XmlElements xml_parse(Arena *arena, Str text)
{
    static const GMarkupParser handlers = {start_element, end_element, add_text};
    Parser parser = {arena};
    GMarkupParseContext *context =
        g_markup_parse_context_new(&handlers, G_MARKUP_TREAT_CDATA_AS_TEXT, &parser, NULL);
    bool ok = g_markup_parse_context_parse(context, text.data, (gssize)text.size, NULL) &&
              g_markup_parse_context_end_parse(context, NULL);
    g_markup_parse_context_free(context);
    buffer_free(&parser.path);
    buffer_free(&parser.text);
    return ok ? parser.elements : (XmlElements){0};
}

const char *xml_find(const XmlElements *elements, const char *path)
{
    for (size_t i = 0; i < elements->count; i++)
        if (strcmp(elements->items[i].path, path) == 0)
            return elements->items[i].text;
    return NULL;
}

void xml_add_element(Buffer *out, const char *name, const char *text)
{
    char *escaped = g_markup_escape_text(text, -1);
    buffer_printf(out, "<%s>%s</%s>", name, escaped, name);
    g_free(escaped);
}
