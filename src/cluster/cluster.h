/* Runs plans on Spark or Hadoop, whose tasks are this program. docs/clusters.md has the design.
 *
 * One Cluster serves a whole session, and starts its launcher for the first run. */
#pragma once

#include "cluster/kind.h"
#include "exec/run.h"
#include "plan/planner.h"

typedef struct Cluster Cluster;

/* Where relative paths start: as in Pig, the user's home on HDFS if Hadoop's settings name one. */
const char *cluster_first_directory(ClusterKind kind, Arena *arena, const char *local);
/* Before the planner has seen a statement. It lasts until the arena of the graph is freed. */
Cluster *cluster_new(ClusterKind kind, Planner *planner);
/* Does the work of run_plan_new(), optimize() and run_plan(). The result lives in `arena`. */
RunResult cluster_run(Cluster *cluster, Arena *arena, const Nodes *outputs, unsigned rules_off,
                      bool stop_on_failure);
