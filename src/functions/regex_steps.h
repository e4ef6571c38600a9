/* A shortcut for patterns that seldom backtrack, such as those that take log lines apart.
 *
 * The pattern becomes a list of steps, and each step runs over many rows before the next, 32 bytes
 * at a time. Only the path that a backtracking matcher tries first is followed, so a match is the
 * very match that Java finds. A row that fails where another path might succeed is left in doubt,
 * for PCRE2, and so is any row with a line break or a character beyond ASCII. */
#pragma once

#include "functions/regex.h"
#include "functions/regex_tree.h"

typedef struct Steps Steps;

enum { STEPS_MOST_ROWS = 128, IN_DOUBT = 2 };

/* NULL if the pattern is not of that kind. */
const Steps *steps_compile(Arena *arena, const RegexTree *tree, RegexMode mode);
/* As regex_match_rows(), but a row's `matched` may also be IN_DOUBT. */
void steps_match(const Steps *steps, const Str *texts, size_t count, Matches out);
