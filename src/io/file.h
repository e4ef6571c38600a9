/* Local files and paths. */
#pragma once

#include "base/error.h"

/* Returns a descriptor for reading, or -1. */
MUST_USE int file_open(const char *path, Error *error);
/* Reads `*size` bytes, or fewer at the end of the file, and sets `*size` to what was read. */
MUST_USE bool file_read_at(int file, const char *name, void *to, size_t *size, uint64_t offset,
                           Error *error);
MUST_USE bool file_read_whole(Arena *arena, const char *path, Str *contents, Error *error);
/* From the descriptor's position to its end. */
MUST_USE bool file_read_rest(Arena *arena, int file, const char *name, Str *contents, Error *error);
/* Writes all of `bytes` or fails, with errno set. */
MUST_USE bool file_write(int file, const char *name, Str bytes, Error *error);
MUST_USE bool file_write_at(int file, const char *name, Str bytes, uint64_t offset, Error *error);
/* The line ends (LF, CRLF or CR) in the first `size` bytes; as many as could be read. */
uint64_t file_count_lines(const char *path, uint64_t size);

/* A file without a name in $TMPDIR, which vanishes however the process ends. Returns -1 on failure.
 */
MUST_USE int file_create_temporary(Error *error);

bool path_exists(const char *path);
/* Or a link to one. */
bool path_is_folder(const char *path);
/* An absolute path without `.`, `..`, doubled or trailing slashes, or a `file:` scheme. */
const char *path_resolve(Arena *arena, const char *directory, const char *path);
/* Whether `path` is `folder` or lies below it. Both must be resolved. */
bool path_within(const char *path, const char *folder);
const char *path_base_name(const char *path);
/* The path as a user in the working directory would write it. */
const char *path_shown(const char *path);
MUST_USE bool path_make_folders(const char *path, Error *error);
/* Removes a file, or a folder with all in it, without following links. A missing path is fine. */
MUST_USE bool path_remove(const char *path, Error *error);
