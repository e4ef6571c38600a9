/* Readers of remote files.
 *
 * A scan takes 256 KB at a time, which is far too little for a request. So under READ_THROUGH,
 * whole blocks are fetched, several at once and ahead of the readers, also from the files that come
 * next. All readers share them, and the one that has been unused the longest makes way. */
#pragma once

#include "io/reader.h"
#include "io/remote/http.h"

/* Fills the range, unless the file is no longer that version. */
typedef bool FetchRange(HttpCall *call, const InputFile *file, Range range);

/* NULL if `site` is. */
FileReader *fetch_open(Site *site, FetchRange *fetch, const InputFile *file, ReadOrder order);
