/* The `group` field of NODE_GROUP and NODE_AGGREGATE. */
#pragma once

#include "exec/operator.h"

/* Whether it can be read back from the encoded key. If not, its parts must be kept as well. */
bool group_key_is_reversible(const Node *node);
/* The field from the encoded keys, as far as it is demanded. */
Vector *group_key_decode(Arena *arena, const Node *node, const Key *keys, size_t count);
/* The field from the tuple of its parts. */
Vector *group_key_of_parts(const Node *node, Vector *parts);
