/* The child inherits the reading end of a pipe, the lifeline, whose writing end only the engine
 * holds. That end is set to send SIGKILL to the child's group when the pipe closes. Unlike
 * PR_SET_PDEATHSIG, this reaches grandchildren and outlasts the thread that started the child. */
#include "io/process.h"

#include "base/client.h"
#include "io/file.h"
#include "io/status_line.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first three are also the descriptors in the child. That of the lifeline is above those that
 * shell scripts name. */
enum { INPUT, OUTPUT, ERRORS, LIFELINE, PIPE_COUNT, LIFELINE_DESCRIPTOR = 63 };
enum { PIPE_BYTES = 1 << 20, READ_BYTES = 256 << 10, KEPT_ERROR_BYTES = 16 << 10 };

struct Process {
    pid_t id;              /* 0 if it did not start, and for a branch */
    int pipes[PIPE_COUNT]; /* the engine's ends; -1 when closed */
    char *name;
    bool shows_errors, was_interrupted;
    void (*on_errors)(void *listener, Str bytes);
    void *listener;
    Buffer errors;
    int pipe_failure; /* an errno, which must not pass for the end of the input or output */
};

void processes_interrupt(void) { eventfd_write(client->interruption, 1); }

void processes_resume(void)
{
    if (client->interruption < 0)
        client->interruption = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    eventfd_read(client->interruption, &(eventfd_t){0});
}

static void close_end(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

static char **environment_with(const char *const *added)
{
    char **environment = g_get_environ();
    for (; added && *added; added++) {
        char **parts = g_strsplit(*added, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
        g_strfreev(parts);
    }
    return environment;
}

/* Returns 0 or an errno. */
static int spawn(Process *process, const ProcessOptions *options, const int *child_ends)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < PIPE_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, child_ends[i],
                                         i == LIFELINE ? LIFELINE_DESCRIPTOR : i);
    if (options->directory)
        posix_spawn_file_actions_addchdir_np(&actions, options->directory);
    posix_spawnattr_t attributes;
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &ignored_here); /* An embedded job blocks them all. */
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);
    char **environment = environment_with(options->environment);
    int failure = posix_spawnp(&process->id, options->arguments[0], &actions, &attributes,
                               (char *const *)options->arguments, environment);
    g_strfreev(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return failure;
    fcntl(child_ends[LIFELINE], F_SETOWN, -process->id);
    fcntl(child_ends[LIFELINE], F_SETSIG, SIGKILL);
    fcntl(child_ends[LIFELINE], F_SETFL, O_ASYNC);
    return 0;
}

/* The first `count` of them. Returns 0 or an errno. */
static int make_pipes(Process *process, int *child_ends, int count)
{
    for (int i = 0; i < count; i++) {
        int ends[2];
        bool child_writes = i == OUTPUT || i == ERRORS;
        if (pipe2(ends, O_CLOEXEC) != 0)
            return errno;
        child_ends[i] = ends[child_writes];
        process->pipes[i] = ends[!child_writes];
        fcntl(process->pipes[i], F_SETFL, O_NONBLOCK);
        if (i < ERRORS) /* so that a batch goes in one step, where the system allows it */
            fcntl(process->pipes[i], F_SETPIPE_SZ, PIPE_BYTES);
    }
    return 0;
}

Process *process_start(const ProcessOptions *options, Error *error)
{
    Process *process = g_new(Process, 1);
    *process = (Process){.pipes = {-1, -1, -1, -1},
                         .name = g_strdup(options->name ? options->name : options->arguments[0]),
                         .shows_errors = options->shows_errors,
                         .on_errors = options->on_errors,
                         .listener = options->listener};
    int child_ends[PIPE_COUNT] = {-1, -1, -1, -1};
    int failure = make_pipes(process, child_ends, PIPE_COUNT);
    failure = failure ? failure : spawn(process, options, child_ends);
    for (int i = 0; i < PIPE_COUNT; i++)
        close_end(&child_ends[i]);
    if (!failure)
        return process;
    process_free(process);
    errno = failure;
    error_system(error, "cannot run '%s'", options->arguments[0]);
    errno = failure;
    return NULL;
}

