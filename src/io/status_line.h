/* The line at the foot of a terminal that is drawn over and over, on standard error. Whatever may
 * be written to the terminal while it stands goes through status_write(), which first takes it
 * away. There is one for the process, and any thread may use it. */
#pragma once

#include "base/error.h"

/* How wide the terminal on that descriptor is. */
size_t terminal_columns(int file);

/* `text` takes `columns`, fewer than the terminal has. It is not drawn by a background job, over an
 * unfinished line, or while other output is flowing. */
void status_show(Str text, size_t columns);
void status_hide(void);
/* As file_write(). */
MUST_USE bool status_write(int file, const char *name, Str bytes, Error *error);
/* To standard error, where a failure cannot be reported. */
void status_say(Str text);
