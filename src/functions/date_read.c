/* Reads text by a compiled date pattern. */
#include "functions/date_pattern.h"

#include "data/number_parse.h"

#include <simde/x86/sse4.1.h>

/* What the text says, before it is made into an instant. */
typedef struct {
    int values[PART_OFFSET];
    unsigned given; /* a bit for each part */
    int64_t local_millis;
    Zone zone, offset;
    bool has_offset;
} Reading;

/* From 1, or 0 if the three letters are no month's. */
static ALWAYS_INLINE int month_of_short_name(const char *text)
{
    static const uint8_t months[16] = {11, 0, 10, 5, 12, 3, 4, 0, 9, 0, 0, 1, 6, 2, 8, 7};
    uint32_t name = load32(text) & 0xdfdfdf;
    int month = months[name * 26576 >> 28]; /* a perfect hash */
    return month && (load32(month_names[month - 1]) & 0xdfdfdf) == name ? month : 0;
}

static ALWAYS_INLINE simde__m128i load_bytes(const void *from)
{
    return simde_mm_loadu_si128(from);
}

static ALWAYS_INLINE uint32_t equal_bytes(simde__m128i bytes, const uint8_t *others)
{
    return (uint32_t)simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(bytes, load_bytes(others)));
}

/* False for any text that is not plainly right; the steps then have the last word. */
static ALWAYS_INLINE bool read_layout(const DateLayout *layout, Str text, Reading *reading)
{
    if (!layout->size || text.size < layout->size)
        return false;
    Str rest = str_from(text, layout->size);
    reading->has_offset = layout->offset;
    if (layout->offset) {
        if (!zone_take_offset(&rest, &reading->offset))
            return false;
    }
    simde__m128i low = load_bytes(text.data), high = load_bytes(text.data + LAYOUT_DIGITS);
    uint32_t same = equal_bytes(low, layout->literals) |
                    equal_bytes(high, layout->literals + LAYOUT_DIGITS) << LAYOUT_DIGITS;
    simde__m128i digits =
        simde_mm_sub_epi8(simde_mm_shuffle_epi8(low, load_bytes(layout->byte_of_digit[0])) |
                              simde_mm_shuffle_epi8(high, load_bytes(layout->byte_of_digit[1])) |
                              load_bytes(layout->digits_if_absent),
                          simde_mm_set1_epi8('0'));
    simde__m128i pairs = simde_mm_maddubs_epi16(digits, simde_mm_set1_epi16(1 << 8 | 10));
    simde__m128i excess =
        simde_mm_subs_epu8(digits, simde_mm_set1_epi8(9)) |
        simde_mm_subs_epu16(pairs, simde_mm_setr_epi16(99, 99, 12, 31, 23, 59, 59, 0));
    if (rest.size || (layout->literal_bits & ~same) || !simde_mm_testz_si128(excess, excess))
        return false;
    uint16_t field[8];
    simde_mm_storeu_si128((void *)field, pairs);
    Date date = {field[0] * 100 + field[1], field[2], field[3]};
    if (layout->month_name_at != NO_PLACE)
        date.month = month_of_short_name(text.data + layout->month_name_at);
    uint64_t millis = 0;
    if (!date_exists(date) ||
        (layout->milliseconds_at != NO_PLACE &&
         !parse_plain_digits(text.data + layout->milliseconds_at, 3, &millis)))
        return false;
    reading->local_millis =
        date_to_days(date) * MILLIS_PER_DAY + (int64_t)millis +
        (int64_t)((field[4] * 60 + field[5]) * 60 + field[6]) * MILLIS_PER_SECOND;
    return true;
}

static bool take_ignoring_case(Str *text, Str wanted)
{
    if (text->size < wanted.size)
        return false;
    for (size_t i = 0; i < wanted.size; i++)
        if (text->data[i] != wanted.data[i] &&
            !(is_letter(wanted.data[i]) && (text->data[i] ^ wanted.data[i]) == 0x20))
            return false;
    *text = str_from(*text, wanted.size);
    return true;
}

/* In full, or its first three letters. */
static bool take_name(const DateStep *step, Str *text, int64_t *value)
{
    for (*value = step->least; *value <= step->most; ++*value) {
        const char *name = step->names[*value - step->least];
        if (take_ignoring_case(text, (Str){name, name[2] ? 3 : 2})) {
            take_ignoring_case(text, str_of(name[2] ? name + 3 : ""));
            return true;
        }
    }
    return false;
}

