/* Threads that share out numbered tasks. None is started until a job has work for it. */
#pragma once

#include "base/common.h"

typedef struct Pool Pool;

/* `thread` is below the pool's size, and no two running tasks have the same. */
typedef void Task(void *job, size_t task, size_t thread);

Pool *pool_new(size_t thread_count);
size_t pool_size(const Pool *pool);
/* Starts tasks 0 to count - 1 in order and waits for them. The caller works as thread 0.
 * A task must not use the pool itself. */
void pool_run(Pool *pool, size_t count, Task *task, void *job);
void pool_free(Pool *pool);

/* The processors that this process may use. */
size_t processor_count(void);
