/* The properties that say how to reach remote stores: the script's, and then those of Hadoop's
 * files in $HADOOP_CONF_DIR. */
#pragma once

#include "base/error.h"

/* NULL if it is not set, or empty. */
const char *remote_property(const char *key);
/* Fails if one of Hadoop's files is there, but cannot be used. */
MUST_USE bool remote_properties_check(Error *error);
/* NULL if it is not set, or empty. */
const char *environment_variable(const char *name);
/* Who asks HDFS. */
const char *hadoop_user(void);
