/* Compiles a pattern into steps and, if it can, a layout. */
#include "functions/date_pattern.h"

#include "data/number_print.h"

const char *const month_names[] = {"January",   "February", "March",    "April",
                                   "May",       "June",     "July",     "August",
                                   "September", "October",  "November", "December"};
static const char *const day_names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                        "Friday", "Saturday", "Sunday"};
static const char *const half_day_names[] = {"AM", "PM"};
static const char *const era_names[] = {"BC", "AD"};

/* What each letter means when it stands alone. */
static const DateStep letter_steps[128] = {
    ['G'] = {PART_ERA, 1, 0, 0, 1, era_names},
    ['C'] = {PART_CENTURY, 1, 1, 0, FARTHEST_YEAR / 100 - 1},
    ['y'] = {PART_YEAR, 1, 9, -FARTHEST_YEAR, FARTHEST_YEAR},
    ['Y'] = {PART_YEAR_OF_ERA, 1, 9, 1, FARTHEST_YEAR},
    ['x'] = {PART_WEEK_YEAR, 1, 9, -FARTHEST_YEAR, FARTHEST_YEAR},
    ['M'] = {PART_MONTH, 1, 2, 1, 12},
    ['w'] = {PART_WEEK, 1, 2, 1, 53},
    ['D'] = {PART_DAY_OF_YEAR, 1, 3, 1, 366},
    ['d'] = {PART_DAY, 1, 2, 1, 31},
    ['e'] = {PART_WEEKDAY, 1, 1, 1, 7},
    ['E'] = {PART_WEEKDAY, 1, 0, 1, 7, day_names},
    ['a'] = {PART_HALF_DAY, 1, 0, 0, 1, half_day_names},
    ['H'] = {PART_HOUR, 1, 2, 0, 23},
    ['k'] = {PART_HOUR_TO_24, 1, 2, 1, 24},
    ['K'] = {PART_HOUR_TO_11, 1, 2, 0, 11},
    ['h'] = {PART_HOUR_TO_12, 1, 2, 1, 12},
    ['m'] = {PART_MINUTE, 1, 2, 0, 59},
    ['s'] = {PART_SECOND, 1, 2, 0, 59},
    ['S'] = {PART_FRACTION, 1, 1, 0, 999},
    ['Z'] = {PART_OFFSET, 1},
    ['z'] = {PART_ZONE_NAME, 1},
};

static DateStep take_field(Str *text)
{
    DateStep step = letter_steps[(int)text->data[0]];
    while (step.letters < text->size && text->data[step.letters] == text->data[0])
        step.letters++;
    *text = str_from(*text, step.letters);
    step.most_digits = MAX(step.most_digits, step.letters);
    if (step.part == PART_MONTH && step.letters >= 3)
        step.names = month_names;
    if (step.part == PART_OFFSET && step.letters >= 3)
        step.part = PART_ZONE_ID;
    if (step.letters == 2 && step.part == PART_YEAR_OF_ERA)
        step.part = PART_YEAR, step.least = -FARTHEST_YEAR;
    return step;
}

/* Up to the next letter outside quotes. Joda lets the last quote stay open. */
static DateStep take_literal(Arena *arena, Str *text)
{
    Buffer literal = {0};
    for (bool quoted = false; text->size && (quoted || !is_letter(text->data[0]));) {
        bool doubled = str_starts_with(*text, "''");
        if (text->data[0] != '\'' || doubled)
            buffer_add_byte(&literal, text->data[0]);
        else
            quoted = !quoted;
        *text = str_from(*text, 1 + doubled);
    }
    return (DateStep){PART_LITERAL, .literal = buffer_finish(&literal, arena)};
}

/* Where a field starts in yyyyMMddHHmmss, or NO_PLACE. */
static size_t first_digit(const DateStep *step)
{
    switch (step->letters == 2 ? step->part : PART_LITERAL) {
    case PART_MONTH: return 4;
    case PART_DAY: return 6;
    case PART_HOUR: return 8;
    case PART_MINUTE: return 10;
    case PART_SECOND: return 12;
    default:
        return step->letters == 4 && (step->part == PART_YEAR || step->part == PART_YEAR_OF_ERA)
                   ? 0
                   : NO_PLACE;
    }
}

