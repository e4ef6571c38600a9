/* How one bucket, cluster or web server is reached.
 *
 * A site never changes and is never freed, so requests in the background can use it while the
 * script goes on. When a property that went into it gets another value, a new one is made. */
#pragma once

#include "base/error.h"

typedef struct Site Site;

typedef struct {
    const char *key, *value;
} SiteProperty;

struct Site {
    Arena arena;
    const char *root, *authority;
    const char *user_info; /* what stood before the `@` of a URL; may be NULL */
    size_t request_bytes, retries, retry_millis, timeout_seconds;
    const char *certificates; /* a file of the authorities to trust; NULL for the system's */
    Strings secrets;          /* are taken out of what the server says */
    void *details;            /* the protocol's own */
    atomic_bool has_answered;
    LIST(SiteProperty) properties;
    Site *next;
};

/* Fills in `details`. */
typedef bool SiteSetup(Site *site, Error *error);

/* `setup` may be NULL. Not for threads that outlive a statement. NULL on failure. */
MUST_USE Site *site_of(const char *path, SiteSetup *setup, Error *error);

/* These are for a SiteSetup. The key is formatted; the result is as of remote_property(). */
PRINTF(2) const char *site_property(Site *site, const char *key, ...);
/* Leaves `*number` alone if the property is not set. */
MUST_USE bool site_number(Site *site, const char *key, size_t least, size_t most, size_t *number,
                          Error *error);
