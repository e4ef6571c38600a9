/* What failed, where in the script, and what to do about it.
 *
 * Every function here returns false, so that a failing path can `return error_set(...)`. */
#pragma once

#include "base/source.h"

typedef struct {
    Span span;
    char message[2048];  /* starts in lower case, without a full stop */
    char hint[1024];     /* whole sentences; may be empty */
    bool lacks_function; /* it names a function, loader or storer that does not exist */
} Error;

PRINTF(2) bool error_set(Error *error, const char *format, ...);
PRINTF(3) bool error_at(Error *error, Span span, const char *format, ...);
/* The message, a colon and the text for errno. */
PRINTF(2) bool error_system(Error *error, const char *format, ...);

/* These add to an error that is already set. */
PRINTF(2) bool error_hint(Error *error, const char *format, ...);
PRINTF(2) bool error_prefix(Error *error, const char *format, ...);
bool error_suggest(Error *error, const Suggestion *suggestion);
/* Gives the error a place unless it has one. */
bool error_place(Error *error, Span span);

void error_report(const Error *error, const char *label, Buffer *out);
