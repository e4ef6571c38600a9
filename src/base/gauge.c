#include "base/gauge.h"

_Thread_local Gauge *thread_gauge;

static void raise_to(_Atomic int64_t *peak, int64_t value)
{
    for (int64_t seen = *peak; seen < value && !atomic_compare_exchange_weak(peak, &seen, value);)
        continue;
}

void budget_charge(Budget *budget, int64_t bytes)
{
    if (!budget)
        return;
    size_t used = atomic_fetch_add(&budget->used_bytes, (size_t)bytes) + (size_t)bytes;
    Gauge *gauge = thread_gauge;
    if (!gauge)
        return;
    raise_to(&gauge->peak_bytes, atomic_fetch_add(&gauge->held_bytes, bytes) + bytes);
    raise_to(&gauge->budget_peak_bytes, (int64_t)used);
}
