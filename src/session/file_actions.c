#include "session/file_actions.h"

#include "io/compression.h"
#include "io/file.h"
#include "session/shell.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool fail(const FileJob *job, const char *verb, const char *path)
{
    return error_system(job->error, "cannot %s '%s'", verb, path_shown(path));
}

static bool get_status(const FileJob *job, const char *path, struct stat *status)
{
    return stat(path, status) == 0 || lstat(path, status) == 0 || fail(job, "read", path);
}

/* Hadoop hides the checksum files that it writes beside others. */
static int is_listed(const struct dirent *entry)
{
    Str name = str_of(entry->d_name);
    return !str_is(name, ".") && !str_is(name, "..") &&
           !(*name.data == '.' && str_ends_with(name, ".crc"));
}

/* What a folder holds, in order of name; a file stands for itself. */
static bool get_entries(const FileJob *job, const char *path, Paths *paths)
{
    if (!path_is_folder(path)) {
        LIST_ADD(job->arena, *paths, path);
        return true;
    }
    struct dirent **entries;
    int count = scandir(path, &entries, is_listed, alphasort);
    if (count < 0)
        return fail(job, "list", path);
    for (int i = 0; i < count; i++) {
        LIST_ADD(
            job->arena, *paths,
            path_resolve(job->arena, path, arena_printf(job->arena, "./%s", entries[i]->d_name)));
        free(entries[i]);
    }
    free(entries);
    return true;
}

/* Folders behind links are not entered, so that a walk ends. */
static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* ---- Contents ---- */

/* Copies a file to `to`, or if that is -1, prints it. */
static bool pour(const FileJob *job, const char *path, int to)
{
    enum { STEP = 256 << 10 };
    int file = file_open(path, job->error);
    if (file < 0)
        return false;
    Stream *stream = stream_of_descriptor(file, path_shown(path));
    const Codec *codec = job_has_flag(job, 'z') ? codec_for_path(path) : NULL;
    stream = codec ? codec_decompress(codec, stream) : stream;
    Buffer buffer = {0};
    Str piece = {buffer_reserve(&buffer, STEP)};
    bool ok;
    do {
        piece.size = STEP;
        ok = stream->read(stream, buffer.data, &piece.size, job->error) &&
             (to < 0 ? job->print(job->context, piece)
                     : file_write(to, path_shown(job->target), piece, job->error));
    } while (ok && piece.size);
    buffer_free(&buffer);
    stream_close(stream);
    return ok;
}

static bool pour_all(const FileJob *job, const char *path, int to)
{
    Paths files = {0};
    bool ok = get_entries(job, path, &files);
    for (size_t i = 0; i < files.count && ok; i++) {
        const char *file = files.items[i];
        if (path_is_folder(file) || (to >= 0 && strcmp(file, job->target) == 0))
            continue;
        ok = pour(job, file, to) &&
             (!job_has_flag(job, 'n') ||
              file_write(to, path_shown(job->target), str_of("\n"), job->error));
    }
    return ok;
}

bool action_cat(FileJob *job, const char *path) { return pour_all(job, path, -1); }

bool action_head(FileJob *job, const char *path)
{
    char text[1024];
    size_t size = sizeof text;
    struct stat status;
    int file = get_status(job, path, &status) ? file_open(path, job->error) : -1;
    if (file < 0)
        return false;
    uint64_t offset = job_has_flag(job, 't') ? MAX((size_t)status.st_size, size) - size : 0;
    bool ok = file_read_at(file, path, text, &size, offset, job->error);
    close(file);
    return ok && job->print(job->context, (Str){text, size});
}

/* ---- Listings ---- */

static const char *shown(const FileJob *job, const char *path)
{
    size_t size = strlen(job->directory);
    return !path_within(path, job->directory) || size == 1 ? path
           : path[size]                                    ? path + size + 1
                                                           : ".";
}

static const char *long_form(const FileJob *job, const char *path, const struct stat *status)
{
    char mode[] = "drwxrwxrwx", time[32];
    bool is_folder = S_ISDIR(status->st_mode);
    mode[0] = is_folder ? 'd' : '-';
    for (unsigned i = 1; mode[i]; i++)
        if (!(status->st_mode >> (9 - i) & 1))
            mode[i] = '-';
    strftime(time, sizeof time, "%F %R", localtime_r(&status->st_mtime, &(struct tm){0}));
    const struct passwd *user = getpwuid(status->st_uid);
    const struct group *group = getgrgid(status->st_gid);
    return arena_printf(job->arena, "%s   %c %s %s %10jd %s %s\n", mode, is_folder ? '-' : '1',
                        user ? user->pw_name : "?", group ? group->gr_name : "?",
                        (intmax_t)status->st_size, time, shown(job, path));
}

