#include "inspect/table.h"

#include "data/nested.h"
#include "data/print.h"
#include "inspect/visible.h"

Cell table_cell(const Table *table, Str text)
{
    Buffer shown = {0};
    size_t columns = add_visible(&shown, text, table->most_columns);
    return (Cell){buffer_finish(&shown, table->arena), columns};
}

TableRow *table_add_row(Table *table, size_t count)
{
    LIST_ADD(table->arena, table->rows, (TableRow){NEW_ARRAY(table->arena, Cell, count), count});
    return &table->rows.items[table->rows.count - 1];
}

void table_add(Table *table, const Vector *rows)
{
    size_t first = table->rows.count, width = 0;
    for (size_t i = 0; i < rows->count; i++) {
        size_t count = rows->kind == KIND_OPEN_TUPLE ? rows->ranges[i].size : rows->child_count;
        table_add_row(table, count);
        width = MAX(width, count);
    }
    Arena scratch = {0};
    for (size_t field = 0; field < width; field++) {
        const Vector *texts = vector_text(&scratch, vector_field(&scratch, rows, field));
        for (size_t i = 0; i < rows->count; i++)
            if (field < table->rows.items[first + i].count)
                table->rows.items[first + i].cells[field] =
                    table_cell(table, texts->valid[i] ? texts->texts[i] : str_of("null"));
        arena_rewind(&scratch, (ArenaMark){0});
    }
    arena_free(&scratch);
}

static void add_repeated(Buffer *out, char byte, size_t count)
{
    memset(buffer_reserve(out, count), byte, count);
    out->size += count;
}

static void print_row(const Table *table, const TableRow *row, const size_t *widths, Buffer *out)
{
    buffer_add_text(out, row->is_marked ? "* " : "  ");
    for (size_t i = 0; i < row->count; i++) {
        bool is_number =
            i < table->type->field_count && kind_is_number(table->type->fields[i].type->kind);
        size_t spare = widths[i] - MIN(widths[i], row->cells[i].columns);
        add_repeated(out, ' ', is_number ? spare : 0);
        buffer_add_str(out, row->cells[i].text);
        if (i + 1 < row->count) {
            add_repeated(out, ' ', is_number ? 0 : spare);
            buffer_add_text(out, " | ");
        }
    }
    buffer_add_byte(out, '\n');
}

/* The last column's rule ends with the line, unless its heading does not. */
static void print_headings(const Table *table, const TableRow *headings, const size_t *widths,
                           Buffer *out)
{
    print_row(table, headings, widths, out);
    size_t start = out->size;
    for (size_t i = 0; i < headings->count; i++) {
        buffer_add_text(out, i ? "-+-" : "  ");
        size_t used = out->size - start, width = widths[i];
        if (i + 1 == headings->count && used + headings->cells[i].columns <= table->line_columns)
            width = MIN(width, table->line_columns - used);
        add_repeated(out, '-', width);
    }
    buffer_add_byte(out, '\n');
}

Widths table_print(const Table *table, Buffer *out)
{
    Arena *arena = table->arena;
    const Type *type = table->type;
    Widths above = table->above;
    TableRow headings = {.count = MAX(type->field_count, above.count)};
    for (size_t i = 0; i < table->rows.count; i++)
        headings.count = MAX(headings.count, table->rows.items[i].count);
    headings.cells = NEW_ARRAY(arena, Cell, headings.count);
    size_t *widths = NEW_ARRAY(arena, size_t, headings.count);
    for (size_t i = 0; i < headings.count; i++) {
        const char *name = i < type->field_count ? type->fields[i].name : NULL;
        headings.cells[i] = table_cell(table, str_of(name ? name : arena_printf(arena, "$%zu", i)));
        widths[i] = i < above.count ? above.columns[i] : headings.cells[i].columns;
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        for (size_t j = 0; j < table->rows.items[i].count; j++) {
            size_t columns = table->rows.items[i].cells[j].columns;
            if (!table->line_columns || columns < table->line_columns)
                widths[j] = MAX(widths[j], columns);
        }
    }
    bool has_grown = headings.count > above.count;
    for (size_t i = 0; i < above.count; i++)
        has_grown |= widths[i] > above.columns[i];
    if (has_grown) {
        buffer_add_text(out, above.count ? "\n" : "");
        print_headings(table, &headings, widths, out);
    }
    for (size_t i = 0; i < table->rows.count && headings.count; i++)
        print_row(table, &table->rows.items[i], widths, out);
    return (Widths){widths, headings.count};
}
