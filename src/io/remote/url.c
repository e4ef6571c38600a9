#include "io/remote/url.h"

#include "io/file.h"
#include "io/remote/properties.h"

#include <glib.h>
#include <pthread.h>

static pthread_mutex_t secrets_lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *secrets; /* of interned strings */

bool url_has_scheme(const char *path)
{
    Str text = str_of(path);
    return (path_root_size(path) && !str_starts_with(text, "file:")) ||
           str_starts_with(text, "hdfs:/");
}

bool url_is_web(const char *url)
{
    return g_ascii_strncasecmp(url, "http://", strlen("http://")) == 0 ||
           g_ascii_strncasecmp(url, "https://", strlen("https://")) == 0;
}

const char *url_secret(const char *name)
{
    pthread_mutex_lock(&secrets_lock);
    const char *secret = secrets ? g_hash_table_lookup(secrets, name) : NULL;
    pthread_mutex_unlock(&secrets_lock);
    return secret;
}

/* Returns whether the name now stands for the secret. */
static bool remember(const char *name, const char *secret, bool replace)
{
    secret = g_intern_string(secret);
    pthread_mutex_lock(&secrets_lock);
    secrets = secrets ? secrets : g_hash_table_new(g_str_hash, g_str_equal);
    const char *known = replace ? NULL : g_hash_table_lookup(secrets, name);
    if (!known)
        g_hash_table_insert(secrets, (void *)g_intern_string(name), (void *)secret);
    pthread_mutex_unlock(&secrets_lock);
    return !known || known == secret;
}

/* An address that loses something is numbered, since that may be all that tells it from another:
 * https://(1)host/export. */
static const char *resolve_web(Arena *arena, const char *url, const char *scheme, const char *rest)
{
    const char *at = memrchr(rest, '@', strcspn(rest, "/?#")), *start = at ? at + 1 : rest;
    Str shown = {start, strcspn(start, "?#")};
    if (shown.size == strlen(rest))
        return arena_printf(arena, "%s://%s", scheme, rest);
    for (unsigned number = 1;; number++) {
        const char *name = arena_printf(arena, "%s://(%u)%.*s", scheme, number, STR_ARGS(shown));
        if (remember(name, url, false))
            return name;
    }
}

const char *url_resolve(Arena *arena, const char *url)
{
    const char *colon = strchr(url, ':'), *rest = colon + (colon[2] == '/' ? 3 : 1);
    char *scheme = str_to_c(arena, str_between(url, colon));
    for (char *c = scheme; *c; c++)
        *c = g_ascii_tolower(*c);
    if (url_is_web(url))
        return resolve_web(arena, url, scheme, rest);
    if (strcmp(scheme, "s3a") == 0 || strcmp(scheme, "s3n") == 0)
        scheme[2] = 0;
    /* A secret key may hold slashes, and a bucket's name holds no colon. */
    size_t size = strcspn(rest, "/");
    bool has_key = strcmp(scheme, "s3") == 0 && memchr(rest, ':', size);
    const char *at = has_key ? strchr(rest, '@') : memrchr(rest, '@', size);
    const char *resolved = arena_printf(arena, "%s://%s", scheme, at ? at + 1 : rest);
    if (at)
        remember(str_to_c(arena, (Str){resolved, path_root_size(resolved)}),
                 str_to_c(arena, str_between(rest, at)), true);
    if (size || strcmp(scheme, "hdfs") != 0)
        return resolved;
    const char *usual = remote_property("fs.defaultFS");
    usual = usual ? usual : remote_property("fs.default.name");
    return usual && strstr(usual, "hdfs://")
               ? arena_printf(arena, "%.*s%s", (int)path_root_size(usual), usual, rest)
               : resolved;
}

static const char *take_over(Arena *arena, char *text)
{
    const char *copy = str_to_c(arena, str_of(text));
    g_free(text);
    return copy;
}

const char *url_escape(Arena *arena, const char *text, const char *kept)
{
    return take_over(arena, g_uri_escape_string(text, kept, false));
}

const char *url_unescape(Arena *arena, Str text)
{
    char *plain = g_uri_unescape_segment(text.data, str_end(text), NULL);
    return plain ? take_over(arena, plain) : str_to_c(arena, text);
}