static bool list_one(const FileJob *job, const char *path)
{
    struct stat status;
    if (!get_status(job, path, &status))
        return false;
    const char *line =
        job_has_flag(job, 'C')   ? arena_printf(job->arena, "%s\n", shown(job, path))
        : job_has_flag(job, 'l') ? long_form(job, path, &status)
        : S_ISDIR(status.st_mode)
            ? arena_printf(job->arena, "file:%s\t<dir>\n", path)
            : arena_printf(job->arena, "file:%s<r 1>\t%jd\n", path, (intmax_t)status.st_size);
    return job->print(job->context, str_of(line));
}

bool action_list(FileJob *job, const char *path)
{
    if (job_has_flag(job, 'd') || !path_is_folder(path))
        return list_one(job, path);
    Paths entries = {0};
    bool ok = get_entries(job, path, &entries);
    if (ok && entries.count && job_has_flag(job, 'l') && !strpbrk(job->flags, "RC"))
        ok = job->print(job->context,
                        str_of(arena_printf(job->arena, "Found %zu items\n", entries.count)));
    for (size_t i = 0; i < entries.count && ok; i++)
        ok = list_one(job, entries.items[i]) &&
             (!job_has_flag(job, 'R') || !is_real_folder(entries.items[i]) ||
              action_list(job, entries.items[i]));
    return ok;
}

typedef struct {
    uintmax_t folders, files, bytes;
} Totals;

static bool add_totals(const FileJob *job, const char *path, Totals *totals)
{
    struct stat status;
    Paths entries = {0};
    if (!get_status(job, path, &status) ||
        (is_real_folder(path) && !get_entries(job, path, &entries)))
        return false;
    *(S_ISDIR(status.st_mode) ? &totals->folders : &totals->files) += 1;
    totals->bytes += S_ISDIR(status.st_mode) ? 0 : (uintmax_t)status.st_size;
    for (size_t i = 0; i < entries.count; i++)
        if (!add_totals(job, entries.items[i], totals))
            return false;
    return true;
}

bool action_usage(FileJob *job, const char *path)
{
    Paths entries = {&path, job_has_flag(job, 's')};
    bool ok = entries.count || get_entries(job, path, &entries);
    for (size_t i = 0; i < entries.count && ok; i++) {
        Totals totals = {0};
        ok = add_totals(job, entries.items[i], &totals) &&
             job->print(job->context,
                        str_of(arena_printf(job->arena, "%ju  %ju  %s\n", totals.bytes,
                                            totals.bytes, shown(job, entries.items[i]))));
    }
    return ok;
}

bool action_count(FileJob *job, const char *path)
{
    Totals totals = {0};
    return add_totals(job, path, &totals) &&
           job->print(job->context,
                      str_of(arena_printf(job->arena, "%12ju %12ju %18ju %s\n", totals.folders,
                                          totals.files, totals.bytes, shown(job, path))));
}

bool action_test(FileJob *job, const char *path)
{
    struct stat status;
    if (!get_status(job, path, &status))
        return false;
    const char *fault = job_has_flag(job, 'd') && !S_ISDIR(status.st_mode)  ? "not a folder"
                        : job_has_flag(job, 'f') && S_ISDIR(status.st_mode) ? "not a file"
                        : job_has_flag(job, 's') && !status.st_size         ? "empty"
                        : job_has_flag(job, 'z') && status.st_size          ? "not empty"
                                                                            : NULL;
    return !fault || error_set(job->error, "'%s' is %s", path_shown(path), fault);
}

/* ---- Changes ---- */

static bool fail_exists(const FileJob *job, const char *path)
{
    return error_set(job->error, "'%s' already exists", path_shown(path));
}

static bool make_parent(const FileJob *job, const char *path)
{
    return path_make_folders(path_resolve(job->arena, path, ".."), job->error);
}

bool action_make_folder(FileJob *job, const char *path)
{
    return !job_has_flag(job, 'p') && path_exists(path) ? fail_exists(job, path)
                                                        : path_make_folders(path, job->error);
}

