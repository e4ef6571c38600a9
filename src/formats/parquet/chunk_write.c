#include "formats/parquet/chunk_write.h"

#include "data/key_table.h"
#include "formats/parquet/packing.h"
#include "formats/parquet/plain.h"
#include "formats/parquet/runs.h"

enum {
    PAGE_ROWS = 16 << 10, /* A page ends with the first batch that reaches either. */
    PAGE_BYTES = 1 << 20,
    MOST_DICTIONARY_BYTES = 1 << 20,
    TRIAL_VALUES = 4096, /* after which a dictionary must have saved something */
};

typedef struct {
    const StoredColumn *column;
    Packing packing;
    Buffer *out;
    ChunkSummary summary;
    Buffer dictionary, numbers; /* both empty if there is none */
    size_t dictionary_count;
    Buffer gathered, plain, packed;
} Writer;

/* ---- The dictionary ---- */

static ALWAYS_INLINE void make_keys(const char *values, size_t width, Key *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Str value = width ? (Str){values, width} : (Str){values + 4, load32(values)};
        keys[i] = width && width <= 8 ? (Key){.low = load64(values) & low_bits(8 * width),
                                              .high = (uint64_t)width << 56}
                                      : key_of_bytes(value);
        values = str_end(value);
    }
}

static void number_values(Writer *writer, KeyTable *table, Arena *arena, const Shred *shred)
{
    size_t count = shred->value_count, width = writer->column->width;
    Key *keys = NEW_ARRAY(arena, Key, count);
    switch (width) {
    case 0: make_keys(shred->values.data, 0, keys, count); break;
    case 4: make_keys(shred->values.data, 4, keys, count); break;
    case 8: make_keys(shred->values.data, 8, keys, count); break;
    default: make_keys(shred->values.data, width, keys, count);
    }
    uint32_t *numbers = (uint32_t *)buffer_reserve(&writer->numbers, count * sizeof *numbers);
    writer->numbers.size += count * sizeof *numbers;
    key_table_insert(table, keys, keys_hash(arena, keys, count), count, numbers);
    for (; writer->dictionary_count < table->count; writer->dictionary_count++) {
        Str value = key_bytes(key_table_key(table, writer->dictionary_count));
        buffer_add(&writer->dictionary, &(uint32_t){(uint32_t)value.size}, width ? 0 : 4);
        buffer_add_str(&writer->dictionary, value);
    }
}

static unsigned number_width(const Writer *writer)
{
    return MAX(bit_width(writer->dictionary_count - 1), 1);
}

static void try_dictionary(Writer *writer, const Shred *shreds, size_t count)
{
    KeyTable table = key_table_make(0, NULL);
    table.borrows_keys = true;
    Arena arena = {0};
    size_t values = 0, plain_bytes = 0;
    bool pays = true;
    for (size_t i = 0; i < count && pays; i++) {
        number_values(writer, &table, &arena, &shreds[i]);
        arena_rewind(&arena, (ArenaMark){0});
        values += shreds[i].value_count;
        plain_bytes += shreds[i].values.size;
        pays = writer->dictionary.size <= MOST_DICTIONARY_BYTES &&
               (values < TRIAL_VALUES || table.count < values - values / 16);
    }
    if (!pays || writer->dictionary.size + values * number_width(writer) / 8 >= plain_bytes)
        writer->dictionary.size = writer->numbers.size = 0;
    key_table_free(&table);
    arena_free(&arena);
}

/* ---- Bounds, by which readers pass over row groups ---- */

typedef struct {
    Str least, most;
} Bounds;

/* A word that orders numbers as Parquet does, but for the two zeros. */
static ALWAYS_INLINE uint64_t order_of(Physical physical, const char *value)
{
    int64_t bits = physical == PHYSICAL_INT32 || physical == PHYSICAL_FLOAT
                       ? (int32_t)load32(value)
                       : (int64_t)load64(value);
    bool is_real = physical == PHYSICAL_FLOAT || physical == PHYSICAL_DOUBLE;
    return (uint64_t)bits ^ (is_real ? (uint64_t)(bits >> 63) >> 1 : 0) ^ (uint64_t)1 << 63;
}

