/* Time zones. A Zone is an offset from UTC in seconds, or else stands for a named zone of the
 * system's database. Named zones are loaded once for the process; any thread may use them. */
#pragma once

#include "base/str.h"

typedef int32_t Zone;

enum { ZONE_UTC = 0, FIRST_NAMED_ZONE = 1 << 20, ZONE_NAME_BYTES = 64 };

static inline bool zone_is_named(Zone zone) { return zone >= FIRST_NAMED_ZONE; }

/* Takes an id such as Europe/Lisbon, UTC, or an offset such as +02:00. */
bool zone_find(const char *id, Zone *zone);
/* Reads Z, +hh, +hhmm or +hh:mm from the front of `text`, and moves past it. */
bool zone_take_offset(Str *text, Zone *zone);
Zone zone_of_machine(void);

/* Values hold the numbers of named zones, so processes that exchange values must agree on them.
 * One numbers all zones of the database and lists them; the others take that list before they find
 * any zone. After either call, no other zone is found. */
Strings zones_number_all(Arena *arena);
void zones_take_numbers(Strings ids);

/* For a named zone. */
const char *zone_name(Zone zone);
const char *zone_abbreviation(Zone zone, int64_t millis);
int32_t zone_named_offset(Zone zone, int64_t millis);
bool zone_named_instant(Zone zone, int64_t local_millis, int64_t *millis);

/* The offset in seconds at an instant. */
static inline int32_t zone_offset(Zone zone, int64_t millis)
{
    return zone_is_named(zone) ? zone_named_offset(zone, millis) : zone;
}

/* The instant at which the zone's clocks show `local_millis`; the earlier one if they do so twice.
 * For a time that the clocks skip, returns false and the instant by the offset before the gap. */
static inline bool zone_instant(Zone zone, int64_t local_millis, int64_t *millis)
{
    if (zone_is_named(zone))
        return zone_named_instant(zone, local_millis, millis);
    *millis = local_millis - (int64_t)zone * 1000;
    return true;
}

/* Writes +hh:mm, or +hhmm, and returns the end. */
static inline char *zone_print_offset(char *to, int32_t offset, bool with_colon)
{
    unsigned minutes = (unsigned)(offset < 0 ? -offset : offset) / 60;
    *to++ = offset < 0 ? '-' : '+';
    *to++ = (char)('0' + minutes / 600);
    *to++ = (char)('0' + minutes / 60 % 10);
    *to = ':';
    to += with_colon;
    *to++ = (char)('0' + minutes % 60 / 10);
    *to++ = (char)('0' + minutes % 10);
    return to;
}
