/* Rows as an aligned table with headings, for people to read. */
#pragma once

#include "data/vector.h"

typedef struct {
    Str text; /* as it is shown */
    size_t columns;
} Cell;

typedef struct {
    Cell *cells;
    size_t count; /* rows without a schema differ in it */
    bool is_marked;
} TableRow;

/* Start with the first three members set. It lives in `arena`. */
typedef struct {
    Arena *arena;
    const Type *type;    /* of the rows */
    size_t most_columns; /* of a cell, past which its text is cut */
    LIST(TableRow) rows;
} Table;

/* Copies the rows, as text. Numbers will stand to the right, and a null reads "null". */
void table_add(Table *table, const Vector *rows);
/* Each line is indented by two columns, of which the first has a star for a marked row. */
void table_print(const Table *table, Buffer *out);
