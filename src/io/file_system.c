/* Hands each operation on a path to its file system. */
#include "io/file_system.h"

#include "base/client.h"

#include <errno.h>
#include <stdlib.h>

static bool get_no_status(Arena *arena, FileStatus *status, Error *error)
{
    if (client->remote.is_offline)
        return true;
    const char *path = status->file.path;
    error_set(error, "cannot reach '%s': %.*s:// is not supported", path, (int)strcspn(path, ":"),
              path);
    return error_hint(error,
                      "Paths are local, or start with s3://, hdfs://, webhdfs:// or https://.");
}

const FileSystem *file_system_of(const char *path)
{
    static const struct {
        const char *start;
        const FileSystem *system;
    } schemes[] = {{"s3:", &s3_files},         {"hdfs:", &hdfs_files}, {"webhdfs:", &hdfs_files},
                   {"swebhdfs:", &hdfs_files}, {"http:", &web_files},  {"https:", &web_files}};
    static const FileSystem no_files = {get_no_status};
    if (path_is_local(path))
        return &local_files;
    for (size_t i = 0; i < LENGTH(schemes) && !client->remote.is_offline; i++)
        if (str_starts_with(str_of(path), schemes[i].start))
            return schemes[i].system;
    return &no_files;
}

const FileSystem *file_system_to_change(const char *path, Error *error)
{
    if (path_has_folders(path))
        return file_system_of(path);
    error_set(error, "'%s' can only be read", path);
    return NULL;
}

const char *path_canonical(Arena *arena, const char *path)
{
    const FileSystem *system = file_system_of(path);
    return system->canonical ? system->canonical(arena, path) : path;
}

bool path_status(Arena *arena, const char *path, FileStatus *status, Error *error)
{
    *status = (FileStatus){{path}};
    return file_system_of(path)->status(arena, status, error);
}

bool path_find(Arena *arena, const char *path, FileStatus *status, Error *error)
{
    if (!path_status(arena, path, status, error))
        return false;
    errno = ENOENT;
    return status->kind != ENTRY_MISSING ||
           error_system(error, "cannot read '%s'", path_shown(path));
}

/* A slash comes first, so that a deep listing has the order of a walk. */
static int compare_entries(const void *first, const void *second)
{
    const char *a = ((const FileStatus *)first)->file.path;
    const char *b = ((const FileStatus *)second)->file.path;
    for (; *a && *a == *b; a++)
        b++;
    return (*a == '/' ? 1 : 2 * (uint8_t)*a) - (*b == '/' ? 1 : 2 * (uint8_t)*b);
}

bool path_list(Arena *arena, const char *folder, const char *prefix, ListDepth depth,
               FileStatuses *entries, Error *error)
{
    const FileSystem *system = file_system_of(folder);
    size_t before = entries->count;
    if (system->list && !system->list(arena, folder, prefix, depth, entries, error))
        return false;
    if (entries->count > before)
        qsort(entries->items + before, entries->count - before, sizeof(FileStatus),
              compare_entries);
    return true;
}

bool path_has_folders(const char *path) { return file_system_of(path)->list; }

static unsigned kind_at(const char *path)
{
    Arena arena = {0};
    FileStatus status;
    Error ignored;
    bool ok = path_status(&arena, path, &status, &ignored);
    arena_free(&arena);
    return ok ? status.kind : ENTRY_MISSING;
}

bool path_exists(const char *path) { return kind_at(path) != ENTRY_MISSING; }
bool path_is_folder(const char *path) { return kind_at(path) == ENTRY_FOLDER; }

bool path_make_folders(const char *path, Error *error)
{
    const FileSystem *system = file_system_to_change(path, error);
    return system && system->make_folders(path, error);
}

bool path_remove(const char *path, Error *error)
{
    const FileSystem *system = file_system_to_change(path, error);
    return system && system->remove(path, error);
}

bool path_rename(const char *from, const char *to, bool *renamed, Error *error)
{
    const FileSystem *system = file_system_to_change(from, error);
    *renamed = false;
    return system &&
           (!system->rename ||
            !str_equal((Str){from, path_root_size(from)}, (Str){to, path_root_size(to)}) ||
            system->rename(from, to, renamed, error));
}

bool path_set_mode(const char *path, unsigned mode, Error *error)
{
    const FileSystem *system = file_system_to_change(path, error);
    return system && (!system->set_mode || system->set_mode(path, mode, error));
}

bool path_touch(const char *path, Error *error)
{
    const FileSystem *system = file_system_to_change(path, error);
    return system && (!system->touch || system->touch(path, error));
}
