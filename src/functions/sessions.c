/* DataFu's Sessionize: splits events in time order wherever they pause for too long. */
#include "functions/shapes.h"

#include "data/nested.h"
#include "data/number_parse.h"
#include "data/value.h"

#include <ctype.h>
#include <sys/random.h>

/* Hours, minutes and seconds, as in `1h30m` or `0.5s`. */
static bool parse_pause(Str text, int64_t *millis)
{
    static const char units[] = "hms";
    static const double unit_millis[] = {3600e3, 60e3, 1e3};
    double total = 0, amount;
    const char *at = text.data;
    for (size_t unit = 0; unit < LENGTH(unit_millis); unit++) {
        Str number = {at, strspn(at, "0123456789.")};
        if (tolower((unsigned char)*str_end(number)) != units[unit] ||
            !parse_double(number, &amount))
            continue;
        total += amount * unit_millis[unit];
        at = str_end(number) + 1;
    }
    return text.size && at == str_end(text) && double_to_long(total + 0.5, millis);
}

static bool bind_sessions(Binding *binding)
{
    int64_t *pause = NEW(binding->arena, int64_t);
    if (binding->option_count != 1 ||
        !parse_pause(str_of(str_to_c(binding->arena, str_of(binding->options[0]))), pause))
        return error_set(
            binding->error,
            "Sessionize needs the longest pause in DEFINE, such as '30m', '1h30m' or '45s'");
    Kind time = binding->inputs->fields[0].type->kind;
    if (!kind_is_untyped(time) && time != KIND_CHARARRAY && time != KIND_LONG &&
        time != KIND_DATETIME)
        return error_set(binding->error,
                         "Sessionize needs ISO text, a datetime or a long of milliseconds as the "
                         "first field, not %s",
                         kind_name(time));
    binding->bound.data = pause;
    bind_added_field(binding, "session_id", KIND_CHARARRAY);
    return true;
}

static const Cause cause_no_time = {"Sessionize met a time that is null or cannot be read",
                                    "Filter such rows out first."};
static const Cause cause_unsorted = {"Sessionize met a time that is earlier than the one before it",
                                     "ORDER the bag by its first field."};

static bool read_time(Zone zone, Value value, int64_t *millis)
{
    if (kind_is_text(value.kind)) {
        DateTime parsed;
        if (!datetime_parse(value.text, zone, &parsed))
            return false;
        value = (Value){.kind = KIND_DATETIME, .datetime = parsed};
    }
    *millis = value.kind == KIND_LONG ? value.int64 : value.datetime.millis;
    return value.kind == KIND_LONG || value.kind == KIND_DATETIME;
}

enum { UUID_BYTES = 16, ENTROPY_BYTES = 256 };

typedef struct {
    uint8_t bytes[ENTROPY_BYTES];
    size_t left;
} Entropy;

/* A random UUID, of version 4. */
static bool new_id(Context *context, Entropy *entropy, Str *id)
{
    if (!entropy->left && getentropy(entropy->bytes, entropy->left = ENTROPY_BYTES) != 0)
        return error_system(context->error, "cannot get random bytes");
    uint8_t *bytes = entropy->bytes + (entropy->left -= UUID_BYTES);
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    char *start = arena_allocate(context->arena, 2 * UUID_BYTES + 4), *to = start;
    for (size_t i = 0; i < UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *to++ = '-';
        *to++ = "0123456789abcdef"[bytes[i] >> 4];
        *to++ = "0123456789abcdef"[bytes[i] & 15];
    }
    *id = str_between(start, to);
    return true;
}

static bool sessionize(Call *call, Vector *out)
{
    Context *context = call->context;
    const Vector *bags = list_compact(context->arena, call->args[0]);
    const Value *times =
        vector_values(context->arena, vector_field(context->arena, bags->children[0], 0));
    Vector *ids = vector_new(context->arena, KIND_CHARARRAY, bags->children[0]->count);
    Entropy *entropy = context_local(context, call->bound, sizeof *entropy);
    uint64_t pause = (uint64_t) * (const int64_t *)call->bound->data;
    Zone zone = settings_zone(context->settings);
    for (size_t i = 0, row = 0; i < call->row_count; i++) {
        int64_t previous = INT64_MIN, millis;
        for (size_t place = 0; place < bags->ranges[i].size; place++, row++, previous = millis) {
            if (!read_time(zone, times[row], &millis))
                return context_fail(context, &cause_no_time, times[row]);
            if (millis < previous)
                return context_fail(context, &cause_unsorted, times[row]);
            if (place && (uint64_t)millis - (uint64_t)previous <= pause)
                ids->texts[row] = ids->texts[row - 1];
            else if (!new_id(context, entropy, &ids->texts[row]))
                return false;
        }
    }
    return add_field(call, bags, ids, out);
}

const Function session_functions[] = {
    {DATAFU "sessions.Sessionize", "({any, ...}) -> ?", sessionize,
     FUNCTION_VOLATILE | FUNCTION_TAKES_OPTIONS,
     "Adds a random `session_id` to tuples in the order of the time in their first field; a pause "
     "longer than DEFINE gives, such as `'30m'`, starts a new one.",
     bind_sessions},
    {.summary = "Sessions"},
};
