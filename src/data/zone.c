#include "data/zone.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MOST_ZONES = 2048 /* the database has about 600 */, DAY_MILLIS = 86400000 };

/* GLib searches a zone's history for each instant, which takes over 100 ns. So its answers are
 * remembered for stretches of 24 days, few of which have more than one change of the clocks. The
 * stretches cover the years 1698 to 2242. Threads that race to fill one write the same word. */
enum { STRETCH_BITS = 21, STRETCH_SECONDS = 1 << STRETCH_BITS, STRETCHES = 8192 };

typedef struct {
    int64_t before : 20, after : 20; /* offsets */
    uint64_t change : 22;            /* the second of the stretch from which `after` holds */
    uint64_t is_known : 1;
} Stretch;

typedef struct {
    const char *id;
    GTimeZone *_Atomic rules; /* NULL until it is needed, if the zone was numbered ahead */
    _Atomic Stretch *stretches;
} NamedZone;

static NamedZone named_zones[MOST_ZONES];
static size_t named_count, named_limit = MOST_ZONES;
static pthread_mutex_t named_lock = PTHREAD_MUTEX_INITIALIZER;

static GTimeZone *named(Zone zone)
{
    NamedZone *entry = &named_zones[zone - FIRST_NAMED_ZONE];
    if (LIKELY(entry->rules))
        return entry->rules;
    pthread_mutex_lock(&named_lock);
    if (!entry->rules)
        entry->rules = g_time_zone_new_identifier(entry->id);
    if (!entry->rules)
        g_error("this machine's database lacks the time zone %s", entry->id);
    pthread_mutex_unlock(&named_lock);
    return entry->rules;
}

/* With the lock. `named_count` if it has none. */
static size_t index_of(const char *id)
{
    size_t index = 0;
    while (index < named_count && strcmp(named_zones[index].id, id) != 0)
        index++;
    return index;
}

/* NULL stands for the machine's. GLib's own lock would do, but ThreadSanitizer cannot see it. */
static bool intern(const char *name, Zone *zone)
{
    pthread_mutex_lock(&named_lock);
    GTimeZone *loaded = name ? g_time_zone_new_identifier(name) : g_time_zone_new_local();
    if (!loaded) {
        pthread_mutex_unlock(&named_lock);
        return false;
    }
    const char *id = g_time_zone_get_identifier(loaded);
    bool is_utc = strcmp(id, "UTC") == 0 || strcmp(id, "Etc/UTC") == 0;
    size_t index = index_of(id);
    bool is_found = is_utc || index < named_limit;
    if (!is_utc && index == named_count && is_found)
        named_zones[named_count++] =
            (NamedZone){id, loaded, g_malloc0_n(STRETCHES, sizeof(Stretch))};
    else
        g_time_zone_unref(loaded);
    pthread_mutex_unlock(&named_lock);
    *zone = is_utc ? ZONE_UTC : FIRST_NAMED_ZONE + (Zone)index;
    return is_found;
}

void zones_take_numbers(Strings ids)
{
    /* One block, whose pages stay untouched until a zone is used. */
    static _Atomic Stretch *stretches;
    pthread_mutex_lock(&named_lock);
    if (!stretches) {
        stretches = g_malloc0_n((ids.count + 1) * STRETCHES, sizeof(Stretch));
        for (size_t i = 0; i < ids.count && named_count < MOST_ZONES; i++)
            if (index_of(ids.items[i]) == named_count)
                named_zones[named_count++] =
                    (NamedZone){g_strdup(ids.items[i]), NULL, stretches + i * STRETCHES};
        named_limit = named_count;
    }
    pthread_mutex_unlock(&named_lock);
}

/* tzdata.zi has a line `Z NAME ...` for each zone, and `L TARGET NAME` for each other name. */
Strings zones_number_all(Arena *arena)
{
    const char *folder = g_getenv("TZDIR");
    char *text = NULL;
    Strings ids = {0};
    zone_of_machine();
    g_file_get_contents(
        arena_printf(arena, "%s/tzdata.zi", folder ? folder : "/usr/share/zoneinfo"), &text, NULL,
        NULL);
    for (const char *line = text; line && (line = strchr(line, '\n')) && *++line;) {
        if ((*line != 'Z' && *line != 'L') || line[1] != ' ')
            continue;
        const char *id = *line == 'Z' ? line + 2 : strchrnul(line + 2, ' ') + 1;
        LIST_ADD(arena, ids, str_to_c(arena, (Str){id, strcspn(id, " \n")}));
    }
    g_free(text);
    zones_take_numbers(ids);
    ids.count = 0;
    while (ids.count < named_count)
        LIST_ADD(arena, ids, named_zones[ids.count].id);
    return ids;
}

static bool take_two_digits(Str *text, int most, int *value)
{
    if (text->size < 2 || !is_digit(text->data[0]) || !is_digit(text->data[1]))
        return false;
    *value = (text->data[0] - '0') * 10 + text->data[1] - '0';
    *text = str_from(*text, 2);
    return *value <= most;
}

