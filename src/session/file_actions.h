/* What the file commands do to one path. The output follows Pig's and Hadoop's. */
#pragma once

#include "io/listing.h"

typedef struct {
    Arena *arena;
    Error *error;
    bool (*print)(void *context, Str text);
    void *context;
    const char *directory; /* the working directory of the script */
    const char *flags;     /* a letter each */
    const char *argument;  /* the mode of -chmod */
    const char *target;    /* of a copy or move */
    FileStatuses entries;  /* all that the command acts on */
} FileJob;

static inline bool job_has_flag(const FileJob *job, char flag) { return strchr(job->flags, flag); }

typedef bool FileAction(FileJob *job, const FileStatus *entry);

FileAction action_cat;   /* z: decompresses */
FileAction action_head;  /* t: the tail instead */
FileAction action_list;  /* l: Hadoop's long form; C: names only; d: not the contents; R */
FileAction action_usage; /* s: one sum */
FileAction action_count;
FileAction action_test;        /* d, f, s, z: is a folder, a file, not empty, empty */
FileAction action_make_folder; /* p: may exist */
FileAction action_touch;       /* z: must be empty */
FileAction action_remove;      /* r, R: folders too; d: empty folders only */
FileAction action_copy;        /* f: replaces a file */
FileAction action_move;        /* f: the same */
FileAction action_merge;       /* m: always set; a: appends; n: a line end after each file */
FileAction action_change_mode; /* R */
