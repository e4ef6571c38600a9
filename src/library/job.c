/* include/trotter.h. A job is a session on a thread of its own, for a client of its own. Its
 * relation is stored into a short queue, from which a stream takes it. */
#include "base/client.h"
#include "io/draft.h"
#include "io/file.h"
#include "library/arrow.h"
#include "session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { QUEUED_BATCHES = 32 };

/* Its caller and each stream hold a reference. */
struct TrotterJob {
    Arena arena; /* the thread's, once that has started */
    Client client;
    SessionOptions options;
    Receiver receiver;
    const char *path, *text;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    const Type *type; /* of the rows; NULL until they begin */
    struct ArrowArray queue[QUEUED_BATCHES];
    size_t put_count, taken_count;
    bool has_reader, drops_rows, has_dropped, has_ended;
    ExitCode code;
};

typedef struct {
    TrotterJob *job;
    bool is_reader;
    const char *error;
} Cursor;

static void unlock_changed(TrotterJob *job)
{
    pthread_cond_broadcast(&job->changed);
    pthread_mutex_unlock(&job->lock);
}

/* ---- The storer ---- */

static const Type *type_copy(Arena *arena, const Type *type)
{
    Field *fields = NEW_ARRAY(arena, Field, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        Field field = type->fields[i];
        fields[i] = (Field){field.name ? str_to_c(arena, str_of(field.name)) : NULL,
                            type_copy(arena, field.type)};
    }
    Type copy = {type->kind, type->element ? type_copy(arena, type->element) : NULL,
                 .fields = fields, .field_count = type->field_count};
    return CLONE(arena, &copy);
}

static void *start_rows(const FormatSetup *setup, bool is_reduced, Error *error)
{
    TrotterJob *job = setup->data;
    pthread_mutex_lock(&job->lock);
    job->type = type_copy(&job->arena, setup->schema); /* It must outlive the session. */
    unlock_changed(job);
    return job;
}

static bool encode_rows(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    return arrow_encode(context, setup->schema, rows, out);
}

static bool queue_rows(void *state, size_t part, Str bytes, Error *error)
{
    TrotterJob *job = state;
    Arena arena = {0};
    ArrowArrays arrays = arrow_arrays(&arena, bytes);
    pthread_mutex_lock(&job->lock);
    for (size_t i = 0; i < arrays.count; i++) {
        while (job->put_count - job->taken_count == QUEUED_BATCHES && !job->drops_rows) {
            pthread_cond_broadcast(&job->changed);
            pthread_cond_wait(&job->changed, &job->lock);
        }
        job->has_dropped |= job->drops_rows;
        if (job->drops_rows)
            arrays.items[i].release(&arrays.items[i]);
        else
            job->queue[job->put_count++ % QUEUED_BATCHES] = arrays.items[i];
    }
    unlock_changed(job);
    arena_free(&arena);
    return true;
}

static bool commit_rows(void *state, Context *context, size_t part_count) { return true; }
static void end_rows(void *state) {}

static const Format arrow_stream = {
    "Arrow", NULL,
    &(const Storer){.encode = encode_rows,
                    .own_output =
                        &(const OwnOutput){start_rows, queue_rows, commit_rows, end_rows}}};

/* ---- The job ---- */

/* On a thread whose client is the job's. `error` may be NULL. */
static void end_job(TrotterJob *job, ExitCode code, const Error *error)
{
    if (error)
        session_report(error);
    if (code == EXIT_OK && client->is_cancelled) {
        session_complain(str_of("error: the job was cancelled\n"));
        code = EXIT_SCRIPT;
    }
    buffer_add_byte(&client->errors, 0);
    pthread_mutex_lock(&job->lock);
    job->code = code;
    job->has_ended = true;
    unlock_changed(job);
}

static void *run_job(void *state)
{
    TrotterJob *job = state;
    Arena *arena = &job->arena;
    Error error;
    settings_serve_remote(&job->options.settings, false);
    const char *path = job->text ? job->path : path_given(arena, job->path);
    Str text = str_of(job->text ? job->text : "");
    if (job->text || file_read_text(arena, path, &text, &error))
        end_job(job, session_run(&job->options, source_new(arena, path, text)), NULL);
    else
        end_job(job, EXIT_IO, &error);
    return NULL;
}

static const char *copy_text(TrotterJob *job, const char *text)
{
    return text ? str_to_c(&job->arena, str_of(text)) : NULL;
}

static bool check_pair(const char *pair, Error *error)
{
    return (*pair != '=' && strchr(pair, '=')) || error_set(error, "'%s' is not NAME=value", pair);
}

static bool take_script(TrotterJob *job, const TrotterScript *script, Error *error)
{
    Arena *arena = &job->arena;
    Settings *settings = &job->options.settings;
    *settings = settings_default();
    settings->threads = script->threads ? MIN(script->threads, MOST_THREADS) : settings->threads;
    settings->memory_bytes = script->memory_bytes ? script->memory_bytes : settings->memory_bytes;
    settings->strict = script->strict;
    settings->lenient = script->lenient;
    job->path = script->path ? copy_text(job, script->path) : "script";
    job->text = copy_text(job, script->text);
    job->receiver = (Receiver){copy_text(job, script->relation), &arrow_stream, job};
    job->options.receiver = script->relation ? &job->receiver : NULL;
    for (const char *const *pair = script->parameters; pair && *pair; pair++) {
        if (!check_pair(*pair, error))
            return false;
        LIST_ADD(arena, job->options.bindings, copy_text(job, *pair));
    }
    for (const char *const *pair = script->properties; pair && *pair; pair++) {
        if (!check_pair(*pair, error))
            return false;
        char *key = str_to_c(arena, str_of(*pair)), *value = strchr(key, '=');
        *value++ = 0;
        if (!session_check_property(key, value, error))
            return false;
        settings_set(arena, settings, key, value);
    }
    return script->path || script->text || error_set(error, "the script has no path and no text");
}

