/* FixedWidthLoader and FixedWidthStorer. Columns count characters, not bytes. */
#include "base/simd.h"
#include "data/nested.h"
#include "data/print.h"
#include "data/value.h"
#include "formats/line_fields.h"
#include "formats/options.h"
#include "formats/pig_schema.h"
#include "syntax/parser.h"

#include <math.h>
#include <stdlib.h>

enum { LAST_COLUMN = 1 << 20, TO_THE_END = INT32_MAX };

typedef struct {
    size_t start, end; /* from 0, without the end */
} Column;

typedef struct {
    LineOptions lines;
    Column *columns;
    bool writes_header;
} Options;

static const Cause cause_wide = {
    "a value does not fit its columns on one line, and would be left blank",
    "Give it more columns, or cut it with SUBSTRING."};
static const Cause cause_rounded = {"a number was rounded to fit its columns",
                                    "Give it more columns."};

static size_t take_number(const char **c, size_t otherwise)
{
    *c += strspn(*c, " ");
    if (!is_digit(**c))
        return otherwise;
    char *end;
    size_t number = strtoul(*c, &end, 10);
    *c = end + strspn(end, " ");
    return number <= LAST_COLUMN ? number : 0;
}

/* columns = range { "," range };  range = n | [n] "-" [n] */
static bool read_columns(FormatSetup *setup, Options *options)
{
    LIST(Column) columns = {0};
    for (const char *c = setup->options[0];; c++) {
        const char *range = c + strspn(c, " ");
        size_t first = take_number(&c, 1), last = first;
        if (*c == '-') {
            c++;
            last = take_number(&c, TO_THE_END);
        }
        if (c == range || !first || last < first || (*c && *c != ','))
            return error_set(
                setup->error,
                "'%s' is not a list of columns from 1 to %d, such as '-3, 5-10, 11, 12-'",
                setup->options[0], LAST_COLUMN);
        LIST_ADD(setup->arena, columns, (Column){first - 1, last});
        if (!*c)
            break;
    }
    options->columns = columns.items;
    options->lines.width = columns.count;
    return true;
}

static bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

/* ---- Loading ---- */

static bool is_ascii(Str text)
{
    for (size_t at = 0; at < text.size; at += 16)
        if (simd_mask(simd_load(text.data + at)) & low_bits(text.size - at))
            return false;
    return true;
}

/* Walks a line, mostly forwards. */
typedef struct {
    Str line;
    size_t offset, character;
} Cursor;

static size_t offset_of(Cursor *cursor, size_t character)
{
    if (character < cursor->character)
        *cursor = (Cursor){cursor->line};
    while (cursor->character < character && cursor->offset < cursor->line.size)
        cursor->character += starts_character(cursor->line.data[++cursor->offset]);
    return cursor->offset;
}

static bool split(const LineOptions *base, Context *context, const Str *lines, size_t *count,
                  Str *fields)
{
    const Column *columns = ((const Options *)base)->columns;
    for (size_t row = 0; row < *count; row++) {
        Cursor cursor = {lines[row]};
        Str line = lines[row];
        bool is_plain = is_ascii(line);
        for (size_t i = 0; i < base->width; i++) {
            size_t start = is_plain ? columns[i].start : offset_of(&cursor, columns[i].start);
            size_t end =
                is_plain ? MIN(columns[i].end, line.size) : offset_of(&cursor, columns[i].end);
            *fields++ = start < end ? str_trim((Str){line.data + start, end - start}) : (Str){0};
        }
    }
    return true;
}

static bool prepare_load(FormatSetup *setup)
{
    static const char *const words[] = {"", "USE_HEADER", "SKIP_HEADER", NULL};
    Options *options = setup->data = NEW(setup->arena, Options);
    size_t header;
    if (!options_count(setup, 1, 3, "FixedWidthLoader(columns [, 'SKIP_HEADER' [, schema]])") ||
        !read_columns(setup, options) || !option_word(setup, 1, words, &header))
        return false;
    options->lines.lines =
        (DelimitedOptions){'\n', .skips_header = strcmp(words[header], "SKIP_HEADER") == 0};
    options->lines.split = split;
    size_t width = options->lines.width;
    Field *fields = NEW_ARRAY(setup->arena, Field, width);
    for (size_t i = 0; i < width; i++)
        fields[i] = (Field){arena_printf(setup->arena, "f%zu", i), type_of(KIND_BYTES)};
    const char *schema = option_at(setup, 2, "");
    const Type *type = *schema ? parse_schema_text(setup->arena, schema, setup->error)
                               : type_tuple(setup->arena, fields, width);
    if (type && type->field_count != width)
        return error_set(setup->error, "the schema has %zu fields for %zu columns",
                         type->field_count, width);
    return type && pig_schema_apply(setup, type);
}

