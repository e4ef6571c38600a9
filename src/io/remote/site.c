#include "io/remote/site.h"

#include "io/file.h"
#include "io/remote/properties.h"
#include "io/remote/url.h"

#include <glib.h>
#include <pthread.h>

static pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;
static Site *sites;

const char *site_property(Site *site, const char *key, ...)
{
    va_list arguments;
    va_start(arguments, key);
    char *whole = g_strdup_vprintf(key, arguments);
    va_end(arguments);
    const char *value = remote_property(whole);
    value = value ? str_to_c(&site->arena, str_of(value)) : NULL;
    LIST_ADD(&site->arena, site->properties,
             (SiteProperty){str_to_c(&site->arena, str_of(whole)), value});
    g_free(whole);
    return value;
}

bool site_number(Site *site, const char *key, size_t least, size_t most, size_t *number,
                 Error *error)
{
    const char *text = site_property(site, "%s", key);
    guint64 value = *number;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
        return error_set(error, "%s must be a whole number from %zu to %zu, not '%s'", key, least,
                         most, text);
    *number = value;
    return true;
}

static bool is_current(const Site *site, Str root)
{
    bool same = str_is(root, site->root) && site->user_info == url_secret(site->root);
    for (size_t i = 0; i < site->properties.count && same; i++) {
        SiteProperty used = site->properties.items[i];
        same = g_strcmp0(remote_property(used.key), used.value) == 0;
    }
    return same;
}

static Site *site_new(Str root, SiteSetup *setup, Error *error)
{
    Site *site = memory_allocate(NULL, sizeof *site);
    *site = (Site){.request_bytes = 8 << 20,
                   .retries = 7,
                   .retry_millis = 100,
                   .timeout_seconds = 60,
                   .certificates = environment_variable("SSL_CERT_FILE"),
                   .next = sites};
    site->root = str_to_c(&site->arena, root);
    site->authority = strstr(site->root, "://") + strlen("://");
    site->user_info = url_secret(site->root);
    if (remote_properties_check(error) &&
        site_number(site, "trotter.remote.request_bytes", 1, 256 << 20, &site->request_bytes,
                    error) &&
        site_number(site, "trotter.remote.retries", 0, 100, &site->retries, error) &&
        site_number(site, "trotter.remote.retry_millis", 0, 60000, &site->retry_millis, error) &&
        site_number(site, "trotter.remote.timeout_seconds", 1, 86400, &site->timeout_seconds,
                    error) &&
        (!setup || setup(site, error)))
        return sites = site;
    arena_free(&site->arena);
    memory_free(NULL, site, sizeof *site);
    return NULL;
}

Site *site_of(const char *path, SiteSetup *setup, Error *error)
{
    Str root = {path, path_root_size(path)};
    pthread_mutex_lock(&sites_lock);
    Site *site = sites;
    while (site && !is_current(site, root))
        site = site->next;
    site = site ? site : site_new(root, setup, error);
    pthread_mutex_unlock(&sites_lock);
    return site;
}
