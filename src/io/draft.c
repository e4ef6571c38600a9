#include "io/draft.h"

#include "io/remote/outbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct Draft {
    Arena arena;
    const char *target;
    const char *folder; /* NULL until it exists */
    bool is_one_file;
    Outbox *outbox; /* NULL for a local target */
    int lock;
    Draft *next;
};

/* Guards the list, and every change to the names in a draft's folder. A thread that holds it may
 * run out of memory, and so come to draft_abandon_all(). */
static pthread_mutex_t drafts_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Draft *drafts;

/* Returns the descriptor that holds the lock, or -1 if another run has it. */
static int lock_folder(const char *folder)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) {
        close(lock);
        return -1;
    }
    return lock;
}

static void remove_abandoned(Arena *arena, const char *parent, const char *prefix)
{
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (!str_starts_with(str_of(entry->d_name), prefix))
            continue;
        const char *folder = arena_printf(arena, "%s%s", parent, entry->d_name);
        int lock = lock_folder(folder);
        Error ignored; /* A leftover that stays is hidden, and harms nothing. */
        if (lock >= 0) {
            (void)!path_remove(folder, &ignored);
            close(lock);
        }
    }
    closedir(listing);
}

static bool make_folder(Draft *draft, const char *beside, mode_t mode, Error *error)
{
    Arena *arena = &draft->arena;
    const char *name = path_base_name(beside);
    const char *parent = str_to_c(arena, str_between(beside, name));
    const char *prefix = arena_printf(arena, ".%.200s.trotter-", name);
    if (!path_make_folders(parent, error))
        return false;
    remove_abandoned(arena, parent, prefix);
    for (unsigned attempt = 0;; attempt++) {
        const char *folder = arena_printf(arena, "%s%s%d-%u", parent, prefix, getpid(), attempt);
        if (mkdir(folder, mode) == 0) {
            /* Another run may have taken it for abandoned before we could lock it. */
            draft->lock = lock_folder(folder);
            if ((draft->lock >= 0 || errno != EWOULDBLOCK) &&
                (access(folder, F_OK) == 0 || errno != ENOENT)) {
                draft->folder = folder;
                return true;
            }
            if (draft->lock >= 0)
                close(draft->lock);
            draft->lock = -1;
        } else if (errno != EEXIST) {
            return error_system(error, "cannot create '%s'", path_shown(beside));
        }
    }
}

/* What becomes the target. */
static const char *contents_of(Draft *draft)
{
    return draft->is_one_file ? path_join(&draft->arena, draft->folder, DRAFT_FILE) : draft->folder;
}

static bool prepare(Draft *draft, Error *error)
{
    const FileSystem *system = file_system_to_change(draft->target, error);
    if (!system || !system->uploader)
        return system && make_folder(draft, draft->target, 0777, error);
    char *temporary = g_canonicalize_filename(temporary_folder(), NULL);
    const char *beside = path_join(&draft->arena, temporary, "upload");
    g_free(temporary);
    return make_folder(draft, beside, 0700, error) &&
           (draft->outbox = outbox_new(system->uploader, draft->target, contents_of(draft), error));
}

static Draft *start(const char *target, bool is_one_file, Error *error)
{
    Draft *draft = memory_allocate(NULL, sizeof *draft);
    pthread_mutex_lock(&drafts_lock);
    *draft = (Draft){.target = target, .is_one_file = is_one_file, .lock = -1, .next = drafts};
    drafts = draft;
    bool ok = prepare(draft, error);
    pthread_mutex_unlock(&drafts_lock);
    if (ok)
        return draft;
    draft_free(draft);
    return NULL;
}

Draft *draft_start(const char *target, Error *error) { return start(target, false, error); }
Draft *draft_start_file(const char *target, Error *error) { return start(target, true, error); }

const char *draft_folder(const Draft *draft) { return draft->folder; }

