#include "formats/suspicions.h"

#include "base/simd.h"
#include "data/brackets.h"
#include "data/nested.h"
#include "data/number_parse.h"
#include "data/value.h"

static const Cause cause_foreign = {
    "text that is not UTF-8 was passed on as it is",
    "Name the file's encoding, as in PigStorage('\\t', '-encoding windows-1252')."};
static const Cause cause_short = {"a line that is too short gave null",
                                  "Check the delimiter and the schema, or FILTER such rows out."};
static const Cause cause_blank = {"a blank line gave null",
                                  "To drop such rows, FILTER on a field being not null."};
static const Cause cause_header = {
    "the first line looks like a header, and was loaded as a row",
    "FILTER it out, or load USING Csv(), or with CSVExcelStorage and 'SKIP_INPUT_HEADER'."};
static const Cause cause_title = {
    "the first line looks like a title, and was loaded as a row",
    "FILTER it out. If a header follows, load USING Csv(), which skips both."};
static const Cause cause_quoted = {
    "a value in quotes holds the delimiter, and was split there",
    "PigStorage knows no quotes. Load USING CSVExcelStorage(), or Csv() if there is a header."};
static const Cause cause_all_quoted = {
    "the values of this file are in quotes, which were kept",
    "PigStorage knows no quotes. Load USING CSVExcelStorage(), or Csv() if there is a header."};
static const Cause cause_decimal_commas = {
    "this file seems to have semicolons between its fields, and was split at decimal commas",
    "Load it USING PigStorage(';'), with the numbers as chararray, and REPLACE their commas."};
static const Cause cause_punctuation = {
    "text in a tuple, bag or map holds a comma or a bracket, so it may not load back",
    "Store it USING JsonStorage(), or FLATTEN it first."};

#define SEPARATOR(byte, name, spelling)                                                            \
    {                                                                                              \
        byte,                                                                                      \
        {                                                                                          \
            "the fields of this file seem to be separated by " name,                               \
                "Load it USING PigStorage('" spelling "')."                                        \
        }                                                                                          \
    }

static const struct {
    char byte;
    Cause cause;
} separators[] = {
    SEPARATOR('\t', "tabs", "\\t"),    SEPARATOR('\1', "Ctrl-A", "\\u0001"),
    SEPARATOR(';', "semicolons", ";"), SEPARATOR('|', "bars", "|"),
    SEPARATOR(',', "commas", ","),
};

bool note_foreign_bytes(Context *context, const Vector *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        if (!text_is_utf8(texts->texts[i]) &&
            !context_note(context, &cause_foreign, value_text(KIND_BYTES, texts->texts[i])))
            return false;
    return true;
}

bool note_short_line(Context *context, Str line)
{
    const char *subject = context->subject;
    context->subject = NULL; /* one note for the line's cause, and not one for each field */
    bool ok = context_note(context, line.size ? &cause_short : &cause_blank,
                           value_text(KIND_BYTES, line));
    context->subject = subject;
    return ok;
}

static Str take_until(Str *text, char stop)
{
    const char *found = memchr(text->data, stop, text->size);
    Str taken = str_between(text->data, found ? found : str_end(*text));
    *text = str_from(*text, taken.size + (found != NULL));
    return taken;
}

/* Nearly every line holds it often enough for the fields, and not as part of a nested value. */
static bool separates(Str lines, char separator, size_t field_count)
{
    size_t fitting = 0, others = 0;
    while (lines.size) {
        Str line = take_until(&lines, '\n');
        if (line.size && !strchr("({[", line.data[0]) &&
            str_count(line, separator) + 1 >= field_count)
            fitting++;
        else
            others += line.size > 0;
    }
    return fitting > 2 * others;
}

/* Every field that is declared a number or a datetime holds a word. */
static bool looks_like_header(Str line, char delimiter, const Type *schema)
{
    size_t words = 0;
    for (size_t i = 0; i < schema->field_count; i++) {
        Str field = take_until(&line, delimiter);
        Kind kind = schema->fields[i].type->kind;
        if (!kind_is_number(kind) && kind != KIND_DATETIME)
            continue;
        if (!field.size || !is_letter(field.data[field.data[0] == '"']) ||
            parse_double(field, &(double){0}))
            return false;
        words++;
    }
    return words > 0;
}

/* Whether its first fields are the names in the schema, of which there are several. */
static bool repeats_names(Str line, char delimiter, const Type *schema)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (!schema->fields[i].name ||
            !str_is_ignoring_case(take_until(&line, delimiter), schema->fields[i].name))
            return false;
    return schema->field_count > 1;
}

/* As in 1,5. */
static bool has_only_decimal_commas(Str lines)
{
    for (size_t i = 0; i < lines.size; i++)
        if (lines.data[i] == ',' &&
            !(i && is_digit(lines.data[i - 1]) && is_digit(lines.data[i + 1])))
            return false;
    return true;
}

/* One cell, which a spreadsheet may have padded with empty ones. */
static bool looks_like_title(Str line, char delimiter)
{
    Str first = take_until(&line, delimiter);
    return first.size && !parse_double(first, &(double){0}) &&
           str_count(line, delimiter) == line.size;
}

