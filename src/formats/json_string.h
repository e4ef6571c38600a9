/* JSON's quoted strings. */
#pragma once

#include "base/buffer.h"

/* `quoted` must be padded. The result is a view of it unless it has escapes. False if it is not one
 * whole string. Half a surrogate pair becomes U+FFFD. */
MUST_USE bool json_read_string(Arena *arena, Str quoted, Str *text);
void json_write_string(Str text, Buffer *out);
