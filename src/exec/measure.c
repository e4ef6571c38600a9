#include "exec/measure.h"

#include "data/nested.h"

#include <time.h>

static _Thread_local struct {
    Measure *measure; /* NULL while the thread works for no node */
    int64_t since;
} current;

int64_t measure_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void measure_start(RunWatch *watch, const RunPlan *plan, Stages stages)
{
    watch->stages = stages;
    watch->measures = NEW_ZEROS(plan->graph.arena, Measure, plan->graph.nodes.count);
}

void measure_stage(RunWatch *watch, const Stage *stage)
{
    watch->stage_passed = -1;
    watch->stage = stage;
}

static void switch_to(Measure *measure)
{
    int64_t now = measure_now();
    if (current.measure)
        current.measure->nanoseconds += now - current.since;
    current.measure = measure;
    current.since = now;
    thread_gauge = measure ? &measure->gauge : NULL;
}

void measure_enter(RunWatch *watch, const Node *node)
{
    switch_to(&watch->measures[node->id]);
    if (watch->on_slow && current.since > watch->slow_at &&
        atomic_exchange(&watch->slow_at, INT64_MAX) != INT64_MAX)
        watch->on_slow(watch->watcher);
}

void measure_leave(void)
{
    if (current.measure)
        switch_to(NULL);
}

void measure_rows(RunWatch *watch, Arena *arena, const Node *node, const Vector *rows)
{
    size_t count = rows->count;
    if (node->setup.passes_lines) { /* A row then holds many lines. */
        const Vector *lines = vector_field(arena, rows, 0);
        for (size_t i = 0; i < lines->count; i++)
            count += str_count(lines->texts[i], '\n');
    }
    watch->measures[node->id].row_count += count;
}

void measure_wait(pthread_cond_t *condition, pthread_mutex_t *lock)
{
    Measure *measure = current.measure;
    measure_leave();
    pthread_cond_wait(condition, lock);
    if (measure)
        switch_to(measure);
}
