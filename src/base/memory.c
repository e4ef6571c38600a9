#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static _Noreturn void exhausted(size_t size)
{
    fprintf(stderr,
            "error: the system refused %zu more bytes of memory\n"
            "hint: A lower -memory makes Trotter spill to disk sooner.\n",
            size);
    _exit(8);
}

static size_t mapped_size(size_t size)
{
    return divide_up(size, HUGE_BLOCK_BYTES) * HUGE_BLOCK_BYTES;
}

/* A huge page must be aligned to its size, so map more than is needed and trim both ends. */
static void *map_huge(size_t size)
{
    size = mapped_size(size);
    char *start = mmap(NULL, size + HUGE_BLOCK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        exhausted(size);
    size_t lead = -(uintptr_t)start % HUGE_BLOCK_BYTES;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + size, HUGE_BLOCK_BYTES - lead);
    madvise(start + lead, size, MADV_HUGEPAGE);
    return start + lead;
}

void *memory_allocate(Budget *budget, size_t size)
{
    if (budget)
        budget->used_bytes += size;
    void *block = size >= HUGE_BLOCK_BYTES ? map_huge(size) : malloc(MAX(size, 1));
    if (!block)
        exhausted(size);
    return block;
}

void *memory_allocate_zeros(Budget *budget, size_t size)
{
    void *block = memory_allocate(budget, size);
    return size >= HUGE_BLOCK_BYTES ? block : memset(block, 0, size);
}

void *memory_resize(Budget *budget, void *block, size_t old_size, size_t new_size)
{
    char *moved = memory_allocate(budget, new_size);
    if (!block)
        return moved;
    /* Mapped pages move without being copied or faulted in again. */
    if (old_size >= HUGE_BLOCK_BYTES && new_size >= old_size &&
        mremap(block, mapped_size(old_size), mapped_size(old_size), MREMAP_MAYMOVE | MREMAP_FIXED,
               moved) != MAP_FAILED) {
        if (budget)
            budget->used_bytes -= old_size;
        return moved;
    }
    memcpy(moved, block, MIN(old_size, new_size));
    memory_free(budget, block, old_size);
    return moved;
}

void memory_free(Budget *budget, void *block, size_t size)
{
    if (!block)
        return;
    if (budget)
        budget->used_bytes -= size;
    if (size >= HUGE_BLOCK_BYTES)
        munmap(block, mapped_size(size));
    else
        free(block);
}

size_t memory_available_bytes(void)
{
    static const char *const limits[] = {"/sys/fs/cgroup/memory.max",
                                         "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    size_t available = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < LENGTH(limits); i++) {
        FILE *file = fopen(limits[i], "re");
        if (!file)
            continue;
        char line[32];
        size_t limit = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;
        if (limit)
            available = MIN(available, limit);
        fclose(file);
    }
    return available;
}
