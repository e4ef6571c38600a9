/* Keeps credentials out of what is shown. */
#pragma once

#include "base/common.h"

/* Overwrites with stars the passwords and queries of URLs, and the values that are given to the
 * properties for S3's keys. */
void secrets_mask(char *text, size_t size);
