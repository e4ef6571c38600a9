/* SPRINTF: reads a format into directives, and applies them to each row. */
#include "functions/characters.h"
#include "functions/formatter.h"
#include "functions/letter_case.h"
#include "functions/prepared.h"
#include "functions/text.h"

#include "data/print.h"
#include "data/value.h"

#include <glib.h>

enum { MOST_WIDTH = 1000000 };

static const char flag_letters[] = "-#+ 0,(<";

/* Which flags each conversion takes, with `.` for a precision and `U` for an upper-case form. */
static const char *const conversions[] = {
    "s-.U",     "b-.U",      "h-.U",      "c-U",       "t-U",      "d-+ 0,(", "o-#+ 0(",
    "x-#+ 0(U", "e-#+ 0(.U", "f-#+ 0,(.", "g-+ 0,(.U", "a-#+ 0.U", "%-",      "n",
};

/* The letter after %t, then its date pattern. */
static const char *const time_parts[] = {
    "HHH",
    "Ihh",
    "kH",
    "lh",
    "Mmm",
    "Sss",
    "LSSS",
    "NSSS000000",
    "pa",
    "zZ",
    "Zz",
    "BMMMM",
    "bMMM",
    "hMMM",
    "AEEEE",
    "aEEE",
    "CCC",
    "Yyyyy",
    "yyy",
    "jDDD",
    "mMM",
    "ddd",
    "ed",
    "RHH:mm",
    "THH:mm:ss",
    "rhh:mm:ss a",
    "DMM/dd/yy",
    "Fyyyy-MM-dd",
    "cEEE MMM dd HH:mm:ss z yyyy",
    "s",
    "Q",
};

static const char *find_row(const char *const *rows, size_t count, char letter)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i][0] == letter)
            return rows[i] + 1;
    return NULL;
}

static size_t read_count(const char **c)
{
    size_t count = 0;
    for (; is_digit(**c); ++*c)
        count = MIN(count * 10 + (size_t)(**c - '0'), MOST_WIDTH + 1);
    return count;
}

static const char *check_flags(const Directive *directive, const char *allowed)
{
    unsigned flags = directive->flags;
    for (size_t i = 0; 1U << i < FORMAT_SAME_ARGUMENT; i++)
        if (flags >> i & 1 && !strchr(allowed, flag_letters[i]))
            return "has a flag that its conversion does not take";
    if ((flags & FORMAT_LEFT && flags & FORMAT_ZEROS) ||
        (flags & FORMAT_PLUS && flags & FORMAT_SPACE))
        return "has flags that contradict each other";
    if (flags & (FORMAT_LEFT | FORMAT_ZEROS) && !directive->width)
        return "needs a width";
    if ((directive->precision >= 0 && !strchr(allowed, '.')) || (directive->width && !*allowed))
        return "takes no such width or precision";
    if (directive->width > MOST_WIDTH || directive->precision > MOST_WIDTH)
        return "asks for more than 1000000 characters";
    return NULL;
}

/* directive: '%' (number '$')? flag* width? ('.' precision)? letter. Returns a fault, or NULL. */
static const char *read_directive(Arena *arena, const char **c, Directive *directive, Error *error)
{
    const char *after = ++*c;
    size_t argument = read_count(&after);
    if (*after == '$' && after > *c) {
        directive->argument = argument;
        *c = after + 1;
    }
    for (const char *flag; **c && (flag = strchr(flag_letters, **c)); ++*c) {
        if (directive->flags >> (flag - flag_letters) & 1)
            return "repeats a flag";
        directive->flags |= 1U << (flag - flag_letters);
    }
    directive->width = read_count(c);
    directive->precision = -1;
    if (**c == '.' && is_digit((*c)[1])) {
        ++*c;
        directive->precision = (int)read_count(c);
    }
    directive->conversion = g_ascii_tolower(**c);
    directive->upper = directive->conversion != **c;
    const char *allowed = find_row(conversions, LENGTH(conversions), directive->conversion);
    if (!allowed || (directive->upper && !strchr(allowed, 'U')))
        return "has no known conversion";
    if (directive->conversion == 't') {
        const char *pattern =
            find_row(time_parts, LENGTH(time_parts), directive->time_letter = *++*c);
        if (!pattern)
            return "names no part of a time";
        directive->time = *pattern ? date_pattern_compile(arena, str_of(pattern), 0, error) : NULL;
    }
    ++*c;
    return check_flags(directive, allowed);
}

