/* Descriptors. */
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int file_open(const char *path, Error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        error_system(error, "cannot read '%s'", path_shown(path));
    return file;
}

int file_open_end(const char *path, Error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        error_system(error, "cannot write '%s'", path_shown(path));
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

bool file_write_whole(const char *path, unsigned mode, Str bytes, Error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    if (file < 0)
        return error_system(error, "cannot create '%s'", path);
    bool ok = file_write(file, path, bytes, error);
    close(file);
    return ok;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int file_create_temporary(Error *error)
{
    const char *folder = temporary_folder();
    int file = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0 && errno == EOPNOTSUPP) { /* as on NFS: it has a name for a moment */
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/trotter-XXXXXX", folder);
        if ((file = mkostemp(path, O_CLOEXEC)) >= 0)
            unlink(path);
    }
    if (file < 0) {
        error_system(error, "cannot create a temporary file in '%s'", folder);
        error_hint(error, "Set TMPDIR to a folder with free space.");
    }
    return file;
}
