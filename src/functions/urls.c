/* Taking URLs apart, and their percent encoding. */
#include "functions/urls.h"

#include "data/value.h"
#include "functions/characters.h"
#include "functions/letter_case.h"

#include <glib.h>

static const Cause cause_bad_escape = {"a % in a URL is not followed by two hexadecimal digits"};
static const Cause cause_bad_charset = {
    "text cannot be converted to or from the character set that was named"};

/* The text up to the first of the characters, if there is one. */
static Str before_any(Str text, const char *stops)
{
    size_t size = 0;
    while (size < text.size && !(text.data[size] && strchr(stops, text.data[size])))
        size++;
    return (Str){text.data, size};
}

static bool convert_charset(Call *call, size_t row, bool to_utf8, Str *text)
{
    if (call->arg_count < 2 || str_is_ignoring_case(call->args[1]->texts[row], "UTF-8"))
        return true;
    const char *charset = str_to_c(call->context->arena, call->args[1]->texts[row]);
    gsize size;
    char *converted =
        g_convert_with_fallback(text->data, (gssize)text->size, to_utf8 ? "UTF-8" : charset,
                                to_utf8 ? charset : "UTF-8", "?", NULL, &size, NULL);
    if (!converted)
        return context_fail(call->context, &cause_bad_charset, value_text(KIND_CHARARRAY, *text));
    *text = str_copy(call->context->arena, (Str){converted, size});
    g_free(converted);
    return true;
}

static bool unescape(Context *context, Str *text)
{
    char *start = arena_allocate(context->arena, text->size), *to = start;
    for (const char *c = text->data, *end = str_end(*text); c < end; c++) {
        if (*c != '%') {
            *to++ = (char)(*c == '+' ? ' ' : *c);
        } else if (end - c > 2 && g_ascii_isxdigit(c[1]) && g_ascii_isxdigit(c[2])) {
            *to++ = (char)(g_ascii_xdigit_value(c[1]) * 16 + g_ascii_xdigit_value(c[2]));
            c += 2;
        } else {
            return context_fail(context, &cause_bad_escape, value_text(KIND_CHARARRAY, *text));
        }
    }
    *text = str_between(start, to);
    return true;
}

bool url_decode(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str *text = &out->texts[i];
        *text = call->args[0]->texts[i];
        if (!convert_charset(call, i, false, text) || !unescape(call->context, text) ||
            !convert_charset(call, i, true, text))
            return false;
    }
    return true;
}

bool url_encode(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i];
        if (!convert_charset(call, i, false, &text))
            return false;
        char *start = arena_allocate(call->context->arena, 3 * text.size), *to = start;
        for (size_t at = 0; at < text.size; at++) {
            char c = text.data[at];
            if (g_ascii_isalnum(c) || (c && strchr(" .-*_", c))) {
                *to++ = (char)(c == ' ' ? '+' : c);
            } else {
                *to++ = '%';
                *to++ = "0123456789ABCDEF"[(uint8_t)c / 16];
                *to++ = "0123456789ABCDEF"[(uint8_t)c % 16];
            }
        }
        out->texts[i] = str_between(start, to);
    }
    return true;
}

/* As java.net.URL reads it, which takes only the schemes that Java can open. */
static bool find_host(Str url, Str *host)
{
    static const char *const schemes[] = {"http", "https", "ftp", "file", "mailto"};
    url = str_trim(url);
    Str scheme = before_any(url, ":");
    bool is_known = false;
    for (size_t i = 0; i < LENGTH(schemes) && !is_known; i++)
        is_known = str_is_ignoring_case(scheme, schemes[i]);
    if (!is_known || scheme.size == url.size)
        return false;
    Str rest = str_from(url, scheme.size + 1);
    Str authority = str_starts_with(rest, "//") ? before_any(str_from(rest, 2), "/?#") : STR_EMPTY;
    const char *user_end = memrchr(authority.data, '@', authority.size);
    if (user_end)
        authority = str_between(user_end + 1, str_end(authority));
    bool is_bracketed = str_starts_with(authority, "[");
    *host = before_any(authority, is_bracketed ? "]" : ":");
    if ((host->size += is_bracketed) >= authority.size)
        return host->size == authority.size;
    for (size_t i = host->size + 1; i < authority.size; i++)
        if (!is_digit(authority.data[i]))
            return false;
    return authority.data[host->size] == ':';
}

static bool host_extractor(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        if (!find_host(call->args[0]->texts[i], &out->texts[i]))
            vector_set_null(out, i);
        else if (!text_change_case(call->context->arena, &out->texts[i], false,
                                   call->context->error))
            return false;
    }
    return true;
}

static bool find_search_terms(Str url, Str *terms)
{
    Str host, rest = url;
    if (!find_host(url, &host))
        return false;
    for (Str part = before_any(rest, "?"); part.size < rest.size;) {
        rest = str_from(rest, part.size + 1);
        part = before_any(rest, "&");
        if (str_starts_with(part, "q=") || str_starts_with(part, "p=")) {
            *terms = str_from(part, 2);
            return true;
        }
    }
    return false;
}

/* Drops ASCII's punctuation, lowers its letters, and leaves single spaces between the words. */
static Str plain_words(Arena *arena, Str text)
{
    char *start = arena_allocate(arena, text.size), *to = start;
    for (const char *c = text.data; c < str_end(text); c++) {
        if ((uint8_t)*c > ' ' && !g_ascii_ispunct(*c))
            *to++ = g_ascii_tolower(*c);
        else if ((uint8_t)*c <= ' ' && to > start && to[-1] != ' ')
            *to++ = ' ';
    }
    return str_trim(str_between(start, to));
}

static bool search_query(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str *terms = &out->texts[i];
        if (!find_search_terms(call->args[0]->texts[i], terms))
            vector_set_null(out, i);
        else if (!unescape(call->context, terms))
            return false;
        *terms = plain_words(call->context->arena, *terms);
    }
    return true;
}

static bool bind_search_query(Binding *binding)
{
    binding->bound.result_name = "query";
    return true;
}

const Function url_functions[] = {
    {PIGGYBANK "util.apachelogparser.HostExtractor", "(chararray) -> chararray", host_extractor,
     FUNCTION_NEVER_FAILS, "The host of a URL in lower case, or null if the text is no URL."},
    {PIGGYBANK "util.SearchQuery", "(chararray) -> chararray", search_query, 0,
     "The parameter `q` or `p` of a URL, as words in lower case without punctuation, or null.",
     bind_search_query},
    {.summary = "URLs"},
};
