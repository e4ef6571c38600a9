/* The driver: runs the jobs of a schedule one after another, and publishes the outputs. */
#include "cluster/cluster.h"

#include "cluster/job.h"
#include "cluster/publish.h"
#include "cluster/submit.h"
#include "cluster/task.h"
#include "io/remote/properties.h"
#include "io/status_line.h"

#include <errno.h>
#include <glib.h>
#include <sys/stat.h>

/* The rows of a NODE_KEPT, which on a cluster are files. */
typedef struct {
    const KeptRows *rows;
    InputFiles files;
} KeptFiles;

struct Cluster {
    ClusterKind kind;
    const Planner *planner;
    Arena arena;
    Submitter *submitter; /* NULL until a run needs it */
    const char *scratch;  /* which all tasks share; NULL until the first run */
    Shipment shipment;
    LIST(KeptFiles) kept;
    Causes causes;
    size_t job_count;
};

typedef struct {
    Cluster *cluster;
    Arena *arena;
    SharedPlan shared;
    Schedule schedule;
    Strings folders; /* that only this run needs */
    Notes notes;
} Driver;

static void remove_folder(const char *path)
{
    if (path)
        (void)!path_remove(path, &(Error){0});
}

static void free_cluster(void *state)
{
    Cluster *cluster = state;
    if (cluster->submitter)
        submitter_set_folders(cluster->submitter, &(Strings){0});
    submitter_stop(cluster->submitter);
    remove_folder(cluster->scratch);
    remove_folder(cluster->shipment.folder);
    arena_free(&cluster->arena);
}

Cluster *cluster_new(ClusterKind kind, Planner *planner)
{
    Cluster *cluster = CLONE(planner->graph.arena, (&(Cluster){kind, planner}));
    cluster->shipment.arena = &cluster->arena;
    arena_defer(planner->graph.arena, free_cluster, cluster);
    journal_start(planner);
    return cluster;
}

/* ---- Folders ---- */

static bool has_hdfs(void)
{
    const char *usual = remote_property("fs.defaultFS");
    return usual && str_starts_with(str_of(usual), "hdfs:");
}

const char *cluster_first_directory(ClusterKind kind, Arena *arena, const char *local)
{
    return (kind == CLUSTER_SPARK || kind == CLUSTER_MAPREDUCE) && has_hdfs()
               ? path_resolve(arena, local, arena_printf(arena, "hdfs:///user/%s", hadoop_user()))
               : local;
}

/* Without HDFS, the working folder is the best guess at what the workers can see. */
static void name_folders(Cluster *cluster)
{
    Arena *arena = &cluster->arena;
    const char *here = folder_or_here(arena, "."),
               *local = folder_or_here(arena, temporary_folder());
    const char *given = settings_get(cluster->planner->settings, "pig.temp.dir");
    const char *parent = given                                  ? path_resolve(arena, here, given)
                         : cluster->kind == CLUSTER_SPARK_LOCAL ? local
                         : has_hdfs() ? path_resolve(arena, here, "hdfs:///tmp")
                                      : here;
    cluster->scratch = arena_printf(arena, "%s/.trotter-rows-%s", parent, unique_name(arena));
    cluster->shipment.folder = arena_printf(arena, "%s/trotter-ship-%s", local, unique_name(arena));
}

static void tell_folders(const Driver *driver)
{
    const Cluster *cluster = driver->cluster;
    Strings all = {driver->folders.items, driver->folders.count};
    LIST_ADD(driver->arena, all, cluster->scratch);
    LIST_ADD(driver->arena, all, cluster->shipment.folder);
    if (cluster->submitter)
        submitter_set_folders(cluster->submitter, &all);
}

/* An object store has a folder only while there is a file in it. */
static bool make_shared_folders(Cluster *cluster, Arena *arena, Error *error)
{
    const char *mark = path_join(arena, cluster->scratch, "_shared");
    if (mkdir(cluster->shipment.folder, 0700) != 0)
        return errno == EEXIST ||
               error_system(error, "cannot create '%s'", cluster->shipment.folder);
    if (path_make_folders(cluster->scratch, error) &&
        path_set_mode(cluster->scratch, 0700, error) &&
        draft_write_file(mark, STR_EMPTY, true, error))
        return true;
    remove_folder(cluster->shipment.folder);
    return error_hint(error, "Tasks share rows there. Set pig.temp.dir to choose another folder.");
}

