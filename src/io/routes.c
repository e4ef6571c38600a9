/* A portion is the name, a zero byte, the size of its bytes in eight more, and the bytes. */
#include "io/routes.h"

#include <glib.h>

enum { MOST_HELD_BYTES = 32 << 20, BYTES_PER_FILE = 512 /* about what holding one costs */ };

struct Routes {
    Draft *draft;
    const Codec *codec;
    GHashTable *held; /* of names and their GStrings */
    size_t held_bytes;
};

void routes_add(Buffer *portions, Str name, Str bytes)
{
    buffer_add_str(portions, name);
    buffer_add_byte(portions, 0);
    buffer_add(portions, &(uint64_t){bytes.size}, sizeof(uint64_t));
    buffer_add_str(portions, bytes);
}

static void free_string(void *string) { g_string_free(string, true); }

Routes *routes_new(Draft *draft, const Codec *codec)
{
    Routes *routes = memory_allocate(NULL, sizeof *routes);
    *routes =
        (Routes){draft, codec, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string)};
    return routes;
}

bool routes_take(Routes *routes, Str portions, Error *error)
{
    for (const char *name = portions.data; name < str_end(portions);) {
        const char *size = strchr(name, 0) + 1;
        Str bytes = {size + sizeof(uint64_t), load64(size)};
        GString *held = g_hash_table_lookup(routes->held, name);
        if (!held) {
            g_hash_table_insert(routes->held, g_strdup(name), held = g_string_new(NULL));
            routes->held_bytes += BYTES_PER_FILE;
        }
        g_string_append_len(held, bytes.data, (gssize)bytes.size);
        routes->held_bytes += bytes.size;
        name = str_end(bytes);
    }
    return routes->held_bytes < MOST_HELD_BYTES || routes_flush(routes, error);
}

bool routes_flush(Routes *routes, Error *error)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, routes->held);
    Buffer path = {0}, packed = {0};
    bool ok = true;
    for (void *name, *held; ok && g_hash_table_iter_next(&files, &name, &held);) {
        Str bytes = {((GString *)held)->str, ((GString *)held)->len};
        path.size = packed.size = 0;
        buffer_printf(&path, "%s%s", (char *)name,
                      routes->codec ? codec_extension(routes->codec) : "");
        if (routes->codec)
            codec_compress(routes->codec, bytes, &packed);
        ok = draft_add_file(routes->draft, path.data, routes->codec ? buffer_str(&packed) : bytes,
                            error);
    }
    buffer_free(&path);
    buffer_free(&packed);
    g_hash_table_remove_all(routes->held);
    routes->held_bytes = 0;
    return ok;
}

void routes_free(Routes *routes)
{
    if (!routes)
        return;
    g_hash_table_destroy(routes->held);
    memory_free(NULL, routes, sizeof *routes);
}
