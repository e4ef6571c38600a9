/* The parts of the built-in datetime functions that piggybank's are made from. */
#pragma once

#include "functions/date_pattern.h"
#include "functions/prepared.h"

/* Prepares the second argument as a DatePattern and the third, if there is one, as a Zone. */
enum { PREPARED_PATTERN, PREPARED_ZONE };
MUST_USE bool bind_date_pattern(Binding *binding);
Prepare prepare_zone;

Kernel datetimes_of_millis, datetimes_of_iso, datetimes_to_millis;

/* Without a pattern, as ISO text. */
void datetimes_print(Arena *arena, const DatePattern *pattern, const DateTime *values, size_t count,
                     Str *texts);

/* The first argument minus the second, in whole units. */
Kernel years_between, months_between, days_between, hours_between, minutes_between, seconds_between;
