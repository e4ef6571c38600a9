/* For formats whose decimals have a fixed precision and scale. */
#pragma once

#include "data/decimal.h"

/* Whether rescaling lost nothing, and left no more digits than `precision`. */
static inline bool decimal_fits(Arena *arena, Decimal exact, Decimal scaled, size_t precision)
{
    return decimal_compare(arena, exact, scaled) == 0 &&
           decimal_digits(arena, scaled).size <= precision;
}
