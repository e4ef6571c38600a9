/* Heap blocks and the memory budget.
 *
 * Allocation does not report failure. What grows with the input is charged to a budget and spills
 * before the machine is full, so a refusal by the system ends the process with a message. */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

/* Shared by all threads of a run. Charging never fails: whoever can spill asks budget_exceeded().
 */
typedef struct {
    atomic_size_t used_bytes;
    size_t limit_bytes;
} Budget;

static inline bool budget_exceeded(const Budget *budget)
{
    return budget->used_bytes > budget->limit_bytes;
}

/* Blocks of at least this size are mapped directly, on huge pages where the system has them. */
enum { HUGE_BLOCK_BYTES = 2 << 20 };

/* `budget` may be NULL. A block is freed with the budget and the size that it was made with. */
void *memory_allocate(Budget *budget, size_t size);
void *memory_allocate_zeros(Budget *budget, size_t size);
void *memory_resize(Budget *budget, void *block, size_t old_size, size_t new_size);
void memory_free(Budget *budget, void *block, size_t size);

/* These end the process with a message, after `memory_last_task` unless that is NULL. */
_Noreturn void memory_exhausted(size_t size);
_Noreturn void memory_give_up(size_t size, const char *refuser, const char *hint);
extern void (*memory_last_task)(void);

/* The machine's memory, or its control group's limit if that is lower. */
size_t memory_available_bytes(void);
