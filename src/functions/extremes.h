/* MIN and MAX. */
#pragma once

#include "functions/function.h"

/* MIN of one KIND_BYTES argument, by which the engine picks one spelling of a key. */
extern const BoundFunction least_bytes;
