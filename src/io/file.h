/* Files and paths. A path is local, or the URL of a remote store; a descriptor is local. */
#pragma once

#include "base/error.h"

/* Returns a descriptor for reading a local file, or -1. See reader.h for any other. */
MUST_USE int file_open(const char *path, Error *error);
/* The same for appending, to a file that is made if need be. */
MUST_USE int file_open_end(const char *path, Error *error);
/* Reads `*size` bytes, or fewer at the end of the file, and sets `*size` to what was read. */
MUST_USE bool file_read_at(int file, const char *name, void *to, size_t *size, uint64_t offset,
                           Error *error);
MUST_USE bool file_read_whole(Arena *arena, const char *path, Str *contents, Error *error);
/* For what people write, such as scripts: as UTF-8, with LF at the ends of lines. NULL stands for
 * standard input. */
MUST_USE bool file_read_text(Arena *arena, const char *path, Str *text, Error *error);
/* From the descriptor's position to its end. */
MUST_USE bool file_read_rest(Arena *arena, int file, const char *name, Str *contents, Error *error);
/* Writes all of `bytes` or fails, with errno set. */
MUST_USE bool file_write(int file, const char *name, Str bytes, Error *error);
MUST_USE bool file_write_at(int file, const char *name, Str bytes, uint64_t offset, Error *error);
/* Creates a local file with that mode, or empties the one that is there, and writes `bytes`. */
MUST_USE bool file_write_whole(const char *path, unsigned mode, Str bytes, Error *error);
/* The line ends (LF, CRLF or CR) in the first `size` bytes; as many as could be read. */
uint64_t file_count_lines(const char *path, uint64_t size);

/* A file without a name in $TMPDIR, which vanishes however the process ends. Returns -1 on failure.
 */
MUST_USE int file_create_temporary(Error *error);
const char *temporary_folder(void);

/* ---- Names ---- */

/* An absolute path without `.`, `..`, doubled or trailing slashes, or a `file:` scheme; or a URL
 * without its credentials, which are remembered. */
const char *path_resolve(Arena *arena, const char *directory, const char *path);
/* Resolves a URL, and leaves a local path as the user wrote it. */
const char *path_given(Arena *arena, const char *path);
/* The size of `scheme://authority` at the start of a resolved path; 0 if it is local. */
size_t path_root_size(const char *path);
static inline bool path_is_local(const char *path) { return !path_root_size(path); }
/* Whether `path` is `folder` or lies below it. Both must be resolved. */
bool path_within(const char *path, const char *folder);
const char *path_base_name(const char *path);
/* `name` is taken as it is, since in an object store even `..` is a name. */
const char *path_join(Arena *arena, const char *folder, const char *name);
/* The path as a user in the working directory would write it. */
const char *path_shown(const char *path);
/* With `file:` before a local one. */
const char *path_as_url(Arena *arena, const char *path);
/* Only for comparing: two ways to one file give the same text. A link in the last part is not
 * followed, since removing a link leaves its target. */
const char *path_canonical(Arena *arena, const char *path);

/* ---- What is there ---- */

typedef struct InputFile {
    const char *path;
    uint64_t size;
    bool regular;                 /* not a pipe or a device, so it can be read at any offset */
    const char *version;          /* of a remote file: a read fails once it is another */
    const struct InputFile *next; /* likely to be read after this one; may be NULL */
    size_t threads;               /* that may decompress it, if more than one */
    uint64_t start, end; /* unless both are 0, only the lines that start in this range are read */
} InputFile;

typedef struct {
    InputFile file;
    enum { ENTRY_MISSING, ENTRY_FILE, ENTRY_FOLDER, ENTRY_BROKEN_LINK } kind;
    bool is_link;      /* and the rest is about its target */
    bool is_forbidden; /* after a failure: the user may not know whether it exists */
    unsigned mode, replicas;
    int64_t modified_seconds;
    const char *owner, *group; /* NULL where the numbers say it */
    unsigned owner_id, group_id;
} FileStatus;

typedef LIST(FileStatus) FileStatuses;

typedef enum {
    LIST_ENTRIES,
    LIST_DEEP, /* a store may give all the files below a folder in place of that folder */
} ListDepth;

/* A missing path is no failure. */
MUST_USE bool path_status(Arena *arena, const char *path, FileStatus *status, Error *error);
/* The same, but it is. */
MUST_USE bool path_find(Arena *arena, const char *path, FileStatus *status, Error *error);
/* Adds the entries whose names start with `prefix`, in order of name. What is no folder has none.
 */
MUST_USE bool path_list(Arena *arena, const char *folder, const char *prefix, ListDepth depth,
                        FileStatuses *entries, Error *error);
/* False on the web, where a path names a file or nothing. */
bool path_has_folders(const char *path);
/* These two also say no when they cannot tell. */
bool path_exists(const char *path);
bool path_is_folder(const char *path);

/* ---- Changes ---- */

MUST_USE bool path_make_folders(const char *path, Error *error);
/* Removes a file, or a folder with all in it, without following links. A missing path is fine. */
MUST_USE bool path_remove(const char *path, Error *error);
/* Replaces a file at `to`. If it succeeds without `*renamed`, only copying will do. */
MUST_USE bool path_rename(const char *from, const char *to, bool *renamed, Error *error);
/* These two do nothing in a store that keeps no mode, or lets no time be set. */
MUST_USE bool path_set_mode(const char *path, unsigned mode, Error *error);
MUST_USE bool path_touch(const char *path, Error *error);
