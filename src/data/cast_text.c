#include "data/cast_simple.h"

#include "data/number_column.h"
#include "data/number_parse.h"
#include "data/value.h"

#include <math.h>

#define NUMBER_REMEDY                                                                              \
    "Numbers take a point, and no separators or units. To keep such text, load the field as "      \
    "chararray."
#define UNREADABLE(name, remedy)                                                                   \
    {                                                                                              \
        {"text that is not " name " became null", remedy}, { "this text is not " name, remedy }    \
    }

const Cause *cause_unreadable(Kind kind, bool is_fatal)
{
    static const Cause causes[KIND_COUNT][2] = {
        [KIND_BOOLEAN] = UNREADABLE("a boolean", "A boolean is true or false, in any case."),
        [KIND_INT] =
            UNREADABLE("an int", "An int ends at 2147483647; use long beyond that. " NUMBER_REMEDY),
        [KIND_LONG] = UNREADABLE("a long", NUMBER_REMEDY),
        [KIND_FLOAT] = UNREADABLE("a float", NUMBER_REMEDY),
        [KIND_DOUBLE] = UNREADABLE("a double", NUMBER_REMEDY),
        [KIND_BIGINTEGER] = UNREADABLE("a biginteger", NUMBER_REMEDY),
        [KIND_BIGDECIMAL] = UNREADABLE("a bigdecimal", NUMBER_REMEDY),
        [KIND_DATETIME] =
            UNREADABLE("a datetime", "A datetime is written like 2024-03-09T05:06:07. Load other "
                                     "forms as chararray, and give ToDate their pattern."),
        [KIND_MAP] = UNREADABLE("a map", "A map is written like [a#1,b#2]."),
        [KIND_TUPLE] =
            UNREADABLE("a tuple of the declared fields", "A tuple is written like (1,a)."),
        [KIND_OPEN_TUPLE] = UNREADABLE("a tuple", "A tuple is written like (1,a)."),
        [KIND_BAG] =
            UNREADABLE("a bag of the declared tuples", "A bag is written like {(1,a),(2,b)}."),
    };
    return &causes[kind][is_fatal];
}

static const Cause cause_cut = {"a fraction was cut off to make a whole number",
                                "To keep it, use double."};

const Cause cause_infinite = {
    "a number too large for its type became infinite",
    "A float ends at 3.4E38 and a double at 1.8E308; a bigdecimal has no end."};

static const Cause cause_far_year = {"a bare number of five digits or more was read as a year",
                                     "If it counts days, as in a spreadsheet, or seconds, load it "
                                     "as long and convert it with ToDate."};

static bool is_far_year(Str text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.data[i]))
            return false;
    return text.size > strlen("2024") && text.size != strlen("20240304");
}

static bool read_whole(const Vector *texts, Vector *out, size_t row, bool *was_cut)
{
    Str text = texts->texts[row];
    /* Only a loader's bytes may spell a long as 5L. */
    if (out->kind == KIND_LONG && texts->kind == KIND_BYTES &&
        (text.data[text.size - 1] | 0x20) == 'l')
        text.size--;
    int64_t value;
    if (!parse_long(text, &value, was_cut))
        return false;
    if (out->kind == KIND_LONG)
        out->longs[row] = value;
    else
        out->ints[row] = (int32_t)value;
    return out->kind == KIND_LONG || value == (int32_t)value;
}

typedef struct {
    Context *context;
    const Vector *texts;
    Vector *out;
    bool must_convert;
    Zone zone;
} TextCast;

