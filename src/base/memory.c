#include "base/memory.h"

#include "base/gauge.h"
#include "base/overflow.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void (*memory_last_task)(void);

void memory_give_up(size_t size, const char *refuser, const char *hint)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    static _Thread_local bool is_ending; /* so the last task has itself been refused */
    if (!atomic_flag_test_and_set(&reported)) {
        is_ending = true;
        fprintf(stderr, "error: %s refused %zu more bytes of memory\nhint: %s\n", refuser, size,
                hint);
        if (memory_last_task)
            memory_last_task();
    } else if (!is_ending) {
        sleep(1); /* Not for ever: the other thread may need a lock that this one holds. */
    }
    _exit(8);
}

void memory_exhausted(size_t size)
{
    memory_give_up(size, "the system", "A lower -memory makes Trotter spill to disk sooner.");
}

static size_t mapped_size(size_t size)
{
    return divide_up(size, HUGE_BLOCK_BYTES) * HUGE_BLOCK_BYTES;
}

/* Freed huge blocks wait here to be used again, which saves the system from clearing their pages.
 * Each word is 0, or an address with the number of its huge pages in the low bits. */
enum { SPARE_SLOTS = 64, MOST_SPARE_BYTES = 128 << 20 };
static _Atomic uintptr_t spares[SPARE_SLOTS];
static atomic_size_t spare_bytes;

/* Takes the block in a slot if it has `*size` bytes; or, if that is 0, any, and sets the size. */
static void *take_spare(size_t slot, size_t *size)
{
    uintptr_t word = spares[slot], pages = word % HUGE_BLOCK_BYTES;
    if (!word || (*size && *size != pages * HUGE_BLOCK_BYTES) ||
        !atomic_compare_exchange_strong(&spares[slot], &word, 0))
        return NULL;
    spare_bytes -= *size = pages * HUGE_BLOCK_BYTES;
    return (void *)(word - pages); // NOLINT(performance-no-int-to-ptr)
}

static void *reuse_huge(size_t size)
{
    void *block = NULL;
    size = mapped_size(size);
    for (size_t slot = 0; slot < SPARE_SLOTS && !block; slot++)
        block = take_spare(slot, &size);
    return block;
}

static void free_huge(void *block, size_t size)
{
    size = mapped_size(size);
    if (overflow_free(block, size))
        return;
    bool has_room = atomic_fetch_add(&spare_bytes, size) + size <= MOST_SPARE_BYTES;
    for (size_t slot = 0; has_room && slot < SPARE_SLOTS; slot++)
        if (atomic_compare_exchange_strong(&spares[slot], &(uintptr_t){0},
                                           (uintptr_t)block + size / HUGE_BLOCK_BYTES))
            return;
    spare_bytes -= size;
    munmap(block, size);
}

/* As much is given back as is about to be mapped, so that spares do not raise the peak. */
static void unmap_spares(size_t wanted)
{
    for (size_t slot = 0, freed = 0; slot < SPARE_SLOTS && freed < wanted; slot++) {
        size_t size = 0;
        void *block = take_spare(slot, &size);
        if (block)
            munmap(block, size);
        freed += size;
    }
}

/* A huge page must be aligned to its size, so map more than is needed and trim both ends. */
static void *map_huge(size_t size)
{
    size = mapped_size(size);
    unmap_spares(size);
    char *start = mmap(NULL, size + HUGE_BLOCK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        memory_exhausted(size);
    size_t lead = -(uintptr_t)start % HUGE_BLOCK_BYTES;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + size, HUGE_BLOCK_BYTES - lead);
    madvise(start + lead, size, MADV_HUGEPAGE);
    return start + lead;
}

static void *allocate(Budget *budget, size_t size, bool may_reuse)
{
    budget_charge(budget, (int64_t)size);
    if (size >= HUGE_BLOCK_BYTES) {
        void *block = overflow_allocate(mapped_size(size));
        block = block || !may_reuse ? block : reuse_huge(size);
        return block ? block : map_huge(size);
    }
    enum { LINE_BYTES = 64, ALIGNED_LEAST = 16 << 10 };
    void *block = size < ALIGNED_LEAST ? malloc(MAX(size, 1)) : memalign(LINE_BYTES, size);
    if (!block)
        memory_exhausted(size);
    return block;
}

void *memory_allocate(Budget *budget, size_t size) { return allocate(budget, size, true); }

void *memory_allocate_zeros(Budget *budget, size_t size)
{
    void *block = allocate(budget, size, false);
    return size >= HUGE_BLOCK_BYTES ? block : memset(block, 0, size);
}

void *memory_resize(Budget *budget, void *block, size_t old_size, size_t new_size)
{
    char *moved = allocate(budget, new_size, old_size < HUGE_BLOCK_BYTES);
    if (!block)
        return moved;
    /* Mapped pages move without being copied or faulted in again. */
    if (old_size >= HUGE_BLOCK_BYTES && new_size >= old_size && !overflow_owns(block) &&
        !overflow_owns(moved) &&
        mremap(block, mapped_size(old_size), mapped_size(old_size), MREMAP_MAYMOVE | MREMAP_FIXED,
               moved) != MAP_FAILED) {
        budget_charge(budget, -(int64_t)old_size);
        overflow_free(block, mapped_size(old_size));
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
    budget_charge(budget, -(int64_t)size);
    if (size >= HUGE_BLOCK_BYTES)
        free_huge(block, size);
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
