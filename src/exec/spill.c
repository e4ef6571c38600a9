#include "exec/spill.h"

#include "base/gauge.h"
#include "io/file.h"

#include <fcntl.h>
#include <lz4.h>
#include <unistd.h>

static const char spill_name[] = "the temporary file for rows that do not fit in memory";

bool spill_write(SpillFile *spill, Arena *scratch, Str bytes, SpillPlace *place, Error *error)
{
    ArenaMark mark = arena_mark(scratch);
    int room = LZ4_compressBound((int)bytes.size);
    char *packed = arena_allocate(scratch, (size_t)room);
    place->packed_size = (size_t)LZ4_compress_default(bytes.data, packed, (int)bytes.size, room);
    pthread_mutex_lock(&spill->lock);
    if (spill->file < 0)
        spill->file = file_create_temporary(error);
    int file = spill->file;
    place->offset = spill->size;
    spill->size += place->packed_size;
    pthread_mutex_unlock(&spill->lock);
    if (thread_gauge)
        thread_gauge->spilled_bytes += (int64_t)place->packed_size;
    bool ok = file >= 0 && file_write_at(file, spill_name, (Str){packed, place->packed_size},
                                         place->offset, error);
    arena_rewind(scratch, mark);
    return ok ||
           error_hint(error, "Set TMPDIR to a folder with more free space, or raise -memory.");
}

bool spill_read(SpillFile *spill, Arena *scratch, SpillPlace place, char *to, size_t size,
                Error *error)
{
    ArenaMark mark = arena_mark(scratch);
    char *packed = arena_allocate(scratch, place.packed_size);
    bool ok =
        file_read_at(spill->file, spill_name, packed, &place.packed_size, place.offset, error) &&
        (LZ4_decompress_safe(packed, to, (int)place.packed_size, (int)size) == (int)size ||
         error_set(error, "%s is corrupt", spill_name));
    arena_rewind(scratch, mark);
    return ok;
}

void spill_discard(SpillFile *spill, SpillPlace place)
{
    (void)!fallocate(spill->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)place.offset,
                     (off_t)place.packed_size);
}

void spill_close(SpillFile *spill)
{
    if (spill->file >= 0)
        close(spill->file);
}
