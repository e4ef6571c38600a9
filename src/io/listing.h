/* The files that a LOAD names. */
#pragma once

#include "base/error.h"

/* What the path `-` stands for. */
#define STANDARD_INPUT "/dev/stdin"
#define STANDARD_OUTPUT "/dev/stdout"

typedef struct {
    const char *path;
    uint64_t size;
    bool regular; /* not a pipe or a device, so it can be read at any offset */
} InputFile;

typedef LIST(InputFile) InputFiles;
typedef LIST(const char *) Paths;

/* Splits a location at the commas outside braces, and resolves each part against `directory`. */
Paths listing_patterns(Arena *arena, const char *directory, const char *location);

/* Adds the paths that match a pattern with `* ? [a-c] [^a] {x,y}`, in order of name. */
void listing_glob(Arena *arena, const char *pattern, Paths *matches);

/* Expands globs and descends into folders, skipping names that start with `.` or `_`. Fails if a
 * pattern matches nothing. */
MUST_USE bool listing_expand(Arena *arena, const Paths *patterns, InputFiles *files, Error *error);
