#include "data/map_text.h"

#include "data/nested.h"

#include "base/sort.h"
#include "data/brackets.h"

/* Bit i is the parity of bits 0 to i. */
static uint64_t running_parity(uint64_t bits)
{
    for (unsigned shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* Between the outer brackets there is no other, and `#` and `,` alternate. */
static bool is_flat(Str text)
{
    if (text.size < 2 || text.data[0] != '[' || text.data[text.size - 1] != ']')
        return false;
    uint64_t faults = 0, in_value = 0;
    for (size_t at = 1; at < text.size - 1; at += 64) {
        const char *block = text.data + at;
        uint64_t inside = low_bits(text.size - 1 - at), brackets = 0;
        for (size_t i = 0; i < 64; i += 16)
            brackets |= (uint64_t)simd_mask(brackets_in(simd_load(block + i))) << i;
        uint64_t hashes = simd_match64(block, '#') & inside,
                 marks = hashes | (simd_match64(block, ',') & inside);
        uint64_t values = running_parity(marks) ^ in_value;
        faults |= (brackets & inside) | ((values & marks) ^ hashes);
        in_value = -(values >> 63);
    }
    return !faults && (in_value || text.size == 2);
}

/* Appends the entries, and returns false if the text is malformed. */
static bool parse_entries(Str text, Vector *keys, Vector *values, size_t *count)
{
    const char *end = str_end(text), *c = memchr(text.data, '[', text.size);
    if (!c || ++c == end)
        return false;
    if (*c == ']')
        return true;
    for (;; c++) {
        const char *hash = memchr(c, '#', (size_t)(end - c));
        if (!hash)
            return false;
        keys->texts[*count] = str_between(c, hash);
        c = brackets_find(hash + 1, end, ',');
        while (c < end && *c != ',' &&
               *c != ']') /* A stray closing bracket is part of the value. */
            c = brackets_find(c + 1, end, ',');
        if (c == end)
            return false;
        values->texts[*count] = str_between(hash + 1, c);
        values->valid[(*count)++] = c > hash + 1;
        if (*c == ']')
            return true;
    }
}

static Vector *parse_maps(Arena *arena, const Vector *texts, Kind value_kind)
{
    size_t most = 0, count = 0;
    for (size_t i = 0; i < texts->count; i++)
        most += str_count(texts->texts[i], '#');
    Vector *maps = vector_new(arena, KIND_MAP, texts->count);
    Vector *keys = maps->children[0] = vector_new(arena, KIND_CHARARRAY, most);
    Vector *values = maps->children[1] = vector_new(arena, value_kind, most);
    for (size_t i = 0; i < texts->count; i++) {
        size_t start = count;
        maps->valid[i] = texts->valid[i] && parse_entries(texts->texts[i], keys, values, &count);
        count = maps->valid[i] ? count : start;
        maps->ranges[i] = (Range){(uint32_t)start, (uint32_t)(count - start)};
    }
    keys->count = values->count = count;
    map_drop_repeats(arena, maps);
    return maps;
}

Vector *map_from_text(Arena *arena, const Vector *texts, Kind values)
{
    for (size_t i = 0; i < texts->count; i++)
        if (texts->valid[i] && !is_flat(texts->texts[i]))
            return parse_maps(arena, texts, values);
    Vector *maps = CLONE(arena, texts);
    maps->kind = KIND_MAP;
    maps->unparsed_values = values;
    return maps;
}

Vector *vector_parsed_map(Arena *arena, const Vector *maps)
{
    return maps->unparsed_values ? parse_maps(arena, maps, maps->unparsed_values) : (Vector *)maps;
}

/* Keys are compared by their sizes and last bytes, so a few that differ count as repeated. */
static bool may_repeat_key(Str text)
{
    enum { MOST_KEYS = 64 };
    uint64_t keys[MOST_KEYS];
    size_t count = 0, start = 1;
    for (size_t at = 0; at < text.size; at += 64) {
        uint64_t marks = (simd_match64(text.data + at, '#') | simd_match64(text.data + at, ',')) &
                         low_bits(text.size - at);
        for (; marks; marks &= marks - 1) {
            size_t end = at + lowest_bit(marks), size = end - start;
            start = end + 1;
            if (text.data[end] == ',')
                continue;
            uint64_t key =
                sort_word((Str){text.data + end - MIN(size, 7), MIN(size, 7)}, 0) ^ size << 3;
            bool is_known = count == MOST_KEYS;
            for (size_t i = 0; i < count; i++)
                is_known |= keys[i] == key;
            if (is_known)
                return true;
            keys[count++] = key;
        }
    }
    return false;
}

bool map_texts_print_as_they_are(const Vector *maps)
{
    for (size_t i = 0; i < maps->count; i++)
        if (may_repeat_key(maps->texts[i]))
            return false;
    return true;
}

/* Where the value of the last entry for `key` starts, or NULL. In a flat map a key is all that
 * stands between a `[` or `,` and the next `#`. */
static const char *find_value(Str text, Str key)
{
    const char *found = NULL;
    for (size_t at = 1; at + key.size < text.size; at += 64) {
        uint64_t hits =
            simd_match64(text.data + at + key.size, '#') & low_bits(text.size - at - key.size);
        if (key.size)
            hits &= simd_match64(text.data + at, key.data[0]);
        for (; hits; hits &= hits - 1) {
            const char *start = text.data + at + lowest_bit(hits);
            if ((start[-1] == ',' || start[-1] == '[') &&
                (key.size <= 1 || memcmp(start, key.data, key.size) == 0))
                found = start + key.size + 1;
        }
    }
    return found;
}

static Vector *lookup_in_text(Arena *arena, const Vector *maps, Str key)
{
    Vector *values = vector_new(arena, maps->unparsed_values, maps->count);
    for (size_t i = 0; i < maps->count; i++) {
        const char *start = maps->valid[i] ? find_value(maps->texts[i], key) : NULL;
        values->texts[i] =
            start ? str_between(start, brackets_find(start, str_end(maps->texts[i]), ','))
                  : STR_EMPTY;
        values->valid[i] = values->texts[i].size > 0;
    }
    return values;
}

Vector *map_lookup(Arena *arena, const Vector *maps, Str key)
{
    if (maps->unparsed_values && !memchr(key.data, ',', key.size) &&
        !memchr(key.data, '#', key.size))
        return lookup_in_text(arena, maps, key);
    maps = vector_parsed_map(arena, maps);
    const Str *keys = maps->children[0]->texts;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, maps->count);
    for (size_t i = 0; i < maps->count; i++) {
        uint32_t entry = maps->ranges[i].start, end = entry + maps->ranges[i].size;
        while (entry < end && !str_equal(keys[entry], key))
            entry++;
        rows[i] = entry < end ? entry : NO_ROW;
    }
    return vector_take_or_null(arena, maps->children[1], rows, maps->count);
}

Vector *map_narrow(Arena *arena, const Vector *maps, const Demand *demand)
{
    size_t count = maps->count, key_count = demand->keys.count;
    Vector **values = NEW_ARRAY(arena, Vector *, key_count);
    for (size_t i = 0; i < key_count; i++)
        values[i] = map_lookup(arena, maps, demand->keys.items[i]);
    Vector *narrow = list_of_columns(arena, KIND_MAP, values, key_count, count, NULL);
    narrow->children[1] = narrow->children[0];
    narrow->children[0] = vector_new(arena, KIND_CHARARRAY, count * key_count);
    for (size_t i = 0; i < count; i++) {
        memcpy(narrow->children[0]->texts + i * key_count, demand->keys.items,
               key_count * sizeof(Str));
        if (!maps->valid[i])
            vector_set_null(narrow, i);
    }
    return narrow;
}

static Str text_at(const void *ref) { return *(const Str *)ref; }

void map_drop_repeats(Arena *arena, Vector *maps)
{
    const Str *keys = maps->children[0]->texts;
    size_t total = maps->children[0]->count, largest = 0, dropped = 0;
    for (size_t i = 0; i < maps->count; i++)
        largest = MAX(largest, maps->ranges[i].size);
    SortItem *items = NEW_ARRAY(arena, SortItem, 2 * largest);
    uint8_t *keep = memset(NEW_ARRAY(arena, uint8_t, total), 1, total);
    for (size_t i = 0; i < maps->count; i++) {
        Range range = maps->ranges[i];
        maps->ranges[i].start -= (uint32_t)dropped;
        for (size_t j = 0; j < range.size; j++)
            items[j] = (SortItem){sort_word(keys[range.start + j], 0), &keys[range.start + j]};
        sort_items(items, items + largest, range.size, text_at);
        for (size_t j = 1; j < range.size; j++) {
            if (items[j].word) {
                keep[(const Str *)items[j - 1].ref - keys] = 0;
                maps->ranges[i].size--;
                dropped++;
            }
        }
    }
    if (!dropped)
        return;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, total);
    size_t kept = select_flagged(keep, total, rows);
    for (size_t i = 0; i < 2; i++)
        maps->children[i] = vector_take(arena, maps->children[i], rows, kept);
}
