#include "inspect/dump_table.h"

#include "io/status_line.h"

#include <unistd.h>

enum { PAGE_ROWS = 1000, PAGE_BYTES = 1 << 20 };

/* Each cell ends in a tab, and each row in a line break. Visible text has neither. */
static bool encode_cells(const FormatSetup *setup, Context *context, const Vector *rows,
                         Buffer *out)
{
    Table table = {context->arena, setup->schema, SIZE_MAX};
    table_add(&table, rows);
    for (size_t i = 0; i < table.rows.count; i++) {
        for (size_t j = 0; j < table.rows.items[i].count; j++) {
            buffer_add_str(out, table.rows.items[i].cells[j].text);
            buffer_add_byte(out, '\t');
        }
        buffer_add_byte(out, '\n');
    }
    return true;
}

void dump_table_start(DumpTable *table, Node *dump)
{
    static const Storer storer = {.encode = encode_cells};
    static const Format format = {"Table", NULL, &storer};
    dump->format = &format;
    *table = (DumpTable){.page = {&table->arena, dump->type, SIZE_MAX}};
}

static bool print_page(DumpTable *table, const char *ending, Error *error)
{
    Table *page = &table->page;
    Buffer text = {0};
    page->line_columns = terminal_columns(STDOUT_FILENO);
    Widths widths = table_print(page, &text);
    buffer_add_text(&text, ending);
    bool ok = status_write(STDOUT_FILENO, "standard output", buffer_str(&text), error);
    buffer_free(&text);
    table->widths.size = table->page_bytes = 0;
    buffer_add(&table->widths, widths.columns, widths.count * sizeof *widths.columns);
    *page = (Table){&table->arena, page->type, SIZE_MAX,
                    .above = {(size_t *)table->widths.data, widths.count}};
    arena_rewind(&table->arena, (ArenaMark){0});
    return ok;
}

bool dump_table_flush(DumpTable *table, Error *error)
{
    return !table->page.rows.count || print_page(table, "", error);
}

/* Drops the text up to the next `end` and that byte itself, and returns the text. */
static Str take_until(Str *text, char end)
{
    Str taken = str_between(text->data, memchr(text->data, end, text->size));
    *text = str_from(*text, taken.size + 1);
    return taken;
}

bool dump_table_add(DumpTable *table, Str lines, Error *error)
{
    Table *page = &table->page;
    while (lines.size) {
        Str line = take_until(&lines, '\n');
        TableRow *row = table_add_row(page, str_count(line, '\t'));
        table->page_bytes += line.size;
        table->has_rows = true;
        for (size_t i = 0; i < row->count; i++)
            row->cells[i] = table_cell(page, take_until(&line, '\t'));
        if ((page->rows.count == PAGE_ROWS || table->page_bytes > PAGE_BYTES) &&
            !print_page(table, "", error))
            return false;
    }
    return true;
}

bool dump_table_end(DumpTable *table, bool is_complete, Error *error)
{
    bool ok = table->has_rows ? print_page(table, "\n", error)
                              : !is_complete || print_page(table, "  (no rows)\n\n", error);
    buffer_free(&table->widths);
    arena_free(&table->arena);
    return ok;
}
