/* From text to a bag of words, and back. */
#include "functions/function.h"

#include "base/simd.h"
#include "data/nested.h"
#include "data/print.h"

static const char usual_delimiters[] = " \",()*";

static size_t character_size(Str text, size_t at)
{
    size_t end = at + 1;
    while (end < text.size && (text.data[end] & 0xc0) == 0x80)
        end++;
    return end - at;
}

/* Bit i tells whether text[i] is part of a delimiter. Up to 3 bytes before `text` may start one. */
static uint64_t find_delimiters(Str text, size_t at, Str delimiters)
{
    uint64_t found = 0;
    for (size_t i = 0, size; i < delimiters.size; i += size) {
        size = character_size(delimiters, i);
        if (size == 1) {
            found |= simd_match64(text.data + at, delimiters.data[i]);
            continue;
        }
        for (size_t c = at - MIN(at, size - 1); c < at + 64 && c + size <= text.size; c++)
            if (memcmp(text.data + c, delimiters.data + i, size) == 0)
                found |= low_bits(c + size - at) & ~low_bits(c - MIN(c, at));
    }
    return found;
}

static ALWAYS_INLINE uint64_t find_usual_delimiters(const char *text)
{
    uint64_t found = 0;
    for (size_t at = 0; at < 64; at += 16) {
        __m128i bytes = simd_load(text + at), hits = simd_equal(bytes, usual_delimiters[0]);
        for (size_t i = 1; i < sizeof usual_delimiters - 1; i++)
            hits = _mm_or_si128(hits, simd_equal(bytes, usual_delimiters[i]));
        found |= (uint64_t)simd_mask(hits) << at;
    }
    return found;
}

/* Writes the offsets at which tokens start and end, in turn, and returns their number. Eight are
 * written at a time, whether they exist or not, since a loop over words would mispredict. */
static ALWAYS_INLINE size_t find_edges(Str text, const Str *delimiters, uint32_t *edges)
{
    size_t count = 0;
    uint64_t in_token = 0;
    for (size_t at = 0; at <= text.size; at += 64) {
        uint64_t letters = ~(delimiters ? find_delimiters(text, at, *delimiters)
                                        : find_usual_delimiters(text.data + at)) &
                           low_bits(text.size - at);
        uint64_t changes = letters ^ (letters << 1 | in_token);
        in_token = letters >> 63;
        uint32_t *to = edges + count;
        count += (size_t)__builtin_popcountll(changes);
        for (; changes; to += 8) {
            for (size_t i = 0; i < 8; i++, changes &= changes - 1)
                to[i] = (uint32_t)at + lowest_bit(changes | (uint64_t)1 << 63);
        }
    }
    return count;
}

FOR_EACH_VECTOR_WIDTH static bool tokenize(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Str *texts = call->args[0]->texts;
    size_t most_edges = 8, count = 0;
    for (size_t i = 0; i < call->row_count; i++)
        most_edges += texts[i].size + 1;
    uint32_t *edges = NEW_ARRAY(arena, uint32_t, most_edges);
    for (size_t i = 0; i < call->row_count; i++) {
        size_t found = call->arg_count > 1
                           ? find_edges(texts[i], &call->args[1]->texts[i], edges + 2 * count)
                           : find_edges(texts[i], NULL, edges + 2 * count);
        out->ranges[i] = (Range){(uint32_t)count, (uint32_t)(found / 2)};
        count += found / 2;
    }
    Vector *tokens = vector_new(arena, KIND_CHARARRAY, count);
    Str *restrict token = tokens->texts;
    for (size_t i = 0; i < call->row_count; i++)
        for (size_t n = out->ranges[i].size; n; n--, edges += 2)
            *token++ = (Str){texts[i].data + edges[0], edges[1] - edges[0]};
    out->children[0] = vector_tuple(arena, &tokens, 1, count);
    return true;
}

static bool bind_tokenize(Binding *binding)
{
    const char *field = binding->args[0].name;
    binding->bound.result_name =
        arena_printf(binding->arena, "bag_of_tokenTuples_from_%s", field ? field : "null");
    return true;
}

static bool bag_to_string(Call *call, Vector *out)
{
    static const char null_text[PADDING] = "null", usual_separator[PADDING] = "_";
    Arena *arena = call->context->arena;
    const Vector *bags = list_compact(arena, call->args[0]);
    Vector *tuples = bags->children[0];
    if (tuples->kind == KIND_TUPLE) {
        Vector **columns = NEW_ARRAY(arena, Vector *, tuples->child_count);
        for (size_t i = 0; i < tuples->child_count; i++) {
            columns[i] = CLONE(arena, vector_text(arena, tuples->children[i]));
            columns[i]->kind = KIND_CHARARRAY;
        }
        tuples = list_of_columns(arena, KIND_OPEN_TUPLE, columns, tuples->child_count,
                                 tuples->count, vector_new(arena, KIND_CHARARRAY, 0));
    }
    tuples = list_compact(arena, tuples);
    const Vector *fields = vector_text(arena, tuples->children[0]);
    for (size_t i = 0, field = 0; i < call->row_count; i++) {
        Str separator = call->arg_count > 1 ? call->args[1]->texts[i] : str_of(usual_separator);
        Range bag = bags->ranges[i], last = bag.size ? tuples->ranges[bag.start + bag.size - 1]
                                                     : (Range){(uint32_t)field, 0};
        size_t first = field, end = last.start + last.size, size = PADDING;
        for (size_t j = first; j < end; j++)
            size += fields->texts[j].size + separator.size + strlen(null_text);
        char *start = arena_allocate(arena, size), *to = start;
        for (; field < end; field++) {
            Str text = fields->valid[field] ? fields->texts[field] : str_of(null_text);
            to = copy_padded(copy_padded(to, separator.data, field > first ? separator.size : 0),
                             text.data, text.size);
        }
        out->texts[i] = str_between(start, to);
    }
    return true;
}

const Function token_functions[] = {
    {"TOKENIZE", "(chararray, chararray?) -> {tuple_of_tokens: (token: chararray)}", tokenize,
     FUNCTION_NEVER_FAILS,
     "Splits at any of the given characters, or else at space `\"` `,` `(` `)` `*`, and gives no "
     "empty token.",
     bind_tokenize},
    {"BagToString", "(bag, chararray?) -> chararray", bag_to_string, FUNCTION_NEVER_FAILS,
     "Joins all fields of all tuples with the separator, or else `_`; a null field is written "
     "`null`."},
    {.summary = "Text"},
};
