/* The rules that give the type of a combination. */
#pragma once

#include "data/type.h"

/* The type in which two values can meet, or NULL. An untyped value takes the other's type, and
 * numbers widen. Tuples, bags and maps meet part by part; where their parts differ, they are
 * widened if `convert_parts`, and otherwise keep their values and lose their inner schema. */
const Type *type_common(Arena *arena, const Type *a, const Type *b, bool convert_parts);

/* The type that AS gives a value: as declared, but where it declares no type, the value's own. */
const Type *type_declared(Arena *arena, const Type *actual, const Type *declared);

/* `prefix::name`; NULL for a field without a name. */
const char *name_prefixed(Arena *arena, const char *prefix, const char *name);
/* Whether `name` ends in `::tail`. */
bool name_has_tail(const char *name, const char *tail);