/* ---- Storing ---- */

static size_t length_of(Str text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += starts_character(text.data[i]);
    return length;
}

/* Right-aligned, after the spaces since the column before. */
static void write_cell(const Column *columns, size_t index, Str text, Buffer *out)
{
    const Column *column = &columns[index];
    size_t spaces = (column->end == TO_THE_END ? column->start : column->end - length_of(text)) -
                    (index ? column[-1].end : 0);
    memset(buffer_reserve(out, spaces), ' ', spaces);
    out->size += spaces;
    buffer_add_str(out, text);
}

static bool make_fit(Context *context, Value value, size_t room, Str *text)
{
    Value example = value_text(KIND_BYTES, *text);
    double number = value.kind == KIND_FLOAT    ? value.float32
                    : value.kind == KIND_DOUBLE ? value.float64
                                                : NAN;
    for (int places = (int)room; isfinite(number) && places >= 0; places--) {
        *text = str_of(arena_printf(context->arena, "%.*f", places, number));
        if (text->size <= room)
            return context_note(context, &cause_rounded, example);
    }
    *text = STR_EMPTY;
    return context_refuse(context, &cause_wide, example);
}

static bool encode(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    const Options *options = setup->data;
    Arena *arena = context->arena;
    size_t width = options->lines.width;
    Vector **fields = NEW_ARRAY(arena, Vector *, width),
           **texts = NEW_ARRAY(arena, Vector *, width);
    for (size_t i = 0; i < width; i++)
        texts[i] = vector_text(arena, fields[i] = vector_field(arena, rows, i));
    for (size_t row = 0; row < rows->count; row++) {
        if (rows->kind == KIND_OPEN_TUPLE && rows->ranges[row].size > width)
            return error_set(context->error, "a row has %u fields for %zu columns",
                             rows->ranges[row].size, width);
        for (size_t i = 0; i < width; i++) {
            Str text = texts[i]->texts[row];
            size_t room = options->columns[i].end - options->columns[i].start;
            context->subject =
                i < setup->schema->field_count ? setup->schema->fields[i].name : NULL;
            if ((length_of(text) > room || str_count(text, '\n') || str_count(text, '\r')) &&
                !make_fit(context, vector_value(arena, fields[i], row), room, &text))
                return false;
            write_cell(options->columns, i, text, out);
        }
        buffer_add_byte(out, '\n');
    }
    return true;
}

static void write_header(const FormatSetup *setup, Buffer *out)
{
    const Options *options = setup->data;
    if (!options->writes_header || !setup->schema->field_count)
        return;
    for (size_t i = 0; i < setup->schema->field_count; i++) {
        Str name = str_of(setup->schema->fields[i].name ? setup->schema->fields[i].name : "");
        name.size = MIN(name.size, options->columns[i].end - options->columns[i].start);
        write_cell(options->columns, i, name, out);
    }
    buffer_add_byte(out, '\n');
}

static bool prepare_store(FormatSetup *setup)
{
    static const char *const words[] = {"NO_HEADER", "WRITE_HEADER", NULL};
    Options *options = setup->data = NEW(setup->arena, Options);
    size_t header;
    if (!options_count(setup, 1, 2, "FixedWidthStorer(columns [, 'WRITE_HEADER'])") ||
        !read_columns(setup, options) || !option_word(setup, 1, words, &header))
        return false;
    options->writes_header = header;
    for (size_t i = 1; i < options->lines.width; i++)
        if (options->columns[i].start < options->columns[i - 1].end)
            return error_set(setup->error, "the columns '%s' overlap, or are out of order",
                             setup->options[0]);
    return setup->schema->kind != KIND_TUPLE ||
           setup->schema->field_count == options->lines.width ||
           error_set(setup->error, "the rows have %zu fields for %zu columns",
                     setup->schema->field_count, options->lines.width);
}

const Format fixed_width_loader = {"FixedWidthLoader", LINE_FIELDS_LOADER(prepare_load), NULL};
const Format fixed_width_storer = {
    "FixedWidthStorer", NULL,
    &(const Storer){prepare_store, encode, .header = write_header, .is_text = true}};
