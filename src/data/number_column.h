/* Reads a column of short unsigned numbers, eight rows at a time: most numbers in real files are
 * of at most eight characters. The rest are left to number_parse.h. */
#pragma once

#include "data/vector.h"

/* `out` is of ints, longs, floats or doubles. Writes the numbers of the rows that it could not
 * read, and returns how many there are. Empty text is not among them, and gives null. */
size_t parse_short_numbers(const Str *texts, Vector *out, uint32_t *unread);
