/* A library to preload, which spoils the Nth call of a kind. FAULT is "KIND N":
 *
 *   memory   the allocation fails
 *   system   the call fails, as on a full or broken disk
 *   kill     the process is killed before such a call
 *   short    from then on, reads and writes are interrupted or move few bytes
 *
 * "KIND N+" spoils every later call too. The name of the first is written to standard error, so a
 * run without that line made fewer calls. Child processes are left alone. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static char kind[8];
static long first;
static bool lasts;
static atomic_long count;

__attribute__((constructor)) static void start(void)
{
    const char *fault = getenv("FAULT");
    size_t size = strcspn(fault, " ");
    char *end;
    first = strtol(fault + size, &end, 10);
    lasts = *end == '+';
    memcpy(kind, fault, size % sizeof kind);
    unsetenv("LD_PRELOAD");
}

/* Returns the number of the call if it is to be spoiled, or else 0. */
static long is_due(const char *of_kind, const char *name)
{
    long number = strcmp(kind, of_kind) == 0 ? ++count : 0;
    if (number && number == first) {
        char line[64];
        syscall(SYS_write, STDERR_FILENO, line, snprintf(line, sizeof line, "fault: %s\n", name));
    }
    return number == first || (lasts && number > first) ? number : 0;
}

static bool fails(const char *name, int cause)
{
    if (cause != ENOMEM && is_due("kill", name))
        raise(SIGKILL);
    if (!is_due(cause == ENOMEM ? "memory" : "system", name))
        return false;
    errno = cause;
    return true;
}

static bool transfer_fails(const char *name, int file, int cause, size_t *size)
{
    if (file == STDERR_FILENO)
        return false;
    long number = is_due("short", name);
    if (number && *size)
        *size = 1 + (size_t)number % *size;
    if (number % 3 != 1)
        return fails(name, cause);
    errno = EINTR;
    return true;
}

#define REAL(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(name) *_Atomic real;                                                     \
        if (!real)                                                                                 \
            real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                    \
        real;                                                                                      \
    })
#define UNLESS(cause, failure, name, ...)                                                          \
    (fails(#name, cause) ? (failure) : REAL(name)(__VA_ARGS__))

void *malloc(size_t size) { return UNLESS(ENOMEM, NULL, malloc, size); }
void *calloc(size_t items, size_t size) { return UNLESS(ENOMEM, NULL, calloc, items, size); }
void *realloc(void *block, size_t size) { return UNLESS(ENOMEM, NULL, realloc, block, size); }
void *memalign(size_t step, size_t size) { return UNLESS(ENOMEM, NULL, memalign, step, size); }

void *mmap(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    return UNLESS(ENOMEM, MAP_FAILED, mmap, at, size, access, flags, file, offset);
}

ssize_t read(int file, void *to, size_t size)
{
    return transfer_fails("read", file, EIO, &size) ? -1 : REAL(read)(file, to, size);
}

ssize_t pread(int file, void *to, size_t size, off_t at)
{
    return transfer_fails("pread", file, EIO, &size) ? -1 : REAL(pread)(file, to, size, at);
}

ssize_t write(int file, const void *from, size_t size)
{
    return transfer_fails("write", file, ENOSPC, &size) ? -1 : REAL(write)(file, from, size);
}

ssize_t pwrite(int file, const void *from, size_t size, off_t at)
{
    return transfer_fails("pwrite", file, ENOSPC, &size) ? -1 : REAL(pwrite)(file, from, size, at);
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return UNLESS(EMFILE, -1, open, path, flags, mode);
}

/* As on NFS, where this is how a write's failure comes to light. What was written is lost. */
int close(int file)
{
    bool failed = fails("close", EIO);
    if (failed)
        (void)!ftruncate(file, 0);
    return REAL(close)(file) || (failed && (errno = EIO)) ? -1 : 0;
}

int fsync(int file) { return UNLESS(EIO, -1, fsync, file); }
int flock(int file, int how) { return UNLESS(ENOLCK, -1, flock, file, how); }
int stat(const char *path, struct stat *to) { return UNLESS(EIO, -1, stat, path, to); }
int lstat(const char *path, struct stat *to) { return UNLESS(EIO, -1, lstat, path, to); }
int mkdir(const char *path, mode_t mode) { return UNLESS(ENOSPC, -1, mkdir, path, mode); }
int remove(const char *path) { return UNLESS(EIO, -1, remove, path); }
int symlink(const char *from, const char *to) { return UNLESS(ENOSPC, -1, symlink, from, to); }
int rename(const char *from, const char *to) { return UNLESS(EIO, -1, rename, from, to); }
int pipe2(int ends[2], int flags) { return UNLESS(EMFILE, -1, pipe2, ends, flags); }
int eventfd(unsigned value, int flags) { return UNLESS(EMFILE, -1, eventfd, value, flags); }
DIR *opendir(const char *path) { return UNLESS(EMFILE, NULL, opendir, path); }

int posix_fallocate(int file, off_t at, off_t size)
{
    return UNLESS(ENOSPC, ENOSPC, posix_fallocate, file, at, size);
}

int renameat2(int here, const char *from, int there, const char *to, unsigned flags)
{
    return UNLESS(EIO, -1, renameat2, here, from, there, to, flags);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *state)
{
    return UNLESS(EAGAIN, EAGAIN, pthread_create, thread, how, run, state);
}

int posix_spawnp(pid_t *id, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *how, char *const *arguments, char *const *environment)
{
    return UNLESS(EAGAIN, EAGAIN, posix_spawnp, id, file, actions, how, arguments, environment);
}
