/* The compression of pages. */
#pragma once

#include "base/error.h"
#include "formats/parquet/spec.h"

/* Must have succeeded before pages are packed or unpacked. Fails for a number that is no Packing.
 */
MUST_USE bool packing_open(int64_t packing, bool writes, Error *error);
/* As parquet.compression names it. `*extension` is that of a part file. */
MUST_USE bool packing_named(const char *name, Packing *packing, const char **extension,
                            Error *error);

/* Fills `out`. False unless the page holds exactly `size` bytes. */
MUST_USE bool page_unpack(Packing packing, Str packed, size_t size, Buffer *out);
void page_pack(Packing packing, Str plain, Buffer *out);
uint32_t page_checksum(Str packed);
