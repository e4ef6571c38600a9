#include "formats/parquet/column.h"

#include "base/simd.h"
#include "formats/parquet/plain.h"

enum { STEP = 2048 /* entries that are worked on at a time */ };

static const char too_many[] = "its lists hold more than the limit of 134 million values at a time";

void column_start(ColumnReader *column, PageSource source, const ParquetLeaf *leaf,
                  ParquetChunk chunk, uint64_t row_count)
{
    pages_start(&column->pages, source, leaf, chunk);
    column->page.entry_count = column->row = 0;
    column->row_count = row_count;
}

void column_free(ColumnReader *column)
{
    pages_free(&column->pages);
    buffer_free(&column->page_repetitions);
    buffer_free(&column->repetitions);
    buffer_free(&column->definitions);
    buffer_free(&column->values);
}

/* ---- Values ---- */

static ALWAYS_INLINE void look_up(char *restrict to, const char *dictionary,
                                  const uint32_t *numbers, size_t count, size_t width)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * width, dictionary + numbers[i] * width, width);
}

static const char *read_from_dictionary(ColumnReader *column, char *to, size_t count, size_t width)
{
    uint32_t numbers[STEP];
    Str dictionary = buffer_str(&column->pages.dictionary);
    if (runs_read(&column->page.numbers, numbers, count) * width >= dictionary.size)
        return "a value is not in the dictionary";
    switch (width) {
    case 4: look_up(to, dictionary.data, numbers, count, 4); break;
    case 8: look_up(to, dictionary.data, numbers, count, 8); break;
    default: look_up(to, dictionary.data, numbers, count, 16);
    }
    return column->page.numbers.cursor.problem;
}

static bool read_values(ColumnReader *column, Context *context, size_t count)
{
    const Pages *pages = &column->pages;
    Page *page = &column->page;
    size_t width = kind_width(pages->leaf->kind);
    char *to = buffer_reserve(&column->values, count * width);
    column->values.size += count * width;
    if (page->uses_dictionary)
        return pages_check(pages, context, read_from_dictionary(column, to, count, width));
    if (pages->leaf->kind != KIND_BOOLEAN)
        return pages_read_plain(pages, context, context->arena, &page->values, to, count);
    uint32_t most = runs_read_bytes(&page->numbers, (uint8_t *)to, count);
    return pages_check(pages, context,
                       most > 1 ? "a boolean is neither 0 nor 1" : page->numbers.cursor.problem);
}

static void skip_values(ColumnReader *column, size_t count)
{
    Page *page = &column->page;
    if (page->uses_dictionary || column->pages.leaf->kind == KIND_BOOLEAN)
        runs_skip(&page->numbers, count);
    else
        plain_skip(column->pages.leaf, &page->values, count);
}

/* ---- Levels ---- */

static const char *read_levels(Runs *runs, size_t count, unsigned most, Buffer *out)
{
    uint32_t highest = runs_read_bytes(runs, (uint8_t *)buffer_reserve(out, count), count);
    out->size += count;
    return highest > most ? "a level is higher than the schema allows" : runs->cursor.problem;
}

static bool next_page(ColumnReader *column, Context *context, bool holds, uint64_t unwanted)
{
    Pages *pages = &column->pages;
    Page *page = &column->page;
    if (!pages_next(pages, context, holds, unwanted, page))
        return false;
    column->page_repetitions.size = 0;
    return !pages->leaf->most_repetition ||
           pages_check(pages, context,
                       page->entry_count > PARQUET_MOST_ENTRIES
                           ? too_many
                           : read_levels(&page->repetitions, page->entry_count,
                                         pages->leaf->most_repetition, &column->page_repetitions));
}

static const char *next_repetitions(const ColumnReader *column)
{
    return str_end(buffer_str(&column->page_repetitions)) - column->page.entry_count;
}

