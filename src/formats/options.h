/* The strings in USING f(...), as the text formats read them. */
#pragma once

#include "formats/format.h"

/* `otherwise` if the script gave fewer. */
static inline const char *option_at(const FormatSetup *setup, size_t index, const char *otherwise)
{
    return index < setup->option_count ? setup->options[index] : otherwise;
}

/* Fails, showing `usage`, unless there are from `least` to `most`. */
MUST_USE bool options_count(const FormatSetup *setup, size_t least, size_t most, const char *usage);
/* Which of `words`, a list that ends with NULL, an option is, ignoring case. The first if it is not
 * given. */
MUST_USE bool option_word(const FormatSetup *setup, size_t index, const char *const *words,
                          size_t *chosen);

typedef struct {
    const char *name; /* with its dash; NULL ends a list */
    enum { FLAG_ALONE, FLAG_WITH_VALUE, FLAG_WITH_TRUTH /* true, false or nothing */ } takes;
    const char **value; /* is set to the value or the name, unless the flag is absent or false */
} Flag;

/* Reads an option such as '-schema -encoding latin1'. */
MUST_USE bool option_flags(const FormatSetup *setup, size_t index, const char *format,
                           const Flag *flags);
