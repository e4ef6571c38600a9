/* One task: a fragment on one split, run by the ordinary engine. hosts/README.md has the protocol.
 */
#pragma once

#include "cluster/ends.h"

/* In a worker or on the driver. The report lives in `arena`. */
TaskReport task_run(Arena *arena, const RunPlan *plan, const Fragment *fragment,
                    const TaskSpec *spec, TaskPort *port);

/* What a worker must have in common with the driver before it plans. `scratch` is a folder that
 * both can see. */
void task_put_surroundings(Buffer *out, Arena *arena, const char *scratch,
                           const Shipment *shipment);
/* The text that makes a task remove folders in place of any other work. */
Str task_removing(Arena *arena, const Settings *settings, const Strings *folders);

/* The whole of `trotter -task`. Returns the exit code, which is 0 if a report was made. */
int task_main(void);
