/* Walks the pages of one column chunk: reads, checks and decompresses them, and keeps the
 * dictionary. It holds one page, and the earlier ones that a batch still has views of.
 *
 * Order: start, then next as often as there are entries, then start again or free. */
#pragma once

#include "data/context.h"
#include "formats/parquet/footer.h"
#include "formats/parquet/runs.h"

typedef struct {
    size_t entry_count;
    Runs repetitions, definitions;
    bool uses_dictionary;
    Runs numbers;  /* of dictionary entries, or the values of booleans */
    Cursor values; /* otherwise */
} Page;

typedef struct {
    Buffer unpacked, expanded;
} PageMemory;

/* Zeroed at first. */
typedef struct {
    PageSource source;
    const ParquetLeaf *leaf;
    ParquetChunk chunk;  /* what is left of it */
    uint64_t page_start; /* for messages */
    Buffer window;       /* of the file */
    uint64_t window_start;
    LIST(PageMemory) memories;
    size_t memory_in_use;               /* that of the current page; those before it are held */
    Buffer dictionary_page, dictionary; /* the second as the data of a vector */
    Arena arena;                        /* for what the dictionary's values point to */
} Pages;

void pages_start(Pages *pages, PageSource source, const ParquetLeaf *leaf, ParquetChunk chunk);
/* Moves to the next page of data. With `holds`, text of the current one stays valid. A page of at
 * most `unwanted` entries is left unread, and only its count is set. */
MUST_USE bool pages_next(Pages *pages, Context *context, bool holds, uint64_t unwanted, Page *page);
/* Lets go of the pages that are held. */
void pages_release(Pages *pages);
void pages_free(Pages *pages);

/* Fails at the current page, unless `problem` is NULL. */
MUST_USE bool pages_check(const Pages *pages, Context *context, const char *problem);
/* plain_read(), with its note and its error. */
MUST_USE bool pages_read_plain(const Pages *pages, Context *context, Arena *arena, Cursor *cursor,
                               void *to, size_t count);
