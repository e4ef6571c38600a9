/* The parts of ICU that text beyond ASCII needs. The library is opened on first use. */
#pragma once

#include "base/library.h"

#include <unicode/ucasemap.h>
#include <unicode/uchar.h>

// clang-format off
#define UNICODE_FUNCTIONS(X) \
    X(u_charFromName) X(u_getPropertyValueEnum) X(u_tolower) X(u_toupper) X(ublock_getCode) \
    X(ucasemap_open) X(ucasemap_utf8ToLower) X(ucasemap_utf8ToUpper)
// clang-format on

typedef struct {
    UNICODE_FUNCTIONS(LIBRARY_POINTER)
    UCaseMap *case_map; /* for no particular language */
} Unicode;

/* NULL if ICU is not installed. Any thread may call this. */
const Unicode *unicode_open(Error *error);
