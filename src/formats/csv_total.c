#include "formats/csv_total.h"

enum { FOOT_RECORDS = 4 /* that are not blank: footnotes may follow the total */ };

static bool is_label(Str text)
{
    static const char *const labels[] = {"total",  "totals", "grand total",  "subtotal",
                                         "sum",    "summe",  "gesamt",       "gesamtergebnis",
                                         "totaal", "totale", "total general"};
    text.size -= str_ends_with(text, ":");
    for (size_t i = 0; i < LENGTH(labels); i++)
        if (str_is_ignoring_case(text, labels[i]))
            return true;
    return false;
}

CsvTotal csv_find_total(Arena *arena, const CsvIndex *index, const char *text, CsvDialect dialect)
{
    const FieldIndex *fields = &index->fields;
    for (size_t record = fields->line_count, seen = 0; record-- && seen < FOOT_RECORDS;) {
        size_t first = fields->firsts[record], width = fields->firsts[record + 1] - first;
        Str value = STR_EMPTY;
        size_t column = 0;
        for (; column < width && !value.size; column++)
            value = str_trim(csv_unquote(arena, csv_raw_field(text, fields->starts, first + column),
                                         dialect, &(bool){0}));
        if (column < width && is_label(value))
            return (CsvTotal){true, record, column - 1};
        seen += value.size > 0;
    }
    return (CsvTotal){0};
}
