/* The files that a LOAD names. */
#pragma once

#include "io/file.h"

/* What the path `-` stands for. */
#define STANDARD_INPUT "/dev/stdin"
#define STANDARD_OUTPUT "/dev/stdout"

typedef LIST(InputFile) InputFiles;

/* Splits a location at the commas outside braces, and resolves each part against `directory`. */
Strings listing_patterns(Arena *arena, const char *directory, const char *location);

/* Adds what matches a pattern with `* ? [a-c] [^a] {x,y}`, in order of name. */
MUST_USE bool listing_glob(Arena *arena, const char *pattern, FileStatuses *matches, Error *error);

/* Expands globs and descends into folders, skipping names that start with `.` or `_`. Fails if a
 * pattern matches nothing. */
MUST_USE bool listing_expand(Arena *arena, const Strings *patterns, InputFiles *files,
                             Error *error);
