/* Testing text against a pattern, and taking groups out of it. */
#include "functions/text.h"

typedef struct {
    RegexMode mode;
    const Regex *regex; /* NULL unless the pattern is a constant */
} Pattern;

static bool bind_pattern(Binding *binding, RegexMode mode)
{
    if (binding->option_count > 1)
        return error_set(binding->error, "%s takes one option, 'true' or 'false'",
                         binding->bound.function->name);
    if (binding->option_count)
        mode =
            str_is_ignoring_case(str_of(binding->options[0]), "true") ? REGEX_WHOLE : REGEX_SEARCH;
    Pattern *pattern = NEW(binding->arena, Pattern);
    pattern->mode = mode;
    binding->bound.data = pattern;
    const Str *text = constant_text(binding, 1);
    return !text || (pattern->regex = regex_compile(binding->arena, *text, mode, binding->error));
}

static bool bind_search(Binding *binding) { return bind_pattern(binding, REGEX_SEARCH); }
static bool bind_whole(Binding *binding) { return bind_pattern(binding, REGEX_WHOLE); }

static bool bind_extract_all(Binding *binding)
{
    binding->bound.result = type_holding(binding->arena, KIND_OPEN_TUPLE, type_of(KIND_CHARARRAY));
    return bind_whole(binding);
}

/* The pattern of row `start`. `*end` is where the rows that share it end. */
static const Regex *next_pattern(const Call *call, size_t start, size_t *end)
{
    const Pattern *pattern = call->bound->data;
    const Str *texts = call->args[1]->texts;
    *end = pattern->regex ? call->row_count : start + 1;
    while (*end < call->row_count && str_equal(texts[*end], texts[start]))
        ++*end;
    return pattern->regex ? pattern->regex
                          : regex_cached(call->context, texts[start], pattern->mode);
}

static bool test_rows(Call *call, uint8_t *matched)
{
    for (size_t start = 0, end; start < call->row_count; start = end) {
        const Regex *regex = next_pattern(call, start, &end);
        if (!regex || !regex_match_rows(call->context, regex, call->args[0]->texts + start,
                                        end - start, (Matches){matched + start}))
            return false;
    }
    return true;
}

static bool matches(Call *call, Vector *out) { return test_rows(call, out->booleans); }

static bool regex_match(Call *call, Vector *out)
{
    uint8_t *matched = arena_allocate(call->context->arena, call->row_count);
    if (!test_rows(call, matched))
        return false;
    for (size_t i = 0; i < call->row_count; i++)
        out->ints[i] = matched[i];
    return true;
}

static bool extract(Call *call, Vector *out)
{
    const int32_t *groups = call->args[2]->ints;
    const Regex *regex = NULL;
    for (size_t start = 0, end, pattern_end = 0; start < call->row_count; start = end) {
        if (start == pattern_end && !(regex = next_pattern(call, start, &pattern_end)))
            return false;
        for (end = start + 1; end < pattern_end && groups[end] == groups[start];)
            end++;
        Matches found = {out->valid + start, out->texts + start, (size_t)groups[start], 1};
        if (found.first_group > regex_group_count(regex))
            memset(found.groups, 0, (end - start) * sizeof(Str));
        else if (!regex_match_rows(call->context, regex, call->args[0]->texts + start, end - start,
                                   found))
            return false;
    }
    *out = *vector_of_texts(call->context->arena, out->texts, call->row_count);
    return true;
}

static bool extract_all(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    LIST(Vector *) parts = {0};
    for (size_t start = 0, end, total = 0; start < call->row_count; start = end) {
        const Regex *regex = next_pattern(call, start, &end);
        if (!regex)
            return false;
        size_t width = regex_group_count(regex), count = (end - start) * width;
        Matches found = {out->valid + start, NEW_ARRAY(arena, Str, count), 1, width};
        if (!regex_match_rows(call->context, regex, call->args[0]->texts + start, end - start,
                              found))
            return false;
        for (size_t i = start; i < end; i++, total += width)
            out->ranges[i] = (Range){(uint32_t)total, (uint32_t)width * out->valid[i]};
        LIST_ADD(arena, parts, vector_of_texts(arena, found.groups, count));
    }
    out->children[0] = vector_concat(arena, parts.items, parts.count);
    return true;
}

static bool search(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    Matcher *matcher = matcher_of(call->context);
    Texts found = {0};
    const Regex *regex = NULL;
    for (size_t i = 0, pattern_end = 0; i < call->row_count; i++) {
        if (i == pattern_end && !(regex = next_pattern(call, i, &pattern_end)))
            return false;
        size_t first = found.count;
        matcher_start(matcher, regex, call->args[0]->texts[i]);
        for (MatchResult result; (result = matcher_next(matcher)) != MATCH_NONE;) {
            if (result == MATCH_FAILED)
                return false;
            if (!regex_group_count(regex))
                return error_set(call->context->error,
                                 "REGEX_SEARCH needs a pattern with a group in parentheses");
            LIST_ADD(arena, found, matcher_group(matcher, 1));
        }
        out->ranges[i] = (Range){(uint32_t)first, (uint32_t)(found.count - first)};
        out->valid[i] = found.count > first;
    }
    Vector *groups =
        vector_of_texts(arena, found.count ? found.items : NEW(arena, Str), found.count);
    out->children[0] = vector_tuple(arena, &groups, 1, found.count);
    return true;
}

const Function matching_functions[] = {
    {"MATCHES", "(chararray, chararray) -> boolean", matches, 0,
     "The operator `text MATCHES pattern`: whether the pattern matches the whole text.",
     bind_whole},
    {"REGEX_EXTRACT", "(chararray, chararray, int) -> chararray", extract, FUNCTION_TAKES_OPTIONS,
     "One group of the first match, or null; with the option `'true'` the whole text must match.",
     bind_search},
    {"REGEX_EXTRACT_ALL", "(chararray, chararray) -> ?", extract_all, FUNCTION_TAKES_OPTIONS,
     "A tuple of all groups if the whole text matches, or null; with the option `'false'` it "
     "searches.",
     bind_extract_all},
    {"REGEX_SEARCH", "(chararray, chararray) -> {(match: chararray)}", search, 0,
     "Group 1 of every match, or null if there is none.", bind_search},
    {PIGGYBANK "string.RegexExtract", "(chararray, chararray, int) -> chararray", extract,
     FUNCTION_TAKES_OPTIONS, "As REGEX_EXTRACT.", bind_search},
    {PIGGYBANK "string.RegexExtractAll", "(chararray, chararray) -> ?", extract_all,
     FUNCTION_TAKES_OPTIONS, "As REGEX_EXTRACT_ALL.", bind_extract_all},
    {PIGGYBANK "string.RegexMatch", "(chararray, chararray) -> int", regex_match, 0,
     "1 if the pattern matches the whole text, else 0.", bind_whole},
    {.summary = "Regular expressions"},
};
