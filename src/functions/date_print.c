/* Prints a datetime by a compiled date pattern. */
#include "functions/date_pattern.h"

#include "data/number_print.h"

#include <simde/x86/sse4.1.h>
#include <stdlib.h>

static ALWAYS_INLINE char *print_milliseconds(char *to, uint32_t millis)
{
    to[0] = (char)('0' + millis / 100);
    to[1] = (char)('0' + millis / 10 % 10);
    to[2] = (char)('0' + millis % 10);
    return to + 3;
}

static ALWAYS_INLINE char *print_layout(const DateLayout *layout, char *to, Date date,
                                        uint32_t millis, int32_t offset)
{
    uint64_t year = (uint64_t)date.year, seconds = millis / MILLIS_PER_SECOND;
    uint64_t date_pairs =
        year / 100 | year % 100 << 16 | (uint64_t)date.month << 32 | (uint64_t)date.day << 48;
    uint64_t time_pairs = seconds / 3600 | seconds / 60 % 60 << 16 | seconds % 60 << 32;
    simde__m128i pairs = simde_mm_set_epi64x((int64_t)time_pairs, (int64_t)date_pairs);
    simde__m128i tens = simde_mm_mulhi_epu16(pairs, simde_mm_set1_epi16(0x10000 / 10 + 1));
    simde__m128i ones =
        simde_mm_sub_epi16(pairs, simde_mm_mullo_epi16(tens, simde_mm_set1_epi16(10)));
    simde__m128i digits = tens | simde_mm_slli_epi16(ones, 8) | simde_mm_set1_epi8('0');
    for (size_t at = 0; at < LAYOUT_BYTES; at += sizeof digits) {
        simde__m128i places = simde_mm_loadu_si128(layout->digit_of_byte + at);
        simde_mm_storeu_si128(to + at, simde_mm_shuffle_epi8(digits, places) |
                                           simde_mm_loadu_si128(layout->literals + at));
    }
    if (layout->month_name_at != NO_PLACE)
        memcpy(to + layout->month_name_at, month_names[date.month - 1], 3);
    if (layout->milliseconds_at != NO_PLACE)
        print_milliseconds(to + layout->milliseconds_at, millis % MILLIS_PER_SECOND);
    to += layout->size;
    return layout->offset ? zone_print_offset(to, offset, layout->offset->letters == 2) : to;
}

/* The system's database has no long names. These are the ones of UTC, America and Europe. */
static const char *long_zone_name(const char *abbreviation, int32_t offset)
{
    static const struct {
        const char *abbreviation;
        int hours;
        const char *name;
    } known[] = {
        {"UTC", 0, "Coordinated Universal Time"}, {"GMT", 0, "Greenwich Mean Time"},
        {"EST", -5, "Eastern Standard Time"},     {"EDT", -4, "Eastern Daylight Time"},
        {"CST", -6, "Central Standard Time"},     {"CDT", -5, "Central Daylight Time"},
        {"MST", -7, "Mountain Standard Time"},    {"MDT", -6, "Mountain Daylight Time"},
        {"PST", -8, "Pacific Standard Time"},     {"PDT", -7, "Pacific Daylight Time"},
        {"WET", 0, "Western European Time"},      {"WEST", 1, "Western European Summer Time"},
        {"CET", 1, "Central European Time"},      {"CEST", 2, "Central European Summer Time"},
        {"EET", 2, "Eastern European Time"},      {"EEST", 3, "Eastern European Summer Time"},
        {"BST", 1, "British Summer Time"},
    };
    for (size_t i = 0; i < LENGTH(known); i++)
        if (known[i].hours * 3600 == offset && strcmp(known[i].abbreviation, abbreviation) == 0)
            return known[i].name;
    return "";
}

/* Like Joda, prints the offset for want of a name. */
static char *print_zone(const DateStep *step, char *to, DateTime value, int32_t offset)
{
    const char *name = value.zone == ZONE_UTC       ? "UTC"
                       : !zone_is_named(value.zone) ? ""
                       : step->part == PART_ZONE_ID ? zone_name(value.zone)
                                                    : zone_abbreviation(value.zone, value.millis);
    if (step->part == PART_ZONE_NAME && step->letters >= 4)
        name = long_zone_name(name, offset);
    return is_letter(*name) ? mempcpy(to, name, strnlen(name, ZONE_NAME_BYTES))
                            : zone_print_offset(to, offset, true);
}

static char *print_number(const DateStep *step, char *to, int value)
{
    if (step->names) {
        const char *name = step->names[value - step->least];
        for (const char *c = name; *c && (step->letters > 3 || c < name + 3); c++)
            *to++ = *c;
        return to;
    }
    if (step->part == PART_FRACTION) {
        memset(to, '0', step->letters);
        print_milliseconds(to, (uint32_t)value);
        return to + step->letters;
    }
    value = step_is_short_year(step) ? abs(value) % 100 : value;
    if (value >= 0 && value < 100 && step->letters <= 2) {
        *to = (char)('0' + value / 10);
        to += value >= 10 || step->letters == 2;
        *to = (char)('0' + value % 10);
        return to + 1;
    }
    *to = '-';
    return print_padded(to + (value < 0), (uint64_t)abs(value), step->letters);
}

static NEVER_INLINE char *print_steps(const DatePattern *pattern, char *to, DateTime value,
                                      LocalTime time, int32_t offset)
{
    for (size_t i = 0; i < pattern->step_count; i++) {
        const DateStep *step = &pattern->steps[i];
        if (step->part == PART_LITERAL)
            to = copy_padded(to, step->literal.data, step->literal.size);
        else if (step->part == PART_OFFSET)
            to = zone_print_offset(to, offset, step->letters == 2);
        else if (step->part > PART_OFFSET)
            to = print_zone(step, to, value, offset);
        else
            to = print_number(step, to, date_part(step->part, time));
    }
    return to;
}

char *date_pattern_print(const DatePattern *pattern, char *to, DateTime value)
{
    int32_t offset = zone_offset(value.zone, value.millis);
    LocalTime time = datetime_local((DateTime){value.millis, offset});
    Date date = date_of_days(time.days);
    return pattern->layout.size && date.year >= 1 && date.year <= 9999
               ? print_layout(&pattern->layout, to, date, time.millis, offset)
               : print_steps(pattern, to, value, time, offset);
}