/* Whether a header or a blank line ends the title. */
static bool is_set_apart(Str lines, char delimiter, const Type *schema)
{
    enum { MOST_TITLE_LINES = 5 };
    for (size_t i = 0; i < MOST_TITLE_LINES && lines.size; i++) {
        Str line = take_until(&lines, '\n');
        if (looks_like_header(line, delimiter, schema) ||
            (str_count(line, delimiter) == line.size && lines.size))
            return true;
        if (!looks_like_title(line, delimiter))
            break;
    }
    return false;
}

bool suspect_file_start(Context *context, Str lines, char delimiter, const Type *schema)
{
    Str rest = lines, first = take_until(&rest, '\n');
    if (schema->field_count > 1 && !memchr(lines.data, delimiter, lines.size))
        for (size_t i = 0; i < LENGTH(separators); i++)
            if (separates(lines, separators[i].byte, schema->field_count))
                return context_refuse(context, &separators[i].cause, value_text(KIND_BYTES, first));
    if (delimiter == ',' && schema->field_count > 1 && rest.size &&
        separates(lines, ';', schema->field_count) && has_only_decimal_commas(lines))
        return context_note(context, &cause_decimal_commas, value_text(KIND_BYTES, first));
    if (schema->field_count > 1 && looks_like_title(first, delimiter) &&
        is_set_apart(rest, delimiter, schema))
        return context_note(context, &cause_title, value_text(KIND_BYTES, first));
    bool is_header =
        rest.size && (looks_like_header(first, delimiter, schema)
                          ? !looks_like_header(take_until(&rest, '\n'), delimiter, schema)
                          : repeats_names(first, delimiter, schema));
    return !is_header || context_note(context, &cause_header, value_text(KIND_BYTES, first));
}

static bool is_all_quoted(Str line, char delimiter)
{
    size_t count = 0;
    for (; line.size; count++) {
        Str field = take_until(&line, delimiter);
        if (field.size < 2 || field.data[0] != '"' || str_end(field)[-1] != '"')
            return false;
    }
    return count > 1;
}

bool suspect_quotes(Context *context, Str lines, char delimiter, bool start_file)
{
    Str first = take_until(&(Str){lines.data, lines.size}, '\n');
    if (start_file && is_all_quoted(first, delimiter) &&
        !context_note(context, &cause_all_quoted, value_text(KIND_BYTES, first)))
        return false;
    const char *end = str_end(lines);
    for (const char *c = lines.data; c < end && (c = memchr(c, '"', (size_t)(end - c))); c++) {
        if (c > lines.data && c[-1] != delimiter && c[-1] != '\n')
            continue;
        const char *open = c++;
        while (*c != '\n' && (*c != '"' || c[1] == '"'))
            c += 1 + (*c == '"');
        Str value = str_between(open, c + 1);
        if (*c == '"' && (c[1] == delimiter || c[1] == '\n') && str_count(value, delimiter) &&
            !context_note(context, &cause_quoted, value_text(KIND_BYTES, value)))
            return false;
    }
    return true;
}

/* Untyped text may itself be a whole tuple, bag or map, which does. */
static ALWAYS_INLINE bool reads_back(Value value)
{
    Str text = value.text;
    bool is_plain = true;
    for (size_t at = 0; at < text.size && is_plain; at += 16) {
        __m128i bytes = simd_load(text.data + at);
        is_plain = !(simd_mask(_mm_or_si128(brackets_in(bytes), simd_equal(bytes, ','))) &
                     low_bits(text.size - at));
    }
    return is_plain || (value.kind == KIND_BYTES && text.data[0] && strchr("([{", text.data[0]) &&
                        brackets_find(text.data + 1, str_end(text), '\n') == str_end(text) - 1);
}

static bool check_value(Context *context, Value value, bool is_nested)
{
    for (size_t i = 0; kind_is_complex(value.kind) && i < value.count; i++)
        if (!check_value(context, value.items[i], true))
            return false;
    return !is_nested || !kind_is_text(value.kind) || reads_back(value) ||
           context_note(context, &cause_punctuation, value);
}

static bool check_vector(Context *context, Vector *vector, bool is_nested)
{
    for (size_t i = 0; vector->kind == KIND_ANY && i < vector->count; i++)
        if (!check_value(context, vector->values[i], is_nested))
            return false;
    for (size_t i = 0; is_nested && kind_is_text(vector->kind) && i < vector->count; i++)
        if (UNLIKELY(!reads_back(value_text(vector->kind, vector->texts[i]))) &&
            !check_value(context, value_text(vector->kind, vector->texts[i]), true))
            return false;
    if (!kind_is_complex(vector->kind) || vector->unparsed_values)
        return true;
    vector = vector->kind == KIND_TUPLE ? vector : list_compact(context->arena, vector);
    for (size_t i = 0; i < vector->child_count; i++)
        if (vector->children[i] && !check_vector(context, vector->children[i], true))
            return false;
    return true;
}

bool suspect_nested_text(Context *context, const Vector *rows, const Type *schema)
{
    if (rows->kind != KIND_TUPLE && rows->children[0]->kind == KIND_ANY)
        rows = list_compact(context->arena, (Vector *)rows);
    for (size_t i = 0; i < rows->child_count; i++) {
        context->subject = i < schema->field_count ? schema->fields[i].name : NULL;
        if (!check_vector(context, rows->children[i], false))
            return false;
    }
    return true;
}