/* Takes what read() or write() returned. A child is free to stop reading. */
static bool has_failed(Process *process, ssize_t moved)
{
    bool failed = moved < 0 && errno != EAGAIN && errno != EINTR;
    if (failed && errno != EPIPE)
        process->pipe_failure = errno;
    return failed;
}

Process *process_branch(Process *process, size_t number, Error *error)
{
    Process *branch = g_new(Process, 1);
    *branch = (Process){.pipes = {-1, -1, -1, -1}, .shows_errors = true};
    branch->pipes[ERRORS] = fcntl(process->pipes[ERRORS], F_DUPFD_CLOEXEC, 0);
    int ends[ERRORS] = {-1, -1};
    Buffer order = {0}, answer = {0};
    bool ok = make_pipes(branch, ends, ERRORS) == 0 ||
              error_system(error, "cannot make a pipe to %s", process->name);
    buffer_printf(&order, "%zu /proc/%d/fd/%d /proc/%d/fd/%d\n", number, getpid(), ends[INPUT],
                  getpid(), ends[OUTPUT]);
    for (Str rest = buffer_str(&order); ok && !memchr(buffer_str(&answer).data, 0, answer.size);)
        ok = process_exchange(process, &rest, &answer);
    buffer_free(&order);
    buffer_free(&answer);
    close_end(&ends[INPUT]);
    close_end(&ends[OUTPUT]);
    if (ok)
        return branch;
    process_free(branch);
    return NULL;
}

/* Returns what it added. */
static Str read_some(Process *process, int which, Buffer *into, size_t most)
{
    char *to = buffer_reserve(into, most);
    ssize_t got = process->pipes[which] < 0 ? 0 : read(process->pipes[which], to, most);
    if (got == 0 || has_failed(process, got))
        close_end(&process->pipes[which]);
    into->size += (size_t)MAX(got, 0);
    return (Str){to, (size_t)MAX(got, 0)};
}

static void read_errors(Process *process)
{
    Buffer *errors = &process->errors;
    const size_t kept = KEPT_ERROR_BYTES;
    for (Str got; (got = read_some(process, ERRORS, errors, kept)).size;) {
        if (process->on_errors)
            process->on_errors(process->listener, got);
        if (process->shows_errors)
            process->shows_errors =
                status_write(client->messages, "standard error", got, &(Error){0});
        if (errors->size > 2 * kept) {
            memmove(errors->data + kept, errors->data + errors->size - kept, kept);
            errors->size = 2 * kept;
        }
    }
}

static void interrupt(Process *process)
{
    process_kill(process);
    process->was_interrupted = true;
    for (int i = INPUT; i <= ERRORS; i++)
        close_end(&process->pipes[i]);
}

void process_step(Process *process, Str *input, Buffer *output, size_t room, int bell)
{
    int *pipes = process->pipes;
    if (input->size) {
        ssize_t put = pipes[INPUT] < 0 ? 0 : write(pipes[INPUT], input->data, input->size);
        bool refused = pipes[INPUT] < 0 || has_failed(process, put);
        if (refused)
            close_end(&pipes[INPUT]);
        *input = str_from(*input, refused ? input->size : (size_t)MAX(put, 0));
        if (!input->size)
            return;
    }
    enum { BELL = ERRORS + 1, INTERRUPTION };
    struct pollfd ready[] = {{pipes[INPUT], input->size ? POLLOUT : 0},
                             {room ? pipes[OUTPUT] : -1, POLLIN},
                             {pipes[ERRORS], POLLIN},
                             {bell, POLLIN},
                             {client->interruption, POLLIN}};
    poll(ready, LENGTH(ready), -1);
    if (ready[INPUT].revents & POLLERR)
        close_end(&pipes[INPUT]);
    if (ready[OUTPUT].revents)
        read_some(process, OUTPUT, output, room);
    if (ready[ERRORS].revents)
        read_errors(process);
    if (ready[BELL].revents)
        eventfd_read(bell, &(eventfd_t){0});
    if (ready[INTERRUPTION].revents)
        interrupt(process);
}