bool zone_take_offset(Str *text, Zone *zone)
{
    if (!text->size)
        return false;
    char sign = text->data[0];
    int hours = 0, minutes = 0;
    Str rest = str_from(*text, 1);
    if ((sign | 0x20) != 'z') {
        if ((sign != '+' && sign != '-') || !take_two_digits(&rest, 23, &hours))
            return false;
        size_t colon = rest.size && rest.data[0] == ':';
        if (rest.size > colon && is_digit(rest.data[colon])) {
            rest = str_from(rest, colon);
            if (!take_two_digits(&rest, 59, &minutes))
                return false;
        }
    }
    *zone = (sign == '-' ? -60 : 60) * (hours * 60 + minutes);
    *text = rest;
    return true;
}

bool zone_find(const char *id, Zone *zone)
{
    Str rest = str_of(id);
    if (zone_take_offset(&rest, zone) && !rest.size)
        return true;
    /* GLib would also take a path, or a rule in the syntax of $TZ, where GMT+5 is west of GMT. */
    bool is_rule =
        strpbrk(id, "0123456789") && !str_starts_with(str_of(id), "Etc/GMT") &&
        !g_strv_contains((const char *[]){"EST5EDT", "CST6CDT", "MST7MDT", "PST8PDT", NULL}, id);
    return is_letter(*id) && !is_rule && !strpbrk(id, ".,:<") && intern(id, zone);
}

static Zone machine_zone;

static void load_machine_zone(void)
{
    if (!intern(NULL, &machine_zone))
        machine_zone = ZONE_UTC;
}

Zone zone_of_machine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_machine_zone);
    return machine_zone;
}

const char *zone_name(Zone zone) { return named_zones[zone - FIRST_NAMED_ZONE].id; }

static int64_t whole_seconds(int64_t millis) { return millis / 1000 - (millis % 1000 < 0); }

static int interval_at(Zone zone, int64_t seconds)
{
    /* GLib stops changing the clocks in the year 3000, but the calendar repeats every 400 years. */
    const int64_t era = 146097LL * 86400, year_2770 = 2 * era;
    if (seconds > year_2770)
        seconds = era + seconds % era;
    return g_time_zone_find_interval(named(zone), G_TIME_TYPE_UNIVERSAL, seconds);
}

const char *zone_abbreviation(Zone zone, int64_t millis)
{
    return g_time_zone_get_abbreviation(named(zone), interval_at(zone, whole_seconds(millis)));
}

static NEVER_INLINE int32_t learn_offset(Zone zone, int64_t seconds, _Atomic Stretch *stretch)
{
    int64_t start = seconds & -(int64_t)STRETCH_SECONDS;
    int first = stretch ? interval_at(zone, start) : 0;
    int last = stretch ? interval_at(zone, start + STRETCH_SECONDS - 1) : 0;
    if (stretch && last - first <= 1) {
        uint64_t change = 0;
        for (uint64_t step = STRETCH_SECONDS / 2; first != last && step; step /= 2)
            change += interval_at(zone, start + (int64_t)(change + step)) == first ? step : 0;
        Stretch learnt = {g_time_zone_get_offset(named(zone), first),
                          g_time_zone_get_offset(named(zone), last), change + 1, true};
        atomic_store_explicit(stretch, learnt, memory_order_relaxed);
    }
    return g_time_zone_get_offset(named(zone), interval_at(zone, seconds));
}

int32_t zone_named_offset(Zone zone, int64_t millis)
{
    int64_t seconds = whole_seconds(millis);
    uint64_t index = (uint64_t)((seconds >> STRETCH_BITS) + STRETCHES / 2);
    if (index >= STRETCHES)
        return learn_offset(zone, seconds, NULL);
    _Atomic Stretch *place = &named_zones[zone - FIRST_NAMED_ZONE].stretches[index];
    Stretch stretch = atomic_load_explicit(place, memory_order_relaxed);
    if (!stretch.is_known)
        return learn_offset(zone, seconds, place);
    return (seconds & (STRETCH_SECONDS - 1)) < (int32_t)stretch.change ? (int32_t)stretch.before
                                                                       : (int32_t)stretch.after;
}

bool zone_named_instant(Zone zone, int64_t local_millis, int64_t *millis)
{
    /* The offset is the one of a day before or of a day after; the first gives the earlier instant.
     */
    int64_t before = zone_offset(zone, local_millis - DAY_MILLIS);
    *millis = local_millis - before * 1000;
    if (zone_offset(zone, *millis) == before)
        return true;
    int64_t after = zone_offset(zone, local_millis + DAY_MILLIS);
    if (zone_offset(zone, local_millis - after * 1000) != after)
        return false;
    *millis = local_millis - after * 1000;
    return true;
}
