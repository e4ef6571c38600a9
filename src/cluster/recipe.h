/* How a task gets the plan of a run: it plans the statements that the run needs again, from the
 * journal, with no command run and no file listed. A fingerprint shows that it got the same plan,
 * in which the driver then names nodes by their index. */
#pragma once

#include "cluster/shipping.h"
#include "plan/journal.h"
#include "stage/stage.h"

/* Both sides number the texts of the script alike, so a place in one can be sent back. */
typedef LIST(const Source *) Sources;

typedef struct {
    RunPlan plan; /* optimized */
    Sources sources;
    Str recipe; /* on the driver */
} SharedPlan;

/* Makes the plan of a run on the driver, and ships the files that its recipe names. */
MUST_USE bool recipe_write(Arena *arena, const Planner *planner, const Nodes *outputs,
                           unsigned rules_off, Shipment *shipment, SharedPlan *shared,
                           Error *error);
/* Makes the same in a task. `links` is as for shipment_find(). */
MUST_USE bool recipe_follow(Arena *arena, Message *in, const Shipment *shipment, const char *links,
                            SharedPlan *shared, Error *error);

/* ---- For those two ---- */

/* Where a statement has the names that a macro call changes. */
typedef LIST(const char **) NameSlots;
NameSlots statement_names(Arena *arena, Statement *statement);
/* Where it has the paths after SHIP. */
NameSlots statement_shipped(Arena *arena, const Statement *statement);
uint64_t plan_fingerprint(const RunPlan *plan);

void span_put(Buffer *out, const Sources *sources, Span span);
Span span_get(Arena *arena, Message *in, const Sources *sources);
