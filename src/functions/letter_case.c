/* Upper and lower case. ASCII is mapped here, and the rest by ICU, whose answers are remembered. */
#include "functions/letter_case.h"

#include "functions/characters.h"
#include "functions/text.h"
#include "functions/unicode.h"

#include <glib.h>

/* Writes up to 16 bytes past the end. Returns whether the text was all ASCII. */
static ALWAYS_INLINE bool change_ascii(Str text, bool to_upper, char *to)
{
    char first = to_upper ? 'a' : 'A';
    uint64_t high = 0;
    for (size_t at = 0; at < text.size; at += 16) {
        __m128i bytes = simd_load(text.data + at);
        __m128i changes = _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8((char)(first - 1))),
                                        _mm_cmplt_epi8(bytes, _mm_set1_epi8((char)(first + 26))));
        _mm_storeu_si128((void *)(to + at),
                         _mm_xor_si128(bytes, _mm_and_si128(changes, _mm_set1_epi8(0x20))));
        high |= simd_mask(bytes) & low_bits(text.size - at);
    }
    return !high;
}

bool text_change_case(Arena *arena, Str *text, bool to_upper, Error *error)
{
    size_t capacity = 3 * text->size + 16; /* No mapping grows more than threefold. */
    char *to = arena_allocate(arena, capacity);
    if (change_ascii(*text, to_upper, to)) {
        text->data = to;
        return true;
    }
    const Unicode *unicode = unicode_open(error);
    if (!unicode)
        return false;
    if (capacity > INT32_MAX)
        return error_set(error, "cannot change the case of a text of more than 700 MB");
    UErrorCode status = U_ZERO_ERROR;
    int32_t size = (to_upper ? unicode->ucasemap_utf8ToUpper : unicode->ucasemap_utf8ToLower)(
        unicode->case_map, to, (int32_t)capacity, text->data, (int32_t)text->size, &status);
    *text = (Str){to, (size_t)size};
    return U_SUCCESS(status) ||
           error_set(error, "ICU could not change the case of a text (error %d)", status);
}

/* For each character of two or three bytes: 0 until it is met, then the one that it becomes; or
 * ONLY_ICU, if that is of another size or depends on its neighbours. */
typedef struct {
    uint16_t changed[1 << 16];
} KnownCases;

enum { ONLY_ICU = 1, CAPITAL_SIGMA = 0x3a3 };

static NEVER_INLINE uint16_t ask_icu(Context *context, Str bytes, bool to_upper)
{
    Character c = character_at(bytes, 0);
    Str changed = bytes;
    if (character_is_invalid(c) || c.size != bytes.size ||
        (c.code_point == CAPITAL_SIGMA && !to_upper) ||
        !text_change_case(context->arena, &changed, to_upper, context->error) ||
        changed.size != bytes.size)
        return ONLY_ICU;
    c = character_at(changed, 0);
    return c.size == changed.size ? (uint16_t)c.code_point : ONLY_ICU;
}

/* Finishes what change_ascii() began, and returns whether it could.  */
static ALWAYS_INLINE bool change_known(Context *context, KnownCases *known, Str text, bool to_upper,
                                       char *to)
{
    const uint8_t *from = (const uint8_t *)text.data;
    for (size_t block = 0; block < text.size; block += 16) {
        __m128i bytes = simd_load(from + block);
        uint64_t leads = simd_mask(_mm_and_si128(bytes, _mm_add_epi8(bytes, bytes))) &
                         low_bits(text.size - block);
        for (; leads; leads &= leads - 1) {
            size_t at = block + lowest_bit(leads), size = from[at] < 0xe0 ? 2 : 3;
            uint32_t c = (from[at] & 0x1fU) << 6 | (from[at + 1] & 0x3fU);
            bool is_whole = at + size <= text.size && (from[at + 1] & 0xc0) == 0x80 &&
                            (from[at + size - 1] & 0xc0) == 0x80;
            c = size == 2 ? c : c << 6 | (from[at + 2] & 0x3fU);
            if (UNLIKELY(!is_whole || from[at] >= 0xf0 || c < (size == 2 ? 0x80 : 0x800)))
                return false;
            uint16_t *changed = &known->changed[c];
            if (UNLIKELY(!*changed))
                *changed = ask_icu(context, (Str){text.data + at, size}, to_upper);
            if (UNLIKELY(*changed == ONLY_ICU))
                return false;
            to[at] = (char)(size == 2 ? 0xc0 | *changed >> 6 : 0xe0 | *changed >> 12);
            to[at + 1] = (char)(0x80 | (*changed >> 6 & 0x3f));
            to[at + size - 1] = (char)(0x80 | (*changed & 0x3f));
        }
    }
    return true;
}

