/* Finds the fields of CSV text, and takes their quotes off. */
#pragma once

#include "formats/field_index.h"

typedef struct {
    char delimiter;
    bool is_multiline; /* a quoted field may hold line breaks */
    /* As in Piggybank, a quote opens wherever it stands. Otherwise only at the start of a field. */
    bool quotes_anywhere;
} CsvDialect;

/* A zeroed index is ready for use; field_index_free() releases it. */
typedef struct {
    FieldIndex fields;    /* a record counts as a line */
    const char *unclosed; /* the first quote that is surely never closed, or NULL */
    const char *open;     /* after csv_index_slowly(), one that the text ends in, or NULL */
} CsvIndex;

/* `text` is as for field_index_build(). Returns the size of the records that end in it. */
size_t csv_index_build(CsvIndex *index, Str text, CsvDialect dialect);
/* The same a byte at a time, which any text allows. */
void csv_index_slowly(CsvIndex *index, Str text, CsvDialect dialect);

/* Field `n` of the index, with its quotes. */
static inline Str csv_raw_field(const char *text, const uint32_t *starts, size_t n)
{
    Str field = {text + starts[n], starts[n + 1] - starts[n] - 1};
    field.size -= field.size && field.data[field.size - 1] == '\r';
    return field;
}

/* The value of a raw field. Sets `*is_malformed` if it has quotes that neither enclose it nor
 * plainly belong to it. */
Str csv_unquote(Arena *arena, Str field, CsvDialect dialect, bool *is_malformed);
/* Whether a record holds only delimiters and white space. */
bool csv_is_blank(const CsvIndex *index, const char *text, size_t record, char delimiter);
