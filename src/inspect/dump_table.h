/* DUMP as a table on a terminal, in bounded memory.
 *
 * Threads turn their rows into lines of visible cells, which arrive here in order. They are printed
 * a page at a time. Columns only ever widen, and the headings are repeated when they do. No value
 * is cut.
 *
 * Order: start, add and flush (one thread at a time), end. */
#pragma once

#include "inspect/table.h"
#include "plan/node.h"

typedef struct {
    Arena arena; /* of the page */
    Table page;
    size_t page_bytes;
    Buffer widths; /* of the page before */
    bool has_rows;
} DumpTable;

/* Makes `dump`, a node of a run's plan, write the lines that dump_table_add() takes. */
void dump_table_start(DumpTable *table, Node *dump);
MUST_USE bool dump_table_add(DumpTable *table, Str lines, Error *error);
/* Prints the rows that are waiting for their page to fill. */
MUST_USE bool dump_table_flush(DumpTable *table, Error *error);
/* Prints the rest, and frees the table. `is_complete` is false after a failure. */
MUST_USE bool dump_table_end(DumpTable *table, bool is_complete, Error *error);
