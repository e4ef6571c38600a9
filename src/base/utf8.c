#include "base/utf8.h"

/* Judges each byte by the three before it. */
static ALWAYS_INLINE bool has_fault(const uint8_t *bytes, size_t count)
{
    uint8_t faults = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = bytes[i + 3], before = bytes[i + 2];
        uint8_t must_go_on = (before >= 0xc0) | (bytes[i + 1] >= 0xe0) | (bytes[i] >= 0xf0);
        uint8_t is_overlong = ((uint8_t)(byte & 0xfe) == 0xc0) |
                              ((before == 0xe0) & (byte < 0xa0)) |
                              ((before == 0xf0) & (byte < 0x90));
        uint8_t is_no_character = (byte >= 0xf5) | ((before == 0xed) & (byte >= 0xa0)) |
                                  ((before == 0xf4) & (byte >= 0x90));
        faults |= (must_go_on ^ ((uint8_t)(byte & 0xc0) == 0x80)) | is_overlong | is_no_character;
    }
    return faults;
}

FOR_EACH_VECTOR_WIDTH bool text_is_utf8(Str text)
{
    uint8_t start[6] = {0}, end[4] = {0};
    size_t edge = MIN(text.size, 3);
    for (size_t i = 0; i < edge; i++) {
        start[3 + i] = (uint8_t)text.data[i];
        end[2 - i] = (uint8_t)text.data[text.size - 1 - i];
    }
    return !has_fault(start, edge) && !has_fault(end, 1) &&
           !has_fault((const uint8_t *)text.data, text.size - edge);
}
