/* The parts of PigStorage that other users of its line format need. */
#pragma once

#include "formats/format.h"

/* One byte, also spelled \t, \u0001 or \x01. */
MUST_USE bool delimiter_parse(const char *text, char *delimiter, Error *error);
/* Appends a line for each row. Refuses text that would not read back as the same fields.
 * `ends` is as for print_tuples(). */
MUST_USE bool delimited_write(Context *context, const Vector *rows, const Type *schema,
                              char delimiter, Buffer *out, size_t *ends);
