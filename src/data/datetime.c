#include "data/datetime.h"

#include "data/number_parse.h"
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

static bool take_units(Str *text, bool compact, int64_t *millis, int *last_unit_millis)
{
    static const struct {
        int millis, limit;
    } units[] = {{MILLIS_PER_HOUR, 24}, {MILLIS_PER_MINUTE, 60}, {MILLIS_PER_SECOND, 60}};
    for (size_t unit = 0;; unit++) {
        int number;
        if (!take_number(text, 2, &number) || number >= units[unit].limit)
            return false;
        *millis += (int64_t)number * units[unit].millis;
        *last_unit_millis = units[unit].millis;
        if (unit == 2 || !(take(text, ':') || (compact && text->size && is_digit(text->data[0]))))
            return true;
    }
}

/* Three pairs of digits in the form of `zeros`, such as 00:00:00, with no digit after them. */
static ALWAYS_INLINE bool read_pairs(Str text, const char *zeros, int pairs[3])
{
    if (text.size < 8 || (text.size > 8 && is_digit(text.data[8])))
        return false;
    uint64_t word = load64(text.data) ^ load64(zeros), sums = word * 10 + (word >> 8);
    for (int i = 0; i < 3; i++)
        pairs[i] = (uint8_t)(sums >> 24 * i);
    return !(find_non_digits(word) | (word & 0x0000ff0000ff0000));
}

static ALWAYS_INLINE bool take_plain_date(Str *text, int64_t *days)
{
    int pairs[3];
    if (text->size < 2 || !is_digit(text->data[0]) || !is_digit(text->data[1]) ||
        !read_pairs(str_from(*text, 2), "00-00-00", pairs))
        return false;
    Date date = {(text->data[0] - '0') * 1000 + (text->data[1] - '0') * 100 + pairs[0], pairs[1],
                 pairs[2]};
    if (!date_exists(date))
        return false;
    *days = date_to_days(date);
    *text = str_from(*text, 10);
    return true;
}

static ALWAYS_INLINE bool take_plain_time(Str *text, int64_t *millis)
{
    int pairs[3];
    if (!read_pairs(*text, "00:00:00", pairs) || pairs[0] > 23 || pairs[1] > 59 || pairs[2] > 59)
        return false;
    *millis = (int64_t)((pairs[0] * 60 + pairs[1]) * 60 + pairs[2]) * MILLIS_PER_SECOND;
    *text = str_from(*text, 8);
    return true;
}

/* The last unit that is given may have a fraction. */
static ALWAYS_INLINE bool take_time(Str *text, bool compact, int64_t *millis)
{
    int unit_millis = MILLIS_PER_SECOND;
    if (!take_plain_time(text, millis) && !take_units(text, compact, millis, &unit_millis))
        return false;
    if (!take(text, '.') && !take(text, ','))
        return true;
    int billionths;
    size_t digits = take_number(text, 9, &billionths);
    *millis += (int64_t)(billionths * powers_of_ten[9 - digits] * unit_millis / 1000000000);
    while (text->size && is_digit(text->data[0]))
        *text = str_from(*text, 1);
    return digits;
}

bool datetime_parse(Str text, Zone zone, DateTime *value)
{
    int64_t days, millis = 0;
    bool compact = false;
    if (!take_plain_date(&text, &days) && !take_date(&text, &days, &compact))
        return false;
    if (take(&text, 'T') || take(&text, ' ') || take(&text, 't')) {
        if (text.size && is_digit(text.data[0]) && !take_time(&text, compact, &millis))
            return false;
        zone_take_offset(&text, &zone);
    }
    *value = (DateTime){.zone = zone};
    return !text.size && zone_instant(zone, days * MILLIS_PER_DAY + millis, &value->millis);
}

static char *print_two(char *to, char before, unsigned value)
{
    to[0] = before;
    to[1] = (char)('0' + value / 10);
    to[2] = (char)('0' + value % 10);
    return to + 3;
}

/* Three numbers below 100 in the form of `zeros`, such as 00:00:00. */
static char *print_pairs(char *to, const char *zeros, uint64_t first, uint64_t second,
                         uint64_t third)
{
    uint64_t pairs = first | second << 24 | third << 48,
             tens = pairs * 103 >> 10 & 0x000f00000f00000f;
    store64(to, load64(zeros) | tens | (pairs - tens * 10) << 8);
    return to + 8;
}

char *datetime_print(char *to, DateTime value)
{
    int32_t offset = zone_offset(value.zone, value.millis);
    LocalTime time = datetime_local((DateTime){value.millis, offset});
    Date date = date_of_days(time.days);
    unsigned year = (unsigned)abs(date.year), seconds = time.millis / MILLIS_PER_SECOND;
    *to = '-';
    to = print_padded(to + (date.year < 0), year / 100, 2);
    to = print_pairs(to, "00-00-00", year % 100, (unsigned)date.month, (unsigned)date.day);
    *to = 'T';
    to = print_pairs(to + 1, "00:00:00", seconds / 3600, seconds / 60 % 60, seconds % 60);
    to = print_two(to, '.', time.millis % MILLIS_PER_SECOND / 10);
    *to++ = (char)('0' + time.millis % 10);
    if (!offset) {
        *to = 'Z';
        return to + 1;
    }
    to = zone_print_offset(to, offset, true);
    return offset % 60 ? print_two(to, ':', (unsigned)abs(offset % 60)) : to;
}
