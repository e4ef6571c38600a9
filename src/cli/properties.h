/* Java's .properties files, as -P takes them. */
#pragma once

#include "base/error.h"
#include "data/settings.h"

MUST_USE bool properties_load(Arena *arena, Settings *settings, const char *path, Error *error);
