/* The local file system. */
#include "io/file_system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool fail(Error *error, const char *verb, const char *path)
{
    return error_system(error, "cannot %s '%s'", verb, path_shown(path));
}

static bool means_missing(int cause)
{
    return cause == ENOENT || cause == ENOTDIR || cause == ENAMETOOLONG;
}

static bool get_status(Arena *arena, FileStatus *status, Error *error)
{
    const char *path = status->file.path;
    struct stat found;
    if (lstat(path, &found) != 0) {
        status->is_forbidden = errno == EACCES;
        return means_missing(errno) || fail(error, "read", path);
    }
    bool is_link = S_ISLNK(found.st_mode), is_broken = is_link && stat(path, &found) != 0;
    *status = (FileStatus){{path, (uint64_t)found.st_size, S_ISREG(found.st_mode)},
                           is_broken                ? ENTRY_BROKEN_LINK
                           : S_ISDIR(found.st_mode) ? ENTRY_FOLDER
                                                    : ENTRY_FILE,
                           is_link,
                           .mode = found.st_mode & 07777,
                           .replicas = 1,
                           .modified_seconds = found.st_mtime,
                           .owner_id = found.st_uid,
                           .group_id = found.st_gid};
    return true;
}

static FileReader *open_file(const InputFile *file, ReadOrder order, Error *error)
{
    int descriptor = file_open(file->path, error);
    return descriptor < 0 ? NULL : reader_of_descriptor(descriptor, file->path);
}

static bool list(Arena *arena, const char *folder, const char *prefix, ListDepth depth,
                 FileStatuses *entries, Error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return means_missing(errno) || fail(error, "list", folder);
    bool ok = true;
    for (struct dirent *entry; ok && (errno = 0, entry = readdir(listing));) {
        Str name = str_of(entry->d_name);
        if (str_is(name, ".") || str_is(name, "..") || !str_starts_with(name, prefix))
            continue;
        FileStatus status = {{path_join(arena, folder, name.data)}};
        ok = get_status(arena, &status, error);
        if (status.kind != ENTRY_MISSING)
            LIST_ADD(arena, *entries, status);
    }
    ok = ok && (!errno || fail(error, "list", folder));
    closedir(listing);
    return ok;
}

static bool make_folders(const char *path, Error *error)
{
    Arena arena = {0};
    char *partial = arena_printf(&arena, "%s/", path);
    bool ok = true;
    for (char *slash = partial; ok && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        ok = path_is_folder(partial) || mkdir(partial, 0777) == 0 ||
             (errno == EEXIST && path_is_folder(partial)) || /* made by another process just now */
             fail(error, "create the folder", partial);
    }
    arena_free(&arena);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

static bool remove_tree(const char *path, Error *error)
{
    enum { OPEN_FOLDERS = 16 };
    return (lstat(path, &(struct stat){0}) != 0 && means_missing(errno)) ||
           nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 ||
           fail(error, "remove", path);
}

static bool move(const char *from, const char *to, bool *renamed, Error *error)
{
    Arena arena = {0};
    bool ok = make_folders(path_resolve(&arena, to, ".."), error) &&
              ((*renamed = rename(from, to) == 0) || errno == EXDEV || fail(error, "move", from));
    arena_free(&arena);
    return ok;
}

static bool set_mode(const char *path, unsigned mode, Error *error)
{
    return chmod(path, mode) == 0 || fail(error, "change", path);
}

static bool touch(const char *path, Error *error)
{
    return utimensat(AT_FDCWD, path, NULL, 0) == 0 || fail(error, "change", path);
}

/* Follows the links in as much of the path as exists. */
static const char *canonical(Arena *arena, const char *path)
{
    char *folder = str_to_c(arena, str_of(path)), real[PATH_MAX];
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = 0;
        if (realpath(folder, real))
            return path_join(arena, real, path + (slash - folder) + 1);
    }
    return path;
}

const FileSystem local_files = {get_status, open_file, list,  make_folders, remove_tree,
                                move,       set_mode,  touch, canonical};
