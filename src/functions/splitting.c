/* Splitting text at the matches of a pattern, as Java's String.split() does. */
#include "functions/characters.h"
#include "functions/text.h"

/* These add every part but the last, at most `most` of them, and leave the last in `*rest`. */
static void split_at_byte(Arena *arena, char separator, size_t most, Texts *parts, Str *rest)
{
    Str text = *rest;
    const char *start = text.data;
    for (size_t at = 0; at < text.size; at += 64) {
        if (parts->count + 64 > parts->capacity)
            parts->items =
                arena_enlarge(arena, parts->items, parts->capacity, &parts->capacity, sizeof(Str));
        Str *to = parts->items + parts->count;
        uint64_t hits = simd_match64(text.data + at, separator) & low_bits(text.size - at);
        for (; hits && most; hits &= hits - 1, most--) {
            const char *end = text.data + at + lowest_bit(hits);
            *to++ = str_between(start, end);
            start = end + 1;
        }
        parts->count = (size_t)(to - parts->items);
    }
    *rest = str_between(start, str_end(text));
}

static bool split_at_matches(Context *context, const Regex *regex, size_t most, Texts *parts,
                             Str *rest)
{
    Str text = *rest;
    Matcher *matcher = matcher_of(context);
    matcher_start(matcher, regex, text);
    for (MatchResult result; most && (result = matcher_next(matcher)) != MATCH_NONE;) {
        if (result == MATCH_FAILED)
            return false;
        Str match = matcher_group(matcher, 0);
        if (str_end(match) == text.data) /* An empty match at the start makes no part. */
            continue;
        LIST_ADD(context->arena, *parts, str_between(rest->data, match.data));
        *rest = str_between(str_end(match), str_end(text));
        most--;
    }
    return true;
}

static bool split(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    size_t capacity = 4 * call->row_count + 64;
    Texts parts = {NEW_ARRAY(arena, Str, capacity), 0, capacity};
    for (size_t i = 0; i < call->row_count; i++) {
        const Regex *regex = call->bound->data;
        if (!regex && !lenient_pattern(call->context, call->args[1]->texts[i], &regex))
            return false;
        if (!regex) {
            vector_set_null(out, i);
            continue;
        }
        int32_t limit = call->arg_count > 2 ? call->args[2]->ints[i] : 0;
        size_t first = parts.count, most = limit > 0 ? (size_t)limit - 1 : SIZE_MAX;
        Str rest = call->args[0]->texts[i], literal = regex_literal(regex);
        if (literal.size == 1)
            split_at_byte(arena, literal.data[0], most, &parts, &rest);
        else if (!split_at_matches(call->context, regex, most, &parts, &rest))
            return false;
        bool drops_empty_ends = limit == 0 && parts.count > first;
        LIST_ADD(arena, parts, rest);
        while (drops_empty_ends && parts.count > first && !parts.items[parts.count - 1].size)
            parts.count--;
        out->ranges[i] = (Range){(uint32_t)first, (uint32_t)(parts.count - first)};
    }
    out->children[0] = vector_of_texts(arena, parts.items, parts.count);
    return true;
}

static bool split_to_bag(Call *call, Vector *out)
{
    if (!split(call, out))
        return false;
    Vector *tuples = vector_new(call->context->arena, KIND_OPEN_TUPLE, out->children[0]->count);
    for (uint32_t i = 0; i < tuples->count; i++)
        tuples->ranges[i] = (Range){i, 1};
    tuples->children[0] = out->children[0];
    out->children[0] = tuples;
    return true;
}

static bool bind_split(Binding *binding)
{
    const Regex *regex;
    if (binding->arg_count > 1)
        bind_lenient_pattern(binding, &regex);
    else
        regex = regex_compile(binding->arena, str_of("\\s"), REGEX_SEARCH, binding->error);
    const Type *tuple = type_holding(binding->arena, KIND_OPEN_TUPLE, type_of(KIND_CHARARRAY));
    binding->bound.data = regex;
    binding->bound.result =
        binding->bound.function->kernel == split ? tuple : type_bare_bag(binding->arena, tuple);
    return true;
}

const Function splitting_functions[] = {
    {"STRSPLIT", "(chararray, chararray?, int?) -> ?", split, 0,
     "A tuple of the parts between matches of a pattern, by default `\\s`; a positive limit caps "
     "their number, and only a limit of 0, the default, drops empty parts at the end.",
     bind_split},
    {"STRSPLITTOBAG", "(chararray, chararray?, int?) -> ?", split_to_bag, 0,
     "As STRSPLIT, but a bag with a tuple for each part.", bind_split},
    {PIGGYBANK "string.Split", "(chararray, chararray?, int?) -> ?", split, 0, "As STRSPLIT.",
     bind_split},
    {.summary = "Text"},
};