bool process_exchange(Process *process, Str *input, Buffer *output)
{
    if (!input->size && !process_has_output(process))
        return false;
    process_step(process, input, output, READ_BYTES, -1);
    return true;
}

bool process_takes_input(const Process *process) { return process->pipes[INPUT] >= 0; }
bool process_has_output(const Process *process) { return process->pipes[OUTPUT] >= 0; }
void process_close_input(Process *process) { close_end(&process->pipes[INPUT]); }

static Str last_lines(Str text)
{
    enum { MOST_LINES = 10, MOST_BYTES = 900 };
    text = str_trim(text);
    size_t start = text.size;
    for (size_t lines = 0; start && text.size - start < MOST_BYTES; start--)
        if (text.data[start - 1] == '\n' && ++lines == MOST_LINES)
            break;
    return str_from(text, start);
}

/* Waits for the child itself: something that it left running may hold its standard error open. */
static siginfo_t wait_for_end(Process *process)
{
    enum { PATIENCE_MILLIS = 20 };
    siginfo_t end = {0};
    while (process->id && !end.si_pid) {
        struct pollfd ready[] = {{process->pipes[ERRORS], POLLIN}, {client->interruption, POLLIN}};
        if (ready[0].fd >= 0)
            poll(ready, LENGTH(ready), PATIENCE_MILLIS);
        if (ready[1].revents)
            interrupt(process);
        int flags = WEXITED | WNOWAIT | (ready[0].fd >= 0 ? WNOHANG : 0);
        if (waitid(P_PID, (id_t)process->id, &end, flags) < 0 && errno != EINTR)
            break;
        read_errors(process);
    }
    return end;
}

bool process_finish(Process *process, Buffer *output, Error *error)
{
    process_close_input(process);
    while (process_exchange(process, &STR_EMPTY, output))
        continue;
    siginfo_t end = wait_for_end(process);
    if (process->was_interrupted)
        return error_set(error, "%s was interrupted", process->name);
    if ((errno = process->pipe_failure))
        return error_system(error, "cannot exchange data with %s", process->name);
    if (process->id && !end.si_pid)
        return error_set(error, "cannot tell how %s ended, since this program ignores SIGCHLD",
                         process->name);
    if (!end.si_status)
        return true;
    if (end.si_code == CLD_EXITED)
        error_set(error, "%s exited with status %d", process->name, end.si_status);
    else
        error_set(error, "%s was killed by signal %d (%s)", process->name, end.si_status,
                  strsignal(end.si_status));
    Str lines = last_lines(process_errors(process));
    if (lines.size)
        error_hint(error, "Its last lines on standard error were:\n%.*s", STR_ARGS(lines));
    return false;
}

Str process_errors(const Process *process) { return buffer_str(&process->errors); }

void process_kill(const Process *process)
{
    if (process->id)
        kill(-process->id, SIGKILL);
}

void process_free(Process *process)
{
    if (!process)
        return;
    if (process->id) { /* Until it is waited for, no other group can have its id. */
        process_kill(process);
        while (waitpid(process->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    for (int i = 0; i < PIPE_COUNT; i++)
        close_end(&process->pipes[i]);
    buffer_free(&process->errors);
    g_free(process->name);
    g_free(process);
}

bool process_run(const ProcessOptions *options, Str input, Buffer *output, Buffer *errors,
                 Error *error)
{
    Process *process = process_start(options, error);
    if (!process)
        return false;
    while (input.size)
        process_exchange(process, &input, output);
    bool ok = process_finish(process, output, error);
    if (errors)
        buffer_add_str(errors, process_errors(process));
    process_free(process);
    return ok;
}
