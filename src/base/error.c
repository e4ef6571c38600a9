#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#define FORMAT_INTO(array, format)                                                                 \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(array, sizeof(array), format, arguments);                                        \
        va_end(arguments);                                                                         \
    } while (0)

static bool start(Error *error, Span span)
{
    error->span = span;
    error->hint[0] = 0;
    error->lacks_function = false;
    return false;
}

/* Appends as much as fits. */
static void append(Error *error, const char *text)
{
    strncat(error->message, text, sizeof error->message - 1 - strlen(error->message));
}

bool error_set(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->message, format);
    return start(error, (Span){0});
}

bool error_at(Error *error, Span span, const char *format, ...)
{
    FORMAT_INTO(error->message, format);
    return start(error, span);
}

bool error_system(Error *error, const char *format, ...)
{
    const char *cause = strerror(errno);
    FORMAT_INTO(error->message, format);
    append(error, ": ");
    append(error, cause);
    return start(error, (Span){0});
}

bool error_hint(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->hint, format);
    return false;
}

bool error_prefix(Error *error, const char *format, ...)
{
    char rest[sizeof error->message];
    memcpy(rest, error->message, sizeof rest);
    FORMAT_INTO(error->message, format);
    append(error, rest);
    return false;
}

bool error_suggest(Error *error, const Suggestion *suggestion)
{
    return suggestion->nearest && error_hint(error, "Did you mean %s?", suggestion->nearest);
}

bool error_place(Error *error, Span span)
{
    if (!error->span.source)
        error->span = span;
    return false;
}

void error_report(const Error *error, const char *label, Buffer *out)
{
    span_report(error->span, label, error->message, out);
    if (error->hint[0])
        buffer_printf(out, "hint: %s\n", error->hint);
}