static bool start_launcher(Driver *driver, Error *error)
{
    Cluster *cluster = driver->cluster;
    if (!cluster->submitter &&
        !(cluster->submitter = submitter_start(cluster->kind, cluster->planner->settings, error)))
        return false;
    tell_folders(driver);
    return true;
}

/* Rows that a loop keeps outlast the run; see forget_kept(). */
static void choose_folders(Driver *driver, bool is_for_driver)
{
    Arena *arena = driver->arena;
    const Nodes *nodes = &driver->shared.plan.nodes;
    const char *rows = path_join(arena, driver->cluster->scratch, unique_name(arena));
    LIST_ADD(arena, driver->folders, rows);
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->items[i];
        NodeState *state = &driver->schedule.states[i];
        state->error = node->error;
        if (node->kind != NODE_STORE)
            state->folder = node->kind == NODE_KEEP ? driver->cluster->scratch : rows;
        else if (!is_for_driver && !output_needs_driver(node))
            LIST_ADD(arena, driver->folders, state->folder = staging_folder(arena, node));
    }
    tell_folders(driver);
}

/* A target that cannot be written is found out before any job runs. */
static void check_targets(Driver *driver)
{
    const Nodes *outputs = &driver->shared.plan.outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        const Node *store = outputs->items[i];
        NodeState *state = node_state(&driver->schedule, store);
        if (store->kind != NODE_STORE || !state->folder || !state->is_wanted)
            continue;
        Error error;
        Draft *draft = draft_start(store->setup.target, &error);
        if (!draft && !error_place(&error, store->span))
            state->error = CLONE(driver->arena, &error);
        draft_free(draft);
    }
}

/* ---- Kept rows ---- */

static void find_kept(Driver *driver)
{
    const Cluster *cluster = driver->cluster;
    const Nodes *nodes = &driver->shared.plan.nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        NodeState *state = &driver->schedule.states[i];
        for (size_t j = 0; nodes->items[i]->kind == NODE_KEPT && j < cluster->kept.count; j++) {
            if (cluster->kept.items[j].rows != nodes->items[i]->kept)
                continue;
            state->files = cluster->kept.items[j].files;
            state->is_held = state->is_done = true;
        }
    }
}

/* Removes the files of those that the session has freed. */
static void forget_kept(Cluster *cluster)
{
    const Nodes *nodes = &cluster->planner->graph.nodes;
    size_t count = 0;
    for (size_t i = 0; i < cluster->kept.count; i++) {
        KeptFiles kept = cluster->kept.items[i];
        bool is_used = false;
        for (size_t id = 0; id < nodes->count && !is_used; id++)
            is_used = nodes->items[id]->kind == NODE_KEPT && nodes->items[id]->kept == kept.rows;
        for (size_t j = 0; j < kept.files.count && !is_used; j++)
            remove_folder(kept.files.items[j].path);
        cluster->kept.items[count] = kept;
        count += is_used;
    }
    cluster->kept.count = count;
}

static void remember_kept(Cluster *cluster, const Node *keep, const InputFiles *files)
{
    Buffer copy = {0};
    put_files(&copy, files);
    Message in = {buffer_finish(&copy, &cluster->arena)};
    KeptFiles kept = {keep->kept, get_files(&cluster->arena, &in)};
    LIST_ADD(&cluster->arena, cluster->kept, kept);
}

/* ---- Jobs ---- */

/* Starting a job takes longer than working through a few rows that are in files already. */
static bool suits_driver(const Schedule *schedule, const Job *job)
{
    enum { FEW_BYTES = 1 << 20 };
    bool suits = job->tasks.count == 1;
    for (size_t i = 0; i < schedule->plan->nodes.count; i++) {
        const NodeState *state = &schedule->states[i];
        suits &= !state->runs || (!state->may_differ && state->bytes <= FEW_BYTES &&
                                  !schedule->plan->nodes.items[i]->files.count);
    }
    return suits || schedule->is_for_driver;
}

