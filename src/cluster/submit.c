#include "cluster/submit.h"

#include "base/client.h"
#include "cluster/task.h"
#include "cluster/tuning.h"
#include "external/compiled.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPLY_DESCRIPTOR = 3 };

struct Submitter {
    Arena arena;
    const char *name;
    const Settings *settings;
    pid_t process;
    int requests, replies, log;
};

/* Not a child of io/process.h, which is killed with the engine and so could cancel nothing. In a
 * session of its own, it gets no Ctrl-C either. */
static bool spawn(Submitter *submitter, const char *const *words, bool shows_log, Error *error)
{
    int requests[2], replies[2];
    if (pipe2(requests, O_CLOEXEC) != 0)
        return error_system(error, "cannot start %s", submitter->name);
    submitter->requests = requests[1];
    int failure = pipe2(replies, O_CLOEXEC) == 0 ? 0 : errno;
    if (!failure) {
        int log = shows_log ? STDERR_FILENO : submitter->log;
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, requests[0], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
        posix_spawn_file_actions_adddup2(&actions, replies[1], REPLY_DESCRIPTOR);
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
        failure = posix_spawnp(&submitter->process, words[0], &actions, &attributes,
                               (char *const *)words, environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        submitter->replies = replies[0];
        close(replies[1]);
    }
    close(requests[0]);
    errno = failure;
    return !failure || error_system(error, "cannot start %s", submitter->name);
}

Submitter *submitter_start(ClusterKind kind, const Settings *settings, Error *error)
{
    Submitter *submitter = memory_allocate(NULL, sizeof *submitter);
    *submitter = (Submitter){.name = kind == CLUSTER_MAPREDUCE ? "Hadoop" : "Spark",
                             .settings = settings,
                             .requests = -1,
                             .replies = -1,
                             .log = -1};
    const char *const *words = launcher_command(&submitter->arena, kind, settings, error);
    if (words && (submitter->log = file_create_temporary(error)) >= 0 &&
        spawn(submitter, words, tuning_of(settings).is_verbose > 1, error))
        return submitter;
    submitter_stop(submitter);
    return NULL;
}

void submitter_stop(Submitter *submitter)
{
    if (!submitter)
        return;
    if (submitter->requests >= 0)
        close(submitter->requests);
    if (submitter->replies >= 0)
        close(submitter->replies);
    while (submitter->process > 0 && waitpid(submitter->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (submitter->log >= 0)
        close(submitter->log);
    arena_free(&submitter->arena);
    memory_free(NULL, submitter, sizeof *submitter);
}

/* A launcher that has ended is found out when its reply is awaited. */
static void send_lists(Submitter *submitter, const Texts *lists, size_t count)
{
    Buffer request = {0};
    for (size_t i = 0; i < count; i++)
        put_texts(&request, &lists[i]);
    (void)!file_write(submitter->requests, "the launcher", buffer_str(&request), &(Error){0});
    buffer_free(&request);
}

void submitter_set_folders(Submitter *submitter, const Strings *folders)
{
    Arena arena = {0};
    const char *program = program_path(&arena, "/proc/self/exe");
    Str texts[] = {str_of("tidy"), str_of(program ? program : ""),
                   task_removing(&arena, submitter->settings, folders)};
    send_lists(submitter, &(Texts){texts, LENGTH(texts)}, 1);
    arena_free(&arena);
}

static bool fail_ended(const Submitter *submitter, Error *error)
{
    char end[sizeof error->hint - 100];
    off_t size = lseek(submitter->log, 0, SEEK_END);
    ssize_t got = pread(submitter->log, end, sizeof end, MAX(size - (off_t)sizeof end, 0));
    error_set(error, "%s ended without an answer", submitter->name);
    return error_hint(error, "%.*s\n-Dtrotter.cluster.verbose=2 shows all of its log.",
                      STR_ARGS(str_trim((Str){end, (size_t)MAX(got, 0)})));
}

static bool await_reply(const Submitter *submitter, Error *error)
{
    enum { MILLIS = 100 };
    while (poll(&(struct pollfd){submitter->replies, POLLIN}, 1, MILLIS) <= 0)
        if (client->is_cancelled)
            return error_set(error, "the job was cancelled");
    return true;
}

bool submitter_run(Submitter *submitter, Arena *arena, const JobRequest *request, Texts *reports,
                   Error *error)
{
    Texts files = {0}, properties = {0};
    for (size_t i = 0; i < request->shipment->parcels.count; i++)
        LIST_ADD(arena, files,
                 str_of(path_join(arena, request->shipment->folder,
                                  request->shipment->parcels.items[i].name)));
    for (size_t i = 0; i < submitter->settings->properties.count; i++) {
        LIST_ADD(arena, properties, str_of(submitter->settings->properties.items[i].key));
        LIST_ADD(arena, properties, str_of(submitter->settings->properties.items[i].value));
    }
    Str head[] = {str_of("job"), request->common};
    Texts lists[] = {{head, LENGTH(head)}, files, properties, request->maps, request->reducers};
    send_lists(submitter, lists, LENGTH(lists));
    if (!await_reply(submitter, error))
        return false;
    if (!pipe_read_texts(arena, submitter->replies, reports) || !reports->count)
        return fail_ended(submitter, error);
    Str failure = *reports->items;
    *reports = (Texts){reports->items + 1, reports->count - 1};
    return !failure.size ||
           error_set(error, "the job failed on %s: %.*s", submitter->name, STR_ARGS(failure));
}
