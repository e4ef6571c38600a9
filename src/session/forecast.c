#include "session/forecast.h"

#include "io/file.h"
#include "io/listing.h"

#include <limits.h>
#include <stdlib.h>

static const char glob_characters[] = "*?[{";

/* Follows the links in as much of the path as exists, so that two ways to one file compare equal.
 * The last part is not followed, since removing a link leaves its target. */
static const char *canonical(Arena *arena, const char *path)
{
    char *folder = str_to_c(arena, str_of(path)), real[PATH_MAX];
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = 0;
        if (realpath(folder, real))
            return path_resolve(arena, real, path + (slash - folder) + 1);
    }
    return path;
}

/* Either may be a glob, which is only compared up to its first special character. */
static bool may_overlap(const char *a, const char *b)
{
    size_t plain = MIN(strcspn(a, glob_characters), strcspn(b, glob_characters));
    if (strncmp(a, b, plain) != 0)
        return false;
    return path_within(a, b) || path_within(b, a) ||
           (a[plain] && strchr(glob_characters, a[plain])) ||
           (b[plain] && strchr(glob_characters, b[plain]));
}

void forecast_change(Forecast *forecast, const char *path, Presence presence)
{
    LIST_ADD(forecast->arena, forecast->changes,
             (FileChange){canonical(forecast->arena, path), presence});
}

void forecast_forget(Forecast *forecast) { forecast_change(forecast, "/", PATH_UNCERTAIN); }

static bool matches_any(Arena *arena, const char *pattern)
{
    Paths matches = {0};
    listing_glob(arena, pattern, &matches);
    return matches.count;
}

Presence forecast_presence(const Forecast *forecast, const char *path, bool is_pattern)
{
    const char *real = forecast->changes.count ? canonical(forecast->arena, path) : path;
    Presence if_present = PATH_PRESENT;
    for (size_t i = forecast->changes.count; i--;) {
        FileChange change = forecast->changes.items[i];
        if (!may_overlap(real, change.path))
            continue;
        if (change.presence == PATH_ABSENT) {
            if (path_within(real, change.path))
                return PATH_ABSENT;
            if (strpbrk(change.path, glob_characters))
                if_present = PATH_UNCERTAIN;
        } else if (change.presence != PATH_UNCERTAIN && path_within(change.path, real)) {
            return if_present;
        } else if (change.presence != PATH_FOLDER || !path_within(real, change.path)) {
            return PATH_UNCERTAIN;
        }
    }
    return (is_pattern ? matches_any(forecast->arena, path) : path_exists(path)) ? if_present
                                                                                 : PATH_ABSENT;
}

bool forecast_may_write(const Forecast *forecast, const char *pattern, bool text_counts)
{
    const char *real = forecast->changes.count ? canonical(forecast->arena, pattern) : pattern;
    for (size_t i = 0; i < forecast->changes.count; i++) {
        FileChange change = forecast->changes.items[i];
        if (change.presence == PATH_ABSENT || change.presence == PATH_FOLDER ||
            (change.presence == PATH_TEXT && !text_counts))
            continue;
        if (strcmp(change.path, "/") == 0 ? !matches_any(forecast->arena, pattern)
                                          : may_overlap(real, change.path))
            return true;
    }
    return false;
}
