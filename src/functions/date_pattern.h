/* Joda-Time's patterns, such as dd/MMM/yyyy:HH:mm:ss, compiled for reading and printing.
 *
 * A pattern is a list of steps. Most patterns in use also have a layout: every field has a fixed
 * place in at most 32 bytes, so a few byte shuffles read or print them all at once. Whatever does
 * not fit the layout takes the steps. A compiled pattern never changes, so threads may share it. */
#pragma once

#include "base/error.h"
#include "data/datetime.h"

/* Those that are numbers come first, in the order in which they take effect when read. */
typedef enum {
    PART_ERA,
    PART_CENTURY,
    PART_YEAR,
    PART_YEAR_OF_ERA,
    PART_WEEK_YEAR,
    PART_MONTH,
    PART_WEEK,
    PART_DAY_OF_YEAR,
    PART_DAY,
    PART_WEEKDAY,
    PART_HALF_DAY,
    PART_HOUR,
    PART_HOUR_TO_24,
    PART_HOUR_TO_11,
    PART_HOUR_TO_12,
    PART_MINUTE,
    PART_SECOND,
    PART_FRACTION,
    PART_OFFSET,
    PART_ZONE_ID,
    PART_ZONE_NAME,
    PART_LITERAL,
} DatePart;

typedef struct {
    DatePart part;
    size_t letters;           /* how often the letter is repeated */
    size_t most_digits;       /* that are read */
    int least, most;          /* of the value */
    const char *const *names; /* of the values from `least` on, unless they are spelt in digits */
    Str literal;
} DateStep;

static inline bool part_is_year(DatePart part)
{
    return part >= PART_YEAR && part <= PART_WEEK_YEAR;
}
/* yy */
static inline bool step_is_short_year(const DateStep *step)
{
    return part_is_year(step->part) && step->letters == 2;
}

enum { LAYOUT_BYTES = 32, LAYOUT_DIGITS = 16, NO_PLACE = 0x80 };

/* Its digits are those of yyyyMMddHHmmss. The places are indexes for a byte shuffle. */
typedef struct {
    size_t size;                             /* without the offset; 0 if there is no layout */
    uint8_t literals[LAYOUT_BYTES];          /* zero in the place of a field */
    uint32_t literal_bits;                   /* which bytes those are */
    uint8_t digit_of_byte[LAYOUT_BYTES];     /* for printing */
    uint8_t byte_of_digit[2][LAYOUT_DIGITS]; /* for reading, within each half of the text */
    uint8_t digits_if_absent[LAYOUT_DIGITS]; /* as characters; zero for those that are present */
    size_t month_name_at, milliseconds_at;   /* or NO_PLACE */
    const DateStep *offset;                  /* that follows at the end, or NULL */
} DateLayout;

typedef struct {
    const char *text;
    const DateStep *steps;
    size_t step_count;
    DateLayout layout;
    size_t most_bytes;    /* that date_pattern_print() may touch */
    int first_short_year; /* of the hundred that yy can stand for */
} DatePattern;

extern const char *const month_names[];

/* NULL if it is no pattern. */
const DatePattern *date_pattern_compile(Arena *arena, Str text, int64_t now_millis, Error *error);

typedef enum { DATE_READ, DATE_MALFORMED, DATE_IMPOSSIBLE, DATE_SKIPPED } DateReading;

enum {
    READ_KEEPS_OFFSET = 1, /* as the zone of the value; otherwise it only fixes the instant */
    READ_IGNORES_REST = 2, /* of the text, unless it starts with a digit */
};

/* `zone` is for text that names none. The text must be padded. */
DateReading date_pattern_read(const DatePattern *pattern, Str text, Zone zone, unsigned flags,
                              DateTime *value);
/* Returns the end of what it wrote. */
char *date_pattern_print(const DatePattern *pattern, char *to, DateTime value);

static ALWAYS_INLINE int date_part(DatePart part, LocalTime time)
{
    Date date = date_of_days(time.days);
    int hour = (int)(time.millis / MILLIS_PER_HOUR);
    switch (part) {
    case PART_ERA: return date.year > 0;
    case PART_CENTURY: return (date.year < 0 ? -date.year : date.year) / 100;
    case PART_YEAR: return date.year;
    case PART_YEAR_OF_ERA: return date.year > 0 ? date.year : 1 - date.year;
    case PART_WEEK_YEAR: return week_of_days(time.days).year;
    case PART_MONTH: return date.month;
    case PART_WEEK: return week_of_days(time.days).week;
    case PART_DAY_OF_YEAR: return (int)(time.days - date_to_days((Date){date.year, 1, 1})) + 1;
    case PART_DAY: return date.day;
    case PART_WEEKDAY: return weekday_of_days(time.days);
    case PART_HALF_DAY: return hour / 12;
    case PART_HOUR: return hour;
    case PART_HOUR_TO_24: return (hour + 23) % 24 + 1;
    case PART_HOUR_TO_11: return hour % 12;
    case PART_HOUR_TO_12: return (hour + 11) % 12 + 1;
    case PART_MINUTE: return (int)(time.millis / MILLIS_PER_MINUTE % 60);
    case PART_SECOND: return (int)(time.millis / MILLIS_PER_SECOND % 60);
    default: return (int)(time.millis % MILLIS_PER_SECOND);
    }
}
