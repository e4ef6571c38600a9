#include "formats/parquet/pages.h"

#include "formats/parquet/expand.h"
#include "formats/parquet/packing.h"
#include "formats/parquet/plain.h"

enum { USUAL_HEADER_BYTES = 256, MOST_HEADER_BYTES = 64 << 20 };

typedef struct {
    int64_t type, encoding;
    size_t plain_size, packed_size, entry_count;
    bool has_checksum, is_packed;
    uint32_t checksum;
    int64_t repetitions, definitions; /* their encodings, or in the second version their sizes */
} Header;

static const Cause cause_cut_time = {
    "Parquet timestamps were cut to whole milliseconds",
    "Declared as a long in ParquetLoader's schema, a timestamp is the number that the file holds."};

bool pages_check(const Pages *pages, Context *context, const char *problem)
{
    return !problem || parquet_fail(pages->source.file, pages->leaf, pages->page_start, problem,
                                    context->error);
}

bool pages_read_plain(const Pages *pages, Context *context, Arena *arena, Cursor *cursor, void *to,
                      size_t count)
{
    bool is_cut = plain_read(arena, pages->leaf, cursor, to, count);
    return pages_check(pages, context, cursor->problem) &&
           (!is_cut || context_note(context, &cause_cut_time, (Value){0}));
}

/* ---- Memory ---- */

void pages_start(Pages *pages, PageSource source, const ParquetLeaf *leaf, ParquetChunk chunk)
{
    pages->source = source;
    pages->leaf = leaf;
    pages->chunk = chunk;
    pages->page_start = chunk.start;
    pages->window.size = pages->dictionary.size = pages->memory_in_use = 0;
}

void pages_release(Pages *pages)
{
    if (!pages->memory_in_use)
        return;
    PageMemory *memories = pages->memories.items, current = memories[pages->memory_in_use];
    memories[pages->memory_in_use] = memories[0];
    memories[0] = current;
    pages->memory_in_use = 0;
}

void pages_free(Pages *pages)
{
    for (size_t i = 0; i < pages->memories.count; i++) {
        buffer_free(&pages->memories.items[i].unpacked);
        buffer_free(&pages->memories.items[i].expanded);
    }
    buffer_free(&pages->window);
    buffer_free(&pages->dictionary_page);
    buffer_free(&pages->dictionary);
    arena_free(&pages->arena);
}

/* ---- Bytes of the file ---- */

/* At least `size` bytes from the start of what is left of the chunk. The next header comes with the
 * same read, and so do further pages if they are small. */
static bool fetch(Pages *pages, Context *context, size_t size, Str *bytes)
{
    uint64_t start = pages->chunk.start, room = pages->source.file->data_end - start;
    Buffer *window = &pages->window;
    *bytes = STR_EMPTY;
    if (size > room)
        return pages_check(pages, context, "the page runs past the end of the data");
    if (start < pages->window_start || start + size > pages->window_start + window->size) {
        uint64_t in_chunk = MAX(pages->chunk.end, start) - start;
        size_t wanted = MIN(room, MAX(size, MIN(in_chunk, pages->source.least_read_bytes)) +
                                      USUAL_HEADER_BYTES);
        window->size = 0;
        if (!parquet_read_at(pages->source.file, pages->source.reader,
                             buffer_reserve(window, wanted), wanted, start, context->error))
            return false;
        window->size = wanted;
        pages->window_start = start;
    }
    *bytes = str_from(buffer_str(window), start - pages->window_start);
    return true;
}

