/* Finds every delimiter and line end in a piece of text, with the widest vectors that the processor
 * has. A field is then found by arithmetic, and no other is looked at. */
#pragma once

#include "base/str.h"

typedef struct {
    /* Field n of the piece, counting through all lines, is the text from starts[n] up to the byte
     * before starts[n + 1]. Line i has the fields from firsts[i] up to firsts[i + 1]. */
    uint32_t *starts, *firsts;
    size_t line_count;
    size_t capacity;
    bool has_carriage_return, is_ascii;
    /* Of quoted text. A stray quote neither encloses a whole field nor is doubled inside one. */
    bool has_stray_quote, has_doubled_quote, has_quoted_break;
} FieldIndex;

/* `text` must be padded, and end with LF unless it is empty. A zeroed index is ready for use. */
void field_index_build(FieldIndex *index, Str text, char delimiter);
/* The same outside quotes, where each quote opens or closes. There a lone CR ends a line too, and
 * that of CRLF stays in the last field. What follows the last line's end is left out. */
void field_index_build_quoted(FieldIndex *index, Str text, char delimiter, int level);
/* Makes room for text of that size, and starts the first line. */
void field_index_reserve(FieldIndex *index, size_t size);
/* The number of fields in each line, or 0 if they differ. */
size_t field_index_even_width(const FieldIndex *index);
/* Makes all the text one line of one field. */
static inline void field_index_join(FieldIndex *index)
{
    if (!index->line_count)
        return;
    index->starts[1] = index->starts[index->firsts[index->line_count]];
    index->firsts[1] = 1;
    index->line_count = 1;
}
void field_index_free(FieldIndex *index);

/* For tests: the same with the vectors of one level, from 0 up to field_index_best_level(). */
void field_index_build_at(FieldIndex *index, Str text, char delimiter, int level);
int field_index_best_level(void);
