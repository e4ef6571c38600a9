/* What a place that holds files must provide: the local disk, or a remote store.
 *
 * Only src/io looks at this; everything else goes through file.h, reader.h, listing.h and draft.h.
 * Strings are resolved. Any thread may call any function. */
#pragma once

#include "io/reader.h"

typedef struct Uploader Uploader;

typedef struct {
    /* `*status` comes with its path set. A missing path is no failure. */
    bool (*status)(Arena *arena, FileStatus *status, Error *error);
    FileReader *(*open)(const InputFile *file, ReadOrder order, Error *error);

    /* The rest may be NULL. Without `list` there are no folders, and nothing can be changed. */

    /* As path_list(), in any order. */
    bool (*list)(Arena *arena, const char *folder, const char *prefix, ListDepth depth,
                 FileStatuses *entries, Error *error);
    bool (*make_folders)(const char *path, Error *error);
    bool (*remove)(const char *path, Error *error);
    /* Both paths have the same root. */
    bool (*rename)(const char *from, const char *to, bool *renamed, Error *error);
    bool (*set_mode)(const char *path, unsigned mode, Error *error);
    bool (*touch)(const char *path, Error *error);
    const char *(*canonical)(Arena *arena, const char *path);
    const Uploader *uploader; /* for a store that a draft cannot be renamed into */
} FileSystem;

extern const FileSystem local_files, s3_files, hdfs_files, web_files;

const FileSystem *file_system_of(const char *path);
/* NULL, with the error set, if nothing there can be changed. */
const FileSystem *file_system_to_change(const char *path, Error *error);
