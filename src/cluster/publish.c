#include "cluster/publish.h"

#include "cluster/shipping.h"

#include <unistd.h>

const char *staging_folder(Arena *arena, const Node *store)
{
    const char *target = store->setup.target;
    return arena_printf(arena, "%.*s.trotter-job-%s",
                        STR_ARGS(str_between(target, path_base_name(target))), unique_name(arena));
}

typedef struct {
    Arena arena;
    Draft *draft;
    const char *folder; /* that files are renamed into; NULL if they must be copied to the draft */
    Error *error;
} Gathering;

static bool copy_entry(Gathering *gathering, const FileStatus *entry, const char *name)
{
    Arena *arena = &gathering->arena;
    Error *error = gathering->error;
    if (entry->kind == ENTRY_FOLDER) {
        FileStatuses inner = {0};
        bool ok = path_list(arena, entry->file.path, "", LIST_ENTRIES, &inner, error);
        for (size_t i = 0; i < inner.count && ok; i++)
            ok = copy_entry(gathering, &inner.items[i],
                            path_join(arena, name, path_base_name(inner.items[i].file.path)));
        return ok;
    }
    int file = draft_open_file(gathering->draft, name, error);
    if (file < 0)
        return false;
    bool ok = copy_to_descriptor(&entry->file, file, error);
    close(file);
    return ok && draft_send(gathering->draft, name, error);
}

static bool move(const char *from, const char *to, Error *error)
{
    bool renamed;
    return path_rename(from, to, &renamed, error) &&
           (renamed || error_set(error, "cannot rename '%s' to '%s'", from, to));
}

static bool gather(Gathering *gathering, const char *folder, size_t number, bool is_shared)
{
    enum { DIGITS = 5 };
    Arena *arena = &gathering->arena;
    FileStatus status;
    FileStatuses entries = {0};
    bool ok = path_find(arena, folder, &status, gathering->error) &&
              path_list(arena, folder, "", LIST_ENTRIES, &entries, gathering->error);
    for (size_t i = 0; i < entries.count && ok; i++) {
        const char *path = entries.items[i].file.path, *name = path_base_name(path);
        int stem = (int)strlen("part-m-");
        if (is_shared && str_starts_with(str_of(name), "part-"))
            name = arena_printf(arena, "%.*s%05zu%s", stem, name, number, name + stem + DIGITS);
        else if (number)
            continue;
        ok = gathering->folder
                 ? move(path, path_join(arena, gathering->folder, name), gathering->error)
                 : copy_entry(gathering, &entries.items[i], name);
    }
    return ok;
}

/* What was there goes into the staging folder, which is removed later; or back, on failure. */
static bool swap_in(Gathering *gathering, const Node *store, const char *staging)
{
    const char *target = store->setup.target, *old = path_join(&gathering->arena, staging, "old");
    bool exists = path_exists(target);
    if (exists && !store->setup.overwrite)
        return error_set(gathering->error, "the output '%s' already exists", target);
    if (exists && !move(target, old, gathering->error))
        return false;
    bool ok = move(gathering->folder, target, gathering->error);
    if (!ok && exists)
        move(old, target, &(Error){0});
    return ok;
}

/* In a remote store that can rename, the first task's folder becomes the output. */
bool publish_parts(const Node *store, const char *staging, const InputFiles *folders, Error *error)
{
    Gathering gathering = {.error = error};
    const char *target = store->setup.target,
               *whole = path_join(&gathering.arena, staging, "whole");
    bool renamed = false;
    bool ok = path_is_local(target) || path_rename(folders->items->path, whole, &renamed, error);
    if (ok && !renamed)
        ok = (gathering.draft = draft_start(target, error));
    gathering.folder = renamed                       ? whole
                       : ok && path_is_local(target) ? draft_folder(gathering.draft)
                                                     : NULL;
    for (size_t i = renamed; i < folders->count && ok; i++)
        ok = gather(&gathering, folders->items[i].path, i, folders->count > 1);
    ok = ok && (renamed ? swap_in(&gathering, store, staging)
                        : draft_publish(gathering.draft, store->setup.overwrite, error));
    draft_free(gathering.draft);
    arena_free(&gathering.arena);
    return ok || error_place(error, store->span);
}
