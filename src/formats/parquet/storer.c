/* ParquetStorer. A block is a row group, and its entry in the index is a ChunkSummary for each
 * column.
 */
#include "formats/options.h"
#include "formats/parquet/chunk_write.h"
#include "formats/parquet/packing.h"
#include "formats/parquet/thrift.h"

#include <stdlib.h>

enum { GROUP_PIECES = 64, USUAL_SCALE = 18 };

typedef struct {
    Layout layout;
    Packing packing;
    bool tries_dictionary;
} Store;

static bool read_digits(const char *text, Layout *layout, Error *error)
{
    char *end;
    long precision = strtol(text, &end, 10);
    long scale = *end == ',' ? strtol(end + 1, &end, 10) : -1;
    layout->precision = (int)precision;
    layout->scale = (int)scale;
    return (!*end && precision >= 1 && precision <= DECIMAL_MOST_DIGITS && scale >= 0 &&
            scale <= precision) ||
           error_set(error,
                     "-decimal takes the digits in all, up to 38, and those after the point, as in "
                     "12,2; not '%s'",
                     text);
}

static bool read_properties(FormatSetup *setup, Store *store)
{
    const Settings *settings = setup->settings;
    const char *codec = settings_get(settings, "parquet.compression");
    const char *dictionary = settings_get(settings, "parquet.enable.dictionary");
    const char *size = settings_get(settings, "parquet.block.size");
    store->tries_dictionary = !dictionary || !str_is_ignoring_case(str_of(dictionary), "false");
    store->packing = PACKING_SNAPPY;
    setup->extension = ".parquet";
    char *end = NULL;
    setup->block_bytes = size ? strtoull(size, &end, 10) : GROUP_PIECES * settings->piece_bytes;
    if (size && (*end || !is_digit(*size)))
        return error_set(setup->error, "parquet.block.size is '%s', and not a number of bytes",
                         size);
    setup->block_bytes = MIN(setup->block_bytes, settings->memory_bytes / (4 * settings->threads));
    return (!codec || packing_named(codec, &store->packing, &setup->extension, setup->error)) &&
           packing_open(store->packing, true, setup->error);
}

static bool prepare_store(FormatSetup *setup)
{
    Store *store = setup->data = NEW(setup->arena, Store);
    store->layout = (Layout){DECIMAL_MOST_DIGITS, USUAL_SCALE};
    const char *digits = NULL, *overwrite = NULL;
    const Flag flags[] = {
        {"-decimal", FLAG_WITH_VALUE, &digits}, {"-overwrite", FLAG_WITH_TRUTH, &overwrite}, {0}};
    if (!options_count(setup, 0, 1, "ParquetStorer([options])") ||
        !option_flags(setup, 0, "ParquetStorer", flags))
        return false;
    setup->overwrite = overwrite;
    return (!digits || read_digits(digits, &store->layout, setup->error)) &&
           read_properties(setup, store) &&
           layout_make(setup->arena, setup->schema, &store->layout, setup->error);
}

static bool encode(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    return shred_rows(context, &((const Store *)setup->data)->layout, setup->schema, rows, out);
}

static void write_group(const FormatSetup *setup, Str encoded, Buffer *out, Buffer *index)
{
    const Store *store = setup->data;
    size_t width = store->layout.columns.count;
    Arena arena = {0};
    LIST(Shred) *columns = arena_zeros(&arena, width * sizeof *columns, 16);
    for (Cursor cursor = cursor_over(encoded); cursor_left(&cursor);)
        for (size_t i = 0; i < width; i++)
            LIST_ADD(&arena, columns[i], shred_take(&cursor));
    for (size_t i = 0; i < width; i++) {
        ChunkSummary summary =
            chunk_write(&store->layout.columns.items[i], columns[i].items, columns[i].count,
                        store->packing, store->tries_dictionary, out);
        buffer_add(index, &summary, sizeof summary);
    }
    arena_free(&arena);
}

/* ---- The footer ---- */

static void put_statistics(ThriftWriter *column, const ChunkSummary *chunk)
{
    ThriftWriter statistics = thrift_put_struct(column, COLUMN_STATISTICS);
    thrift_put_i64(&statistics, STATISTICS_NULLS, chunk->null_count);
    if (chunk->has_bounds) {
        thrift_put_bytes(&statistics, STATISTICS_MOST, (Str){chunk->most.bytes, chunk->most.size});
        thrift_put_bytes(&statistics, STATISTICS_LEAST,
                         (Str){chunk->least.bytes, chunk->least.size});
    }
    thrift_end(&statistics);
}

