/* Making datetimes, printing them, and taking them apart. */
#include "functions/datetimes.h"

#include "data/value.h"
#include "functions/prepared.h"

static const Cause cause_not_iso = {
    "this is not a date or time in the form of ISO 8601",
    "Read it with ToDate and a pattern, or FILTER such rows out first."};

static const Cause reading_causes[] = {
    [DATE_MALFORMED] = {"the text does not match the pattern of ToDate"},
    [DATE_IMPOSSIBLE] = {"there is no such date or time"},
    [DATE_SKIPPED] = {"the clocks of the time zone skip this time"},
};

static const void *prepare_pattern(Arena *arena, Str text, const Settings *settings, Error *error)
{
    return date_pattern_compile(arena, text, settings->start_millis, error);
}

const void *prepare_zone(Arena *arena, Str text, const Settings *settings, Error *error)
{
    Zone *zone = NEW(arena, Zone);
    if (zone_find(str_to_c(arena, text), zone))
        return zone;
    error_set(error, "there is no time zone named '%.*s'", STR_ARGS(text));
    error_hint(error, "Give an id such as America/New_York or UTC, or an offset such as +05:30.");
    return NULL;
}

bool bind_date_pattern(Binding *binding)
{
    static const Prepared wanted[] = {
        [PREPARED_PATTERN] = {1, prepare_pattern}, [PREPARED_ZONE] = {2, prepare_zone}};
    return prepared_bind(binding, wanted, LENGTH(wanted));
}

bool datetimes_of_millis(Call *call, Vector *out)
{
    Zone zone = settings_zone(call->context->settings);
    const int64_t *millis = call->args[0]->longs;
    for (size_t i = 0; i < call->row_count; i++) {
        out->datetimes[i] = (DateTime){millis[i], zone};
        if (!datetime_is_in_range(out->datetimes[i]))
            return error_set(call->context->error, "%lld milliseconds is past the last datetime",
                             (long long)millis[i]);
    }
    return true;
}

bool datetimes_of_iso(Call *call, Vector *out)
{
    Zone zone = settings_zone(call->context->settings);
    const Str *texts = call->args[0]->texts;
    for (size_t i = 0; i < call->row_count; i++)
        if (!datetime_parse(texts[i], zone, &out->datetimes[i]))
            return context_fail(call->context, &cause_not_iso,
                                value_text(KIND_CHARARRAY, texts[i]));
    return true;
}

static bool from_pattern(Call *call, Vector *out)
{
    Zone default_zone = settings_zone(call->context->settings);
    bool has_zone = call->arg_count > 2;
    const Str *texts = call->args[0]->texts;
    for (size_t i = 0; i < call->row_count; i++) {
        const DatePattern *pattern = prepared_for_row(call, PREPARED_PATTERN, i);
        const Zone *zone = has_zone ? prepared_for_row(call, PREPARED_ZONE, i) : &default_zone;
        if (!pattern || !zone)
            return false;
        DateReading outcome = date_pattern_read(pattern, texts[i], *zone, 0, &out->datetimes[i]);
        if (outcome != DATE_READ) {
            context_fail(call->context, &reading_causes[outcome],
                         value_text(KIND_CHARARRAY, texts[i]));
            return error_hint(
                call->context->error,
                "The pattern is \"%s\". To go on without such rows, FILTER them out first.",
                pattern->text);
        }
        if (has_zone)
            out->datetimes[i].zone = *zone;
    }
    return true;
}

void datetimes_print(Arena *arena, const DatePattern *pattern, const DateTime *values, size_t count,
                     Str *texts)
{
    enum { BLOCK_BYTES = 8192 };
    size_t most = pattern ? pattern->most_bytes : DATETIME_TEXT_BYTES, room = 0;
    char *to = NULL;
    for (size_t i = 0; i < count; i++) {
        if (room < most)
            to = arena_allocate(arena, room = MIN(most * (count - i), most + BLOCK_BYTES));
        char *end =
            pattern ? date_pattern_print(pattern, to, values[i]) : datetime_print(to, values[i]);
        texts[i] = str_between(to, end);
        room -= texts[i].size;
        to = end;
    }
}

static bool to_iso(Call *call, Vector *out)
{
    datetimes_print(call->context->arena, NULL, call->args[0]->datetimes, call->row_count,
                    out->texts);
    return true;
}

static bool to_pattern(Call *call, Vector *out)
{
    size_t run = prepared_is_constant(call, PREPARED_PATTERN) ? call->row_count : 1;
    for (size_t i = 0; i < call->row_count; i += run) {
        const DatePattern *pattern = prepared_for_row(call, PREPARED_PATTERN, i);
        if (!pattern)
            return false;
        datetimes_print(call->context->arena, pattern, call->args[0]->datetimes + i, run,
                        out->texts + i);
    }
    return true;
}

