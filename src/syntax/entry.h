/* When the lines typed into the shell so far are ready to run. */
#pragma once

#include "base/source.h"

/* `lines` ends with a line break. Text with a mistake counts as complete where more cannot mend it.
 */
bool entry_is_complete(Str lines);