static bool lay_out_step(DateLayout *layout, const DateStep *step)
{
    size_t at = layout->size, digit = first_digit(step);
    if (layout->offset)
        return false;
    if (step->part == PART_OFFSET) {
        layout->offset = step;
        return true;
    }
    layout->size += step->letters + step->literal.size;
    if (layout->size > LAYOUT_BYTES)
        return false;
    if (step->part == PART_LITERAL) {
        memcpy(layout->literals + at, step->literal.data, step->literal.size);
        layout->literal_bits |= (uint32_t)(low_bits(step->literal.size) << at);
    } else if (step->part == PART_MONTH && step->letters == 3) {
        layout->month_name_at = at;
    } else if (step->part == PART_FRACTION && step->letters == 3) {
        layout->milliseconds_at = at;
    } else if (digit == NO_PLACE) {
        return false;
    }
    for (; digit != NO_PLACE && at < layout->size; at++, digit++) {
        layout->digit_of_byte[at] = (uint8_t)digit;
        layout->byte_of_digit[at / LAYOUT_DIGITS][digit] = at % LAYOUT_DIGITS;
        layout->digits_if_absent[digit] = 0;
    }
    return true;
}

static DateLayout lay_out(const DatePattern *pattern)
{
    DateLayout layout = {.month_name_at = NO_PLACE, .milliseconds_at = NO_PLACE};
    memset(layout.digit_of_byte, NO_PLACE, sizeof layout.digit_of_byte);
    memset(layout.byte_of_digit, NO_PLACE, sizeof layout.byte_of_digit);
    memcpy(layout.digits_if_absent, "1970010100000000", LAYOUT_DIGITS);
    unsigned seen = 0;
    for (size_t i = 0; i < pattern->step_count; i++) {
        const DateStep *step = &pattern->steps[i];
        unsigned bit = 1U << (part_is_year(step->part) ? PART_YEAR : step->part);
        if ((step->part != PART_LITERAL && (seen & bit)) || !lay_out_step(&layout, step))
            return (DateLayout){0};
        seen |= bit;
    }
    if (!(seen & 1U << PART_YEAR) && (seen & (1U << PART_MONTH | 1U << PART_DAY)))
        memcpy(layout.digits_if_absent, "2000", 4);
    return layout;
}

const DatePattern *date_pattern_compile(Arena *arena, Str text, int64_t now_millis, Error *error)
{
    DatePattern *pattern = NEW(arena, DatePattern);
    pattern->text = str_to_c(arena, text);
    pattern->first_short_year = date_part(PART_YEAR, local_time_of(now_millis)) - 80;
    pattern->most_bytes = LAYOUT_BYTES + NUMBER_TEXT_BYTES + text.size;
    if (!text.size) {
        error_set(error, "the date pattern is empty");
        return NULL;
    }
    DateStep *steps = NEW_ARRAY(arena, DateStep, text.size);
    pattern->steps = steps;
    while (text.size) {
        char first = text.data[0];
        if (is_letter(first) && !letter_steps[(int)first].letters) {
            error_set(error, "the letter %c has no meaning in the date pattern \"%s\"", first,
                      pattern->text);
            error_hint(error, "To have it stand for itself, put it in quotes: \\'%c\\'.", first);
            return NULL;
        }
        DateStep step = is_letter(first) ? take_field(&text) : take_literal(arena, &text);
        DateStep *last = pattern->step_count ? &steps[pattern->step_count - 1] : NULL;
        if (last && part_is_year(last->part) && step.part <= PART_FRACTION && !step.names)
            last->most_digits = last->letters; /* as in yyyyMMdd */
        pattern->most_bytes += step.part == PART_ZONE_ID || step.part == PART_ZONE_NAME
                                   ? ZONE_NAME_BYTES
                                   : sizeof "-292000000";
        steps[pattern->step_count++] = step;
    }
    pattern->layout = lay_out(pattern);
    return pattern;
}
