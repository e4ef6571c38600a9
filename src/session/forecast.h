/* What the statements so far will have done to files, when none of them has run yet. */
#pragma once

#include "base/error.h"

typedef enum {
    PATH_ABSENT,
    PATH_PRESENT,
    PATH_UNCERTAIN,
    PATH_UNREACHABLE, /* as an answer only: the error says why */
    PATH_FOLDER,      /* as a change only: present, and nothing is put into it */
    PATH_TEXT,        /* as a change only: present, and holds text without a schema */
} Presence;

typedef struct {
    const char *path;
    Presence presence;
} FileChange;

/* Start with `arena` and `error` set. Paths are resolved, and may be globs. */
typedef struct {
    Arena *arena;
    LIST(FileChange) changes;
    Error *error;
} Forecast;

/* All below a path that becomes present is uncertain. */
void forecast_change(Forecast *forecast, const char *path, Presence presence);
/* For a program, which may do anything. */
void forecast_forget(Forecast *forecast);
/* With `is_pattern`, whether a glob will match. */
Presence forecast_presence(const Forecast *forecast, const char *path, bool is_pattern);
/* Whether what the pattern matches may get other contents. A program is expected to create files,
 * and not to rewrite them. PATH_TEXT counts only with `text_counts`. Offline, any remote file
 * may. */
bool forecast_may_write(const Forecast *forecast, const char *pattern, bool text_counts);