/* The entry at which a row starts after `row_count` others have. There must be one. */
static size_t find_row_start(const char *levels, size_t row_count)
{
    for (size_t at = 0;; at += 64)
        for (uint64_t starts = simd_match64(levels + at, 0); starts; starts &= starts - 1)
            if (!row_count--)
                return at + lowest_bit(starts);
}

/* How many of the page's next entries come before the row `end`. Counts the rows that they start.
 */
static size_t count_entries(ColumnReader *column, uint64_t end)
{
    size_t most = MIN(column->page.entry_count, STEP);
    uint64_t rows_left = end - column->row;
    if (!column->pages.leaf->most_repetition) {
        column->row += MIN(most, rows_left);
        return MIN(most, rows_left);
    }
    const char *levels = next_repetitions(column);
    size_t starts = str_count((Str){levels, most}, 0);
    column->row += MIN(starts, rows_left);
    if (starts <= rows_left)
        return most;
    return find_row_start(levels, rows_left);
}

static bool take_entries(ColumnReader *column, Context *context, size_t count, bool keeps)
{
    const ParquetLeaf *leaf = column->pages.leaf;
    Buffer *definitions = &column->definitions;
    size_t value_count = count;
    if (leaf->most_definition) {
        if (!pages_check(
                &column->pages, context,
                read_levels(&column->page.definitions, count, leaf->most_definition, definitions)))
            return false;
        value_count = str_count(str_from(buffer_str(definitions), definitions->size - count),
                                (char)leaf->most_definition);
    }
    if (keeps && leaf->most_repetition)
        buffer_add(&column->repetitions, next_repetitions(column), count);
    column->page.entry_count -= count;
    if (!keeps) {
        definitions->size = 0;
        skip_values(column, value_count);
        return true;
    }
    column->entries.count += count;
    column->entries.value_count += value_count;
    if (column->entries.count > PARQUET_MOST_ENTRIES)
        return pages_check(&column->pages, context, too_many);
    return !value_count || read_values(column, context, value_count);
}

/* A row of lists may go on in the next page, so it has ended only when another starts. */
static bool advance(ColumnReader *column, Context *context, uint64_t end, bool keeps)
{
    const ParquetLeaf *leaf = column->pages.leaf;
    Page *page = &column->page;
    for (size_t count = 1; count;) {
        bool goes_on = leaf->most_repetition || column->row < end;
        if (!page->entry_count && goes_on && column->pages.chunk.entry_count) {
            uint64_t unwanted = keeps || leaf->most_repetition ? 0 : end - column->row;
            if (!next_page(column, context, column->values.size && kind_is_text(leaf->kind),
                           unwanted))
                return false;
            if (page->entry_count <= unwanted) {
                column->row += page->entry_count;
                page->entry_count = 0;
                continue;
            }
        }
        if (leaf->most_repetition && !column->row && page->entry_count && *next_repetitions(column))
            return pages_check(&column->pages, context, "it starts in the middle of a row");
        if ((count = count_entries(column, end)) && !take_entries(column, context, count, keeps))
            return false;
    }
    bool fits = column->row == end && (end < column->row_count || !page->entry_count);
    return pages_check(&column->pages, context,
                       fits ? NULL : "it does not have as many rows as its row group");
}

bool column_read(ColumnReader *column, Context *context, uint64_t first_row, size_t row_count)
{
    Entries *entries = &column->entries;
    *entries = (Entries){0};
    column->repetitions.size = column->definitions.size = column->values.size = 0;
    pages_release(&column->pages);
    if ((column->row < first_row && !advance(column, context, first_row, false)) ||
        !advance(column, context, first_row + row_count, true))
        return false;
    entries->repetitions = column->repetitions.size ? (uint8_t *)column->repetitions.data : NULL;
    entries->definitions = column->definitions.size ? (uint8_t *)column->definitions.data : NULL;
    entries->values = (char *)buffer_str(&column->values).data;
    return true;
}
