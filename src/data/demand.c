#include "data/demand.h"

const Demand demand_whole = {.whole = true};

Demand *demand_enter(Arena *arena, Demand *demand, size_t index)
{
    if (demand->whole)
        return demand;
    while (demand->fields.count <= index)
        LIST_ADD(arena, demand->fields, NULL);
    if (!demand->fields.items[index])
        demand->fields.items[index] = NEW(arena, Demand);
    return demand->fields.items[index];
}

void demand_add_key(Arena *arena, Demand *demand, Str key)
{
    enum { MOST_KEYS = 8 }; /* more lookups cost more than holding the rest */
    for (size_t i = 0; i < demand->keys.count; i++)
        if (str_equal(demand->keys.items[i], key))
            return;
    demand->whole |= demand->keys.count == MOST_KEYS;
    if (!demand->whole)
        LIST_ADD(arena, demand->keys, key);
}

void demand_add(Arena *arena, Demand *demand, const Demand *more)
{
    if (!more)
        return;
    demand->whole |= more->whole;
    for (size_t i = 0; i < more->keys.count; i++)
        demand_add_key(arena, demand, more->keys.items[i]);
    for (size_t i = 0; i < more->fields.count && !demand->whole; i++)
        if (more->fields.items[i])
            demand_add(arena, demand_enter(arena, demand, i), more->fields.items[i]);
}