static ALWAYS_INLINE bool is_less(Physical physical, Str a, Str b)
{
    if (physical == PHYSICAL_BYTES)
        return str_compare(a, b) < 0;
    if (physical == PHYSICAL_FIXED)
        return (*a.data ^ *b.data) & 0x80 ? *a.data & 0x80 : str_compare(a, b) < 0;
    return order_of(physical, a.data) < order_of(physical, b.data);
}

static ALWAYS_INLINE void widen(Physical physical, size_t width, Str values, Bounds *bounds)
{
    Str least = bounds->least, most = bounds->most;
    for (Cursor cursor = cursor_over(values); cursor_left(&cursor);) {
        Str value = plain_next(&cursor, width);
        if (UNLIKELY(!least.data || is_less(physical, value, least)))
            least = value;
        if (UNLIKELY(!most.data || is_less(physical, most, value)))
            most = value;
    }
    *bounds = (Bounds){least, most};
}

static void widen_bounds(const StoredColumn *column, Str values, Bounds *bounds)
{
    switch (column->physical) {
    case PHYSICAL_BOOLEAN: break;
    case PHYSICAL_INT32: widen(PHYSICAL_INT32, 4, values, bounds); break;
    case PHYSICAL_INT64: widen(PHYSICAL_INT64, 8, values, bounds); break;
    case PHYSICAL_DOUBLE: widen(PHYSICAL_DOUBLE, 8, values, bounds); break;
    default: widen(column->physical, column->width, values, bounds);
    }
}

/* False for NaN, which sorts beyond the infinities here and has no place in Parquet's order. A zero
 * takes the sign that lets both zeros in. */
static bool set_bound(Physical physical, Str value, bool is_least, Bound *bound)
{
    if (!value.data || value.size > MOST_BOUND_BYTES)
        return false;
    memcpy(bound->bytes, value.data, bound->size = (uint32_t)value.size);
    if (physical != PHYSICAL_FLOAT && physical != PHYSICAL_DOUBLE)
        return true;
    float single;
    double real;
    store32(&single, load32(value.data));
    store64(&real, load64(value.data));
    real = physical == PHYSICAL_FLOAT ? single : real;
    if (real == 0)
        bound->bytes[value.size - 1] = (char)(is_least ? 0x80 : 0);
    return real == real;
}

static void find_bounds(Writer *writer, const Shred *shreds, size_t count)
{
    Bounds bounds = {0};
    widen_bounds(writer->column, buffer_str(&writer->dictionary), &bounds);
    for (size_t i = 0; i < count && !writer->dictionary.size; i++)
        widen_bounds(writer->column, shreds[i].values, &bounds);
    ChunkSummary *summary = &writer->summary;
    summary->has_bounds =
        set_bound(writer->column->physical, bounds.least, true, &summary->least) &&
        set_bound(writer->column->physical, bounds.most, false, &summary->most);
}

/* ---- Pages ---- */

static void write_page(Writer *writer, PageType type, size_t entry_count, Encoding encoding,
                       Str plain)
{
    writer->packed.size = 0;
    page_pack(writer->packing, plain, &writer->packed);
    Str packed = buffer_str(&writer->packed);
    size_t start = writer->out->size;
    ThriftWriter header = {writer->out};
    thrift_put_i32(&header, HEADER_TYPE, type);
    thrift_put_i32(&header, HEADER_PLAIN_BYTES, (int64_t)plain.size);
    thrift_put_i32(&header, HEADER_PACKED_BYTES, (int64_t)packed.size);
    thrift_put_i32(&header, HEADER_CHECKSUM, (int32_t)page_checksum(packed));
    ThriftWriter details =
        thrift_put_struct(&header, type == PAGE_DATA ? HEADER_DATA : HEADER_DICTIONARY);
    thrift_put_i32(&details, DATA_ENTRIES, (int64_t)entry_count);
    thrift_put_i32(&details, DATA_ENCODING, encoding);
    if (type == PAGE_DATA) {
        thrift_put_i32(&details, DATA_DEFINITION_ENCODING, ENCODING_RLE);
        thrift_put_i32(&details, DATA_REPETITION_ENCODING, ENCODING_RLE);
    }
    thrift_end(&details);
    thrift_end(&header);
    writer->summary.plain_bytes += writer->out->size - start + plain.size;
    writer->summary.packed_bytes += writer->out->size - start + packed.size;
    buffer_add_str(writer->out, packed);
}

