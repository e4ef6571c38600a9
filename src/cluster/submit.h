/* The launcher: a program that hands jobs to Spark or Hadoop. hosts/README.md has the protocol.
 *
 * It outlives the driver for a moment, however that ends: when its input closes, it cancels the job
 * that is running and removes the folders that it was last told of. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/shipping.h"

typedef struct Submitter Submitter;

/* Compiles the launcher unless it is in the cache, and starts it. NULL on failure. */
Submitter *submitter_start(ClusterKind kind, const Settings *settings, Error *error);
void submitter_set_folders(Submitter *submitter, const Strings *folders);

typedef struct {
    const Shipment *shipment;
    Str common; /* the first text of every task */
    Texts maps, reducers;
} JobRequest;

/* Gives one report for each task, in any order. After a failure the launcher can only be stopped.
 */
MUST_USE bool submitter_run(Submitter *submitter, Arena *arena, const JobRequest *request,
                            Texts *reports, Error *error);
/* Waits for it to end. */
void submitter_stop(Submitter *submitter);

/* ---- launchers.c ---- */

/* The words that start a launcher, ending with NULL. NULL on failure. */
const char *const *launcher_command(Arena *arena, ClusterKind kind, const Settings *settings,
                                    Error *error);
