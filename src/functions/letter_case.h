#pragma once

#include "base/error.h"

/* Unicode's full mapping, for no particular language. The text must be padded. */
MUST_USE bool text_change_case(Arena *arena, Str *text, bool to_upper, Error *error);