/* Any spelling, and all that goes with failing. */
static NEVER_INLINE bool convert_row(const TextCast *cast, size_t row)
{
    Vector *out = cast->out;
    Str text = cast->texts->texts[row];
    Str trimmed = cast->texts->kind == KIND_BYTES ? str_trim(text) : text; /* in a file */
    bool ok, was_cut = false, is_big = out->kind == KIND_BIGINTEGER || out->kind == KIND_BIGDECIMAL;

    switch (out->kind) {
    case KIND_BOOLEAN:
        out->booleans[row] = str_is_ignoring_case(trimmed, "true");
        ok = out->booleans[row] || str_is_ignoring_case(trimmed, "false");
        break;
    case KIND_INT:
    case KIND_LONG: ok = read_whole(cast->texts, out, row, &was_cut); break;
    case KIND_FLOAT: ok = parse_float(text, &out->floats[row]); break;
    case KIND_DOUBLE: ok = parse_double(text, &out->doubles[row]); break;
    case KIND_DATETIME: ok = datetime_parse(trimmed, cast->zone, &out->datetimes[row]); break;
    default:
        ok = decimal_parse(cast->context->arena, text, out->kind == KIND_BIGINTEGER,
                           &out->decimals[row]);
    }
    Value example = value_text(KIND_BYTES, text);
    if (ok && out->kind == KIND_DATETIME && is_far_year(trimmed))
        return context_note(cast->context, &cause_far_year, example);
    bool is_infinite =
        ok && (out->kind == KIND_FLOAT ? isinf(out->floats[row])
                                       : out->kind == KIND_DOUBLE && isinf(out->doubles[row]));
    if (is_infinite && !memchr(text.data, 'I', text.size))
        return context_note(cast->context, &cause_infinite, example);
    if (ok)
        return !was_cut || context_note(cast->context, &cause_cut, example);
    vector_set_null(out, row);
    if (is_big || (cast->must_convert && out->kind != KIND_BOOLEAN))
        return context_fail(cast->context, cause_unreadable(out->kind, true), example);
    return context_note(cast->context, cause_unreadable(out->kind, false), example);
}

typedef bool QuickRow(Str text, void *data, size_t row);

static ALWAYS_INLINE bool quick_int(Str text, void *data, size_t row)
{
    int64_t value = 0;
    bool ok = parse_plain_long(text, &value);
    ((int32_t *)data)[row] = (int32_t)value;
    return ok && value == (int32_t)value;
}

static ALWAYS_INLINE bool quick_long(Str text, void *data, size_t row)
{
    return parse_plain_long(text, (int64_t *)data + row);
}
static ALWAYS_INLINE bool quick_double(Str text, void *data, size_t row)
{
    return parse_plain_double(text, (double *)data + row);
}

/* Up to seven digits and their power of ten are exact as floats. */
static ALWAYS_INLINE bool quick_float(Str text, void *data, size_t row)
{
    uint64_t digits;
    size_t places, minus = text.data[0] == '-';
    if (!parse_plain_decimal(text.data + minus, text.size - minus, &digits, &places) ||
        digits >= 1 << 24 || places > 10)
        return false;
    ((float *)data)[row] =
        (minus ? -1.0F : 1.0F) * (float)(int64_t)digits / (float)(int64_t)powers_of_ten[places];
    return true;
}

static ALWAYS_INLINE bool never_quick(Str text, void *data, size_t row) { return false; }

static ALWAYS_INLINE bool convert_rows(const TextCast *cast, const uint32_t *rows, size_t count,
                                       QuickRow *quick)
{
    const Str *texts = cast->texts->texts;
    void *data = cast->out->data;
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(!quick(texts[rows[i]], data, rows[i])) && !convert_row(cast, rows[i]))
            return false;
    return true;
}

FOR_EACH_VECTOR_WIDTH Vector *cast_text(Context *context, const Vector *texts, Kind to,
                                        bool must_convert)
{
    TextCast cast = {context, texts, vector_new(context->arena, to, texts->count), must_convert,
                     to == KIND_DATETIME ? settings_zone(context->settings) : ZONE_UTC};
    uint8_t *restrict valid = cast.out->valid;
    size_t count = texts->count;

    uint32_t *rows = NEW_ARRAY(context->arena, uint32_t, count);
    if (to >= KIND_INT && to <= KIND_DOUBLE) {
        count = parse_short_numbers(texts->texts, cast.out, rows);
    } else {
        for (size_t i = 0; i < count; i++)
            valid[i] = texts->texts[i].size > 0;
        memset(cast.out->data, 0, count * kind_width(to));
        count = select_flagged(valid, count, rows);
    }
    bool ok;
    switch (to) {
    case KIND_INT: ok = convert_rows(&cast, rows, count, quick_int); break;
    case KIND_LONG: ok = convert_rows(&cast, rows, count, quick_long); break;
    case KIND_FLOAT: ok = convert_rows(&cast, rows, count, quick_float); break;
    case KIND_DOUBLE: ok = convert_rows(&cast, rows, count, quick_double); break;
    default: ok = convert_rows(&cast, rows, count, never_quick);
    }
    return ok ? cast.out : NULL;
}
