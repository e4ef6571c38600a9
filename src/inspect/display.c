#include "inspect/display.h"

#include "inspect/amounts.h"
#include "inspect/dump_table.h"
#include "inspect/progress.h"
#include "inspect/visible.h"
#include "io/file.h"
#include "io/status_line.h"

#include <sys/stat.h>
#include <unistd.h>

/* In nanoseconds. */
enum {
    SECOND = 1000000000,
    TICK = SECOND / 10,
    LONG_RUN = SECOND,
    LONGEST_HELD = SECOND / 2, /* by rows that wait for their page to fill */
};

struct Display {
    bool shows_tables, shows_progress;
    int64_t start; /* of the first run; 0 before it */
    size_t run_count;
    Buffer summary;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t finishing;
    pthread_t thread;
    bool has_thread, is_finishing;
    bool missed_tick;    /* between two runs, as most do in a quick loop */
    const RunPlan *plan; /* NULL between runs */
    const RunWatch *watch;
    bool has_table;
    bool awaits_typing; /* which progress would be drawn over */
    DumpTable table;
    int64_t held_since; /* of the first row of the table's page */
};

Display *display_new(void)
{
    Display display = {isatty(STDOUT_FILENO), isatty(STDERR_FILENO),
                       .lock = PTHREAD_MUTEX_INITIALIZER, .finishing = PTHREAD_COND_INITIALIZER};
    return display.shows_tables || display.shows_progress
               ? memcpy(memory_allocate(NULL, sizeof display), &display, sizeof display)
               : NULL;
}

/* ---- The thread ---- */

static void tick(Display *display, int64_t now)
{
    /* If the terminal has gone, the run's own next write says so. */
    if (display->has_table && now - display->held_since > LONGEST_HELD)
        (void)!dump_table_flush(&display->table, &(Error){0});
    if (display->shows_progress && !display->awaits_typing && now - display->start > LONG_RUN)
        progress_show(display->plan, display->watch, display->run_count, now - display->start);
}

static void *keep_ticking(void *state)
{
    Display *display = state;
    pthread_mutex_lock(&display->lock);
    while (!display->is_finishing) {
        display->missed_tick = !display->plan;
        if (display->plan)
            tick(display, measure_now());
        int64_t next = measure_now() + TICK;
        pthread_cond_clockwait(&display->finishing, &display->lock, CLOCK_MONOTONIC,
                               &(struct timespec){next / SECOND, next % SECOND});
    }
    pthread_mutex_unlock(&display->lock);
    return NULL;
}

/* If it cannot be started, the run goes on without. */
static void start_thread(void *state)
{
    Display *display = state;
    pthread_mutex_lock(&display->lock);
    if (!display->has_thread)
        display->has_thread = pthread_create(&display->thread, NULL, keep_ticking, display) == 0;
    pthread_mutex_unlock(&display->lock);
}

/* ---- Runs ---- */

static bool print_rows(void *state, Str bytes, Error *error)
{
    Display *display = state;
    if (!display->has_table)
        return status_write(STDOUT_FILENO, "standard output", bytes, error);
    pthread_mutex_lock(&display->lock);
    if (!display->table.page.rows.count)
        display->held_since = measure_now();
    bool ok = dump_table_add(&display->table, bytes, error);
    pthread_mutex_unlock(&display->lock);
    return ok;
}

static bool prints_to_file(void)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

static bool reads_keyboard(const Node *node)
{
    for (size_t i = 0; i < node->files.count; i++)
        if (strcmp(node->files.items[i].path, STANDARD_INPUT) == 0)
            return isatty(STDIN_FILENO);
    return false;
}

void display_begin_run(Display *display, RunPlan *plan, RunWatch *watch, bool calls_users)
{
    Node *first = plan->outputs.items[0]; /* A DUMP has a run to itself. */
    bool may_wait = calls_users;
    pthread_mutex_lock(&display->lock);
    display->start = display->start ? display->start : measure_now();
    display->run_count++;
    display->plan = plan;
    display->watch = watch;
    display->awaits_typing = false;
    for (size_t i = 0; i < plan->nodes.count; i++) {
        may_wait |= reads_pipe(plan->nodes.items[i]);
        display->awaits_typing |= reads_keyboard(plan->nodes.items[i]);
    }
    display->has_table = display->shows_tables && first->kind == NODE_STORE && !first->setup.target;
    if (display->has_table)
        dump_table_start(&display->table, first);
    /* What goes into a pipe may come out on the terminal. */
    *watch = (RunWatch){display, start_thread, may_wait ? 0 : display->start + TICK,
                        prints_to_file() ? NULL : print_rows};
    pthread_mutex_unlock(&display->lock);
}

static void add_to_summary(Display *display, Arena *arena, const Node *store, Outcome outcome)
{
    const char *rows = outcome.error ? "nothing" : amount_of(arena, outcome.row_count, "row");
    const char *what =
        format_writes_files(&store->setup)
            ? arena_printf(arena, "%s %s in '%s'", outcome.error ? "Failed, and stored" : "Stored",
                           rows, path_shown(store->setup.target))
            : arena_printf(arena, "%s %s%s", outcome.error ? "Failed to print" : "Printed",
                           outcome.error ? "all" : rows,
                           store->name ? arena_printf(arena, " of %s", store->name) : "");
    buffer_printf(&display->summary, "%s after %s.\n", visible_text(arena, what),
                  amount_time(arena, measure_now() - display->start));
}

void display_end_run(Display *display, Outcome *outcomes)
{
    const Nodes *outputs = &display->plan->outputs;
    Arena *arena = display->plan->graph.arena;
    pthread_mutex_lock(&display->lock);
    if (display->missed_tick)
        tick(display, measure_now());
    display->missed_tick = false;
    display->plan = NULL;
    pthread_mutex_unlock(&display->lock);
    Error error;
    if (display->has_table && !dump_table_end(&display->table, !outcomes->error, &error) &&
        !outcomes->error)
        outcomes->error = CLONE(arena, &error);
    for (size_t i = 0; i < outputs->count && display->shows_progress; i++) {
        if (outputs->items[i]->kind == NODE_STORE) {
            status_hide();
            add_to_summary(display, arena, outputs->items[i], outcomes[i]);
        }
    }
}

void display_finish(Display *display)
{
    if (!display)
        return;
    pthread_mutex_lock(&display->lock);
    display->is_finishing = true;
    pthread_cond_signal(&display->finishing);
    pthread_mutex_unlock(&display->lock);
    if (display->has_thread)
        pthread_join(display->thread, NULL);
    status_hide();
    if (measure_now() - display->start > LONG_RUN)
        status_say(buffer_str(&display->summary));
    display->has_thread = display->is_finishing = display->missed_tick = false;
    display->start = 0;
    display->run_count = display->summary.size = 0;
}

void display_free(Display *display)
{
    if (display)
        buffer_free(&display->summary);
    memory_free(NULL, display, sizeof *display);
}
