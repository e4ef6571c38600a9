/* The parts of the CSV formats: Csv, CSVExcelStorage and CSVLoader. A setup's `data` is CsvOptions.
 */
#pragma once

#include "formats/csv_index.h"
#include "formats/format.h"

typedef struct {
    CsvDialect dialect;
    const char *encoding;  /* may be NULL */
    bool finds_delimiter;  /* in the header of each file */
    bool by_name;          /* Csv(): there is a header, and an empty field is null unless quoted */
    bool has_header;       /* a first record to skip, or one to write */
    bool drops_empty_last; /* CSVLoader gives no field for it */
    bool ends_with_crlf;
    const char *title; /* the first line that was skipped on a guess, or NULL */
} CsvOptions;

/* Where one file has the fields of the schema. */
typedef struct {
    char delimiter;
    size_t width;      /* of its header */
    uint32_t *columns; /* by field */
    bool is_spaced;    /* the header has a space after each delimiter, so rows lose theirs */
    size_t header_end; /* in bytes of its text */
} CsvLayout;

/* Sets the schema to the untyped fields that the first header names, and the options' title. */
MUST_USE bool csv_guess_schema(FormatSetup *setup);
/* Finds the line that names every field of the schema. A file of blank lines needs none. */
MUST_USE bool csv_find_layout(Arena *arena, const InputFile *file, const CsvOptions *options,
                              const Type *schema, CsvLayout *layout, Error *error);

void *csv_open(const FormatSetup *setup, const InputFiles *files, Arena *arena,
               size_t *piece_count);
bool csv_claim(void *state, Context *context, bool *claimed);
bool csv_next(void *state, Context *context, size_t *row_count);
Vector *csv_column(void *state, Context *context, size_t field, const uint32_t *rows, size_t count);
Vector *csv_rows(void *state, Context *context, const uint32_t *rows, size_t count);

bool csv_encode(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out);
void csv_write_header(const FormatSetup *setup, Buffer *out);
