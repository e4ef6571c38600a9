/* The two hard conversions of floating point, from fast_float and Dragonbox. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* digits * 10^exponent, with the fewest digits that identify the value. */
typedef struct {
    uint64_t digits;
    int exponent;
} ShortestDecimal;

/* The value must be finite and not zero. Its sign is ignored. */
ShortestDecimal double_shortest(double value);
ShortestDecimal float_shortest(float value);

/* Read a plain decimal number, correctly rounded, and return where it ends. */
const char *double_scan(const char *start, const char *end, double *value);
const char *float_scan(const char *start, const char *end, float *value);

#ifdef __cplusplus
}
#endif
