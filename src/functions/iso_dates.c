/* Piggybank's date functions, which are older than the datetime type and so work on text. */
#include "functions/datetimes.h"

#include "data/value.h"

static const Cause cause_unreadable = {"text that does not match the date pattern gave null"};

/* Runs a kernel that gives datetimes on one of the arguments. */
static Vector *datetimes_of(Call *call, size_t arg, Kernel *kernel)
{
    Call inner = {call->context, call->bound, call->args + arg, 1, call->row_count};
    Vector *values = vector_new(call->context->arena, KIND_DATETIME, call->row_count);
    return kernel(&inner, values) ? values : NULL;
}

/* Rows that are null in `out` stay so, but must hold some datetime. */
static bool print_all(Call *call, const DatePattern *pattern, const DateTime *values, Vector *out)
{
    datetimes_print(call->context->arena, pattern, values, call->row_count, out->texts);
    for (size_t i = 0; i < call->row_count; i++)
        if (!out->valid[i])
            vector_set_null(out, i);
    return true;
}

/* Makes the row of `out` null if the text cannot be read. */
static bool read_or_null(Call *call, const DatePattern *pattern, Str text, Zone zone,
                         unsigned flags, DateTime *value, uint8_t *valid)
{
    if (date_pattern_read(pattern, text, zone, flags, value) == DATE_READ)
        return true;
    *value = (DateTime){0};
    *valid = 0;
    return context_note(call->context, &cause_unreadable, value_text(KIND_CHARARRAY, text));
}

static bool iso_to_unix(Call *call, Vector *out)
{
    Vector *values = datetimes_of(call, 0, datetimes_of_iso);
    return values && datetimes_to_millis(
                         &(Call){call->context, call->bound, &values, 1, call->row_count}, out);
}

static bool unix_to_iso(Call *call, Vector *out)
{
    Vector *values = datetimes_of(call, 0, datetimes_of_millis);
    return values && print_all(call, NULL, values->datetimes, out);
}

static bool custom_to_iso(Call *call, Vector *out)
{
    Zone zone = settings_zone(call->context->settings);
    DateTime *values = NEW_ARRAY(call->context->arena, DateTime, call->row_count);
    for (size_t i = 0; i < call->row_count; i++) {
        const DatePattern *pattern = prepared_for_row(call, PREPARED_PATTERN, i);
        if (!pattern || !read_or_null(call, pattern, call->args[0]->texts[i], zone,
                                      READ_KEEPS_OFFSET, &values[i], &out->valid[i]))
            return false;
    }
    return print_all(call, NULL, values, out);
}

/* Goes back to where `part` has its first value, and then to a multiple of `unit_millis`. */
static ALWAYS_INLINE bool truncate_all(Call *call, Vector *out, DatePart part, uint32_t unit_millis)
{
    Vector *values = datetimes_of(call, 0, datetimes_of_iso);
    if (!values)
        return false;
    for (DateTime *value = values->datetimes; value < values->datetimes + call->row_count;
         value++) {
        LocalTime time = datetime_local(*value);
        time.days -= part <= PART_WEEKDAY ? date_part(part, time) - 1 : 0;
        time.millis -= time.millis % unit_millis;
        zone_instant(value->zone, time.days * MILLIS_PER_DAY + time.millis, &value->millis);
    }
    return print_all(call, NULL, values->datetimes, out);
}

static bool to_year(Call *call, Vector *out)
{
    return truncate_all(call, out, PART_DAY_OF_YEAR, MILLIS_PER_DAY);
}
static bool to_month(Call *call, Vector *out)
{
    return truncate_all(call, out, PART_DAY, MILLIS_PER_DAY);
}
static bool to_week(Call *call, Vector *out)
{
    return truncate_all(call, out, PART_WEEKDAY, MILLIS_PER_DAY);
}
static bool to_day(Call *call, Vector *out)
{
    return truncate_all(call, out, PART_HOUR, MILLIS_PER_DAY);
}
static bool to_hour(Call *call, Vector *out)
{
    return truncate_all(call, out, PART_MINUTE, MILLIS_PER_HOUR);
}
static bool to_minute(Call *call, Vector *out)
{
    return truncate_all(call, out, PART_SECOND, MILLIS_PER_MINUTE);
}
static bool to_second(Call *call, Vector *out)
{
    return truncate_all(call, out, PART_FRACTION, MILLIS_PER_SECOND);
}

/* Days and longer units are counted `on_clocks` of the default zone, whatever the texts' offsets.
 */
static bool iso_between(Call *call, Vector *out, Kernel *between, bool on_clocks)
{
    Zone zone = settings_zone(call->context->settings);
    Vector *both[2];
    for (size_t arg = 0; arg < LENGTH(both); arg++) {
        if (!(both[arg] = datetimes_of(call, arg, datetimes_of_iso)))
            return false;
        DateTime *values = both[arg]->datetimes;
        for (size_t i = 0; on_clocks && i < call->row_count; i++)
            values[i] =
                (DateTime){datetime_local_millis((DateTime){values[i].millis, zone}), ZONE_UTC};
    }
    return between(&(Call){call->context, call->bound, both, LENGTH(both), call->row_count}, out);
}

static bool iso_years(Call *call, Vector *out)
{
    return iso_between(call, out, years_between, true);
}
static bool iso_months(Call *call, Vector *out)
{
    return iso_between(call, out, months_between, true);
}
static bool iso_days(Call *call, Vector *out) { return iso_between(call, out, days_between, true); }
static bool iso_hours(Call *call, Vector *out)
{
    return iso_between(call, out, hours_between, false);
}
static bool iso_minutes(Call *call, Vector *out)
{
    return iso_between(call, out, minutes_between, false);
}
static bool iso_seconds(Call *call, Vector *out)
{
    return iso_between(call, out, seconds_between, false);
}

