#include "io/remote/outbox.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    MOST_PENDING = 16,
    LEAST_PART_BYTES = 5 << 20, /* S3's limit, as is 10,000 parts of up to 5 GB */
    PARTS_PER_DOUBLING = 1000,
};

typedef struct {
    Outbox *outbox;
    PartStep *step;
    Part part;
    bool is_sending; /* so it can be stopped, and its bytes are not needed afterwards */
} Errand;

/* A file system that cannot do this only needs more room. */
static void free_space(const char *path, Extent bytes)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)bytes.offset,
              (off_t)bytes.size);
    close(file);
}

static bool take_step(Errand *errand, Error *error)
{
    Outbox *outbox = errand->outbox;
    const char *source = errand->part.upload->source;
    Extent *bytes = &errand->part.bytes;
    if (bytes->size && (bytes->file = file_open(source, error)) < 0)
        return false;
    HttpCall call = {outbox->site, "write", NULL, error,
                     errand->is_sending ? &outbox->is_stopped : NULL};
    call.path = arena_printf(&call.arena, "%s%s", outbox->target, errand->part.upload->name);
    bool ok = errand->step(&call, outbox, &errand->part);
    http_call_free(&call);
    if (bytes->size)
        close(bytes->file);
    if (ok && !errand->part.is_only)
        free_space(source, *bytes);
    return ok;
}

static void run_errand(void *task, void *unused)
{
    Errand *errand = task;
    Outbox *outbox = errand->outbox;
    Error error;
    bool ok = take_step(errand, &error);
    memory_free(NULL, errand, sizeof *errand);
    pthread_mutex_lock(&outbox->lock);
    if (!ok && !outbox->has_failed) {
        outbox->error = error;
        outbox->has_failed = true;
        outbox->is_stopped = true;
    }
    outbox->pending_count--;
    pthread_cond_broadcast(&outbox->done);
    pthread_mutex_unlock(&outbox->lock);
}

static GThreadPool *threads;

static void start_threads(void)
{
    threads = g_thread_pool_new(run_errand, NULL, 2 * MOST_PENDING, false, NULL);
}

/* ---- These are called with the lock. ---- */

static void wait_until(Outbox *outbox, size_t most_pending)
{
    while (outbox->pending_count > most_pending)
        pthread_cond_wait(&outbox->done, &outbox->lock);
}

static void start_errand(Errand errand)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_threads);
    Errand *task = memory_allocate(NULL, sizeof *task);
    *task = errand;
    errand.outbox->pending_count++;
    g_thread_pool_push(threads, task, NULL);
    wait_until(errand.outbox, MOST_PENDING - 1);
}

static bool check_stopped(const Outbox *outbox, Error *error)
{
    if (outbox->has_failed)
        *error = outbox->error;
    else if (outbox->is_stopped)
        error_set(error, "the writing of '%s' was stopped", outbox->target);
    return !outbox->is_stopped;
}

