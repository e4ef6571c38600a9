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

enum { MILLIS_PER_DAY = 86400000, DATETIME_TEXT_BYTES = 64 };

static inline int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static inline int64_t floor_modulo(int64_t a, int64_t b) { return a - floor_divide(a, b) * b; }

/* Days count from 1970-01-01. */
int64_t date_to_days(Date date);
Date date_of_days(int64_t days);
int date_month_length(int year, int month);
/* Monday is 1. */
static inline int weekday_of_days(int64_t days) { return (int)floor_modulo(days + 3, 7) + 1; }
/* The Monday of ISO week 1. */
int64_t week_year_start(int year);

/* What the clocks of the value's zone show, as milliseconds since they showed 1970. */
static inline int64_t datetime_local_millis(DateTime value)
{
    return value.millis + (int64_t)zone_offset(value.zone, value.millis) * 1000;
}

/* ISO text cut at any unit; calendar, ordinal and week dates. `zone` is for text with no offset. */
bool datetime_parse(Str text, Zone zone, DateTime *value);
/* Returns the end of what it wrote, and needs room for DATETIME_TEXT_BYTES. */
char *datetime_print(char *to, DateTime value);
