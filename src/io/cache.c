#include "io/cache.h"

#include "io/file.h"
#include "io/remote/url.h"

#include <errno.h>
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
    bool ok = file_write_whole(path, 0700, contents, error);
    g_free(path);
    return ok;
}

static bool write_copy(void *state, const char *folder, Error *error)
{
    const char *path = ((const InputFile *)state)->path;
    Arena arena = {0};
    Str contents;
    bool ok = file_read_whole(&arena, path, &contents, error) &&
              cache_write(folder, path_base_name(path), contents, error);
    arena_free(&arena);
    return ok;
}

const char *cache_local_copy(Arena *arena, const char *path, Error *error)
{
    FileStatus status;
    if (path_is_local(path))
        return path;
    if (!path_find(arena, path, &status, error))
        return NULL;
    /* Nothing tells whether a file without a version is still the same. */
    const char *version = status.file.version
                              ? status.file.version
                              : arena_printf(arena, "%jd", (intmax_t)g_get_real_time());
    const char *secret = url_secret(path);
    const char *key = arena_printf(arena, "copy %s %ju %s", secret ? secret : path,
                                   (uintmax_t)status.file.size, version);
    const char *folder = cache_entry(arena, str_of(key), write_copy, &status.file, error);
    return folder ? path_join(arena, folder, path_base_name(path)) : NULL;
}
