/* The format strings of java.util.Formatter, in the root locale. */
#pragma once

#include "data/vector.h"
#include "functions/date_pattern.h"

typedef enum {
    FORMAT_LEFT = 1, /* in the order of "-#+ 0,(<" */
    FORMAT_ALTERNATE = 2,
    FORMAT_PLUS = 4,
    FORMAT_SPACE = 8,
    FORMAT_ZEROS = 16,
    FORMAT_GROUPS = 32,
    FORMAT_PARENTHESES = 64,
    FORMAT_SAME_ARGUMENT = 128,
} FormatFlag;

typedef struct {
    Str before;      /* plain text */
    Str spelling;    /* for messages */
    char conversion; /* in lower case; 0 for the text after the last directive */
    bool upper;
    unsigned flags;
    size_t argument; /* from 1; 0 for none */
    size_t width;
    int precision;           /* or -1 */
    const DatePattern *time; /* for %t: NULL for a count since 1970 */
    char time_letter;
} Directive;

static inline void format_insert(Buffer *out, size_t at, char filler, size_t count)
{
    buffer_reserve(out, count);
    memmove(out->data + at + count, out->data + at, out->size - at);
    memset(out->data + at, filler, count);
    out->size += count;
}

/* These write a number for %d, %o and %x, and for %a, %e, %f and %g, with zeros but no spaces to
 * fill the width. False if the value is of another type. */
bool format_whole(Arena *arena, const Directive *directive, const Value *value, Buffer *out);
bool format_real(Arena *arena, const Directive *directive, const Value *value, Buffer *out);
