#include "session/file_actions.h"

#include "io/compression.h"
#include "io/draft.h"
#include "io/reader.h"

#include <glib.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* What a folder holds, in order of name; a file stands for itself. */
static bool get_entries(const FileJob *job, const FileStatus *entry, FileStatuses *entries)
{
    if (entry->kind != ENTRY_FOLDER) {
        LIST_ADD(job->arena, *entries, *entry);
        return true;
    }
    FileStatuses all = {0};
    if (!path_list(job->arena, entry->file.path, "", LIST_ENTRIES, &all, job->error))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        /* Hadoop hides the checksum files that it writes beside others. */
        const char *name = path_base_name(all.items[i].file.path);
        if (*name != '.' || !str_ends_with(str_of(name), ".crc"))
            LIST_ADD(job->arena, *entries, all.items[i]);
    }
    for (size_t i = 1; i < entries->count; i++)
        entries->items[i - 1].file.next = &entries->items[i].file;
    return true;
}

/* Folders behind links are not entered, so that a walk ends. */
static bool is_real_folder(const FileStatus *entry)
{
    return entry->kind == ENTRY_FOLDER && !entry->is_link;
}

/* ---- Contents ---- */

typedef struct {
    int file;
    Draft *draft; /* that it belongs to; may be NULL */
    const char *name;
} Output;

static bool write_out(const FileJob *job, const Output *to, Str bytes)
{
    return !to ? job->print(job->context, bytes)
               : file_write(to->file, path_shown(job->target), bytes, job->error) &&
                     (!to->draft || draft_send(to->draft, to->name, job->error));
}

/* Copies a file to `to`, or if that is NULL, prints it. */
static bool pour(const FileJob *job, const InputFile *file, const Output *to)
{
    enum { STEP = 256 << 10 };
    Stream *stream = stream_of_file(file, READ_THROUGH, job->error);
    if (!stream)
        return false;
    const Codec *codec = job_has_flag(job, 'z') ? codec_for_path(file->path) : NULL;
    stream = codec ? codec_decompress(codec, stream) : stream;
    Buffer buffer = {0};
    Str piece = {buffer_reserve(&buffer, STEP)};
    bool ok;
    do {
        piece.size = STEP;
        ok =
            stream->read(stream, buffer.data, &piece.size, job->error) && write_out(job, to, piece);
    } while (ok && piece.size);
    buffer_free(&buffer);
    stream_close(stream);
    return ok;
}

static bool pour_all(const FileJob *job, const FileStatus *entry, const Output *to)
{
    FileStatuses files = {0};
    bool ok = get_entries(job, entry, &files);
    for (size_t i = 0; i < files.count && ok; i++) {
        const InputFile *file = &files.items[i].file;
        if (files.items[i].kind == ENTRY_FOLDER || (to && strcmp(file->path, job->target) == 0))
            continue;
        ok = pour(job, file, to) && (!job_has_flag(job, 'n') || write_out(job, to, str_of("\n")));
    }
    return ok;
}

bool action_cat(FileJob *job, const FileStatus *entry) { return pour_all(job, entry, NULL); }