/* Returns how many there were. A value that no part can have stops growing. */
static size_t take_digits(Str *text, size_t most, int64_t *value)
{
    size_t count = 0;
    for (*value = 0; count < MIN(most, text->size) && is_digit(text->data[count]); count++)
        *value = MIN(*value, INT32_MAX) * 10 + text->data[count] - '0';
    *text = str_from(*text, count);
    return count;
}

static bool take_fraction(const DateStep *step, Str *text, int64_t *millis)
{
    int64_t finer;
    size_t count = take_digits(text, MIN(step->letters, 3), millis);
    *millis *= (int64_t)powers_of_ten[3 - count];
    take_digits(text, step->letters - count, &finer);
    return count;
}

static bool take_number(const DatePattern *pattern, const DateStep *step, Str *text, int64_t *value)
{
    bool strictly_two = step_is_short_year(step) && step->most_digits == 2;
    bool minus = text->size && text->data[0] == '-';
    bool has_sign =
        step->least < 0 && !strictly_two && (minus || (text->size && text->data[0] == '+'));
    *text = str_from(*text, has_sign);
    size_t count = take_digits(text, step->most_digits, value);
    if (minus)
        *value = -*value;
    if (step_is_short_year(step) && count == 2 && !has_sign)
        *value = pattern->first_short_year + floor_modulo(*value - pattern->first_short_year, 100);
    return count > strictly_two;
}

/* The longest id at the front. */
static bool take_zone_id(Str *text, Zone *zone)
{
    char id[ZONE_NAME_BYTES];
    size_t size = 0;
    while (size < MIN(text->size, sizeof id - 1) &&
           (is_letter(text->data[size]) || is_digit(text->data[size]) ||
            memchr("/_+-", text->data[size], 4)))
        size++;
    memcpy(id, text->data, size);
    for (; size && is_letter(id[0]); size--) {
        id[size] = '\0';
        if (zone_find(id, zone)) {
            *text = str_from(*text, size);
            return true;
        }
    }
    return false;
}

/* Joda reads only these, and takes EST and EDT alike for the zone of New York. */
static bool take_zone_name(Str *text, Zone *zone)
{
    static const struct {
        const char *name, *id;
    } known[] = {{"UTC", "Z"},
                 {"UT", "Z"},
                 {"GMT", "Z"},
                 {"EST", "America/New_York"},
                 {"EDT", "America/New_York"},
                 {"CST", "America/Chicago"},
                 {"CDT", "America/Chicago"},
                 {"MST", "America/Denver"},
                 {"MDT", "America/Denver"},
                 {"PST", "America/Los_Angeles"},
                 {"PDT", "America/Los_Angeles"}};
    for (size_t i = 0; i < LENGTH(known); i++)
        if (take_ignoring_case(text, str_of(known[i].name)))
            return zone_find(known[i].id, zone);
    return false;
}

static bool take_step(const DatePattern *pattern, const DateStep *step, Str *text, Reading *reading,
                      int64_t *value)
{
    switch (step->part) {
    case PART_LITERAL: return take_ignoring_case(text, step->literal);
    case PART_OFFSET: return reading->has_offset = zone_take_offset(text, &reading->offset);
    case PART_ZONE_ID: reading->has_offset = false; return take_zone_id(text, &reading->zone);
    case PART_ZONE_NAME: reading->has_offset = false; return take_zone_name(text, &reading->zone);
    case PART_FRACTION: return take_fraction(step, text, value);
    default:
        return step->names ? take_name(step, text, value) : take_number(pattern, step, text, value);
    }
}

/* Moves `*days` so that one part of its date has the value, keeping the smaller parts as far as it
 * can or, with `to_start`, clearing them. */
static bool set_part(int64_t *days, DatePart part, int value, bool to_start)
{
    Date date = date_of_days(*days);
    int now = date_part(part, (LocalTime){*days}), weekday = weekday_of_days(*days);
    switch (part) {
    case PART_ERA: date.year = to_start ? value : value == now ? date.year : -date.year; break;
    case PART_CENTURY: date.year = value * 100 + (to_start ? 0 : date.year % 100); break;
    case PART_YEAR: date.year = value; break;
    case PART_YEAR_OF_ERA: date.year = date.year > 0 ? value : 1 - value; break;
    case PART_MONTH: date.month = value; break;
    case PART_WEEK_YEAR: {
        int64_t monday =
            week_year_start(value) + (to_start ? 0 : 7 * (week_of_days(*days).week - 1));
        *days = MIN(monday, week_year_start(value + 1) - 7) + (to_start ? 0 : weekday - 1);
        return true;
    }
    case PART_WEEK:
        *days += 7 * (value - now) - (to_start ? weekday - 1 : 0);
        return week_of_days(*days).week == value;
    default: *days += value - now; return date_part(part, (LocalTime){*days}) == value;
    }
    date.month = to_start && part != PART_MONTH ? 1 : date.month;
    date.day = to_start ? 1 : MIN(date.day, date_month_length(date.year, date.month));
    *days = date_to_days(date);
    return true;
}

