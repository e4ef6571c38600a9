/* Text that is safe to show: data must not drive the terminal or break a line. */
#pragma once

#include "base/buffer.h"

/* Appends `text` with control characters and bytes that are not UTF-8 as escapes, such as \t and
 * \xff. Past `most_columns` it is cut, and ends in "...". Returns the columns that it takes. */
size_t add_visible(Buffer *out, Str text, size_t most_columns);
/* How many bytes of `text` go on a line of that width: all, or up to a space if there is one. */
size_t visible_fold(Str text, size_t most_columns);
const char *visible_text(Arena *arena, const char *text);
/* Visible text as it may stand in an element or a quoted attribute of HTML or XML. */
const char *markup_text(Arena *arena, Str text);
