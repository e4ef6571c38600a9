/* Makes one output of what the tasks of a STORE wrote. Each attempt writes a folder under a name of
 * its own, and only those that the cluster has reported are taken. */
#pragma once

#include "plan/node.h"

/* The hidden folder beside the target, for those. */
const char *staging_folder(Arena *arena, const Node *store);
/* Numbers the parts in the order of the folders. Of other files, the first of each name is kept. */
MUST_USE bool publish_parts(const Node *store, const char *staging, const InputFiles *folders,
                            Error *error);
