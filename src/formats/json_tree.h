/* Prints the trees of base/json.h. */
#pragma once

#include "base/json.h"

/* The tree as compact JSON. */
const char *json_tree_text(Arena *arena, yajl_val tree);
