#include "data/datetime.h"

#include "data/number_print.h"

#include <stdlib.h>

int64_t week_year_start(int year)
{
    int64_t fourth = date_to_days((Date){year, 1, 4});
    return fourth - (weekday_of_days(fourth) - 1);
}

WeekDate week_of_days(int64_t days)
{
    int64_t thursday =
        days + 4 - weekday_of_days(days); /* A week is in the year of its Thursday. */
    int year = date_of_days(thursday).year;
    return (WeekDate){year, (int)((uint64_t)(thursday - date_to_days((Date){year, 1, 1})) / 7) + 1};
}

static bool take(Str *text, char wanted)
{
    if (!text->size || text->data[0] != wanted)
        return false;
    *text = str_from(*text, 1);
    return true;
}

/* Returns how many digits it took. */
static size_t take_number(Str *text, size_t most_digits, int *value)
{
    size_t count = 0;
    for (*value = 0; count < MIN(most_digits, text->size) && is_digit(text->data[count]); count++)
        *value = *value * 10 + text->data[count] - '0';
    *text = str_from(*text, count);
    return count;
}

static bool take_week_date(Str *text, int year, int64_t *days)
{
    int week, weekday = 1;
    if (!take_number(text, 2, &week) || (take(text, '-') && !take_number(text, 1, &weekday)))
        return false;
    *days = week_year_start(year) + (week - 1) * 7 + weekday - 1;
    return week >= 1 && weekday >= 1 && weekday <= 7 && *days < week_year_start(year + 1);
}

static bool take_date(Str *text, int64_t *days, bool *compact)
{
    Date date = {0, 1, 1};
    bool minus = take(text, '-');
    size_t digits = take_number(text, 8, &date.year);
    if (!digits)
        return false;
    date.year = minus ? -date.year : date.year;
    *compact = digits == 8 && !minus && !str_starts_with(*text, "-");
    if (*compact) { /* Pig reads 20240304 as a year. */
        date = (Date){date.year / 10000, date.year / 100 % 100, date.year % 100};
    } else if (take(text, '-')) {
        if (take(text, 'W'))
            return take_week_date(text, date.year, days);
        int number;
        if (take_number(text, 3, &number) == 3) {
            *days = date_to_days(date) + number - 1;
            return date_of_days(*days).year == date.year;
        }
        date.month = number;
        if (take(text, '-') && !take_number(text, 2, &date.day))
            return false;
    }
    if (!date_exists(date))
        return false;
    *days = date_to_days(date);
    return true;
}

/* The last unit that is given may have a fraction. */
static bool take_time(Str *text, bool compact, int64_t *millis)
{
    static const struct {
        int millis, limit;
    } units[] = {{3600000, 24}, {60000, 60}, {1000, 60}};
    size_t unit = 0;
    for (;; unit++) {
        int number;
        if (!take_number(text, 2, &number) || number >= units[unit].limit)
            return false;
        *millis += (int64_t)number * units[unit].millis;
        if (unit == 2 || !(take(text, ':') || (compact && text->size && is_digit(text->data[0]))))
            break;
    }
    if (!take(text, '.') && !take(text, ','))
        return true;
    int64_t fraction = 0, whole = 1;
    for (; text->size && is_digit(text->data[0]); *text = str_from(*text, 1)) {
        if (whole < 1000000000) {
            fraction = fraction * 10 + text->data[0] - '0';
            whole *= 10;
        }
    }
    *millis += fraction * units[unit].millis / whole;
    return whole > 1;
}

bool datetime_parse(Str text, Zone zone, DateTime *value)
{
    int64_t days, millis = 0;
    bool compact;
    if (!take_date(&text, &days, &compact))
        return false;
    if (take(&text, 'T') || take(&text, ' ') || take(&text, 't')) {
        if (text.size && is_digit(text.data[0]) && !take_time(&text, compact, &millis))
            return false;
        zone_take_offset(&text, &zone);
    }
    *value = (DateTime){.zone = zone};
    return !text.size && zone_instant(zone, days * MILLIS_PER_DAY + millis, &value->millis);
}

static char *print_two(char *to, char before, int64_t value)
{
    to[0] = before;
    to[1] = (char)('0' + value / 10);
    to[2] = (char)('0' + value % 10);
    return to + 3;
}

char *datetime_print(char *to, DateTime value)
{
    int32_t offset = zone_offset(value.zone, value.millis);
    int64_t local = value.millis + (int64_t)offset * 1000,
            time = floor_modulo(local, MILLIS_PER_DAY);
    Date date = date_of_days(floor_divide(local, MILLIS_PER_DAY));
    if (date.year < 0)
        *to++ = '-';
    to = print_padded(to, (uint64_t)abs(date.year), 4);
    to = print_two(print_two(to, '-', date.month), '-', date.day);
    to = print_two(print_two(print_two(to, 'T', time / 3600000), ':', time / 60000 % 60), ':',
                   time / 1000 % 60);
    to = print_two(to, '.', time % 1000 / 10);
    *to++ = (char)('0' + time % 10);
    if (!offset) {
        *to = 'Z';
        return to + 1;
    }
    int seconds = abs(offset);
    to = print_two(print_two(to, offset < 0 ? '-' : '+', seconds / 3600), ':', seconds / 60 % 60);
    return seconds % 60 ? print_two(to, ':', seconds % 60) : to;
}
