/* Prints a column of numbers, many rows at a time: most numbers in real files have at most eight
 * digits, or eight decimals. The rest are left to number_print.h. */
#pragma once

#include "data/vector.h"

/* For ints, longs or doubles. Writes the numbers of the rows that it did not print, among them the
 * nulls, and returns how many there are. */
size_t print_short_numbers(Arena *arena, const Vector *numbers, Str *texts, uint32_t *unprinted);