static ALWAYS_INLINE bool to_units(Call *call, Vector *out, int64_t unit_millis)
{
    const DateTime *values = call->args[0]->datetimes;
    for (size_t i = 0, count = call->row_count; i < count; i++)
        out->longs[i] = values[i].millis / unit_millis;
    return true;
}

static bool to_seconds(Call *call, Vector *out) { return to_units(call, out, MILLIS_PER_SECOND); }
bool datetimes_to_millis(Call *call, Vector *out) { return to_units(call, out, 1); }

static ALWAYS_INLINE bool get_part(Call *call, Vector *out, DatePart part)
{
    const DateTime *values = call->args[0]->datetimes;
    int32_t *parts = out->ints;
    for (size_t i = 0, count = call->row_count; i < count; i++)
        parts[i] = date_part(part, datetime_local(values[i]));
    return true;
}

static bool get_year(Call *call, Vector *out) { return get_part(call, out, PART_YEAR); }
static bool get_month(Call *call, Vector *out) { return get_part(call, out, PART_MONTH); }
static bool get_day(Call *call, Vector *out) { return get_part(call, out, PART_DAY); }
static bool get_hour(Call *call, Vector *out) { return get_part(call, out, PART_HOUR); }
static bool get_minute(Call *call, Vector *out) { return get_part(call, out, PART_MINUTE); }
static bool get_second(Call *call, Vector *out) { return get_part(call, out, PART_SECOND); }
static bool get_millisecond(Call *call, Vector *out) { return get_part(call, out, PART_FRACTION); }
static bool get_week(Call *call, Vector *out) { return get_part(call, out, PART_WEEK); }
static bool get_week_year(Call *call, Vector *out) { return get_part(call, out, PART_WEEK_YEAR); }

static bool current_time(Call *call, Vector *out)
{
    const Settings *settings = call->context->settings;
    DateTime now = {settings->start_millis, settings_zone(settings)};
    for (size_t i = 0; i < call->row_count; i++)
        out->datetimes[i] = now;
    return true;
}

const Function datetime_functions[] = {
    {"ToDate", "(long) -> datetime", datetimes_of_millis, 0,
     "Reads milliseconds since 1970, ISO 8601 text, or text by a Joda-Time pattern, with a time "
     "zone if one is given. Bad text fails the run."},
    {"ToDate", "(chararray) -> datetime", datetimes_of_iso},
    {"ToDate", "(chararray, chararray, chararray?) -> datetime", from_pattern, 0, NULL,
     bind_date_pattern},
    {"ToString", "(datetime, chararray) -> chararray", to_pattern, 0,
     "Prints by a Joda-Time pattern, or else as ISO 8601 text, in the value's own zone.",
     bind_date_pattern},
    {"ToString", "(datetime) -> chararray", to_iso, FUNCTION_NEVER_FAILS},
    {"ToUnixTime", "(datetime) -> long", to_seconds, FUNCTION_NEVER_FAILS,
     "Whole seconds since 1970 began in UTC."},
    {"ToMilliSeconds", "(datetime) -> long", datetimes_to_millis, FUNCTION_NEVER_FAILS,
     "Milliseconds since 1970 began in UTC."},
    {"GetYear", "(datetime) -> int", get_year, FUNCTION_NEVER_FAILS,
     "The year, in the value's own zone like every other part."},
    {"GetMonth", "(datetime) -> int", get_month, FUNCTION_NEVER_FAILS, "The month, from 1 to 12."},
    {"GetDay", "(datetime) -> int", get_day, FUNCTION_NEVER_FAILS, "The day of the month, from 1."},
    {"GetHour", "(datetime) -> int", get_hour, FUNCTION_NEVER_FAILS, "The hour, from 0 to 23."},
    {"GetMinute", "(datetime) -> int", get_minute, FUNCTION_NEVER_FAILS, "The minute of the hour."},
    {"GetSecond", "(datetime) -> int", get_second, FUNCTION_NEVER_FAILS,
     "The second of the minute."},
    {"GetMilliSecond", "(datetime) -> int", get_millisecond, FUNCTION_NEVER_FAILS,
     "The millisecond of the second."},
    {"GetWeek", "(datetime) -> int", get_week, FUNCTION_NEVER_FAILS,
     "The ISO 8601 week, from 1 to 53."},
    {"GetWeekYear", "(datetime) -> int", get_week_year, FUNCTION_NEVER_FAILS,
     "The year that the ISO 8601 week belongs to."},
    {"CurrentTime", "() -> datetime", current_time, FUNCTION_NEVER_FAILS,
     "When the script started; the same for every row."},
    {.summary = "Dates and times"},
};