static Header header_of(const ThriftStruct *fields)
{
    int64_t type = thrift_number(fields, HEADER_TYPE);
    bool is_v2 = type == PAGE_DATA_V2;
    ThriftStruct details = thrift_struct(fields, type == PAGE_DICTIONARY ? HEADER_DICTIONARY
                                                 : is_v2                 ? HEADER_DATA_V2
                                                                         : HEADER_DATA);
    return (Header){
        type,
        thrift_number(&details, is_v2 ? V2_ENCODING : DATA_ENCODING),
        (size_t)thrift_number(fields, HEADER_PLAIN_BYTES),
        (size_t)thrift_number(fields, HEADER_PACKED_BYTES),
        type == PAGE_INDEX ? 0 : (size_t)thrift_number(&details, DATA_ENTRIES),
        thrift_has(fields, HEADER_CHECKSUM),
        thrift_number(&details, V2_IS_PACKED) != 0,
        (uint32_t)thrift_number(fields, HEADER_CHECKSUM),
        thrift_number(&details, is_v2 ? V2_REPETITION_BYTES : DATA_REPETITION_ENCODING),
        thrift_number(&details, is_v2 ? V2_DEFINITION_BYTES : DATA_DEFINITION_ENCODING)};
}

static bool read_header(Pages *pages, Context *context, Header *header)
{
    pages->page_start = pages->chunk.start;
    uint64_t room = MIN(pages->source.file->data_end - pages->chunk.start, MOST_HEADER_BYTES);
    Str bytes;
    Cursor cursor;
    size_t size = 1;
    do {
        if (!fetch(pages, context, MIN(size, room), &bytes))
            return false;
        cursor = cursor_over(bytes);
        ThriftStruct fields = thrift_read(&cursor);
        *header = header_of(&fields);
        size = 2 * bytes.size;
    } while (cursor.missing && bytes.size < room && cursor.missing <= room - bytes.size);
    size = MAX(header->plain_size, header->packed_size);
    if (cursor.problem || header->type < 0 || header->type > PAGE_DATA_V2 ||
        MAX(size, header->entry_count) > INT32_MAX)
        return pages_check(pages, context, "the page's header is corrupt");
    pages->chunk.start += (size_t)(cursor.at - bytes.data);
    return pages_check(pages, context,
                       header->packed_size > pages->source.file->data_end - pages->chunk.start
                           ? "the page runs past the end of the data"
                       : size > PARQUET_MOST_PAGE_BYTES
                           ? "the page is larger than the limit of 1 GB"
                           : NULL);
}

static bool read_body(Pages *pages, Context *context, const Header *header, Cursor *body)
{
    Str bytes;
    if (!fetch(pages, context, header->packed_size, &bytes))
        return false;
    bytes.size = header->packed_size;
    *body = cursor_over(bytes);
    bool is_intact = !header->has_checksum || page_checksum(bytes) == header->checksum;
    return pages_check(pages, context, is_intact ? NULL : "the page does not match its checksum");
}

/* Moves the cursor to the unpacked bytes. Text is copied in any case, since the window moves on. */
static void unpack(const Pages *pages, Packing packing, size_t size, Cursor *body, Buffer *room)
{
    if (body->problem ||
        (packing == PACKING_NONE && size == cursor_left(body) && !kind_is_text(pages->leaf->kind)))
        return;
    if (page_unpack(packing, str_between(body->at, body->end), size, room))
        *body = cursor_over(buffer_str(room));
    else
        cursor_fail(body, "the page does not decompress to its size");
}

/* ---- The kinds of page ---- */

static bool read_dictionary(Pages *pages, Context *context, const Header *header, Cursor body)
{
    const ParquetLeaf *leaf = pages->leaf;
    int64_t encoding = header->encoding;
    size_t count = header->entry_count, size = count * kind_width(leaf->kind);
    unpack(pages, pages->chunk.packing, header->plain_size, &body, &pages->dictionary_page);
    if (pages->dictionary.size || leaf->kind == KIND_BOOLEAN ||
        (encoding != ENCODING_PLAIN && encoding != ENCODING_PLAIN_DICTIONARY))
        cursor_fail(&body, "the column cannot have this dictionary");
    if (!cursor_has(&body, count * (leaf->width ? leaf->width : 4)) || body.problem)
        return pages_check(pages, context, body.problem);
    char *to = buffer_reserve(&pages->dictionary, size);
    pages->dictionary.size = size;
    arena_free(&pages->arena);
    return pages_read_plain(pages, context, &pages->arena, &body, to, count);
}