static ALWAYS_INLINE bool change_case(Call *call, Vector *out, bool to_upper)
{
    const Str *texts = call->args[0]->texts;
    static const char owners[2];
    KnownCases *known = NULL;
    size_t total = 16;
    for (size_t i = 0; i < call->row_count; i++)
        total += texts[i].size;
    char *to = arena_allocate(call->context->arena, total);
    for (size_t i = 0; i < call->row_count; to += texts[i++].size) {
        bool done = change_ascii(texts[i], to_upper, to);
        if (UNLIKELY(!done)) {
            known = known ? known : context_local(call->context, &owners[to_upper], sizeof *known);
            done = change_known(call->context, known, texts[i], to_upper, to);
        }
        out->texts[i] = (Str){done ? to : texts[i].data, texts[i].size};
        if (UNLIKELY(!done) &&
            !text_change_case(call->context->arena, &out->texts[i], to_upper, call->context->error))
            return false;
    }
    return true;
}

static bool upper(Call *call, Vector *out) { return change_case(call, out, true); }
static bool lower(Call *call, Vector *out) { return change_case(call, out, false); }

/* One character to one. */
static bool change_character(uint32_t *c, bool to_upper, Error *error)
{
    if (*c < 128) {
        *c = (uint32_t)(to_upper ? g_ascii_toupper((char)*c) : g_ascii_tolower((char)*c));
        return true;
    }
    const Unicode *unicode = unicode_open(error);
    if (unicode)
        *c = (uint32_t)(to_upper ? unicode->u_toupper : unicode->u_tolower)((UChar32)*c);
    return unicode;
}

static bool change_first(Call *call, Vector *out, bool to_upper)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = out->texts[i] = call->args[0]->texts[i];
        Character first = text.size ? character_at(text, 0) : (Character){0};
        uint32_t changed = first.code_point;
        if (!change_character(&changed, to_upper, call->context->error))
            return false;
        char bytes[4];
        if (changed != first.code_point)
            out->texts[i] = text_join(
                call->context->arena,
                (Str[]){{bytes, utf8_encode(changed, bytes)}, str_from(text, first.size)}, 2);
    }
    return true;
}

static bool upper_first(Call *call, Vector *out) { return change_first(call, out, true); }
static bool lower_first(Call *call, Vector *out) { return change_first(call, out, false); }

/* Invalid bytes keep their identity, beyond all code points. */
static bool take_folded(Str *text, uint32_t *folded, Error *error)
{
    Character c = character_at(*text, 0);
    *folded = character_is_invalid(c) ? 0x110000U + (uint8_t)text->data[0] : c.code_point;
    *text = str_from(*text, c.size);
    return change_character(folded, true, error) && change_character(folded, false, error);
}

static bool equals_ignoring_case(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str a = call->args[0]->texts[i], b = call->args[1]->texts[i];
        uint32_t x = 0, y = 0;
        if (a.size != b.size && text_is_ascii(a) && text_is_ascii(b))
            y = 1;
        while (a.size && b.size && x == y)
            if (!take_folded(&a, &x, call->context->error) ||
                !take_folded(&b, &y, call->context->error))
                return false;
        out->booleans[i] = x == y && !a.size && !b.size;
    }
    return true;
}

const Function letter_case_functions[] = {
    {"UPPER", "(chararray) -> chararray", upper, FUNCTION_NEVER_FAILS,
     "In upper case, by Unicode's full mapping: `ß` becomes `SS`."},
    {"LOWER", "(chararray) -> chararray", lower, FUNCTION_NEVER_FAILS,
     "In lower case, by Unicode's full mapping."},
    {"UCFIRST", "(chararray) -> chararray", upper_first, FUNCTION_NEVER_FAILS,
     "With the first character in upper case."},
    {"LCFIRST", "(chararray) -> chararray", lower_first, FUNCTION_NEVER_FAILS,
     "With the first character in lower case."},
    {"EqualsIgnoreCase", "(chararray, chararray) -> boolean", equals_ignoring_case,
     FUNCTION_NEVER_FAILS, "Whether the texts are equal but for case, character by character."},
    {PIGGYBANK "string.UPPER", "(chararray) -> chararray", upper, FUNCTION_NEVER_FAILS,
     "As UPPER."},
    {PIGGYBANK "string.LOWER", "(chararray) -> chararray", lower, FUNCTION_NEVER_FAILS,
     "As LOWER."},
    {PIGGYBANK "string.UcFirst", "(chararray) -> chararray", upper_first, FUNCTION_NEVER_FAILS,
     "As UCFIRST."},
    {PIGGYBANK "string.LcFirst", "(chararray) -> chararray", lower_first, FUNCTION_NEVER_FAILS,
     "As LCFIRST."},
    {.summary = "Text"},
};
