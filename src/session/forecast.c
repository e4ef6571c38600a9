#include "session/forecast.h"

#include "base/client.h"
#include "io/file.h"
#include "io/listing.h"

static const char glob_characters[] = "*?[{";

/* Either may be a glob, which is only compared up to its first special character. */
static bool may_overlap(const char *a, const char *b)
{
    size_t plain = MIN(strcspn(a, glob_characters), strcspn(b, glob_characters));
    if (strcmp(a, "/") == 0 || strcmp(b, "/") == 0) /* which stands for remote stores too */
        return true;
    if (strncmp(a, b, plain) != 0)
        return false;
    return path_within(a, b) || path_within(b, a) ||
           (a[plain] && strchr(glob_characters, a[plain])) ||
           (b[plain] && strchr(glob_characters, b[plain]));
}

void forecast_change(Forecast *forecast, const char *path, Presence presence)
{
    LIST_ADD(forecast->arena, forecast->changes,
             (FileChange){path_canonical(forecast->arena, path), presence});
}

void forecast_forget(Forecast *forecast) { forecast_change(forecast, "/", PATH_UNCERTAIN); }

static Presence presence_now(const Forecast *forecast, const char *path, bool is_pattern)
{
    FileStatuses matches = {0};
    FileStatus status = {0};
    if (is_pattern ? !listing_glob(forecast->arena, path, &matches, forecast->error)
                   : !path_status(forecast->arena, path, &status, forecast->error))
        return PATH_UNREACHABLE;
    return matches.count || status.kind != ENTRY_MISSING ? PATH_PRESENT : PATH_ABSENT;
}

Presence forecast_presence(const Forecast *forecast, const char *path, bool is_pattern)
{
    const char *real = forecast->changes.count ? path_canonical(forecast->arena, path) : path;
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
    Presence now = presence_now(forecast, path, is_pattern);
    return now == PATH_PRESENT ? if_present : now;
}

bool forecast_may_write(const Forecast *forecast, const char *pattern, bool text_counts)
{
    if (client->remote.is_offline && !path_is_local(pattern))
        return true;
    const char *real = forecast->changes.count ? path_canonical(forecast->arena, pattern) : pattern;
    for (size_t i = 0; i < forecast->changes.count; i++) {
        FileChange change = forecast->changes.items[i];
        if (change.presence == PATH_ABSENT || change.presence == PATH_FOLDER ||
            (change.presence == PATH_TEXT && !text_counts))
            continue;
        if (strcmp(change.path, "/") == 0 ? presence_now(forecast, pattern, true) != PATH_PRESENT
                                          : may_overlap(real, change.path))
            return true;
    }
    return false;
}
