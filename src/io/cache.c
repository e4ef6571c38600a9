#include "io/cache.h"

#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make_private(const char *folder)
{
    struct stat status;
    return g_mkdir_with_parents(folder, 0700) == 0 && lstat(folder, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 077) &&
           access(folder, W_OK) == 0;
}

static const char *cache_root(Arena *arena, Error *error)
{
    const char *usual = arena_printf(arena, "%s/trotter", g_get_user_cache_dir());
    const char *spare = arena_printf(arena, "%s/trotter-cache-%u", g_get_tmp_dir(), geteuid());
    if (make_private(usual))
        return usual;
    if (make_private(spare))
        return spare;
    error_set(error, "neither '%s' nor '%s' is a folder that only you can use", usual, spare);
    error_hint(error, "Set XDG_CACHE_HOME to a folder of yours, where compiled code can be kept.");
    return NULL;
}

const char *cache_entry(Arena *arena, Str key, CacheFill *fill, void *state, Error *error)
{
    const char *root = cache_root(arena, error);
    if (!root)
        return NULL;
    char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)key.data, key.size);
    const char *entry = arena_printf(arena, "%s/%s", root, digest);
    g_free(digest);
    if (path_exists(entry))
        return entry;
    char *draft = arena_printf(arena, "%s-XXXXXX", entry);
    if (!mkdtemp(draft)) {
        error_system(error, "cannot create a folder in '%s'", root);
        return NULL;
    }
    /* If the entry is there by now, another run has made the same. */
    bool ok = fill(state, draft, error) && (rename(draft, entry) == 0 || errno == ENOTEMPTY ||
                                            error_system(error, "cannot create '%s'", entry));
    return path_remove(draft, ok ? error : &(Error){0}) && ok ? entry : NULL;
}

bool cache_write(const char *folder, const char *name, Str contents, Error *error)
{
    char *path = g_build_filename(folder, name, NULL);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    bool ok = file < 0 ? error_system(error, "cannot create '%s'", path)
                       : file_write(file, path, contents, error);
    if (file >= 0)
        close(file);
    g_free(path);
    return ok;
}

typedef struct {
    const char *name;
    Str contents;
} Copy;

static bool write_copy(void *state, const char *folder, Error *error)
{
    const Copy *copy = state;
    return cache_write(folder, copy->name, copy->contents, error);
}

const char *cache_local_copy(Arena *arena, const char *path, Error *error)
{
    if (path_is_local(path))
        return path;
    Arena scratch = {0};
    Copy copy = {path_base_name(path)};
    Buffer key = {0};
    const char *folder = NULL;
    if (file_read_whole(&scratch, path, &copy.contents, error)) {
        buffer_printf(&key, "copy/%s/", copy.name);
        buffer_add_str(&key, copy.contents);
        folder = cache_entry(arena, buffer_str(&key), write_copy, &copy, error);
    }
    buffer_free(&key);
    arena_free(&scratch);
    return folder ? path_join(arena, folder, copy.name) : NULL;
}