/* The last two functions take patterns of Java's SimpleDateFormat. Most of its letters mean what
 * Joda's do; a pattern with one that does not is refused. */
static const DatePattern *compile_java_pattern(Binding *binding, const char *text)
{
    const DatePattern *pattern = date_pattern_compile(
        binding->arena, str_of(text), binding->settings->start_millis, binding->error);
    for (size_t i = 0; pattern && i < pattern->step_count; i++) {
        const DateStep *step = &pattern->steps[i];
        if (step->part == PART_YEAR_OF_ERA || step->part == PART_WEEK ||
            step->part == PART_ZONE_ID || (step->part == PART_OFFSET && step->letters != 1) ||
            (step->part == PART_FRACTION && step->letters != 3)) {
            error_set(binding->error, "the date pattern \"%s\" is not supported here", text);
            error_hint(binding->error,
                       "It may have y, M, d, D, E, a, H, h, K, k, m, s, SSS, Z and z. "
                       "ToDate and ToString take more.");
            return NULL;
        }
    }
    return pattern;
}

static bool bind_diff_date(Binding *binding)
{
    return (binding->bound.data = compile_java_pattern(binding, "yyyyMMdd"));
}

static bool diff_date(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        DateTime both[2];
        for (size_t arg = 0; arg < LENGTH(both); arg++)
            if (!read_or_null(call, call->bound->data, call->args[arg]->texts[i], ZONE_UTC,
                              READ_IGNORES_REST, &both[arg], &out->valid[i]))
                return false;
        out->ints[i] = (int32_t)((both[0].millis - both[1].millis) / MILLIS_PER_DAY);
    }
    return true;
}

typedef struct {
    const DatePattern *from, *to;
    const Zone *zone;
} Extractor;

static bool bind_extractor(Binding *binding)
{
    const char *options[] = {"dd/MMM/yyyy:HH:mm:ss Z", "yyyy-MM-dd", "GMT"};
    size_t count = binding->option_count;
    if (count > LENGTH(options))
        return error_set(binding->error,
                         "DateExtractor takes at most two patterns and a time zone");
    for (size_t i = 0; i < count; i++)
        options[i + (count == 1)] = binding->options[i];
    Extractor *extractor = NEW(binding->arena, Extractor);
    binding->bound.data = extractor;
    return (extractor->from = compile_java_pattern(binding, options[0])) &&
           (extractor->to = compile_java_pattern(binding, options[1])) &&
           (extractor->zone = prepare_zone(binding->arena, str_of(options[2]), binding->settings,
                                           binding->error));
}

static bool extract_dates(Call *call, Vector *out)
{
    const Extractor *extractor = call->bound->data;
    DateTime *values = NEW_ARRAY(call->context->arena, DateTime, call->row_count);
    for (size_t i = 0; i < call->row_count; i++) {
        if (!read_or_null(call, extractor->from, call->args[0]->texts[i], *extractor->zone,
                          READ_IGNORES_REST, &values[i], &out->valid[i]))
            return false;
        values[i].zone = *extractor->zone;
    }
    return print_all(call, extractor->to, values, out);
}

#define CONVERT PIGGYBANK "datetime.convert."
#define TRUNCATE(unit, kernel, word)                                                               \
    {                                                                                              \
        PIGGYBANK "datetime.truncate.ISOTo" unit, "(chararray) -> chararray", kernel, 0,           \
            "Cuts ISO text back to the start of its " word ", within its own offset."              \
    }
#define DIFF(units, kernel, word)                                                                  \
    {                                                                                              \
        PIGGYBANK "datetime.diff.ISO" units "Between", "(chararray, chararray) -> long", kernel,   \
            0, "The first ISO text minus the second, in whole " word "."                           \
    }

const Function iso_date_functions[] = {
    {CONVERT "ISOToUnix", "(chararray) -> long", iso_to_unix, 0,
     "ISO text as milliseconds since 1970."},
    {CONVERT "UnixToISO", "(long) -> chararray", unix_to_iso, 0,
     "Milliseconds since 1970 as ISO text."},
    {CONVERT "CustomFormatToISO", "(chararray, chararray) -> chararray", custom_to_iso, 0,
     "Reads by a Joda-Time pattern and prints as ISO text, keeping an offset. Bad text gives null.",
     bind_date_pattern},
    TRUNCATE("Year", to_year, "year"),
    TRUNCATE("Month", to_month, "month"),
    TRUNCATE("Week", to_week, "week, a Monday"),
    TRUNCATE("Day", to_day, "day"),
    TRUNCATE("Hour", to_hour, "hour"),
    TRUNCATE("Minute", to_minute, "minute"),
    TRUNCATE("Second", to_second, "second"),
    DIFF("Years", iso_years, "calendar years"),
    DIFF("Months", iso_months, "calendar months"),
    DIFF("Days", iso_days, "calendar days"),
    DIFF("Hours", iso_hours, "hours"),
    DIFF("Minutes", iso_minutes, "minutes"),
    DIFF("Seconds", iso_seconds, "seconds"),
    {PIGGYBANK "datetime.DiffDate", "(chararray, chararray) -> int", diff_date, 0,
     "The first `yyyyMMdd` text minus the second, in days. Bad text gives null.", bind_diff_date},
    {PIGGYBANK "util.apachelogparser.DateExtractor", "(chararray) -> chararray", extract_dates,
     FUNCTION_TAKES_OPTIONS,
     "A web log's time stamp as `yyyy-MM-dd` in GMT; bad text gives null. DEFINE may give the "
     "pattern to print; or those to read and to print, and then a zone.",
     bind_extractor},
    {.summary = "Dates and times"},
};
