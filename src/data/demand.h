/* Which parts of a value are used. NULL stands for none of it.
 *
 * For a tuple, and for the tuples of a bag, the demand may name single fields, and for a map single
 * keys. A demand that names none still asks whether the value is null, and for the size of a bag.
 */
#pragma once

#include "base/str.h"

typedef struct Demand Demand;

struct Demand {
    bool whole;
    LIST(Demand *) fields; /* by position, up to the last that is used */
    LIST(Str) keys;
};

extern const Demand demand_whole;

static inline const Demand *demand_field(const Demand *demand, size_t index)
{
    if (!demand || demand->whole)
        return demand;
    return index < demand->fields.count ? demand->fields.items[index] : NULL;
}

/* Marks field `index` as used, and returns its demand to add to. */
Demand *demand_enter(Arena *arena, Demand *demand, size_t index);
void demand_add_key(Arena *arena, Demand *demand, Str key);
void demand_add(Arena *arena, Demand *demand, const Demand *more);