bool action_head(FileJob *job, const FileStatus *entry)
{
    char text[1024];
    size_t size = sizeof text;
    if (entry->kind == ENTRY_FOLDER)
        return error_set(job->error, "'%s' is a folder", path_shown(entry->file.path));
    FileReader *reader = reader_open(&entry->file, READ_SPOTS, job->error);
    uint64_t offset = job_has_flag(job, 't') && reader ? MAX(reader->size, size) - size : 0;
    bool ok = reader && reader_read_at(reader, text, &size, offset, job->error);
    reader_close(reader);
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

static const char *long_form(const FileJob *job, const FileStatus *entry)
{
    char mode[] = "drwxrwxrwx", time[32];
    bool is_folder = entry->kind == ENTRY_FOLDER;
    mode[0] = is_folder ? 'd' : '-';
    for (unsigned i = 1; mode[i]; i++)
        if (!(entry->mode >> (9 - i) & 1))
            mode[i] = '-';
    struct tm parts = {0};
    localtime_r(&(time_t){entry->modified_seconds}, &parts);
    strftime(time, sizeof time, "%F %R", &parts);
    const struct passwd *user = entry->owner ? NULL : getpwuid(entry->owner_id);
    const struct group *group = entry->group ? NULL : getgrgid(entry->group_id);
    return arena_printf(job->arena, "%s %3s %s %s %10ju %s %s\n", mode,
                        is_folder ? "-" : arena_printf(job->arena, "%u", entry->replicas),
                        user           ? user->pw_name
                        : entry->owner ? entry->owner
                                       : "?",
                        group          ? group->gr_name
                        : entry->group ? entry->group
                                       : "?",
                        (uintmax_t)entry->file.size, time, shown(job, entry->file.path));
}

static bool list_one(const FileJob *job, const FileStatus *entry)
{
    const char *url = path_as_url(job->arena, entry->file.path);
    const char *line =
        job_has_flag(job, 'C')   ? arena_printf(job->arena, "%s\n", shown(job, entry->file.path))
        : job_has_flag(job, 'l') ? long_form(job, entry)
        : entry->kind == ENTRY_FOLDER ? arena_printf(job->arena, "%s\t<dir>\n", url)
                                      : arena_printf(job->arena, "%s<r %u>\t%ju\n", url,
                                                     entry->replicas, (uintmax_t)entry->file.size);
    return job->print(job->context, str_of(line));
}

bool action_list(FileJob *job, const FileStatus *entry)
{
    if (job_has_flag(job, 'd') || entry->kind != ENTRY_FOLDER)
        return list_one(job, entry);
    FileStatuses entries = {0};
    bool ok = get_entries(job, entry, &entries);
    if (ok && entries.count && job_has_flag(job, 'l') && !strpbrk(job->flags, "RC"))
        ok = job->print(job->context,
                        str_of(arena_printf(job->arena, "Found %zu items\n", entries.count)));
    for (size_t i = 0; i < entries.count && ok; i++)
        ok = list_one(job, &entries.items[i]) &&
             (!job_has_flag(job, 'R') || !is_real_folder(&entries.items[i]) ||
              action_list(job, &entries.items[i]));
    return ok;
}

typedef struct {
    uintmax_t folders, files, bytes;
    uintmax_t versions; /* a sum of hashes */
} Totals;

static bool add_totals(const FileJob *job, const FileStatus *entry, Totals *totals)
{
    FileStatuses entries = {0};
    if (is_real_folder(entry) && !get_entries(job, entry, &entries))
        return false;
    *(entry->kind == ENTRY_FOLDER ? &totals->folders : &totals->files) += 1;
    totals->bytes += entry->kind == ENTRY_FOLDER ? 0 : entry->file.size;
    totals->versions += entry->file.version ? g_str_hash(entry->file.version) : 0;
    for (size_t i = 0; i < entries.count; i++)
        if (!add_totals(job, &entries.items[i], totals))
            return false;
    return true;
}

bool action_usage(FileJob *job, const FileStatus *entry)
{
    FileStatuses entries = {CLONE(job->arena, entry), job_has_flag(job, 's')};
    bool ok = entries.count || get_entries(job, entry, &entries);
    for (size_t i = 0; i < entries.count && ok; i++) {
        Totals totals = {0};
        ok = add_totals(job, &entries.items[i], &totals) &&
             job->print(job->context,
                        str_of(arena_printf(job->arena, "%ju  %ju  %s\n", totals.bytes,
                                            totals.bytes, shown(job, entries.items[i].file.path))));
    }
    return ok;
}

bool action_count(FileJob *job, const FileStatus *entry)
{
    Totals totals = {0};
    return add_totals(job, entry, &totals) &&
           job->print(job->context, str_of(arena_printf(job->arena, "%12ju %12ju %18ju %s\n",
                                                        totals.folders, totals.files, totals.bytes,
                                                        shown(job, entry->file.path))));
}

bool action_test(FileJob *job, const FileStatus *entry)
{
    bool is_folder = entry->kind == ENTRY_FOLDER;
    const char *fault = job_has_flag(job, 'd') && !is_folder          ? "not a folder"
                        : job_has_flag(job, 'f') && is_folder         ? "not a file"
                        : job_has_flag(job, 's') && !entry->file.size ? "empty"
                        : job_has_flag(job, 'z') && entry->file.size  ? "not empty"
                                                                      : NULL;
    return !fault || error_set(job->error, "'%s' is %s", path_shown(entry->file.path), fault);
}

/* ---- Copies. Each is a draft, so that a failure leaves what was there. ---- */

static bool fail_exists(const FileJob *job, const char *path)
{
    return error_set(job->error, "'%s' already exists", path_shown(path));
}

static bool finish_output(const FileJob *job, const Output *to, bool ok)
{
    return (close(to->file) == 0 ||
            error_system(job->error, "cannot write '%s'", path_shown(job->target))) &&
           ok;
}

/* A new file shows what the umask allows, and what may be read may then be run. */
static bool restrict_mode(const FileJob *job, int file, unsigned mode)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return error_system(job->error, "cannot write '%s'", path_shown(job->target));
    fchmod(file,
           mode & 0777 & (status.st_mode | (status.st_mode & 0444) >> 2)); /* if it has modes */
    return true;
}