static void describe_chunk(const StoredColumn *stored, Packing packing, const ChunkSummary *chunk,
                           uint64_t start, Buffer *out)
{
    static const Encoding encodings[] = {ENCODING_PLAIN, ENCODING_RLE, ENCODING_RLE_DICTIONARY};
    size_t encoding_count = LENGTH(encodings) - !chunk->dictionary_bytes;
    ThriftWriter outer = {out};
    thrift_put_i64(&outer, CHUNK_OFFSET, 0);
    ThriftWriter column = thrift_put_struct(&outer, CHUNK_COLUMN);
    thrift_put_i32(&column, COLUMN_PHYSICAL, stored->physical);
    thrift_put_list(&column, COLUMN_ENCODINGS, THRIFT_I32, encoding_count);
    for (size_t i = 0; i < encoding_count; i++)
        zigzag_write(out, encodings[i]);
    thrift_put_list(&column, COLUMN_PATH, THRIFT_BINARY, stored->path.count);
    for (size_t i = 0; i < stored->path.count; i++)
        thrift_write_bytes(out, str_of(stored->path.items[i]));
    thrift_put_i32(&column, COLUMN_PACKING, packing);
    thrift_put_i64(&column, COLUMN_ENTRIES, chunk->entry_count);
    thrift_put_i64(&column, COLUMN_PLAIN_BYTES, chunk->plain_bytes);
    thrift_put_i64(&column, COLUMN_PACKED_BYTES, chunk->packed_bytes);
    thrift_put_i64(&column, COLUMN_DATA_START, start + chunk->dictionary_bytes);
    if (chunk->dictionary_bytes)
        thrift_put_i64(&column, COLUMN_DICTIONARY_START, start);
    put_statistics(&column, chunk);
    thrift_end(&column);
    thrift_end(&outer);
}

/* Returns where the group ends. */
static uint64_t describe_group(const Store *store, const ChunkSummary *chunks, uint64_t start,
                               Buffer *out)
{
    uint64_t end = start, plain_bytes = 0;
    ThriftWriter group = {out};
    thrift_put_list(&group, GROUP_CHUNKS, THRIFT_STRUCT, store->layout.columns.count);
    for (size_t i = 0; i < store->layout.columns.count; i++) {
        describe_chunk(&store->layout.columns.items[i], store->packing, &chunks[i], end, out);
        end += chunks[i].packed_bytes;
        plain_bytes += chunks[i].plain_bytes;
    }
    thrift_put_i64(&group, GROUP_PLAIN_BYTES, plain_bytes);
    thrift_put_i64(&group, GROUP_ROWS, chunks->row_count);
    thrift_put_i64(&group, GROUP_START, start);
    thrift_put_i64(&group, GROUP_PACKED_BYTES, end - start);
    thrift_end(&group);
    return end;
}

static void write_footer(const FormatSetup *setup, Str index, Buffer *out)
{
    const Store *store = setup->data;
    const Layout *layout = &store->layout;
    const ChunkSummary *chunks = (const ChunkSummary *)index.data;
    size_t width = layout->columns.count, group_count = index.size / sizeof *chunks / width;
    uint64_t row_count = 0, offset = PARQUET_MAGIC_BYTES, start = out->size;
    for (size_t i = 0; i < group_count; i++)
        row_count += chunks[i * width].row_count;
    ThriftWriter footer = {out};
    thrift_put_i32(&footer, FOOTER_VERSION, 1);
    thrift_put_list(&footer, FOOTER_SCHEMA, THRIFT_STRUCT, layout->element_count);
    buffer_add_str(out, layout->elements);
    thrift_put_i64(&footer, FOOTER_ROWS, row_count);
    thrift_put_list(&footer, FOOTER_GROUPS, THRIFT_STRUCT, group_count);
    for (size_t i = 0; i < group_count; i++)
        offset = describe_group(store, chunks + i * width, offset, out);
    thrift_put_bytes(&footer, FOOTER_WRITER, str_of("trotter version " TROTTER_VERSION));
    thrift_put_list(&footer, FOOTER_ORDERS, THRIFT_STRUCT, width);
    for (size_t i = 0; i < width; i++) {
        ThriftWriter order = {out};
        thrift_put_empty_struct(&order, ORDER_OF_TYPE);
        thrift_end(&order);
    }
    thrift_end(&footer);
    buffer_add(out, &(uint32_t){(uint32_t)(out->size - start)}, sizeof(uint32_t));
    buffer_add_text(out, PARQUET_MAGIC);
}

static void write_header(const FormatSetup *setup, Buffer *out)
{
    buffer_add_text(out, PARQUET_MAGIC);
}

const Format parquet_storer = {"ParquetStorer", NULL,
                               &(const Storer){prepare_store, encode, .header = write_header,
                                               .pack = write_group, .footer = write_footer}};