static Texts encode_tasks(Arena *arena, const TaskSpec *tasks, size_t count)
{
    Texts texts = {0};
    for (size_t i = 0; i < count; i++) {
        Buffer text = {0};
        task_spec_put(&text, &tasks[i]);
        LIST_ADD(arena, texts, buffer_finish(&text, arena));
    }
    return texts;
}

static Str encode_common(const Driver *driver)
{
    Arena *arena = driver->arena;
    const Feeds *feeds = &driver->schedule.feeds;
    Texts fragments = {0};
    for (size_t i = 0; i < feeds->count; i++) {
        Buffer text = {0};
        fragment_put(&text, &feeds->items[i]->fragment);
        LIST_ADD(arena, fragments, buffer_finish(&text, arena));
    }
    Buffer common = {0};
    task_put_surroundings(&common, arena, driver->cluster->scratch, &driver->cluster->shipment);
    buffer_add_str(&common, driver->shared.recipe);
    put_texts(&common, &fragments);
    return buffer_finish(&common, arena);
}

/* After each report comes what its task wrote to standard error. */
static bool decode_reports(Driver *driver, const Texts *texts, size_t count, TaskReport *reports,
                           Error *error)
{
    Cluster *cluster = driver->cluster;
    Str *printed = NEW_ZEROS(driver->arena, Str, count);
    bool ok = texts->count == count;
    for (size_t i = 0; i < count && ok; i++) {
        Message in = {texts->items[i]};
        TaskReport report = task_report_get(driver->arena, &in, &driver->shared.sources,
                                            &cluster->arena, &cluster->causes);
        if ((ok = !in.is_broken && report.number < count && !printed[report.number].data)) {
            reports[report.number] = report;
            printed[report.number] = in.rest;
        }
    }
    for (size_t i = 0; i < count && ok; i++)
        if (printed[i].size)
            status_say(printed[i]);
    return ok || error_set(error, "the launcher did not give one report for each task");
}

static void describe_job(const Driver *driver, const Job *job, const TaskReport *reports,
                         int64_t start_micros)
{
    uint64_t bytes = 0, micros[2] = {0};
    for (size_t i = 0; i < job->tasks.count; i++) {
        bytes += reports[i].sent_bytes;
        micros[i >= job->map_count] += reports[i].processor_micros;
    }
    status_say(str_of(arena_printf(
        driver->arena,
        "job %zu: %zu map tasks (%.2f s of processor time), %llu bytes shuffled, %zu reducers "
        "(%.2f s), %.2f s in all\n",
        ++driver->cluster->job_count, job->map_count, (double)micros[0] / 1e6,
        (unsigned long long)bytes, job->tasks.count - job->map_count, (double)micros[1] / 1e6,
        (double)(g_get_monotonic_time() - start_micros) / 1e6)));
}

static bool submit(Driver *driver, const Job *job, TaskReport *reports, Error *error)
{
    Cluster *cluster = driver->cluster;
    Arena *arena = driver->arena;
    int64_t start = g_get_monotonic_time();
    if (!start_launcher(driver, error) || !ship_program(&cluster->shipment, error))
        return false;
    JobRequest request = {
        &cluster->shipment, encode_common(driver),
        encode_tasks(arena, job->tasks.items, job->map_count),
        encode_tasks(arena, job->tasks.items + job->map_count, job->tasks.count - job->map_count)};
    Texts texts;
    if (!submitter_run(cluster->submitter, arena, &request, &texts, error)) {
        submitter_set_folders(cluster->submitter, &(Strings){0});
        submitter_stop(cluster->submitter);
        cluster->submitter = NULL;
        return false;
    }
    if (!decode_reports(driver, &texts, job->tasks.count, reports, error))
        return false;
    if (driver->schedule.tuning.is_verbose)
        describe_job(driver, job, reports, start);
    return true;
}