bool action_touch(FileJob *job, const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return fail(job, "create", path);
    bool ok = action_test(job, path) && (futimens(file, NULL) == 0 || fail(job, "change", path));
    close(file);
    return ok;
}

bool action_remove(FileJob *job, const char *path)
{
    if (strcmp(path, "/") == 0)
        return error_set(job->error, "the root folder is never removed");
    if (job_has_flag(job, 'd'))
        return rmdir(path) == 0 || fail(job, "remove", path);
    if (is_real_folder(path) && !strpbrk(job->flags, "rR")) {
        error_set(job->error, "'%s' is a folder", path_shown(path));
        return error_hint(job->error, "Remove it with fs -rm -r.");
    }
    return path_remove(path, job->error);
}

/* The file is written under another name, so that a failure leaves what was there. */
static bool write_whole(const FileJob *job, const char *to, const Paths *sources, mode_t mode)
{
    const char *draft = arena_printf(job->arena, "%.*s.trotter-copy-%d",
                                     STR_ARGS(str_between(to, path_base_name(to))), getpid());
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return fail(job, "create", to);
    bool ok = true;
    for (size_t i = 0; i < sources->count && ok; i++)
        ok = pour_all(job, sources->items[i], file);
    ok = (close(file) == 0 || fail(job, "write", to)) && ok &&
         (rename(draft, to) == 0 || fail(job, "create", to));
    if (!ok)
        unlink(draft);
    return ok;
}

static bool copy_tree(const FileJob *job, const char *from, const char *to)
{
    struct stat status;
    if (!get_status(job, from, &status))
        return false;
    if (!S_ISDIR(status.st_mode))
        return write_whole(job, to, &(Paths){&from, 1}, status.st_mode & 0777);
    Paths entries = {0};
    bool ok = get_entries(job, from, &entries) && path_make_folders(to, job->error);
    for (size_t i = 0; i < entries.count && ok; i++)
        ok = copy_tree(job, entries.items[i],
                       arena_printf(job->arena, "%s/%s", to, path_base_name(entries.items[i])));
    return ok;
}

/* A folder as the target receives the source, under its own name. NULL on failure. */
static const char *find_destination(const FileJob *job, const char *path)
{
    bool into = path_is_folder(job->target);
    const char *to =
        into ? arena_printf(job->arena, "%s/%s", job->target, path_base_name(path)) : job->target;
    if (!into && job->paths.count > 1)
        error_set(job->error, "'%s' is not a folder, so it cannot take several files",
                  path_shown(to));
    else if (path_within(to, path))
        error_set(job->error, "'%s' cannot be put onto or into itself", path_shown(path));
    else if (path_is_folder(to) || (path_exists(to) && !job_has_flag(job, 'f')))
        fail_exists(job, to);
    else if (make_parent(job, to))
        return to;
    return NULL;
}

bool action_copy(FileJob *job, const char *path)
{
    const char *to = find_destination(job, path);
    return to && copy_tree(job, path, to);
}

bool action_move(FileJob *job, const char *path)
{
    const char *to = find_destination(job, path);
    return to && (rename(path, to) == 0 ||
                  (errno == EXDEV ? copy_tree(job, path, to) && path_remove(path, job->error)
                                  : fail(job, "move", path)));
}

/* All the paths are merged when the first is given. */
bool action_merge(FileJob *job, const char *path)
{
    if (path != job->paths.items[0])
        return true;
    if (!make_parent(job, job->target))
        return false;
    if (!job_has_flag(job, 'a'))
        return write_whole(job, job->target, &job->paths, 0666);
    int file = open(job->target, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return fail(job, "write", job->target);
    bool ok = true;
    for (size_t i = 0; i < job->paths.count && ok; i++)
        ok = pour_all(job, job->paths.items[i], file);
    return (close(file) == 0 || fail(job, "write", job->target)) && ok;
}

bool action_change_mode(FileJob *job, const char *path)
{
    char *mode = g_shell_quote(job->argument), *name = g_shell_quote(path);
    const char *line = arena_printf(job->arena, "chmod %s-- %s %s",
                                    job_has_flag(job, 'R') ? "-R " : "", mode, name);
    g_free(mode);
    g_free(name);
    return shell_run(job->arena, "sh", line, NULL, job->error);
}