static const void *prepare_format(Arena *arena, Str format, const Settings *settings, Error *error)
{
    LIST(Directive) directives = {0};
    const char *c = str_to_c(arena, format), *end = c + format.size;
    for (size_t ordinary = 0, last = 0;;) {
        const char *percent = memchr(c, '%', (size_t)(end - c));
        Directive directive = {str_between(c, percent ? percent : end)};
        const char *fault = (c = percent) ? read_directive(arena, &c, &directive, error) : NULL;
        if (!percent || directive.conversion == '%' || directive.conversion == 'n')
            directive.argument = 0;
        else if (directive.flags & FORMAT_SAME_ARGUMENT && !(directive.argument = last))
            fault = "has no argument before it";
        else
            last = directive.argument = directive.argument ? directive.argument : ++ordinary;
        if (fault) {
            error_set(error, "in the format '%.*s', the directive at '%.12s' %s", STR_ARGS(format),
                      percent, fault);
            error_hint(error, "Write %%%% for a percent sign.");
            return NULL;
        }
        directive.spelling = str_between(percent, c);
        LIST_ADD(arena, directives, directive);
        if (!percent)
            return directives.items;
    }
}

static bool bind_sprintf(Binding *binding)
{
    return prepared_bind(binding, &(Prepared){0, prepare_format}, 1);
}

typedef struct {
    Call *call;
    const Value **values; /* for each argument, made when first needed */
    const Vector **texts; /* likewise */
    Buffer out;
} Printing;

static const Value *value_at(Printing *printing, size_t arg, size_t row)
{
    if (UNLIKELY(!printing->values[arg]))
        printing->values[arg] =
            vector_values(printing->call->context->arena, printing->call->args[arg]);
    return &printing->values[arg][row];
}

static Str text_at(Printing *printing, size_t arg, size_t row)
{
    if (UNLIKELY(!printing->texts[arg]))
        printing->texts[arg] =
            vector_text(printing->call->context->arena, printing->call->args[arg]);
    return printing->texts[arg]->texts[row];
}

static bool format_time(const Settings *settings, const Directive *directive, const Value *value,
                        Buffer *out)
{
    if (value->kind != KIND_LONG && value->kind != KIND_DATETIME)
        return false;
    DateTime time = value->kind == KIND_LONG ? (DateTime){value->int64, settings_zone(settings)}
                                             : value->datetime;
    if (!directive->time) {
        buffer_printf(out, "%lld",
                      (long long)(time.millis / (directive->time_letter == 's' ? 1000 : 1)));
        return true;
    }
    if (!datetime_is_in_range(time))
        return false;
    char *c = buffer_reserve(out, directive->time->most_bytes);
    char *end = date_pattern_print(directive->time, c, time);
    for (; directive->time_letter == 'p' && c < end; c++)
        *c = g_ascii_tolower(*c);
    out->size = (size_t)(end - out->data);
    return true;
}

/* Java's hashCode(), for the types where it is defined simply. */
static bool format_hash(const Value *value, Buffer *out)
{
    uint32_t hash = 0;
    switch (value->kind) {
    case KIND_BOOLEAN: hash = value->boolean ? 1231 : 1237; break;
    case KIND_INT:
    case KIND_FLOAT: hash = (uint32_t)value->int32; break;
    case KIND_LONG:
    case KIND_DOUBLE: hash = (uint32_t)(value->int64 ^ value->int64 >> 32); break;
    case KIND_CHARARRAY:
        for (size_t at = 0; at < value->text.size; at += character_at(value->text, at).size) {
            uint32_t c = character_at(value->text, at).code_point;
            hash = c < 0x10000 ? hash * 31 + c
                               : (hash * 31 + 0xd7c0 + (c >> 10)) * 31 + 0xdc00 + (c & 0x3ff);
        }
        break;
    default: return false;
    }
    buffer_printf(out, "%x", hash);
    return true;
}