static bool has(const Reading *reading, DatePart part) { return reading->given >> part & 1; }

/* Parts may disagree, as a weekday can with a date. Like Joda, this sets them from the largest to
 * the smallest and then does so again, so that the smallest wins. */
static bool settle_days(Reading *reading, int64_t *days)
{
    const int *values = reading->values;
    unsigned given = reading->given & (unsigned)low_bits(PART_HALF_DAY);
    if (given && lowest_bit(given) > PART_WEEK_YEAR) {
        reading->values[PART_YEAR] = 2000; /* so that February 29 can be read */
        given |= 1U << PART_YEAR;
    }
    unsigned calendar = 1U << PART_MONTH | 1U << PART_DAY;
    if ((given ^ calendar) == 1U << PART_YEAR || (given ^ calendar) == 1U << PART_YEAR_OF_ERA) {
        Date date = {values[lowest_bit(given)], values[PART_MONTH], values[PART_DAY]};
        *days = date_to_days(date);
        return date_exists(date);
    }
    bool has_time = reading->given >> PART_HALF_DAY;
    *days = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned rest = given; rest; rest &= rest - 1) {
            DatePart part = lowest_bit(rest);
            if (!set_part(days, part, values[part], !pass || (rest == 1U << part && !has_time)))
                return false;
        }
    }
    return true;
}

static int settle_hour(const Reading *reading)
{
    const int *values = reading->values;
    int hour = has(reading, PART_HOUR_TO_24) ? values[PART_HOUR_TO_24] % 24
               : has(reading, PART_HOUR)     ? values[PART_HOUR]
                                             : 12 * values[PART_HALF_DAY];
    if (has(reading, PART_HOUR_TO_11) || has(reading, PART_HOUR_TO_12))
        return hour / 12 * 12 +
               values[has(reading, PART_HOUR_TO_12) ? PART_HOUR_TO_12 : PART_HOUR_TO_11] % 12;
    return hour;
}

static NEVER_INLINE DateReading read_steps(const DatePattern *pattern, Str text, unsigned flags,
                                           Reading *reading)
{
    *reading = (Reading){.zone = reading->zone};
    for (size_t i = 0; i < pattern->step_count; i++) {
        const DateStep *step = &pattern->steps[i];
        int64_t value = 0;
        if (!take_step(pattern, step, &text, reading, &value))
            return DATE_MALFORMED;
        if (step->part > PART_FRACTION)
            continue;
        if (value < step->least || value > step->most)
            return DATE_IMPOSSIBLE;
        reading->values[step->part] = (int)value;
        reading->given |= 1U << step->part;
    }
    int64_t days;
    if (text.size && (!(flags & READ_IGNORES_REST) || is_digit(text.data[0])))
        return DATE_MALFORMED;
    if (!settle_days(reading, &days))
        return DATE_IMPOSSIBLE;
    const int *values = reading->values;
    reading->local_millis = (((days * 24 + settle_hour(reading)) * 60 + values[PART_MINUTE]) * 60 +
                             values[PART_SECOND]) *
                                MILLIS_PER_SECOND +
                            values[PART_FRACTION];
    return DATE_READ;
}

DateReading date_pattern_read(const DatePattern *pattern, Str text, Zone zone, unsigned flags,
                              DateTime *value)
{
    Reading reading;
    reading.zone = zone;
    DateReading outcome = read_layout(&pattern->layout, text, &reading)
                              ? DATE_READ
                              : read_steps(pattern, text, flags, &reading);
    if (outcome != DATE_READ)
        return outcome;
    value->zone = reading.has_offset && (flags & READ_KEEPS_OFFSET) ? reading.offset : reading.zone;
    return zone_instant(reading.has_offset ? reading.offset : reading.zone, reading.local_millis,
                        &value->millis)
               ? DATE_READ
               : DATE_SKIPPED;
}
