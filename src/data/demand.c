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

void demand_add(Arena *arena, Demand *demand, const Demand *more)
{
    if (!more)
        return;
    demand->whole |= more->whole;
    for (size_t i = 0; i < more->fields.count && !demand->whole; i++)
        if (more->fields.items[i])
            demand_add(arena, demand_enter(arena, demand, i), more->fields.items[i]);
}
