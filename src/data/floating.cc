#include "data/floating.h"

#include <dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

template <typename Real> static ShortestDecimal shortest(Real value)
{
    auto decimal = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore);
    return {decimal.significand, decimal.exponent};
}

ShortestDecimal double_shortest(double value) { return shortest(value); }
ShortestDecimal float_shortest(float value) { return shortest(value); }

const char *double_scan(const char *start, const char *end, double *value)
{
    return fast_float::from_chars(start, end, *value).ptr;
}
const char *float_scan(const char *start, const char *end, float *value)
{
    return fast_float::from_chars(start, end, *value).ptr;
}