/* Above the standard streams, so that giving a child one of those overwrites neither. */
static bool copy_descriptor(int given, int *copy, Error *error)
{
    int source = given ? given : open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool ok = (*copy = fcntl(source, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) >= 0 ||
              error_system(error, "cannot use the file descriptor %d", given);
    if (!given && source >= 0)
        close(source);
    return ok;
}

/* The job's threads block all signals. So the program's own threads get those that it handles, and
 * a write to a closed pipe just fails. A blocked fault would pass over the program's handler. */
static bool start_thread(TrotterJob *job, Error *error)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = thread_start(&job->thread, run_job, job);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return (job->has_thread = !failure) || error_system(error, "cannot start a thread");
}

__attribute__((constructor)) static void prepare_library(void)
{
    memory_last_task = draft_abandon_all;
}

TrotterJob *trotter_start(const TrotterScript *script)
{
    TrotterJob *job = g_atomic_rc_box_new(TrotterJob);
    *job = (TrotterJob){.client = {-1, -1, .interruption = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                   .is_embedded = true},
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    Client *outer = client;
    client = &job->client;
    Error error;
    if (!take_script(job, script, &error))
        end_job(job, EXIT_USAGE, &error);
    else if (!copy_descriptor(script->output, &client->output, &error) ||
             !copy_descriptor(script->messages, &client->messages, &error) ||
             !start_thread(job, &error))
        end_job(job, EXIT_IO, &error);
    client = outer;
    return job;
}

static void drop_rows(TrotterJob *job)
{
    pthread_mutex_lock(&job->lock);
    job->drops_rows = true;
    for (; job->taken_count < job->put_count; job->has_dropped = true) {
        struct ArrowArray *array = &job->queue[job->taken_count++ % QUEUED_BATCHES];
        array->release(array);
    }
    unlock_changed(job);
}

int trotter_wait(TrotterJob *job)
{
    drop_rows(job);
    pthread_mutex_lock(&job->lock);
    while (!job->has_ended)
        pthread_cond_wait(&job->changed, &job->lock);
    pthread_mutex_unlock(&job->lock);
    return (int)job->code;
}

const char *trotter_error(const TrotterJob *job) { return buffer_str(&job->client.errors).data; }

void trotter_cancel(TrotterJob *job)
{
    job->client.is_cancelled = true;
    eventfd_write(job->client.interruption, 1);
    drop_rows(job);
}

static void free_job(void *state)
{
    TrotterJob *job = state;
    trotter_cancel(job);
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    const int files[] = {job->client.output, job->client.messages, job->client.interruption};
    for (size_t i = 0; i < LENGTH(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    buffer_free(&job->client.errors);
    arena_free(&job->arena);
}

void trotter_free(TrotterJob *job)
{
    if (job)
        g_atomic_rc_box_release_full(job, free_job);
}

const char *trotter_version(void) { return TROTTER_VERSION; }

/* ---- Streams ---- */

/* With the lock held, once the job has ended. NULL if the stream is whole. */
static const char *final_error(const TrotterJob *job)
{
    return job->code != EXIT_OK ? trotter_error(job)
           : !job->type         ? "the job was asked for no relation"
           : job->has_dropped   ? "the rows were dropped, by a wait for the job's end"
                                : NULL;
}

static int get_schema(struct ArrowArrayStream *rows, struct ArrowSchema *out)
{
    Cursor *cursor = rows->private_data;
    TrotterJob *job = cursor->job;
    pthread_mutex_lock(&job->lock);
    while (!job->type && !job->has_ended)
        pthread_cond_wait(&job->changed, &job->lock);
    cursor->error = job->type ? NULL : final_error(job);
    pthread_mutex_unlock(&job->lock);
    if (cursor->error)
        return EIO;
    arrow_schema(job->type, out);
    return 0;
}

static int get_next(struct ArrowArrayStream *rows, struct ArrowArray *out)
{
    Cursor *cursor = rows->private_data;
    TrotterJob *job = cursor->job;
    pthread_mutex_lock(&job->lock);
    cursor->is_reader |= !job->has_reader;
    job->has_reader = true;
    while (cursor->is_reader && job->taken_count == job->put_count && !job->has_ended)
        pthread_cond_wait(&job->changed, &job->lock);
    bool has_batch = cursor->is_reader && job->taken_count < job->put_count;
    *out = has_batch ? job->queue[job->taken_count++ % QUEUED_BATCHES] : (struct ArrowArray){0};
    cursor->error = has_batch           ? NULL
                    : cursor->is_reader ? final_error(job)
                                        : "the rows have been read already";
    unlock_changed(job);
    return cursor->error ? EIO : 0;
}

static const char *get_last_error(struct ArrowArrayStream *rows)
{
    return ((Cursor *)rows->private_data)->error;
}

static void release_stream(struct ArrowArrayStream *rows)
{
    trotter_free(((Cursor *)rows->private_data)->job);
    g_free(rows->private_data);
    rows->release = NULL;
}

void trotter_rows(TrotterJob *job, struct ArrowArrayStream *rows)
{
    Cursor cursor = {g_atomic_rc_box_acquire(job)};
    *rows = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream,
                                      g_memdup2(&cursor, sizeof cursor)};
}