/* The same part of each shred, given by its offset in the struct. */
static void gather(const Shred *shreds, size_t count, size_t part, Buffer *out)
{
    for (size_t i = 0; i < count; i++)
        buffer_add_str(out, *(const Str *)((const char *)&shreds[i] + part));
}

static const uint8_t *gathered_bytes(Writer *writer, const Shred *shreds, size_t count, size_t part)
{
    writer->gathered.size = 0;
    gather(shreds, count, part, &writer->gathered);
    return (const uint8_t *)writer->gathered.data;
}

static void add_levels(Writer *writer, const Shred *shreds, size_t count, size_t part,
                       unsigned most)
{
    Buffer *plain = &writer->plain;
    const uint8_t *levels = gathered_bytes(writer, shreds, count, part);
    size_t start = plain->size;
    buffer_add(plain, &(uint32_t){0}, 4);
    runs_write_bytes(levels, writer->gathered.size, bit_width(most), plain);
    store32(plain->data + start, (uint32_t)(plain->size - start - 4));
}

static void write_data_page(Writer *writer, const Shred *shreds, size_t count)
{
    const StoredColumn *column = writer->column;
    ChunkSummary *summary = &writer->summary;
    Buffer *plain = &writer->plain;
    size_t entry_count = 0, value_count = 0;
    for (size_t i = 0; i < count; i++) {
        summary->row_count += shreds[i].row_count;
        entry_count += shreds[i].definitions.size;
        value_count += shreds[i].value_count;
    }
    plain->size = 0;
    if (column->most_repetition)
        add_levels(writer, shreds, count, offsetof(Shred, repetitions), column->most_repetition);
    add_levels(writer, shreds, count, offsetof(Shred, definitions), column->most_definition);
    if (writer->dictionary.size) {
        buffer_add_byte(plain, (int)number_width(writer));
        runs_write((const uint32_t *)writer->numbers.data +
                       (summary->entry_count - summary->null_count),
                   value_count, number_width(writer), plain);
    } else if (column->kind == KIND_BOOLEAN) {
        bits_write(gathered_bytes(writer, shreds, count, offsetof(Shred, values)), value_count,
                   plain);
    } else {
        gather(shreds, count, offsetof(Shred, values), plain);
    }
    summary->entry_count += entry_count;
    summary->null_count += entry_count - value_count;
    write_page(writer, PAGE_DATA, entry_count,
               writer->dictionary.size ? ENCODING_RLE_DICTIONARY : ENCODING_PLAIN,
               buffer_str(plain));
}

ChunkSummary chunk_write(const StoredColumn *column, const Shred *shreds, size_t shred_count,
                         Packing packing, bool tries_dictionary, Buffer *out)
{
    Writer writer = {column, packing, out};
    if (tries_dictionary && column->kind != KIND_BOOLEAN)
        try_dictionary(&writer, shreds, shred_count);
    find_bounds(&writer, shreds, shred_count);
    if (writer.dictionary.size)
        write_page(&writer, PAGE_DICTIONARY, writer.dictionary_count, ENCODING_PLAIN,
                   buffer_str(&writer.dictionary));
    writer.summary.dictionary_bytes = writer.summary.packed_bytes;
    for (size_t first = 0, end = 0; first < shred_count; first = end) {
        for (size_t rows = 0, bytes = 0;
             end < shred_count && rows < PAGE_ROWS && bytes < PAGE_BYTES; end++) {
            rows += shreds[end].row_count;
            bytes += shreds[end].definitions.size + shreds[end].values.size;
        }
        write_data_page(&writer, shreds + first, end - first);
    }
    Buffer *buffers[] = {&writer.dictionary, &writer.numbers, &writer.gathered, &writer.plain,
                         &writer.packed};
    for (size_t i = 0; i < LENGTH(buffers); i++)
        buffer_free(buffers[i]);
    return writer.summary;
}