static void run_job(Driver *driver, const Job *job)
{
    Schedule *schedule = &driver->schedule;
    TaskReport *reports = NEW_ZEROS(driver->arena, TaskReport, job->tasks.count);
    Error error;
    if (suits_driver(schedule, job)) {
        for (size_t i = 0; i < job->tasks.count; i++) {
            const TaskSpec *spec = &job->tasks.items[i];
            reports[i] = task_run(driver->arena, schedule->plan,
                                  &schedule->feeds.items[spec->fragment]->fragment, spec,
                                  &(TaskPort){-1, -1});
        }
    } else if (!submit(driver, job, reports, &error)) {
        job_fail(schedule, CLONE(driver->arena, &error));
        return;
    }
    for (size_t i = 0; i < job->tasks.count; i++)
        notes_merge(driver->arena, &driver->notes, &reports[i].notes);
    job_finish(schedule, job, reports);
}

/* An output that replaces another waits for the last job, since each task plans its LOADs again. */
static void publish_outputs(Driver *driver, bool is_last)
{
    const Nodes *outputs = &driver->shared.plan.outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        const Node *store = outputs->items[i];
        NodeState *state = node_state(&driver->schedule, store);
        if (store->kind != NODE_STORE || !state->files.count || state->error ||
            (store->setup.overwrite && !is_last))
            continue;
        Error error;
        if (!publish_parts(store, state->folder, &state->files, &error))
            state->error = CLONE(driver->arena, &error);
        state->files.count = 0;
        state->runs = false;
    }
    schedule_settle(&driver->schedule);
}

static void run_jobs(Driver *driver)
{
    Schedule *schedule = &driver->schedule;
    const char *reason = plan_needs_driver(schedule->plan);
    choose_folders(driver, reason);
    find_kept(driver);
    schedule_settle(schedule);
    if (reason) {
        status_say(str_of(arena_printf(
            driver->arena, "This part of the script runs on this machine alone, since %s.\n",
            reason)));
        Job job = job_of_everything(schedule);
        run_job(driver, &job);
        return;
    }
    check_targets(driver);
    for (schedule_settle(schedule); schedule_next(schedule); publish_outputs(driver, false)) {
        Job job;
        Error error;
        if (job_build(schedule, &job, &error))
            run_job(driver, &job);
        else
            job_fail(schedule, CLONE(driver->arena, &error));
    }
    publish_outputs(driver, true);
}

/* The launcher starts first, so that it can remove the folders whatever happens. A sieve would need
 * all keys of its input in every task. */
static bool prepare(Driver *driver, const Nodes *outputs, unsigned rules_off, Error *error)
{
    Cluster *cluster = driver->cluster;
    if (!cluster->scratch)
        name_folders(cluster);
    forget_kept(cluster);
    return tuning_check(cluster->planner->settings, error) &&
           rules_named("SieveGroups", &rules_off, error) && start_launcher(driver, error) &&
           make_shared_folders(cluster, driver->arena, error) &&
           recipe_write(driver->arena, cluster->planner, outputs, rules_off, &cluster->shipment,
                        &driver->shared, error);
}

RunResult cluster_run(Cluster *cluster, Arena *arena, const Nodes *outputs, unsigned rules_off,
                      bool stop_on_failure)
{
    Driver driver = {cluster, arena};
    RunResult result = {NEW_ZEROS(arena, Outcome, outputs->count)};
    Error *error = NEW(arena, Error);
    if (!prepare(&driver, outputs, rules_off, error)) {
        for (size_t i = 0; i < outputs->count; i++)
            result.outcomes[i].error = error;
        return result;
    }
    const RunPlan *plan = &driver.shared.plan;
    driver.schedule = (Schedule){arena,
                                 plan,
                                 &cluster->planner->graph,
                                 tuning_of(plan->settings),
                                 NEW_ZEROS(arena, NodeState, plan->nodes.count),
                                 stop_on_failure};
    run_jobs(&driver);
    for (size_t i = 0; i < outputs->count; i++) {
        const Node *output = plan->outputs.items[i];
        const NodeState *state = node_state(&driver.schedule, output);
        assert(state->is_done || state->error);
        result.outcomes[i] = (Outcome){state->error, state->reader_left, state->row_count};
        if (output->kind == NODE_KEEP)
            remember_kept(cluster, output, &state->files);
    }
    for (size_t i = 0; i < driver.folders.count; i++)
        remove_folder(driver.folders.items[i]);
    result.notes = driver.notes;
    return result;
}