static Upload *upload_of(Outbox *outbox, const FileStatus *local)
{
    const char *name = local->file.path + strlen(outbox->source);
    Upload *upload = g_hash_table_lookup(outbox->uploads_by_name, name);
    if (upload)
        return upload;
    char *path = str_to_c(&outbox->arena, str_of(local->file.path));
    upload = NEW(&outbox->arena, Upload);
    *upload = (Upload){path + strlen(outbox->source), local->kind == ENTRY_FILE ? path : NULL,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    g_hash_table_insert(outbox->uploads_by_name, path + strlen(outbox->source), upload);
    LIST_ADD(&outbox->arena, outbox->uploads, upload);
    return upload;
}

/* The last byte is held back until the end, so that the last part is known to be that. */
static void send_parts(Outbox *outbox, const FileStatus *local, bool is_complete)
{
    Upload *upload = outbox->is_stopped ? NULL : upload_of(outbox, local);
    uint64_t size = local->kind == ENTRY_FILE ? local->file.size : 0;
    while (upload && !upload->is_whole && !outbox->is_stopped) {
        uint64_t first_bytes = MAX(outbox->site->request_bytes, LEAST_PART_BYTES);
        uint64_t full = MIN(first_bytes << upload->part_count / PARTS_PER_DOUBLING, 5ULL << 30);
        bool is_last = !outbox->uploader->takes_parts || size <= upload->size + full;
        if (is_last && !is_complete)
            break;
        Part part = {upload,
                     upload->part_count++,
                     {-1, upload->size, is_last ? size - upload->size : full},
                     is_last && !upload->size};
        upload->size += part.bytes.size;
        upload->is_whole = is_last;
        start_errand((Errand){outbox, outbox->uploader->send, part, true});
    }
}

static bool send_tree(Outbox *outbox, Arena *arena, const FileStatus *local, Error *error)
{
    FileStatuses entries = {0};
    bool ok = path_list(arena, local->file.path, "", LIST_ENTRIES, &entries, error);
    if (ok && !entries.count)
        send_parts(outbox, local, true);
    for (size_t i = 0; i < entries.count && ok; i++)
        ok = send_tree(outbox, arena, &entries.items[i], error);
    return ok;
}

/* ---- The interface ---- */

Outbox *outbox_new(const Uploader *uploader, const char *target, const char *source, Error *error)
{
    if (!target[path_root_size(target)]) {
        error_set(error, "'%s' is a root folder, which is never replaced", target);
        return NULL;
    }
    Site *site = site_of(target, uploader->setup, error);
    if (!site)
        return NULL;
    Outbox *outbox = memory_allocate(NULL, sizeof *outbox);
    *outbox = (Outbox){{0},
                       uploader,
                       site,
                       target,
                       source,
                       .uploads_by_name = g_hash_table_new(g_str_hash, g_str_equal),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .done = PTHREAD_COND_INITIALIZER};
    outbox->hidden = arena_printf(&outbox->arena, "%.*s.trotter-%08x%08x",
                                  STR_ARGS(str_between(target, path_base_name(target))),
                                  g_random_int(), g_random_int());
    return outbox;
}

static bool send_local(Outbox *outbox, const char *path, bool is_complete, Error *error)
{
    Arena arena = {0};
    FileStatus local;
    pthread_mutex_lock(&outbox->lock);
    bool ok = path_find(&arena, path, &local, error);
    if (ok && is_complete) {
        ok = send_tree(outbox, &arena, &local, error);
        wait_until(outbox, 0);
    } else if (ok) {
        send_parts(outbox, &local, false);
    }
    ok = ok && check_stopped(outbox, error);
    pthread_mutex_unlock(&outbox->lock);
    arena_free(&arena);
    return ok;
}

bool outbox_send(Outbox *outbox, const char *path, Error *error)
{
    return send_local(outbox, path, false, error);
}

bool outbox_copy(Outbox *outbox, const char *path, const InputFile *origin, bool *copies,
                 Error *error)
{
    uint64_t least_bytes = outbox->uploader->least_copied_bytes;
    *copies = least_bytes && origin->size >= least_bytes && origin->version &&
              path_within(origin->path, outbox->site->root);
    FileStatus local = {{path, origin->size}, ENTRY_FILE};
    pthread_mutex_lock(&outbox->lock);
    if (*copies && !outbox->is_stopped) {
        upload_of(outbox, &local)->origin = *origin;
        send_parts(outbox, &local, true);
    }
    bool ok = check_stopped(outbox, error);
    pthread_mutex_unlock(&outbox->lock);
    return ok;
}

bool outbox_finish(Outbox *outbox, Error *error)
{
    return send_local(outbox, outbox->source, true, error);
}

bool outbox_each(Outbox *outbox, PartStep *step, Error *error)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->has_failed = false;
    for (size_t i = 0; i < outbox->uploads.count && !outbox->has_failed; i++) {
        Upload *upload = outbox->uploads.items[i];
        start_errand((Errand){outbox, step, {upload, 0, {-1, 0, upload->size}, true}});
    }
    wait_until(outbox, 0);
    bool ok = !outbox->has_failed || check_stopped(outbox, error);
    pthread_mutex_unlock(&outbox->lock);
    return ok;
}

bool outbox_publish(Outbox *outbox, bool replace, Error *error)
{
    HttpCall call = {outbox->site, "write", outbox->target, error};
    FileStatus there;
    bool ok = path_status(&call.arena, outbox->target, &there, error);
    if (ok && there.kind != ENTRY_MISSING &&
        (!replace || (there.kind == ENTRY_FOLDER && !path_is_folder(outbox->source))))
        ok = error_set(error, "'%s' already exists", outbox->target);
    outbox->is_settled = ok =
        ok && outbox->uploader->publish(&call, outbox, there.kind != ENTRY_MISSING);
    http_call_free(&call);
    return ok;
}

void outbox_abandon(Outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->is_stopped = true;
    wait_until(outbox, 0);
    pthread_mutex_unlock(&outbox->lock);
    Error ignored; /* What stays is hidden. */
    HttpCall call = {outbox->site, "remove", outbox->target, &ignored, .is_brief = true};
    if (!outbox->is_settled && outbox->uploads.count)
        outbox->uploader->abandon(&call, outbox);
    outbox->is_settled = true;
    http_call_free(&call);
}

void outbox_free(Outbox *outbox)
{
    if (!outbox)
        return;
    for (size_t i = 0; i < outbox->uploads.count; i++)
        arena_free(&outbox->uploads.items[i]->arena);
    g_hash_table_destroy(outbox->uploads_by_name);
    arena_free(&outbox->arena);
    memory_free(NULL, outbox, sizeof *outbox);
}
