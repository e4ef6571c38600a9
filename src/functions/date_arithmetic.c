/* Adding periods to datetimes, and counting the units between two. */
#include "functions/datetimes.h"

#include "data/cast.h"

#include <stdlib.h>

enum { YEARS, MONTHS, WEEKS, DAYS, CALENDAR_UNITS };

/* Calendar units move the date and keep the time on the clock; the rest is elapsed time. */
typedef struct {
    int64_t amounts[CALENDAR_UNITS];
    int64_t millis;
} Period;

static const Cause cause_too_far = {"the period takes this datetime past the year 292,000,000"};

static bool take_letter(Str *text, char upper)
{
    bool found = text->size && (text->data[0] & ~0x20) == upper;
    *text = str_from(*text, found);
    return found;
}

/* An int and the letter of its unit, if they come next. Only seconds may have a fraction. */
static int64_t take_amount(Str *text, char unit, int64_t scale)
{
    const char *c = text->data, *end = str_end(*text);
    bool minus = c < end && *c == '-';
    c += minus || (c < end && *c == '+');
    int64_t whole = 0, thousandths = 0;
    size_t digits = 0;
    for (; c < end && is_digit(*c) && whole <= INT32_MAX; digits++)
        whole = whole * 10 + *c++ - '0';
    if (unit == 'S' && c < end && (*c == '.' || *c == ','))
        for (int place = 100; ++c < end && is_digit(*c); place /= 10, digits++)
            thousandths += (int64_t)place * (*c - '0');
    Str rest = str_between(c, end);
    if (!digits || whole > INT32_MAX || !take_letter(&rest, unit))
        return 0;
    *text = rest;
    return (minus ? -1 : 1) * (whole * scale + thousandths);
}

static const void *prepare_period(Arena *arena, Str text, const Settings *settings, Error *error)
{
    Period *period = NEW(arena, Period);
    Str rest = text;
    bool is_period = take_letter(&rest, 'P');
    for (int unit = 0; unit < CALENDAR_UNITS; unit++)
        period->amounts[unit] = take_amount(&rest, "YMWD"[unit], 1);
    if (rest.size > 1 && take_letter(&rest, 'T')) {
        period->millis = take_amount(&rest, 'H', MILLIS_PER_HOUR);
        period->millis += take_amount(&rest, 'M', MILLIS_PER_MINUTE);
        period->millis += take_amount(&rest, 'S', MILLIS_PER_SECOND);
    }
    if (is_period && !rest.size)
        return period;
    error_set(error, "'%.*s' is not a period in the form of ISO 8601", STR_ARGS(text));
    error_hint(error, "A period looks like P1Y2M3W4DT5H6M7.5S, P30D or PT-90M.");
    return NULL;
}

static bool bind_period(Binding *binding)
{
    return prepared_bind(binding, &(Prepared){1, prepare_period}, 1);
}

static int64_t month_number(Date date) { return (int64_t)date.year * 12 + date.month - 1; }

/* The day is cut to the end of a shorter month. False if the result is out of range. */
static ALWAYS_INLINE bool add_to_date(int64_t *days, int unit, int64_t amount)
{
    if (unit >= WEEKS) {
        *days += unit == WEEKS ? 7 * amount : amount;
        return llabs(*days) < FARTHEST_YEAR * 365LL;
    }
    Date date = date_of_days(*days);
    int64_t month = month_number(date) + (unit == YEARS ? 12 * amount : amount);
    if (llabs(month) > FARTHEST_YEAR * 12LL)
        return false;
    date.year = (int)floor_divide(month, 12);
    date.month = (int)floor_modulo(month, 12) + 1;
    date.day = MIN(date.day, date_month_length(date.year, date.month));
    *days = date_to_days(date);
    return true;
}

static ALWAYS_INLINE bool add_period(DateTime *value, const Period *period, int sign)
{
#pragma GCC unroll CALENDAR_UNITS
    for (int unit = 0; unit < CALENDAR_UNITS; unit++) {
        if (!period->amounts[unit])
            continue;
        LocalTime time = datetime_local(*value);
        if (!add_to_date(&time.days, unit, sign * period->amounts[unit]))
            return false;
        /* A time that the clocks skip moves on by the length of the gap. */
        zone_instant(value->zone, time.days * MILLIS_PER_DAY + time.millis, &value->millis);
    }
    return !__builtin_add_overflow(value->millis, sign * period->millis, &value->millis) &&
           datetime_is_in_range(*value);
}

static bool add_periods(Call *call, Vector *out, int sign)
{
    const DateTime *values = call->args[0]->datetimes;
    for (size_t i = 0; i < call->row_count; i++) {
        const Period *period = prepared_for_row(call, 0, i);
        DateTime value = values[i];
        if (!period)
            return false;
        if (!add_period(&value, period, sign))
            return context_fail(call->context, &cause_too_far,
                                (Value){KIND_DATETIME, .datetime = values[i]});
        out->datetimes[i].millis = value.millis;
        out->datetimes[i].zone = value.zone;
    }
    return true;
}

