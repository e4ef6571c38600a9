/* Signs that a text file is not what the script takes it for. Like context_note(), those that take
 * a context return false to stop the run. */
#pragma once

#include "base/utf8.h"
#include "data/context.h"

MUST_USE bool note_foreign_bytes(Context *context, const Vector *texts);
MUST_USE bool note_short_line(Context *context, Str line);
/* Looks for another separator, and for a header, in the first lines of a file. */
MUST_USE bool suspect_file_start(Context *context, Str lines, char delimiter, const Type *schema);
/* Looks in whole lines for values in quotes that the delimiter has split. */
MUST_USE bool suspect_quotes(Context *context, Str lines, char delimiter, bool start_file);
/* Looks in the tuples, bags and maps of rows for text that, once printed, would be taken for their
 * punctuation. */
MUST_USE bool suspect_nested_text(Context *context, const Vector *rows, const Type *schema);
