/* Instants with a zone, the proleptic Gregorian calendar, and ISO 8601 text. */
#pragma once

#include "data/zone.h"

typedef struct {
    int64_t millis; /* since 1970 began in UTC */
    Zone zone;
} DateTime;

typedef struct {
    int year, month, day; /* months and days count from 1 */
} Date;

typedef struct {
    int year, week; /* as ISO 8601 counts them */
} WeekDate;

enum {
    MILLIS_PER_SECOND = 1000,
    MILLIS_PER_MINUTE = 60000,
    MILLIS_PER_HOUR = 3600000,
    MILLIS_PER_DAY = 86400000,
    MILLIS_PER_WEEK = 604800000,
    FARTHEST_YEAR = 292000000, /* on either side of zero: its milliseconds fit in a long */
    DATETIME_TEXT_BYTES = 64,
};

static inline int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static inline int64_t floor_modulo(int64_t a, int64_t b) { return a - floor_divide(a, b) * b; }

/* Days count from 1970-01-01. The arithmetic is Neri and Schneider's. It counts years from March,
 * so that the leap day comes last, and from so many eras of 400 years ago that nothing is negative.
 */
enum { ERA_DAYS = 146097, ERAS_BEFORE_ZERO = 1 << 22 };
static const int64_t years_before_zero = 400LL * ERAS_BEFORE_ZERO;
static const int64_t days_before_1970 = (int64_t)ERA_DAYS * ERAS_BEFORE_ZERO + 719468;

static inline int64_t date_to_days(Date date)
{
    uint32_t early = date.month <= 2, year = (uint32_t)(date.year + years_before_zero) - early;
    uint32_t century = year / 100, month = (uint32_t)date.month + 12 * early;
    return (int64_t)((uint64_t)year * 1461 / 4 - century + century / 4 +
                     (979 * month - 2919) / 32) +
           date.day - 1 - days_before_1970;
}

static inline Date date_of_days(int64_t days)
{
    uint64_t quarters = 4 * (uint64_t)(days + days_before_1970) + 3;
    uint64_t years = (quarters % ERA_DAYS | 3) * 2939745; /* of the century, in units of 2^-32 */
    uint32_t day = (uint32_t)years / (2939745 * 4), early = day >= 306;
    uint32_t months = 2141 * day + 197913; /* in units of 2^-16 */
    return (Date){
        (int)((int64_t)(quarters / ERA_DAYS * 100 + (years >> 32) + early) - years_before_zero),
        (int)((months >> 16) - 12 * early), (int)((months & 0xffff) / 2141) + 1};
}

static inline int date_month_length(int year, int month)
{
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] + ((month == 2) & !(year & (year % 25 ? 3 : 15)));
}

static inline bool date_exists(Date date)
{
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= date_month_length(date.year, date.month);
}

/* Monday is 1. */
static inline int weekday_of_days(int64_t days) { return (int)floor_modulo(days + 3, 7) + 1; }
/* The Monday of ISO week 1. */
int64_t week_year_start(int year);
WeekDate week_of_days(int64_t days);

/* Every datetime must be: its local time has to fit in a long too. */
static inline bool datetime_is_in_range(DateTime value)
{
    return value.zone == ZONE_UTC ||
           (value.millis < INT64_MAX - MILLIS_PER_DAY && value.millis > INT64_MIN + MILLIS_PER_DAY);
}

/* What the clocks of the value's zone show, as milliseconds since they showed 1970. */
static inline int64_t datetime_local_millis(DateTime value)
{
    return value.millis + (int64_t)zone_offset(value.zone, value.millis) * 1000;
}

typedef struct {
    int64_t days;
    uint32_t millis; /* since midnight */
} LocalTime;

static inline LocalTime local_time_of(int64_t local_millis)
{
    int64_t days = floor_divide(local_millis, MILLIS_PER_DAY);
    return (LocalTime){days, (uint32_t)local_millis - (uint32_t)days * MILLIS_PER_DAY};
}

static inline LocalTime datetime_local(DateTime value)
{
    return local_time_of(datetime_local_millis(value));
}

/* ISO text cut at any unit; calendar, ordinal and week dates. `zone` is for text with no offset. */
bool datetime_parse(Str text, Zone zone, DateTime *value);
/* Returns the end of what it wrote, and needs room for DATETIME_TEXT_BYTES. */
char *datetime_print(char *to, DateTime value);
