/* Where a script runs. */
#pragma once

typedef enum { CLUSTER_NONE, CLUSTER_SPARK, CLUSTER_SPARK_LOCAL, CLUSTER_MAPREDUCE } ClusterKind;
