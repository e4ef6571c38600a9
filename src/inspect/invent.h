/* Guesses input rows that would give a step what the data does not: a row that a filter keeps or
 * drops, or partners for a join. It only reads the plan; a real run says whether a guess is right.
 */
#pragma once

#include "inspect/probe.h"

/* One row for an input. */
typedef struct {
    Value row;
    bool is_changed;
    LIST(size_t) pinned; /* the fields that a condition has chosen */
} Witness;

typedef struct {
    Arena *arena;
    const Settings *settings;
    Witness *witnesses; /* by the id of the LOAD; a null row for any other node */
    size_t attempt;     /* each number below INVENT_ATTEMPTS gives another guess */
    size_t copies;      /* of each changed row, where a count must be reached; starts as 1 */
} Invention;

enum { INVENT_ATTEMPTS = 12 };

/* A row of plain values, for an input that has none. `width` is for a type without a schema. */
Value invent_row(Arena *arena, const Type *type, size_t width);
/* Changes the witnesses so that they may reach the last of `nodes`, and it keep them or not.
 * `nodes` are it and all that it needs, in order. */
void invent(Invention *invention, const Nodes *nodes, bool keeps);
