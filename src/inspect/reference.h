/* The function reference, as Markdown, from the tables that the binder reads. */
#pragma once

#include "base/error.h"

/* Fails if a signature cannot be read. */
MUST_USE bool reference_print(Arena *arena, Buffer *out, Error *error);
