/* DESCRIBE. */
#pragma once

#include "data/type.h"

void describe_relation(const char *name, const Type *row, Buffer *out);
