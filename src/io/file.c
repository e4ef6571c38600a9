#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int file_open(const char *path, Error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        error_system(error, "cannot read '%s'", path_shown(path));
    return file;
}

bool file_read_at(int file, const char *name, void *to, size_t *size, uint64_t offset, Error *error)
{
    size_t done = 0;
    while (done < *size) {
        ssize_t got = pread(file, (char *)to + done, *size - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return error_system(error, "cannot read '%s'", path_shown(name));
        done += (size_t)MAX(got, 0);
    }
    *size = done;
    return true;
}

bool file_read_rest(Arena *arena, int file, const char *name, Str *contents, Error *error)
{
    enum { STEP = 16 << 10 };
    Buffer buffer = {0};
    ssize_t got;
    while ((got = read(file, buffer_reserve(&buffer, STEP), STEP)) > 0 ||
           (got < 0 && errno == EINTR))
        buffer.size += (size_t)MAX(got, 0);
    bool ok = got == 0 || error_system(error, "cannot read '%s'", path_shown(name));
    *contents = buffer_finish(&buffer, arena);
    return ok;
}

bool file_read_whole(Arena *arena, const char *path, Str *contents, Error *error)
{
    int file = file_open(path, error);
    if (file < 0)
        return false;
    bool ok = file_read_rest(arena, file, path, contents, error);
    close(file);
    return ok;
}

/* A negative offset means the file's own position. */
static bool write_all(int file, const char *name, Str bytes, off_t offset, Error *error)
{
    for (size_t done = 0; done < bytes.size;) {
        Str rest = str_from(bytes, done);
        ssize_t put = offset < 0 ? write(file, rest.data, rest.size)
                                 : pwrite(file, rest.data, rest.size, offset + (off_t)done);
        if (put < 0 && errno != EINTR) {
            int cause = errno;
            error_system(error, "cannot write to %s", name);
            errno = cause;
            return false;
        }
        done += (size_t)MAX(put, 0);
    }
    return true;
}

bool file_write(int file, const char *name, Str bytes, Error *error)
{
    return write_all(file, name, bytes, -1, error);
}

bool file_write_at(int file, const char *name, Str bytes, uint64_t offset, Error *error)
{
    return write_all(file, name, bytes, (off_t)offset, error);
}

uint64_t file_count_lines(const char *path, uint64_t size)
{
    enum { STEP = 256 << 10 };
    Error ignored;
    int file = size ? file_open(path, &ignored) : -1;
    if (file < 0)
        return 0;
    Buffer buffer = {0};
    char *text = buffer_reserve(&buffer, STEP + 1);
    uint64_t lines = 0;
    for (uint64_t at = 0; at < size; at += STEP) {
        size_t wanted = MIN(STEP, size - at), got = wanted + 1;
        if (!file_read_at(file, path, text, &got, at, &ignored))
            break;
        text[got] = 0;
        const char *end = text + MIN(wanted, got);
        lines += str_count(str_between(text, end), '\n');
        for (const char *c = text; (c = memchr(c, '\r', (size_t)(end - c))); c++)
            lines += c[1] != '\n';
    }
    buffer_free(&buffer);
    close(file);
    return lines;
}

int file_create_temporary(Error *error)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trotter-XXXXXX", folder);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) {
        error_system(error, "cannot create a temporary file in '%s'", folder);
        error_hint(error, "Set TMPDIR to a folder with free space.");
        return -1;
    }
    unlink(path);
    return file;
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_resolve(Arena *arena, const char *directory, const char *path)
{
    if (str_starts_with(str_of(path), "file:"))
        path += strlen("file:");
    char *whole = arena_printf(arena, "%s/%s/", *path == '/' ? "" : directory, path), *end = whole;
    for (const char *part = whole + 1, *next; (next = strchr(part, '/')); part = next + 1) {
        Str name = str_between(part, next);
        if (str_is(name, "..")) {
            while (end > whole && *--end != '/')
                continue;
        } else if (name.size && !str_is(name, ".")) {
            *end++ = '/';
            end = (char *)memmove(end, name.data, name.size) + name.size;
        }
    }
    end[end == whole] = 0;
    return whole;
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

const char *path_shown(const char *path)
{
    int saved = errno;
    char here[PATH_MAX];
    bool below =
        getcwd(here, sizeof here) && here[1] && path_within(path, here) && path[strlen(here)];
    errno = saved;
    return below ? path + strlen(here) + 1 : path;
}

bool path_make_folders(const char *path, Error *error)
{
    Arena arena = {0};
    char *partial = arena_printf(&arena, "%s/", path);
    bool ok = true;
    for (char *slash = partial; ok && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        ok = path_is_folder(partial) || mkdir(partial, 0777) == 0 ||
             error_system(error, "cannot create the folder '%s'", path_shown(partial));
    }
    arena_free(&arena);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

bool path_remove(const char *path, Error *error)
{
    enum { OPEN_FOLDERS = 16 };
    return !path_exists(path) ||
           nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 ||
           error_system(error, "cannot remove '%s'", path_shown(path));
}