static bool add_duration(Call *call, Vector *out) { return add_periods(call, out, 1); }
static bool subtract_duration(Call *call, Vector *out) { return add_periods(call, out, -1); }

static ALWAYS_INLINE bool elapsed_between(Call *call, Vector *out, int64_t unit_millis)
{
    const DateTime *ends = call->args[0]->datetimes, *starts = call->args[1]->datetimes;
    for (size_t i = 0, count = call->row_count; i < count; i++) {
        int64_t millis;
        if (__builtin_sub_overflow(ends[i].millis, starts[i].millis, &millis) &&
            !context_refuse(call->context, &cause_overflow,
                            (Value){KIND_DATETIME, .datetime = ends[i]}))
            return false;
        out->longs[i] = millis / unit_millis;
    }
    return true;
}

static bool weeks_between(Call *call, Vector *out)
{
    return elapsed_between(call, out, MILLIS_PER_WEEK);
}
bool days_between(Call *call, Vector *out) { return elapsed_between(call, out, MILLIS_PER_DAY); }
bool hours_between(Call *call, Vector *out) { return elapsed_between(call, out, MILLIS_PER_HOUR); }
bool minutes_between(Call *call, Vector *out)
{
    return elapsed_between(call, out, MILLIS_PER_MINUTE);
}
bool seconds_between(Call *call, Vector *out)
{
    return elapsed_between(call, out, MILLIS_PER_SECOND);
}
static bool millis_between(Call *call, Vector *out) { return elapsed_between(call, out, 1); }

/* Between two local times. The end of a shorter month completes a month. */
static ALWAYS_INLINE int64_t whole_months(int64_t end_millis, int64_t start_millis)
{
    LocalTime late = local_time_of(MAX(end_millis, start_millis));
    LocalTime early = local_time_of(MIN(end_millis, start_millis));
    Date to = date_of_days(late.days), from = date_of_days(early.days);
    int64_t days_over = to.day - MIN(from.day, date_month_length(to.year, to.month));
    int64_t months = month_number(to) - month_number(from) -
                     (days_over * MILLIS_PER_DAY + late.millis < early.millis);
    return end_millis < start_millis ? -months : months;
}

/* Both datetimes are read on the clocks of the second one's zone. */
static ALWAYS_INLINE bool calendar_between(Call *call, Vector *out, int64_t unit_months)
{
    const DateTime *ends = call->args[0]->datetimes, *starts = call->args[1]->datetimes;
    for (size_t i = 0; i < call->row_count; i++) {
        DateTime end = {ends[i].millis, starts[i].zone};
        end.zone = datetime_is_in_range(end) ? end.zone : ZONE_UTC;
        out->longs[i] = whole_months(datetime_local_millis(end), datetime_local_millis(starts[i])) /
                        unit_months;
    }
    return true;
}

bool months_between(Call *call, Vector *out) { return calendar_between(call, out, 1); }
bool years_between(Call *call, Vector *out) { return calendar_between(call, out, 12); }

#define BETWEEN "(datetime, datetime) -> long"

const Function date_arithmetic_functions[] = {
    {"AddDuration", "(datetime, chararray) -> datetime", add_duration, 0,
     "Adds an ISO 8601 period such as `P1Y2M3W4DT5H6M7S`, largest unit first. Days keep the local "
     "time across a change of the clocks; hours do not.",
     bind_period},
    {"SubtractDuration", "(datetime, chararray) -> datetime", subtract_duration, 0,
     "Subtracts an ISO 8601 period, largest unit first.", bind_period},
    {"YearsBetween", BETWEEN, years_between, FUNCTION_NEVER_FAILS,
     "The first minus the second, in whole calendar years."},
    {"MonthsBetween", BETWEEN, months_between, FUNCTION_NEVER_FAILS,
     "The first minus the second, in whole calendar months."},
    {"WeeksBetween", BETWEEN, weeks_between, 0,
     "The first minus the second, in whole weeks of 168 hours."},
    {"DaysBetween", BETWEEN, days_between, 0,
     "The first minus the second, in whole days of 24 hours."},
    {"HoursBetween", BETWEEN, hours_between, 0, "The first minus the second, in whole hours."},
    {"MinutesBetween", BETWEEN, minutes_between, 0,
     "The first minus the second, in whole minutes."},
    {"SecondsBetween", BETWEEN, seconds_between, 0,
     "The first minus the second, in whole seconds."},
    {"MilliSecondsBetween", BETWEEN, millis_between, 0,
     "The first minus the second, in milliseconds."},
    {.summary = "Dates and times"},
};
