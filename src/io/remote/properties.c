#include "io/remote/properties.h"

#include "base/client.h"
#include "io/file.h"
#include "io/remote/xml.h"

#include <glib.h>
#include <pthread.h>

static struct {
    pthread_once_t once;
    Arena arena;
    GHashTable *values;
    Error error; /* without a message if all is well */
} hadoop = {PTHREAD_ONCE_INIT};

const char *environment_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static void read_hadoop_file(const char *path)
{
    Str text;
    if (!path_exists(path) || !file_read_whole(&hadoop.arena, path, &text, &hadoop.error))
        return;
    XmlElements elements = xml_parse(&hadoop.arena, text);
    if (!elements.count)
        error_set(&hadoop.error, "'%s' is not XML", path_shown(path));
    char *name = NULL, *value = NULL;
    for (size_t i = 0; i < elements.count; i++) {
        XmlElement element = elements.items[i];
        char *trimmed = str_to_c(&hadoop.arena, str_trim(str_of(element.text)));
        if (strcmp(element.path, "configuration/property/name") == 0) {
            name = trimmed;
        } else if (strcmp(element.path, "configuration/property/value") == 0) {
            value = trimmed;
        } else if (strcmp(element.path, "configuration/property") == 0) {
            if (name && value)
                g_hash_table_insert(hadoop.values, name, value);
            name = value = NULL;
        }
    }
}

/* Replaces ${property} and ${env.NAME} where they are known, as often as Hadoop would. */
static void substitute(void *key, void *value, void *expanded)
{
    enum { MOST_REPLACEMENTS = 20 };
    Arena *arena = &hadoop.arena;
    char *text = value;
    for (int i = 0; i < MOST_REPLACEMENTS; i++) {
        const char *start = strstr(text, "${"), *end = start ? strchr(start, '}') : NULL;
        const char *name = end ? str_to_c(arena, str_between(start + 2, end)) : "";
        const char *found = str_starts_with(str_of(name), "env.")
                                ? g_getenv(name + strlen("env."))
                                : g_hash_table_lookup(hadoop.values, name);
        if (!end || !found)
            break;
        text = arena_printf(arena, "%.*s%s%s", STR_ARGS(str_between(text, start)), found, end + 1);
    }
    g_hash_table_insert(expanded, key, text);
}

static void read_hadoop_files(void)
{
    const char *folder = environment_variable("HADOOP_CONF_DIR");
    const char *home = environment_variable("HADOOP_HOME");
    folder = folder ? folder : home ? path_join(&hadoop.arena, home, "etc/hadoop") : NULL;
    hadoop.values = g_hash_table_new(g_str_hash, g_str_equal);
    if (!folder || !path_is_local(folder))
        return;
    read_hadoop_file(path_join(&hadoop.arena, folder, "core-site.xml"));
    read_hadoop_file(path_join(&hadoop.arena, folder, "hdfs-site.xml"));
    GHashTable *expanded = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_foreach(hadoop.values, substitute, expanded);
    g_hash_table_destroy(hadoop.values);
    hadoop.values = expanded;
}

const char *remote_property(const char *key)
{
    pthread_once(&hadoop.once, read_hadoop_files);
    const char *value =
        client->remote.get ? client->remote.get(client->remote.settings, key) : NULL;
    value = value ? value : g_hash_table_lookup(hadoop.values, key);
    return value && *value ? value : NULL;
}

bool remote_properties_check(Error *error)
{
    pthread_once(&hadoop.once, read_hadoop_files);
    if (*hadoop.error.message)
        *error = hadoop.error;
    return !*hadoop.error.message;
}

const char *hadoop_user(void)
{
    const char *user = environment_variable("HADOOP_USER_NAME");
    return user ? user : g_get_user_name();
}
