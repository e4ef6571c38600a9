/* Finds the structure of JSON lines without looking at their values.
 *
 * The tokens are the line ends, and the brackets, commas and colons outside strings. Keys and
 * scalars are the gaps between tokens. A value is named by the number of the token before it. */
#pragma once

#include "base/str.h"

typedef uint32_t JsonAt;

enum { JSON_NONE = 0, JSON_FIRST_LINE = 1, JSON_MOST_DEPTH = 500 };

typedef struct {
    const char *text;
    uint32_t *ends;  /* the offset after each token */
    JsonAt *closers; /* for each opening bracket that json_check() has seen */
    JsonAt last;     /* the end of the last line */
    size_t capacity;
    bool has_carriage_return, is_ascii;
} JsonIndex;

/* `text` must be padded, and end with LF unless it is empty. A zeroed index is ready for use.
 * `level` is at most simd_best_level(). */
void json_index_build(JsonIndex *index, Str text, int level);
void json_index_free(JsonIndex *index);

/* Checks that the brackets, commas and colons of a value are in order, and returns the token after
 * it, or JSON_NONE. Only values that have been checked may be walked. */
JsonAt json_check(JsonIndex *index, JsonAt value, int depth);

static inline char json_token(const JsonIndex *index, JsonAt at)
{
    return index->text[index->ends[at] - 1];
}

/* The text between a token and the next. */
static inline Str json_gap(const JsonIndex *index, JsonAt at)
{
    return (Str){index->text + index->ends[at], index->ends[at + 1] - index->ends[at] - 1};
}

static inline bool json_gap_is_blank(const JsonIndex *index, JsonAt at)
{
    Str gap = json_gap(index, at);
    return !gap.size || (gap.size == 1 ? (uint8_t)*gap.data <= ' ' : !str_trim(gap).size);
}

static inline bool json_is_object(const JsonIndex *index, JsonAt value)
{
    return json_token(index, value + 1) == '{';
}

/* Whether it is an object or an array. */
static inline bool json_is_nested(const JsonIndex *index, JsonAt value)
{
    return (json_token(index, value + 1) | ('{' ^ '[')) == '{';
}

static inline JsonAt json_after(const JsonIndex *index, JsonAt value)
{
    return (json_is_nested(index, value) ? index->closers[value + 1] : value) + 1;
}

/* Without the spaces around it. */
static inline Str json_text(const JsonIndex *index, JsonAt value)
{
    const char *start = index->text + index->ends[value],
               *end = index->text + index->ends[json_after(index, value)] - 1;
    while (start < end && (uint8_t)*start <= ' ')
        start++;
    while (start < end && (uint8_t)end[-1] <= ' ')
        end--;
    return str_between(start, end);
}

/* These walk the values in an object or an array, and give JSON_NONE at its end. The key of a value
 * in an object is the gap after the token `item - 1`. */
static inline JsonAt json_first(const JsonIndex *index, JsonAt value)
{
    if (index->closers[value + 1] == value + 2 && json_gap_is_blank(index, value + 1))
        return JSON_NONE;
    return value + 1 + json_is_object(index, value);
}

static inline JsonAt json_next(const JsonIndex *index, JsonAt item)
{
    JsonAt after = json_after(index, item);
    return json_token(index, after) == ',' ? after + (json_token(index, item) == ':') : JSON_NONE;
}

#define JSON_FOR_EACH(item, index, value)                                                          \
    for (JsonAt item = json_first(index, value); item; (item) = json_next(index, item))
