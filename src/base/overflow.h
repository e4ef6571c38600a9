/* The last resort for what no operator can spill, such as one bag or one row larger than the memory
 * budget. Past a ceiling, large blocks are mapped from unnamed temporary files, so the system can
 * write them out and need not end the process. */
#pragma once

#include "base/error.h"

/* For the whole process. `create_file` returns a descriptor, or -1. */
void overflow_set_ceiling(size_t bytes, int (*create_file)(Error *error));

/* A zeroed block from a file, if one more of this size would pass the ceiling. Otherwise counts it
 * and returns NULL. */
void *overflow_allocate(size_t size);
/* Whether the block is from a file. Others must be aligned to HUGE_BLOCK_BYTES. */
bool overflow_owns(const void *block);
/* Unmaps a block from a file and returns true, or else stops counting it. */
bool overflow_free(void *block, size_t size);
