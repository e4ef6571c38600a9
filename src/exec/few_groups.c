/* Each start of a key gets a small code, from the code of the parts before and the next part. The
 * table of those is kept so sparse that the first try nearly always hits, and its branch is
 * predicted. */
#include "exec/few_groups.h"

enum {
    SLOT_BITS = 12,
    MOST_ENTRIES = 1 << (SLOT_BITS - 3), /* for each part */
    MOST_PARTS = 4,
    WARM_BATCHES = 4, /* a small job does not pay for the tables */
    NO_CODE = 0,      /* of a key with a long text */
};

/* A part in two words. For text the last byte is 1 for null, and otherwise 2 more than its size. */
typedef struct {
    uint64_t low, high;
} Words;

typedef struct {
    Words words; /* `high` is 0 in a free slot */
    uint32_t before, code;
    char unused[8]; /* so that a slot is found by a shift */
} Entry;

struct Codes {
    Entry slots[1 << SLOT_BITS];
    uint32_t groups[1 + MOST_ENTRIES]; /* of the last part, by code: the number plus one, or 0 */
    uint32_t entry_count;
};

void few_groups_free(FewGroups *few)
{
    memory_free(NULL, few->codes, few->part_count * sizeof *few->codes);
    few->codes = NULL;
}

static NEVER_INLINE uint32_t find_or_add(Codes *codes, size_t slot, const Words *words,
                                         uint32_t before)
{
    for (;; slot = (slot + 1) & low_bits(SLOT_BITS)) {
        Entry *entry = &codes->slots[slot];
        if (entry->words.low == words->low && entry->words.high == words->high &&
            entry->before == before)
            return entry->code;
        if (entry->words.high)
            continue;
        if (codes->entry_count == MOST_ENTRIES)
            return NO_CODE;
        bool is_cut = before == NO_CODE || words->high >> 56 > KEY_INLINE_BYTES + 2;
        codes->entry_count++;
        *entry = (Entry){*words, before, is_cut ? NO_CODE : codes->entry_count};
        return entry->code;
    }
}

static ALWAYS_INLINE void words_of_texts(const Str *texts, const uint8_t *valid, size_t count,
                                         Words *restrict words)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        size_t size = MIN(texts[i].size, KEY_INLINE_BYTES + 1);
        __m128i mask = simd_load(key_masks[size & KEY_INLINE_BYTES]);
        _mm_storeu_si128((void *)&words[i], _mm_and_si128(simd_load(texts[i].data), mask));
        ((uint8_t *)&words[i])[KEY_INLINE_BYTES] = (uint8_t)(size + valid[i] + 1);
    }
}

static ALWAYS_INLINE void words_of_numbers(const Vector *part, size_t start, size_t count,
                                           Words *restrict words)
{
    const Vector column = *part;
    size_t width = kind_width(column.kind);
    for (size_t i = 0, row = start; i < count; i++, row++) {
        uint64_t bits = width == 8   ? load64(&column.longs[row])
                        : width == 4 ? load32(&column.ints[row])
                                     : column.booleans[row];
        words[i].low = bits & -(uint64_t)column.valid[row];
        words[i].high = 1U + column.valid[row];
    }
}

static ALWAYS_INLINE void find_codes(Codes *codes, const Words *words, size_t count, bool is_first,
                                     uint32_t *restrict slots, uint32_t *restrict found)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t mixed = words[i].low + (words[i].high >> 27) + words[i].high * 9;
        slots[i] =
            (uint32_t)(mixed * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)) ^ (is_first ? 0 : found[i]);
    }
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        const Entry *entry = &codes->slots[slots[i]];
        unsigned same = simd_mask(_mm_cmpeq_epi8(simd_load(&entry->words), simd_load(&words[i])));
        found[i] = LIKELY(same == 0xffff && (is_first || entry->before == found[i]))
                       ? entry->code
                       : find_or_add(codes, slots[i], &words[i], is_first ? 1 : found[i]);
    }
}

/* Turns the codes of the parts before into those that include this one. */
FOR_EACH_VECTOR_WIDTH static void add_part(Codes *codes, const Vector *part, bool is_first,
                                           uint32_t *found)
{
    enum { CHUNK = 256 };
    Words words[CHUNK];
    uint32_t slots[CHUNK];
    for (size_t start = 0; start < part->count; start += CHUNK) {
        size_t count = MIN(CHUNK, part->count - start);
        if (kind_is_text(part->kind))
            words_of_texts(part->texts + start, part->valid + start, count, words);
        else
            words_of_numbers(part, start, count, words);
        if (is_first)
            find_codes(codes, words, count, true, slots, found + start);
        else
            find_codes(codes, words, count, false, slots, found + start);
    }
}

static bool suits(const Vector *parts)
{
    bool all = parts->child_count && parts->child_count <= MOST_PARTS;
    for (size_t i = 0; i < parts->child_count; i++) {
        Kind kind = parts->children[i]->kind;
        all &= kind_is_text(kind) || (kind >= KIND_BOOLEAN && kind <= KIND_DOUBLE);
    }
    return all;
}

/* Returns how many rows that were. */
static size_t insert_unknown(Codes *codes, KeyTable *table, Arena *scratch, const Vector *parts,
                             uint8_t null_tag, const uint32_t *found, uint32_t *numbers)
{
    uint32_t *rows = NEW_ARRAY(scratch, uint32_t, parts->count);
    size_t count = 0;
    for (uint32_t i = 0; i < parts->count; i++) {
        rows[count] = i;
        count += numbers[i] == NO_ROW;
    }
    uint32_t *groups = NEW_ARRAY(scratch, uint32_t, count);
    key_table_insert_parts(table, scratch, vector_take(scratch, parts, rows, count), null_tag,
                           groups);
    for (size_t i = 0; i < count; i++) {
        numbers[rows[i]] = groups[i];
        codes->groups[found[rows[i]]] = groups[i] + 1;
    }
    codes->groups[NO_CODE] = 0;
    return count;
}

FOR_EACH_VECTOR_WIDTH bool few_groups_insert(FewGroups *few, KeyTable *table, Arena *scratch,
                                             const Vector *parts, uint8_t null_tag,
                                             uint32_t *restrict numbers)
{
    size_t count = parts->count;
    if (few->has_given_up || ++few->batch_count <= WARM_BATCHES)
        return false;
    if (table->count > MOST_ENTRIES || !suits(parts)) {
        few->has_given_up = true;
        few_groups_free(few);
        return false;
    }
    if (!few->codes)
        few->codes = memory_allocate_zeros(NULL, (few->part_count = parts->child_count) *
                                                     sizeof *few->codes);
    Codes *codes = &few->codes[few->part_count - 1];
    uint32_t *found = NEW_ARRAY(scratch, uint32_t, count), highest = 0;
    for (size_t i = 0; i < parts->child_count; i++)
        add_part(&few->codes[i], parts->children[i], !i, found);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = codes->groups[found[i]] - 1;
        highest = MAX(highest, numbers[i]);
    }
    size_t unknown_count =
        highest == NO_ROW ? insert_unknown(codes, table, scratch, parts, null_tag, found, numbers)
                          : 0;
    few->miss_count += unknown_count;
    few->row_count += count;
    few->has_given_up = few->miss_count > 4 * MOST_ENTRIES + count + few->row_count / 2;
    return true;
}
