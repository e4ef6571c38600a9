/* Small JSON documents, such as schemas, as YAJL's trees. */
#pragma once

#include "base/str.h"

#include <yajl/yajl_tree.h>

/* The tree is freed with the arena. NULL if the text is not JSON, or is nested absurdly deep. */
yajl_val json_tree_parse(Arena *arena, Str text);

/* NULL unless `object` is one, and has a member of this name and type. */
static inline yajl_val json_member(yajl_val object, const char *key, yajl_type type)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, type);
}
