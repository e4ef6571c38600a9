#include "exec/spill.h"

#include "base/gauge.h"
#include "io/file.h"

#include <fcntl.h>
#include <lz4.h>
#include <unistd.h>

static const char spill_name[] = "the temporary file for rows that do not fit in memory";

/* Unless a quarter is saved, the next blocks are not tried either. */
static Str pack(SpillFile *spill, Arena *scratch, Str bytes)
{
    enum { ACCELERATION = 12, BLOCKS_NOT_TRIED = 31 };
    if (spill->plain_count > 0) {
        spill->plain_count--;
        return bytes;
    }
    int room = (int)(bytes.size - divide_up(bytes.size, 4));
    char *packed = arena_allocate(scratch, (size_t)room);
    int size = LZ4_compress_fast(bytes.data, packed, (int)bytes.size, room, ACCELERATION);
    if (!size)
        spill->plain_count = BLOCKS_NOT_TRIED;
    return size ? (Str){packed, (size_t)size} : bytes;
}

bool spill_write(SpillFile *spill, Arena *scratch, Str bytes, SpillPlace *place, Error *error)
{
    ArenaMark mark = arena_mark(scratch);
    Str packed = pack(spill, scratch, bytes);
    place->packed_size = packed.size;
    pthread_mutex_lock(&spill->lock);
    if (spill->file < 0)
        spill->file = file_create_temporary(error);
    int file = spill->file;
    place->offset = spill->size;
    spill->size += place->packed_size;
    pthread_mutex_unlock(&spill->lock);
    if (thread_gauge)
        thread_gauge->spilled_bytes += (int64_t)place->packed_size;
    bool ok = file >= 0 && file_write_at(file, spill_name, packed, place->offset, error);
    arena_rewind(scratch, mark);
    return ok ||
           error_hint(error, "Set TMPDIR to a folder with more free space, or raise -memory.");
}

bool spill_read(SpillFile *spill, Arena *scratch, SpillPlace place, char *to, size_t size,
                Error *error)
{
    ArenaMark mark = arena_mark(scratch);
    bool is_plain = place.packed_size == size;
    char *packed = is_plain ? to : arena_allocate(scratch, place.packed_size);
    size_t read = place.packed_size;
    bool ok = file_read_at(spill->file, spill_name, packed, &read, place.offset, error) &&
              ((is_plain ? read : (size_t)LZ4_decompress_safe(packed, to, (int)read, (int)size)) ==
                   size ||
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
