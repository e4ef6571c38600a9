#include "formats/json_string.h"

#include "base/simd.h"

#include <glib.h>

enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, REPLACEMENT = 0xfffd, UNIT_BYTES = 6 };

/* The letters after a backslash, and what they stand for. Writing needs all but the last. */
static const char letters[] = "\"\\bfnrt/", meanings[] = "\"\\\b\f\n\r\t/";

/* The value of `\uXXXX` at the start of the text, or -1. */
static int read_unit(Str text)
{
    if (text.size < UNIT_BYTES || text.data[0] != '\\' || text.data[1] != 'u')
        return -1;
    int unit = 0;
    for (size_t i = 2; i < UNIT_BYTES; i++) {
        int digit = g_ascii_xdigit_value(text.data[i]);
        if (digit < 0)
            return -1;
        unit = unit * 16 + digit;
    }
    return unit;
}

/* Returns the size of the escape at the start of the text, or 0 if it is none. */
static size_t read_escape(Str text, uint32_t *code)
{
    const char *letter = text.size > 1 ? memchr(letters, text.data[1], sizeof letters - 1) : NULL;
    if (letter) {
        *code = (uint8_t)meanings[letter - letters];
        return 2;
    }
    int unit = read_unit(text);
    if (unit < 0)
        return 0;
    int low = (unit & ~0x3ff) == HIGH_SURROGATES ? read_unit(str_from(text, UNIT_BYTES)) : -1;
    if ((low & ~0x3ff) == LOW_SURROGATES) {
        *code = (uint32_t)(0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff)));
        return 2 * UNIT_BYTES;
    }
    *code = (unit & ~0x7ff) == HIGH_SURROGATES ? REPLACEMENT : (uint32_t)unit;
    return UNIT_BYTES;
}

/* The number of bytes before the first quote or backslash. */
static inline size_t plain_size(Str text)
{
    for (size_t at = 0; at < text.size; at += 16) {
        __m128i bytes = simd_load(text.data + at);
        unsigned hits = simd_mask(_mm_or_si128(simd_equal(bytes, '"'), simd_equal(bytes, '\\')));
        if (hits)
            return MIN(at + lowest_bit(hits), text.size);
    }
    return text.size;
}

static NEVER_INLINE bool unescape(Arena *arena, Str *text)
{
    char *start = arena_allocate(arena, text->size), *to = start;
    for (Str rest = *text;;) {
        size_t size = plain_size(rest);
        to = mempcpy(to, rest.data, size);
        if (!(rest = str_from(rest, size)).size)
            break;
        uint32_t code;
        if (*rest.data == '"' || !(size = read_escape(rest, &code)))
            return false;
        to += utf8_encode(code, to);
        rest = str_from(rest, size);
    }
    *text = str_between(start, to);
    return true;
}

bool json_read_string(Arena *arena, Str quoted, Str *text)
{
    if (quoted.size < 2 || *quoted.data != '"' || str_end(quoted)[-1] != '"')
        return false;
    *text = (Str){quoted.data + 1, quoted.size - 2};
    return plain_size(*text) == text->size || unescape(arena, text);
}

void json_write_string(Str text, Buffer *out)
{
    char *to = buffer_reserve(out, UNIT_BYTES * text.size + 2);
    *to++ = '"';
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        /* Pig escapes what UTF-16 needs two units for. */
        if (UNLIKELY(byte >= 0xf0) && text.size - i >= 4 &&
            g_utf8_validate_len(text.data + i, 4, NULL)) {
            unsigned code = g_utf8_get_char(text.data + i) - 0x10000;
            to += g_snprintf(to, 2 * UNIT_BYTES + 1, "\\u%04X\\u%04X",
                             HIGH_SURROGATES + (code >> 10), LOW_SURROGATES + (code & 0x3ff));
            i += 3;
            continue;
        }
        if (LIKELY(byte >= ' ' && byte != '"' && byte != '\\')) {
            *to++ = (char)byte;
            continue;
        }
        const char *meaning = memchr(meanings, byte, sizeof meanings - 1);
        to += meaning ? g_snprintf(to, UNIT_BYTES + 1, "\\%c", letters[meaning - meanings])
                      : g_snprintf(to, UNIT_BYTES + 1, "\\u%04X", byte);
    }
    *to++ = '"';
    out->size = (size_t)(to - out->data);
}