int draft_open_file(Draft *draft, const char *name, Error *error)
{
    Arena arena = {0};
    const char *path = path_resolve(&arena, draft->folder, name);
    int file = -1;
    pthread_mutex_lock(&drafts_lock);
    if (!path_within(path, draft->folder)) {
        error_set(error, "the name '%s' leads out of '%s'", name, path_shown(draft->target));
    } else if (!strchr(name, '/') ||
               path_make_folders(str_to_c(&arena, str_between(path, path_base_name(path))),
                                 error)) {
        file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (file < 0)
            error_system(error, "cannot create '%s/%s'", path_shown(draft->target), name);
    }
    pthread_mutex_unlock(&drafts_lock);
    arena_free(&arena);
    return file;
}

bool draft_add_file(Draft *draft, const char *name, Str contents, Error *error)
{
    int file = draft_open_file(draft, name, error);
    if (file < 0)
        return false;
    bool ok = file_write(file, name, contents, error);
    return (close(file) == 0 || error_system(error, "cannot write to %s", name)) && ok &&
           draft_send(draft, name, error);
}

bool draft_add_folder(Draft *draft, const char *name, Error *error)
{
    pthread_mutex_lock(&drafts_lock);
    bool ok = path_make_folders(path_resolve(&draft->arena, draft->folder, name), error);
    pthread_mutex_unlock(&drafts_lock);
    return ok;
}

bool draft_send(Draft *draft, const char *name, Error *error)
{
    Arena arena = {0};
    bool ok = !draft->outbox ||
              outbox_send(draft->outbox, path_resolve(&arena, draft->folder, name), error);
    arena_free(&arena);
    return ok;
}

bool draft_copy(Draft *draft, const char *name, const InputFile *from, bool *copies, Error *error)
{
    *copies = false;
    return !draft->outbox ||
           outbox_copy(draft->outbox, path_resolve(&draft->arena, draft->folder, name), from,
                       copies, error);
}

static bool rename_into_place(Draft *draft, bool replace, Error *error)
{
    /* After an exchange the old output has the draft's name, and draft_free() removes it. */
    bool exchange = replace && !draft->is_one_file && path_exists(draft->target);
    const char *from = contents_of(draft);
    return (exchange ? renameat2(AT_FDCWD, from, AT_FDCWD, draft->target, RENAME_EXCHANGE)
                     : rename(from, draft->target)) == 0 ||
           error_system(error, "cannot put the output at '%s'", path_shown(draft->target));
}

/* With the lock, so that a signal does not stop it half way. */
bool draft_publish(Draft *draft, bool replace, Error *error)
{
    if (draft->outbox && !outbox_finish(draft->outbox, error))
        return false;
    pthread_mutex_lock(&drafts_lock);
    bool ok = draft->outbox ? outbox_publish(draft->outbox, replace, error)
                            : rename_into_place(draft, replace, error);
    pthread_mutex_unlock(&drafts_lock);
    return ok;
}

static void remove_folder(const Draft *draft)
{
    Error ignored;
    if (draft->outbox)
        outbox_abandon(draft->outbox);
    if (draft->folder)
        (void)!path_remove(draft->folder, &ignored);
}

void draft_abandon_all(void)
{
    pthread_mutex_lock(&drafts_lock);
    for (const Draft *draft = drafts; draft; draft = draft->next)
        remove_folder(draft);
}

void draft_free(Draft *draft)
{
    if (!draft)
        return;
    pthread_mutex_lock(&drafts_lock);
    remove_folder(draft);
    Draft **link = &drafts;
    while (*link != draft)
        link = &(*link)->next;
    *link = draft->next;
    pthread_mutex_unlock(&drafts_lock);
    if (draft->lock >= 0)
        close(draft->lock);
    outbox_free(draft->outbox);
    arena_free(&draft->arena);
    memory_free(NULL, draft, sizeof *draft);
}

bool draft_write_file(const char *target, Str contents, bool replace, Error *error)
{
    Draft *draft = draft_start_file(target, error);
    bool ok = draft && draft_add_file(draft, DRAFT_FILE, contents, error) &&
              draft_publish(draft, replace, error);
    draft_free(draft);
    return ok;
}
