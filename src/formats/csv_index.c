/* Where every quote encloses a whole field, counting quotes tells what is inside one, and vectors
 * do that. Text with any other quote is read a byte at a time. */
#include "formats/csv_index.h"

static bool ends_field(char c, char delimiter) { return c == delimiter || c == '\n' || c == '\r'; }

static const char *skip_spaces(const char *c, const char *end, char delimiter)
{
    while (c < end && *c == ' ' && delimiter != ' ')
        c++;
    return c;
}

/* Returns what follows the closing quote, or `end`. */
static const char *skip_quoted(CsvIndex *index, const char *open, const char *end,
                               CsvDialect dialect)
{
    bool spans_lines = false;
    for (const char *c = open + 1; c < end; c++) {
        spans_lines |= *c == '\n' || *c == '\r';
        if (spans_lines && !dialect.is_multiline) {
            index->unclosed = index->unclosed ? index->unclosed : open;
            return c;
        }
        if (*c != '"' || *++c == '"')
            continue;
        /* Lines later and with text behind it, this quote was meant to open another field. */
        if (spans_lines && !index->unclosed &&
            !ends_field(*skip_spaces(c, end, dialect.delimiter), dialect.delimiter))
            index->unclosed = open;
        return c;
    }
    index->open = open;
    return end;
}

void csv_index_slowly(CsvIndex *index, Str text, CsvDialect dialect)
{
    FieldIndex *fields = &index->fields;
    field_index_reserve(fields, text.size);
    index->open = index->unclosed = NULL;
    fields->line_count = 0;
    fields->has_stray_quote = true;
    uint32_t count = 0;
    for (const char *c = text.data, *end = str_end(text); c < end;) {
        const char *first = c = skip_spaces(c, end, dialect.delimiter);
        while (c < end && !ends_field(*c, dialect.delimiter))
            c = *c == '"' && (c == first || dialect.quotes_anywhere)
                    ? skip_quoted(index, c, end, dialect)
                    : c + 1;
        if (c == end)
            break;
        c += *c == '\r' && c[1] == '\n';
        fields->starts[++count] = (uint32_t)(c + 1 - text.data);
        if (*c++ != dialect.delimiter)
            fields->firsts[++fields->line_count] = count;
    }
}

size_t csv_index_build(CsvIndex *index, Str text, CsvDialect dialect)
{
    FieldIndex *fields = &index->fields;
    index->unclosed = NULL;
    field_index_build_quoted(fields, text, dialect.delimiter, field_index_best_level());
    if (fields->has_stray_quote || (fields->has_quoted_break && !dialect.is_multiline))
        csv_index_slowly(index, text, dialect);
    return fields->starts[fields->firsts[fields->line_count]];
}

Str csv_unquote(Arena *arena, Str field, CsvDialect dialect, bool *is_malformed)
{
    const char *end = str_end(field), *first = skip_spaces(field.data, end, dialect.delimiter);
    *is_malformed = false;
    if (!dialect.quotes_anywhere && (first == end || *first != '"'))
        return field;
    char *value = arena_allocate(arena, field.size), *to = value;
    bool is_inside = false;
    for (const char *c = dialect.quotes_anywhere ? field.data : first; c < end; c++) {
        if (*c != '"') {
            *to++ = *c;
        } else if (c != first && c + 1 < end && c[1] == '"') {
            *to++ = *c++;
        } else {
            is_inside = !is_inside;
            *is_malformed |= is_inside ? c != first : skip_spaces(c + 1, end, 0) != end;
            if (!is_inside && !dialect.quotes_anywhere)
                return *is_malformed ? field : str_between(value, to);
        }
    }
    return str_between(value, to);
}

bool csv_is_blank(const CsvIndex *index, const char *text, size_t record, char delimiter)
{
    const uint32_t *starts = index->fields.starts, *firsts = index->fields.firsts + record;
    for (uint32_t at = starts[firsts[0]]; at < starts[firsts[1]]; at++)
        if (!ends_field(text[at], delimiter) && text[at] != ' ' && text[at] != '\t')
            return false;
    return true;
}
