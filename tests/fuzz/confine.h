#pragma once

#include <stdbool.h>

/* From now on the engine starts no program, opens no socket, changes no file, and sees none outside
 * the working directory. Each such call fails with EACCES. It may still spill. */
bool confine(void);
