#include "base/pool.h"

#include "base/arena.h"
#include "base/client.h"

#include <pthread.h>
#include <sched.h>

typedef struct {
    Pool *pool;
    size_t index;
    pthread_t handle;
} Thread;

struct Pool {
    Arena arena;
    Thread *threads;
    size_t size, started; /* both count the caller */
    pthread_mutex_t lock;
    pthread_cond_t wake, idle;
    uint64_t round; /* grows with each job */
    size_t working;
    bool open; /* threads may still join the job */
    bool closing;
    Task *task;
    void *job;
    size_t count;
    atomic_size_t next;
};

static void work(Pool *pool, size_t thread)
{
    for (size_t task; (task = pool->next++) < pool->count;)
        pool->task(pool->job, task, thread);
}

static void *thread_main(void *argument)
{
    Thread *thread = argument;
    Pool *pool = thread->pool;
    pthread_mutex_lock(&pool->lock);
    for (uint64_t seen = 0; !pool->closing;) {
        if (!pool->open || pool->round == seen) {
            pthread_cond_wait(&pool->wake, &pool->lock);
            continue;
        }
        seen = pool->round;
        pool->working++;
        pthread_mutex_unlock(&pool->lock);
        work(pool, thread->index);
        pthread_mutex_lock(&pool->lock);
        if (--pool->working == 0)
            pthread_cond_signal(&pool->idle);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_new(size_t thread_count)
{
    Pool *pool = memory_allocate_zeros(NULL, sizeof *pool);
    pool->threads = NEW_ZEROS(&pool->arena, Thread, thread_count);
    pool->size = thread_count;
    pool->started = 1;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    pthread_cond_init(&pool->idle, NULL);
    return pool;
}

size_t pool_size(const Pool *pool) { return pool->size; }

void pool_run(Pool *pool, size_t count, Task *task, void *job)
{
    pool->task = task;
    pool->job = job;
    pool->count = count;
    pool->next = 0;
    if (count <= 1 || pool->size == 1) {
        work(pool, 0);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    for (; pool->started < MIN(count, pool->size); pool->started++) {
        Thread *thread = &pool->threads[pool->started];
        *thread = (Thread){.pool = pool, .index = pool->started};
        if (thread_start(&thread->handle, thread_main, thread) != 0)
            break; /* The threads that exist do the work. */
    }
    pool->round++;
    pool->open = true;
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);

    work(pool, 0);

    pthread_mutex_lock(&pool->lock);
    pool->open = false;
    while (pool->working)
        pthread_cond_wait(&pool->idle, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 1; i < pool->started; i++)
        pthread_join(pool->threads[i].handle, NULL);
    arena_free(&pool->arena);
    memory_free(NULL, pool, sizeof *pool);
}

size_t processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}
