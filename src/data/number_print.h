/* Numbers to text, as Java prints them. Each function returns the end of what it wrote, and needs
 * room for NUMBER_TEXT_BYTES. */
#pragma once

#include "base/common.h"

enum { NUMBER_TEXT_BYTES = 64 };

char *print_unsigned(char *to, uint64_t value);
char *print_long(char *to, int64_t value);
/* With zeros in front, to at least `width` digits. */
char *print_padded(char *to, uint64_t value, size_t width);
char *print_double(char *to, double value);
char *print_float(char *to, float value);