static Runs take_runs(Cursor *body, uint64_t size, unsigned most)
{
    return (Runs){cursor_over(cursor_take(body, size)), bit_width(most)};
}

static Runs take_sized_runs(Cursor *body, int64_t encoding, unsigned most)
{
    if (most && encoding != ENCODING_RLE)
        cursor_fail(body, "the page's levels have an encoding that Trotter does not read");
    return take_runs(body, most ? load32(cursor_take(body, 4).data) : 0, most);
}

/* The first version of a page packs its levels with its values, and the second leaves them out. */
static void take_levels(Pages *pages, const Header *header, Cursor *body, Buffer *room, Page *page)
{
    unsigned repeats = pages->leaf->most_repetition, defines = pages->leaf->most_definition;
    if (header->type == PAGE_DATA) {
        unpack(pages, pages->chunk.packing, header->plain_size, body, room);
        page->repetitions = take_sized_runs(body, header->repetitions, repeats);
        page->definitions = take_sized_runs(body, header->definitions, defines);
        return;
    }
    page->repetitions = take_runs(body, (uint64_t)header->repetitions, repeats);
    page->definitions = take_runs(body, (uint64_t)header->definitions, defines);
    size_t level_bytes = header->packed_size - cursor_left(body);
    if (level_bytes > header->plain_size)
        cursor_fail(body, "the page's levels are larger than the page");
    unpack(pages, header->is_packed ? pages->chunk.packing : PACKING_NONE,
           header->plain_size - level_bytes, body, room);
}

static bool read_data(Pages *pages, Context *context, const Header *header, Cursor body, Page *page)
{
    if (pages->memory_in_use == pages->memories.count)
        LIST_ADD(context->lasting, pages->memories, (PageMemory){0});
    PageMemory *memory = &pages->memories.items[pages->memory_in_use];
    take_levels(pages, header, &body, &memory->unpacked, page);
    int64_t encoding = header->encoding;
    bool is_boolean = pages->leaf->kind == KIND_BOOLEAN;
    page->uses_dictionary =
        encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RLE_DICTIONARY;
    page->values = body;
    if (page->uses_dictionary) {
        unsigned width = cursor_left(&body) ? (uint8_t)*cursor_take(&body, 1).data : 0;
        if (width > RUNS_MOST_WIDTH)
            cursor_fail(&body, "the numbers of dictionary entries have more than 32 bits");
        page->numbers = (Runs){body, width};
    } else if (is_boolean && encoding == ENCODING_RLE && cursor_left(&body)) {
        page->numbers = take_sized_runs(&body, encoding, 1);
    } else if (encoding == ENCODING_PLAIN) {
        page->numbers = runs_of_bits(str_between(body.at, body.end));
    } else {
        page_expand(pages->leaf, encoding, &body, page->entry_count, &memory->expanded);
        page->values = cursor_over(buffer_str(&memory->expanded));
        page->numbers = runs_of_bits(STR_EMPTY);
    }
    return pages_check(pages, context, body.problem);
}

bool pages_next(Pages *pages, Context *context, bool holds, uint64_t unwanted, Page *page)
{
    Header header;
    Cursor body;
    for (*page = (Page){0}; !page->entry_count; pages->chunk.start += header.packed_size) {
        if (!read_header(pages, context, &header))
            return false;
        if (header.type == PAGE_DICTIONARY) {
            if (!read_body(pages, context, &header, &body) ||
                !read_dictionary(pages, context, &header, body))
                return false;
            continue;
        }
        if (header.entry_count > pages->chunk.entry_count)
            return pages_check(pages, context, "the page has more values than its column");
        pages->chunk.entry_count -= page->entry_count = header.entry_count;
        if (page->entry_count <= unwanted)
            continue;
        if (!read_body(pages, context, &header, &body))
            return false;
        pages->memory_in_use += holds;
        if (!read_data(pages, context, &header, body, page))
            return false;
    }
    return true;
}