static bool copy_into(const FileJob *job, const FileStatus *from, Draft *draft, const char *name)
{
    if (from->kind != ENTRY_FOLDER) {
        Output to = {draft_open_file(draft, name, job->error), draft, name};
        if (to.file < 0)
            return false;
        bool is_copied;
        bool ok = restrict_mode(job, to.file, from->mode) &&
                  draft_copy(draft, name, &from->file, &is_copied, job->error) &&
                  (is_copied || pour(job, &from->file, &to));
        return finish_output(job, &to, ok);
    }
    FileStatuses entries = {0};
    bool ok = get_entries(job, from, &entries) && draft_add_folder(draft, name, job->error);
    for (size_t i = 0; i < entries.count && ok; i++) {
        const char *path = entries.items[i].file.path, *base = path_base_name(path);
        if (!*base || strcmp(base, ".") == 0 || strcmp(base, "..") == 0)
            return error_set(job->error, "'%s' has a name that no copy can have", path);
        ok = copy_into(job, &entries.items[i], draft, path_join(job->arena, name, base));
    }
    return ok;
}

static bool copy_tree(const FileJob *job, const FileStatus *from, const char *to)
{
    bool is_folder = from->kind == ENTRY_FOLDER;
    Draft *draft = (is_folder ? draft_start : draft_start_file)(to, job->error);
    bool ok = draft && copy_into(job, from, draft, is_folder ? "." : DRAFT_FILE) &&
              draft_publish(draft, !is_folder, job->error);
    draft_free(draft);
    return ok;
}

/* A folder as the target receives the source, under its own name. NULL on failure. */
static const char *find_destination(const FileJob *job, const char *path)
{
    Arena *arena = job->arena;
    FileStatus there;
    if (!path_status(arena, job->target, &there, job->error))
        return NULL;
    bool into = there.kind == ENTRY_FOLDER;
    const char *to = into ? path_join(arena, job->target, path_base_name(path)) : job->target;
    if (into && !path_status(arena, to, &there, job->error))
        return NULL;
    if (!into && job->entries.count > 1)
        error_set(job->error, "'%s' is not a folder, so it cannot take several files",
                  path_shown(to));
    else if (path_within(path_canonical(arena, to), path_canonical(arena, path)))
        error_set(job->error, "'%s' cannot be put onto or into itself", path_shown(path));
    else if (there.kind == ENTRY_FOLDER || (there.kind != ENTRY_MISSING && !job_has_flag(job, 'f')))
        fail_exists(job, to);
    else
        return to;
    return NULL;
}

bool action_copy(FileJob *job, const FileStatus *entry)
{
    const char *to = find_destination(job, entry->file.path);
    return to && copy_tree(job, entry, to);
}

/* Two names of a server may hide that the copy went into the source, so that is looked at again. */
static bool copy_and_remove(const FileJob *job, const FileStatus *entry, const char *to)
{
    const char *path = entry->file.path;
    Totals before = {0}, after = {0};
    FileStatus now;
    if (!add_totals(job, entry, &before) || !copy_tree(job, entry, to) ||
        !path_find(job->arena, path, &now, job->error) || !add_totals(job, &now, &after))
        return false;
    return memcmp(&before, &after, sizeof before) == 0
               ? path_remove(path, job->error)
               : error_set(job->error, "'%s' changed while it was copied, so it has been kept",
                           path_shown(path));
}

bool action_move(FileJob *job, const FileStatus *entry)
{
    const char *to = find_destination(job, entry->file.path);
    bool renamed;
    return to && path_rename(entry->file.path, to, &renamed, job->error) &&
           (renamed || copy_and_remove(job, entry, to));
}

static bool merge_into(const FileJob *job, const Output *to, const FileStatus *first)
{
    if (to->file < 0)
        return false;
    bool ok = first->kind == ENTRY_MISSING || pour(job, &first->file, to);
    for (size_t i = 0; i < job->entries.count && ok; i++)
        ok = pour_all(job, &job->entries.items[i], to);
    return finish_output(job, to, ok);
}

