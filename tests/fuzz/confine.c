/* The kernel refuses the calls that are never needed. The fuzzer itself must open files, so the
 * engine's calls that take a path are sent here by the linker's --wrap. */
#include "confine.h"

#include "base/library.h"
#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char home[PATH_MAX]; /* empty until confined */

bool confine(void)
{
    static const char *const refused[] = {
        "execve",   "execveat", "socket",   "connect",  "mkdir",     "mkdirat",   "rmdir",
        "unlink",   "unlinkat", "rename",   "renameat", "renameat2", "link",      "linkat",
        "truncate", "chmod",    "fchmodat", "symlink",  "symlinkat", "utimensat", "chdir"};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    bool ok = filter && getcwd(home, sizeof home) && setenv("TMPDIR", home, true) == 0;
    for (size_t i = 0; ok && i < LENGTH(refused); i++)
        ok = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES),
                              seccomp_syscall_resolve_name(refused[i]), 0) == 0;
    ok = ok && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return ok;
}

static bool is_outside(const char *path)
{
    errno = EACCES;
    return *home && (strstr(path, "..") || (*path == '/' && !path_within(path, home)));
}

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(open) __real_open;
__typeof__(stat) __real_stat, __real_lstat;
__typeof__(opendir) __real_opendir;
__typeof__(library_open) __real_library_open;

int __wrap_open(const char *path, int flags, ...)
{
    bool writes = flags & (O_ACCMODE | O_CREAT | O_TRUNC) && (flags & O_TMPFILE) != O_TMPFILE;
    return is_outside(path) || (*home && writes) ? -1 : __real_open(path, flags, 0600);
}

int __wrap_stat(const char *path, struct stat *status)
{
    return is_outside(path) ? -1 : __real_stat(path, status);
}

int __wrap_lstat(const char *path, struct stat *status)
{
    return is_outside(path) ? -1 : __real_lstat(path, status);
}

DIR *__wrap_opendir(const char *path) { return is_outside(path) ? NULL : __real_opendir(path); }

/* These would fail anyway, but only after retries or a slow fork. */
bool __wrap_library_open(Library *library, Error *error)
{
    return strstr(library->file, "curl") ? error_set(error, "there is no network")
                                         : __real_library_open(library, error);
}

int __wrap_posix_spawnp(void) { return EACCES; }

bool __wrap_shell_run(Arena *arena, const char *shell, const char *line, Str *output, Error *error)
{
    if (output)
        *output = str_copy(arena, str_of(line));
    return true;
}
// NOLINTEND(bugprone-reserved-identifier)
