#include "base/overflow.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_size_t ceiling_bytes = SIZE_MAX, counted_bytes;
static int (*_Atomic create)(Error *error);

void overflow_set_ceiling(size_t bytes, int (*create_file)(Error *error))
{
    create = create_file;
    ceiling_bytes = bytes;
}

bool overflow_owns(const void *block) { return (uintptr_t)block % HUGE_BLOCK_BYTES; }

/* The space is reserved first, since a full disk would later be a signal and not an error. A block
 * is told from others by not starting at a huge page. */
static void *map_file(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int file = create(&(Error){.span = {0}});
    char *start = MAP_FAILED;
    if (file >= 0 && posix_fallocate(file, 0, (off_t)(size + page)) == 0)
        start = mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (start == MAP_FAILED)
        memory_give_up(size, "the temporary folder",
                       "Set TMPDIR to a folder with more free space, or raise -memory.");
    close(file);
    munmap(overflow_owns(start) ? start + size : start, page);
    return overflow_owns(start) ? start : start + page;
}

void *overflow_allocate(size_t size)
{
    if (atomic_fetch_add(&counted_bytes, size) + size <= ceiling_bytes)
        return NULL;
    counted_bytes -= size;
    return map_file(size);
}

bool overflow_free(void *block, size_t size)
{
    if (overflow_owns(block))
        munmap(block, size);
    else
        counted_bytes -= size;
    return overflow_owns(block);
}
