/* Folders of things that are slow to make, such as compiled code, found again by their content.
 *
 * They lie in $XDG_CACHE_HOME/trotter or ~/.cache/trotter, or for a user who has no home to write
 * in, in the temporary folder. Only the user may enter, since what is there gets run. */
#pragma once

#include "base/error.h"

/* Writes an entry's files into `folder`, which is then renamed. */
typedef bool CacheFill(void *state, const char *folder, Error *error);

/* The folder for `key`, which must hold all that the files depend on. `fill` is called unless it
 * is there already; it appears whole or not at all. NULL on failure. */
const char *cache_entry(Arena *arena, Str key, CacheFill *fill, void *state, Error *error);
/* A local file with the contents and the name of the one at a resolved path, for programs that know
 * no other kind. A local path stands for itself. NULL on failure. */
const char *cache_local_copy(Arena *arena, const char *path, Error *error);
/* For a CacheFill. */
MUST_USE bool cache_write(const char *folder, const char *name, Str contents, Error *error);
