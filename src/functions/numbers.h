/* For the tables of the functions on numbers, many of which piggybank has too. */
#pragma once

#include "functions/function.h"

#define PIGGYBANK_MATH PIGGYBANK "math."

/* Two rows: the built-in function, and piggybank's of the same name. */
#define BUILTIN_AND_PIGGYBANK(name, ...)                                                           \
    {name, __VA_ARGS__}, { PIGGYBANK_MATH name, __VA_ARGS__ }
