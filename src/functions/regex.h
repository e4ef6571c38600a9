/* Java's regular expressions, translated for PCRE2.
 *
 * Texts must be padded. A byte that is not valid UTF-8 matches as U+FFFD does, and groups are
 * always views of the text as it was given. */
#pragma once

#include "data/context.h"

typedef struct Regex Regex;

typedef enum {
    REGEX_SEARCH, /* anywhere in the text */
    REGEX_WHOLE,  /* from its start to its end */
} RegexMode;

/* The result lives as long as the arena, and all threads may share it. NULL on failure. */
const Regex *regex_compile(Arena *arena, Str pattern, RegexMode mode, Error *error);
/* For patterns that come with the data: from a cache that this thread keeps, and good until the
 * next call. NULL, with the context's error set, if the pattern is malformed. */
const Regex *regex_cached(Context *context, Str pattern, RegexMode mode);

/* Not counting group 0, which is the whole match. */
size_t regex_group_count(const Regex *regex);
/* The one text that the pattern matches, if it is that plain; otherwise empty. */
Str regex_literal(const Regex *regex);
/* 0 if no group has that name. */
size_t regex_group_named(const Regex *regex, Str name);

/* Finds the first match in each text. `matched` receives 1 or 0. Unless `groups` is NULL, row i's
 * groups from `first_group` on go to groups[i * group_count...]; where the row or a group did not
 * match, `data` is NULL. Fails if matching takes too many steps. */
typedef struct {
    uint8_t *matched;
    Str *groups;
    size_t first_group, group_count;
} Matches;

MUST_USE bool regex_match_rows(Context *context, const Regex *regex, const Str *texts, size_t count,
                               Matches out);

/* Walks all matches in one text. Each thread has one matcher, which lasts for the run. */
typedef struct Matcher Matcher;
typedef enum { MATCH_FAILED = -1, MATCH_NONE, MATCH_FOUND } MatchResult;

Matcher *matcher_of(Context *context);
void matcher_start(Matcher *matcher, const Regex *regex, Str text);
MatchResult matcher_next(Matcher *matcher);
/* Of the last match; `data` is NULL if the group took no part in it. */
Str matcher_group(const Matcher *matcher, size_t group);
