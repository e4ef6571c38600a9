#include "formats/suspicions.h"

#include "base/simd.h"
#include "data/number_parse.h"
#include "data/value.h"

#include <glib.h>

static const Cause cause_foreign = {
    "text that is not UTF-8 was passed on as it is",
    "Name the file's encoding, as in PigStorage('\\t', '-encoding windows-1252')."};
static const Cause cause_short = {"a line that is too short gave null",
                                  "Check the delimiter and the schema, or FILTER such rows out."};
static const Cause cause_blank = {"a blank line gave null",
                                  "To drop such rows, FILTER on a field being not null."};
static const Cause cause_header = {
    "the first line looks like a header, and was loaded as a row",
    "FILTER it out, or load with CSVExcelStorage and 'SKIP_INPUT_HEADER'."};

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

static bool run_is_utf8(Str text)
{
    const char *stop; /* GLib also stops at a zero byte, which is fine here. */
    while (!g_utf8_validate_len(text.data, text.size, &stop)) {
        if (*stop)
            return false;
        text = str_between(stop + 1, str_end(text));
    }
    return true;
}

/* GLib takes a byte at a time, so it is shown only the runs of blocks that are not all ASCII. */
bool text_is_utf8(Str text)
{
    enum { BLOCK = 16 };
    size_t start = 0;
    for (size_t at = 0; at + BLOCK <= text.size; at += BLOCK) {
        if (simd_mask(simd_load(text.data + at)))
            continue;
        if (start < at && !run_is_utf8((Str){text.data + start, at - start}))
            return false;
        start = at + BLOCK;
    }
    return run_is_utf8(str_from(text, start));
}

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

bool suspect_file_start(Context *context, Str lines, char delimiter, const Type *schema)
{
    Str rest = lines, first = take_until(&rest, '\n');
    if (schema->field_count > 1 && !memchr(lines.data, delimiter, lines.size))
        for (size_t i = 0; i < LENGTH(separators); i++)
            if (separates(lines, separators[i].byte, schema->field_count))
                return context_refuse(context, &separators[i].cause, value_text(KIND_BYTES, first));
    bool is_header = rest.size && looks_like_header(first, delimiter, schema) &&
                     !looks_like_header(take_until(&rest, '\n'), delimiter, schema);
    return !is_header || context_note(context, &cause_header, value_text(KIND_BYTES, first));
}
