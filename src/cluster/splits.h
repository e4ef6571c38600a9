/* Shares files out among tasks. */
#pragma once

#include "plan/node.h"

typedef LIST(InputFiles) Splits;

/* In order, and at least one. Small files go together. Large ones are cut into ranges if they are
 * for a LOAD that can read those; `load` may be NULL. */
Splits splits_of(Arena *arena, const InputFiles *files, const Node *load, uint64_t split_bytes);
uint64_t files_bytes(const InputFiles *files);
