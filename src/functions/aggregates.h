#pragma once

#include "functions/function.h"

/* With no argument it counts all tuples. Its result is a long, or a boolean for whether that is 0.
 */
extern const Aggregate counting;
