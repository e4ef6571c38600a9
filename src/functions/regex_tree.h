/* Java's regular expressions as trees, in which all flags have been applied. Private to regex*.c.
 */
#pragma once

#include "base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define UNBOUNDED UINT32_MAX
#define ALL_ASCII (~(UInt128)0)

typedef struct {
    UInt128 ascii;    /* bit c tells whether character c is a member */
    const char *text; /* for PCRE2 in UTF mode */
    bool is_listed;   /* `text` is the inside of a class; otherwise it matches one character */
} CharacterSet;

typedef enum {
    REGEX_SET,
    REGEX_SEQUENCE,
    REGEX_CHOICE,
    REGEX_REPEAT,
    REGEX_CAPTURE,
    REGEX_GROUP,  /* atomic, or a look ahead */
    REGEX_BEHIND, /* a look behind */
    REGEX_ANCHOR,
    REGEX_VERBATIM, /* of unknown length, such as a back-reference */
} RegexKind;

typedef struct RegexNode RegexNode;
typedef LIST(RegexNode *) RegexNodes;

struct RegexNode {
    RegexKind kind;
    RegexNodes children;
    CharacterSet set;
    Str literal;          /* the only member of the set, if it is known to have just one */
    uint32_t least, most; /* of a repeat */
    uint32_t group;       /* of a capture, from 1 */
    bool is_end;          /* of an anchor that, in a text without line breaks, stands for its end */
    /* For PCRE2: what opens a group or follows a repeat, or all of an anchor. Here `%L` stands for
     * a line terminator and `%B` for a word boundary, which depend on whether the text is ASCII. */
    const char *text;
};

typedef struct {
    RegexNode *root;
    LIST(Str) group_names; /* of group 1 and on; empty for none */
    bool tests_last_end;   /* with \G */
} RegexTree;

typedef enum {
    FLAG_IGNORE_CASE = 1,
    FLAG_UNIX_LINES = 2,
    FLAG_MULTILINE = 4,
    FLAG_DOT_ALL = 8,
    FLAG_UNICODE_CASE = 16,
    FLAG_COMMENTS = 32,
    FLAG_UNICODE_CLASSES = 64,
} RegexFlag;

/* regex_parse.c. Fails for what Java refuses. */
MUST_USE bool regex_parse(Arena *arena, Str pattern, RegexTree *tree, Error *error);
/* 0 if no group has that name. */
uint32_t tree_group_named(const RegexTree *tree, Str name);

/* regex_sets.c. `flags` say how to treat case. */
CharacterSet set_of_range(Arena *arena, uint32_t first, uint32_t last, unsigned flags);
/* For the letter of `\d`, `\W` and the like. */
bool set_of_shorthand(Arena *arena, uint32_t letter, unsigned flags, CharacterSet *set);
/* For the name in `\p{name}`. */
bool set_of_property(Arena *arena, Str name, unsigned flags, CharacterSet *set);
CharacterSet set_of_dot(unsigned flags);
/* A zeroed set stands for no operand. */
CharacterSet set_union(Arena *arena, CharacterSet a, CharacterSet b);
CharacterSet set_intersection(Arena *arena, CharacterSet a, CharacterSet b);
CharacterSet set_complement(Arena *arena, CharacterSet set);
/* What matches one member, for PCRE2 in UTF mode. */
const char *set_pattern(Arena *arena, CharacterSet set);

/* regex_print.c */
bool node_has_captures(const RegexNode *node);
/* In PCRE2's syntax; NULL for what cannot be said in it. */
const char *regex_print(Arena *arena, const RegexNode *root, bool for_ascii, Error *error);
