/* The names of files. */
#include "io/file.h"

#include "io/remote/url.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

size_t path_root_size(const char *path)
{
    const char *c = path;
    while (is_letter(*c) || is_digit(*c))
        c++;
    return c > path && strncmp(c, "://", 3) == 0 ? (size_t)(strchrnul(c + 3, '/') - path) : 0;
}

/* `whole` ends with a slash, and is changed in place. */
static const char *normalize(char *whole)
{
    char *start = whole + path_root_size(whole), *end = start;
    for (const char *part = start + 1, *next; (next = strchr(part, '/')); part = next + 1) {
        Str name = str_between(part, next);
        if (str_is(name, "..")) {
            while (end > start && *--end != '/')
                continue;
        } else if (name.size && !str_is(name, ".")) {
            *end++ = '/';
            end = (char *)memmove(end, name.data, name.size) + name.size;
        }
    }
    end[end == whole] = 0;
    return whole;
}

const char *path_resolve(Arena *arena, const char *directory, const char *path)
{
    if (url_has_scheme(path)) {
        path = url_resolve(arena, path);
        return url_is_web(path) ? path : normalize(arena_printf(arena, "%s/", path));
    }
    if (str_starts_with(str_of(path), "file:")) {
        path += strlen("file:");
        directory = *path == '/' ? "/" : directory;
    }
    /* As in Hadoop, an absolute path stays in the store of the working directory. */
    Str start = {directory, *path == '/' ? path_root_size(directory) : strlen(directory)};
    return normalize(arena_printf(arena, "%.*s/%s/", STR_ARGS(start), path));
}

const char *path_given(Arena *arena, const char *path)
{
    return path_root_size(path) || url_has_scheme(path) ? path_resolve(arena, "/", path) : path;
}

bool path_within(const char *path, const char *folder)
{
    size_t size = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, size) == 0 && (path[size] == 0 || path[size] == '/');
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_join(Arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

const char *path_shown(const char *path)
{
    int saved = errno;
    char here[PATH_MAX];
    bool below =
        getcwd(here, sizeof here) && here[1] && path_within(path, here) && path[strlen(here)];
    errno = saved;
    return below ? path + strlen(here) + 1 : path;
}

const char *path_as_url(Arena *arena, const char *path)
{
    return path_is_local(path) ? arena_printf(arena, "file:%s", path) : path;
}
