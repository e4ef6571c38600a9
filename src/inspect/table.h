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

typedef struct {
    size_t *columns;
    size_t count;
} Widths;

/* Start with the first three members set. It lives in `arena`. */
typedef struct {
    Arena *arena;
    const Type *type;    /* of the rows */
    size_t most_columns; /* of a cell, past which its text is cut */
    LIST(TableRow) rows;
    size_t line_columns; /* unless 0: a wider cell runs over, and does not widen its column */
    Widths above;        /* of the rows that these follow, if any: the headings are printed again
                            only if a column grows */
} Table;

/* Copies the rows, as text. Numbers will stand to the right, and a null reads "null". */
void table_add(Table *table, const Vector *rows);
/* A row whose cells the caller sets. */
TableRow *table_add_row(Table *table, size_t count);
Cell table_cell(const Table *table, Str text);
/* Each line is indented by two columns, of which the first has a star for a marked row. */
Widths table_print(const Table *table, Buffer *out);