/* False if the argument is of a type that the conversion does not take. */
static bool convert(Printing *printing, const Directive *directive, size_t row)
{
    Context *context = printing->call->context;
    Buffer *out = &printing->out;
    if (directive->conversion == 's') {
        add_padded(out, text_at(printing, directive->argument, row));
        return true;
    }
    if (!directive->argument) {
        buffer_add_byte(out, directive->conversion == 'n' ? '\n' : '%');
        return true;
    }
    const Value *value = value_at(printing, directive->argument, row);
    switch (directive->conversion) {
    case 'd':
    case 'o':
    case 'x': return format_whole(context->arena, directive, value, out);
    case 't': return format_time(context->settings, directive, value, out);
    case 'h': return format_hash(value, out);
    case 'b':
        buffer_add_text(out, value->kind != KIND_BOOLEAN || value->boolean ? "true" : "false");
        return true;
    case 'c':
        if (value->kind != KIND_INT || (uint32_t)value->int32 > 0x10ffff)
            return false;
        out->size +=
            utf8_encode(g_unichar_validate((gunichar)value->int32) ? (uint32_t)value->int32 : '?',
                        buffer_reserve(out, 4));
        return true;
    default: return format_real(context->arena, directive, value, out);
    }
}

/* Cuts, raises and pads what was written from `start` on. */
static bool adjust(Context *context, const Directive *directive, size_t start, Buffer *out)
{
    Str text = str_from(buffer_str(out), start);
    size_t most = (size_t)directive->precision;
    if (most < text.size && strchr("sbh", directive->conversion) && most < text_length(text))
        text = text_slice(context->arena, text, 0, most);
    if (directive->upper && !text_change_case(context->arena, &text, true, context->error))
        return false;
    size_t length = directive->width ? text_length(text) : 0;
    bool is_in_place = text.data == out->data + start;
    out->size = start + (is_in_place ? text.size : 0);
    if (!is_in_place)
        buffer_add_str(out, text);
    if (length < directive->width)
        format_insert(out, directive->flags & FORMAT_LEFT ? out->size : start, ' ',
                      directive->width - length);
    return true;
}

static bool print_row(Printing *printing, size_t row)
{
    Context *context = printing->call->context;
    const Directive *directive = prepared_for_row(printing->call, 0, row);
    for (; directive; directive++) {
        add_padded(&printing->out, directive->before);
        if (!directive->conversion)
            return true;
        if (directive->argument >= printing->call->arg_count)
            return error_set(context->error, "SPRINTF has no argument for %.*s",
                             STR_ARGS(directive->spelling));
        size_t start = printing->out.size;
        if (!convert(printing, directive, row)) {
            const Value *value = value_at(printing, directive->argument, row);
            error_set(context->error, "SPRINTF cannot print the %s '%s' with %.*s",
                      kind_name(value->kind), value_shown(context->arena, *value),
                      STR_ARGS(directive->spelling));
            return error_hint(context->error,
                              "Cast the argument, or use %%s, which prints any value.");
        }
        if ((directive->width || directive->upper || directive->precision >= 0) &&
            !adjust(context, directive, start, &printing->out))
            return false;
    }
    return false;
}

static bool sprintf_rows(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    Printing printing = {call, NEW_ZEROS(arena, const Value *, call->arg_count),
                         NEW_ZEROS(arena, const Vector *, call->arg_count)};
    for (size_t i = 0; i < call->row_count; i++) {
        size_t start = printing.out.size;
        if (!print_row(&printing, i)) {
            buffer_free(&printing.out);
            return false;
        }
        out->texts[i].size = printing.out.size - start;
    }
    texts_from_buffer(arena, &printing.out, out);
    return true;
}

const Function sprintf_functions[] = {
    {"SPRINTF", "(chararray, any...) -> chararray", sprintf_rows, 0,
     "Formats the arguments as `java.util.Formatter` does; null if any of them is null.",
     bind_sprintf},
    {.summary = "Text"},
};
