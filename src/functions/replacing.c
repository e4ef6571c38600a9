/* Replacing every match of a pattern, as Java's String.replaceAll() does. */
#include "functions/characters.h"
#include "functions/text.h"

#include "data/map_text.h"
#include "data/print.h"
#include "data/value.h"

typedef enum { REPLACE_FAILED, REPLACE_NULL, REPLACE_DONE } Outcome;

/* Reads what follows a `$`: a name in braces, or as many digits as still name a group. */
static bool read_group(const Regex *regex, Str *rest, size_t *group)
{
    const char *close = str_starts_with(*rest, "{") ? memchr(rest->data, '}', rest->size) : NULL;
    if (close) {
        Str name = str_between(rest->data + 1, close);
        *rest = str_from(*rest, name.size + 2);
        return name.size && (*group = regex_group_named(regex, name));
    }
    size_t digits = 0;
    for (*group = 0; digits < rest->size && is_digit(rest->data[digits]); digits++) {
        size_t longer = *group * 10 + (size_t)(rest->data[digits] - '0');
        if (longer > regex_group_count(regex))
            break;
        *group = longer;
    }
    *rest = str_from(*rest, digits);
    return digits;
}

static bool add_replacement(const Regex *regex, const Matcher *matcher, Str rest, Buffer *out)
{
    while (rest.size) {
        char c = rest.data[0];
        rest = str_from(rest, 1);
        size_t group;
        if (c == '$') {
            if (!read_group(regex, &rest, &group))
                return false;
            Str text = matcher_group(matcher, group);
            buffer_add_str(out, text.data ? text : STR_EMPTY);
            continue;
        }
        if (c == '\\') {
            if (!rest.size)
                return false;
            c = rest.data[0];
            rest = str_from(rest, 1);
        }
        buffer_add_byte(out, c);
    }
    return true;
}

static bool is_plain(Str with)
{
    for (size_t i = 0; i < with.size; i++)
        if (with.data[i] == '$' || with.data[i] == '\\')
            return false;
    return with.data;
}

/* A null replacement has no `data`. Like a malformed one, it matters only if something matches. */
static Outcome replace_all(Context *context, const Regex *regex, Str text, Str with, Buffer *out)
{
    static const Cause malformed = {"a malformed replacement gave null",
                                    "There, $ must name a group of the pattern; put \\\\ before a "
                                    "$ or \\ that is meant as text."};
    bool plain = is_plain(with);
    Str literal = regex_literal(regex);
    size_t done = 0;
    if (plain && literal.size) {
        for (size_t at; (at = text_find(text, done, literal)) != NOT_FOUND;
             done = at + literal.size) {
            add_padded(out, (Str){text.data + done, at - done});
            add_padded(out, with);
        }
    } else {
        Matcher *matcher = matcher_of(context);
        matcher_start(matcher, regex, text);
        for (MatchResult result; (result = matcher_next(matcher)) != MATCH_NONE;) {
            if (result == MATCH_FAILED || !with.data)
                return result == MATCH_FAILED ? REPLACE_FAILED : REPLACE_NULL;
            Str match = matcher_group(matcher, 0);
            add_padded(out, str_between(text.data + done, match.data));
            done = (size_t)(str_end(match) - text.data);
            if (plain)
                add_padded(out, with);
            else if (!add_replacement(regex, matcher, with, out))
                return context_note(context, &malformed, value_text(KIND_CHARARRAY, with))
                           ? REPLACE_NULL
                           : REPLACE_FAILED;
        }
    }
    add_padded(out, str_from(text, done));
    return REPLACE_DONE;
}

static Outcome replace_row(Context *context, const Regex *regex, Str text, Str pattern, Str with,
                           Buffer *out)
{
    if (!regex && !lenient_pattern(context, pattern, &regex))
        return REPLACE_FAILED;
    return regex ? replace_all(context, regex, text, with, out) : REPLACE_NULL;
}

static Str text_or_none(const Vector *texts, size_t row)
{
    return texts->valid[row] ? texts->texts[row] : (Str){0};
}

static bool replace(Call *call, Vector *out)
{
    Vector *const *args = call->args;
    Buffer written = {0};
    Outcome outcome = REPLACE_DONE;
    for (size_t i = 0; i < call->row_count && outcome != REPLACE_FAILED; i++) {
        size_t start = written.size;
        outcome = args[0]->valid[i] && args[1]->valid[i]
                      ? replace_row(call->context, call->bound->data, args[0]->texts[i],
                                    args[1]->texts[i], text_or_none(args[2], i), &written)
                      : REPLACE_NULL;
        if (!(out->valid[i] = outcome == REPLACE_DONE))
            written.size = start;
        out->texts[i].size = written.size - start;
    }
    if (outcome != REPLACE_FAILED)
        texts_from_buffer(call->context->arena, &written, out);
    buffer_free(&written);
    return outcome != REPLACE_FAILED;
}

static bool bind_replace(Binding *binding)
{
    const Regex *regex;
    bind_lenient_pattern(binding, &regex);
    binding->bound.data = regex;
    return true;
}

static bool replace_each(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *maps = vector_parsed_map(arena, call->args[1]);
    const Vector *values = vector_text(arena, maps->children[1]);
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i];
        Range map = maps->ranges[i];
        for (size_t entry = map.start; entry < map.start + map.size && out->valid[i]; entry++) {
            Buffer written = {0};
            Outcome outcome =
                replace_row(call->context, NULL, text, maps->children[0]->texts[entry],
                            text_or_none(values, entry), &written);
            text = buffer_finish(&written, arena);
            if (outcome == REPLACE_FAILED)
                return false;
            out->valid[i] = outcome == REPLACE_DONE;
        }
        out->texts[i] = out->valid[i] ? text : STR_EMPTY;
    }
    return true;
}

const Function replacing_functions[] = {
    {"REPLACE", "(chararray, chararray, chararray) -> chararray", replace, FUNCTION_SEES_NULLS,
     "Replaces every match of a pattern; in the replacement, `$1` and `${name}` stand for groups.",
     bind_replace},
    {PIGGYBANK "string.REPLACE", "(chararray, chararray, chararray) -> chararray", replace,
     FUNCTION_SEES_NULLS, "As REPLACE.", bind_replace},
    {PIGGYBANK "string.REPLACE_MULTI", "(chararray, map) -> chararray", replace_each, 0,
     "As REPLACE, for each key of the map and its value in turn."},
    {.summary = "Regular expressions"},
};
