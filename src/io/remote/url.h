/* URLs as users write them, and as they are sent.
 *
 * What may be secret in one (`key:secret@`, or a web address's query) is taken out as it is
 * resolved, and kept here. So nothing else holds a path that would be unsafe to show. */
#pragma once

#include "base/str.h"

/* Whether a path as the user wrote it starts with a scheme other than `file:`. */
bool url_has_scheme(const char *path);
bool url_is_web(const char *url);
/* With the usual name of its scheme, with an authority if one is implied, and without secrets. */
const char *url_resolve(Arena *arena, const char *url);
/* What was taken out: for a resolved web address, all of it as it was written; for the root of
 * another store, what stood before the `@`. NULL if nothing was. */
const char *url_secret(const char *name);

/* Percent-encodes all but letters, digits, `-._~` and the characters in `kept`. */
const char *url_escape(Arena *arena, const char *text, const char *kept);
/* Text that is not validly encoded stays as it is. */
const char *url_unescape(Arena *arena, Str text);