/* All the paths are merged when the first is given. Only a local file can grow in place. */
bool action_merge(FileJob *job, const FileStatus *entry)
{
    FileStatus old = {0};
    if (entry != job->entries.items)
        return true;
    if (job_has_flag(job, 'a') && !path_status(job->arena, job->target, &old, job->error))
        return false;
    if (old.kind != ENTRY_MISSING && path_is_local(job->target))
        return merge_into(job, &(Output){file_open_end(job->target, job->error)}, &(FileStatus){0});
    Draft *draft = draft_start_file(job->target, job->error);
    bool ok = draft &&
              merge_into(
                  job, &(Output){draft_open_file(draft, DRAFT_FILE, job->error), draft, DRAFT_FILE},
                  &old) &&
              draft_publish(draft, true, job->error);
    draft_free(draft);
    return ok;
}

/* ---- Other changes ---- */

bool action_make_folder(FileJob *job, const FileStatus *entry)
{
    return entry->kind == ENTRY_MISSING ? path_make_folders(entry->file.path, job->error)
                                        : (job_has_flag(job, 'p') && entry->kind == ENTRY_FOLDER) ||
                                              fail_exists(job, entry->file.path);
}

bool action_touch(FileJob *job, const FileStatus *entry)
{
    const char *path = entry->file.path;
    if (entry->kind != ENTRY_MISSING)
        return action_test(job, entry) && path_touch(path, job->error);
    FileStatus parent;
    if (!path_find(job->arena, path_resolve(job->arena, path, ".."), &parent, job->error))
        return error_prefix(job->error, "cannot create '%s'", path_shown(path));
    return draft_write_file(path, STR_EMPTY, false, job->error);
}

bool action_remove(FileJob *job, const FileStatus *entry)
{
    const char *path = entry->file.path;
    FileStatuses entries = {0};
    if (strlen(path) <= MAX(path_root_size(path), 1))
        return error_set(job->error, "the root folder is never removed");
    if (job_has_flag(job, 'd')) {
        if (!action_test(job, entry) ||
            !path_list(job->arena, path, "", LIST_ENTRIES, &entries, job->error))
            return false;
        if (entries.count)
            return error_set(job->error, "'%s' is not empty", path_shown(path));
    } else if (is_real_folder(entry) && !strpbrk(job->flags, "rR")) {
        error_set(job->error, "'%s' is a folder", path_shown(path));
        return error_hint(job->error, "Remove it with fs -rm -r.");
    }
    return path_remove(path, job->error);
}

/* `text` is a valid mode: octal, or clauses such as `go-w`. */
static unsigned apply_mode(const char *text, unsigned mode, bool is_folder)
{
    static const char people[] = "ugoa", rights[] = "rwxXt";
    static const unsigned people_bits[] = {0700, 070, 01007, 01777};
    if (is_digit(*text))
        return (unsigned)strtoul(text, NULL, 8);
    for (const char *c = text; *c; c += *c == ',') {
        unsigned rights_bits[] = {0444, 0222, 0111, is_folder || mode & 0111 ? 0111 : 0, 01000};
        unsigned who = 0, bits = 0;
        for (; is_letter(*c); c++)
            who |= people_bits[strchr(people, *c) - people];
        who = who ? who : 01777;
        char sign = *c++;
        for (; is_letter(*c); c++)
            bits |= who & rights_bits[strchr(rights, *c) - rights];
        mode = sign == '-' ? mode & ~bits : (sign == '=' ? mode & ~who : mode) | bits;
    }
    return mode;
}

static bool change_modes(const FileJob *job, const FileStatus *entry)
{
    FileStatuses entries = {0};
    bool ok =
        path_set_mode(entry->file.path,
                      apply_mode(job->argument, entry->mode, entry->kind == ENTRY_FOLDER),
                      job->error) &&
        (!job_has_flag(job, 'R') || !is_real_folder(entry) || get_entries(job, entry, &entries));
    for (size_t i = 0; i < entries.count && ok; i++)
        ok = entries.items[i].is_link || change_modes(job, &entries.items[i]);
    return ok;
}

bool action_change_mode(FileJob *job, const FileStatus *entry)
{
    return g_regex_match_simple("^(?:[0-7]{1,4}|([ugoa]*[-+=][rwxXt]*)(?:,(?1))*)\\z",
                                job->argument, G_REGEX_RAW, 0)
               ? change_modes(job, entry)
               : error_set(job->error, "'%s' is not a mode, such as 755 or go-w", job->argument);
}
