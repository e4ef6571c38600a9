/* An output folder that appears whole or not at all.
 *
 * Files are written to a hidden folder beside the target, which is renamed on success. The folder
 * is locked while its run lives, so the next run can tell what a killed one left and remove it.
 * For a remote target it lies in $TMPDIR, and an outbox takes its files from there. */
#pragma once

#include "io/file.h"

typedef struct Draft Draft;

/* `target` is a resolved path. NULL on failure. */
MUST_USE Draft *draft_start(const char *target, Error *error);
/* The same for a target that is one file. Within the draft its name is DRAFT_FILE. */
MUST_USE Draft *draft_start_file(const char *target, Error *error);
#define DRAFT_FILE "contents"
/* Where its files are until it is published. */
const char *draft_folder(const Draft *draft);
/* Opens a file for appending, making it and its folders if need be. Returns -1 on failure. */
MUST_USE int draft_open_file(Draft *draft, const char *name, Error *error);
MUST_USE bool draft_add_file(Draft *draft, const char *name, Str contents, Error *error);
MUST_USE bool draft_add_folder(Draft *draft, const char *name, Error *error);
/* Optional, after appending to a large file: lets its start go on to a remote target, and may wait
 * for that. What has gone can no longer be read from the file. */
MUST_USE bool draft_send(Draft *draft, const char *name, Error *error);
/* Lets a remote store fill a file that is still empty from one of its own, whose strings must
 * outlive the draft. If it succeeds without `*copies`, the caller has to. */
MUST_USE bool draft_copy(Draft *draft, const char *name, const InputFile *from, bool *copies,
                         Error *error);
/* With `replace`, what was at the target is swapped out in one step and then removed. */
MUST_USE bool draft_publish(Draft *draft, bool replace, Error *error);
/* Removes the files unless they were published. */
void draft_free(Draft *draft);
/* Start to free in one call. */
MUST_USE bool draft_write_file(const char *target, Str contents, bool replace, Error *error);
/* For a process that is about to end: removes every draft, and makes any thread that goes on to
 * use one wait for ever. */
void draft_abandon_all(void);
