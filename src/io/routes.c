/* A portion is the name, a zero byte, the size of its bytes in eight more, and the bytes. */
#include "io/routes.h"

#include "base/pool.h"

#include <glib.h>

enum {
    MOST_HELD_BYTES = 32 << 20,
    MEMBER_BYTES = 800 << 10,
    BYTES_PER_FILE = 512 /* about what holding one costs */
};

struct Routes {
    Draft *draft;
    const Codec *codec;
    Pool *pool;       /* It compresses while the threads of the run wait to deliver. */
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

Routes *routes_new(Draft *draft, const Codec *codec, size_t threads)
{
    Routes *routes = memory_allocate(NULL, sizeof *routes);
    *routes = (Routes){draft, codec, pool_new(threads),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string)};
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

/* A stretch of one file, which a thread compresses. */
typedef struct {
    const char *name;
    const Codec *codec;
    Str bytes;
    Buffer packed;
} Member;

static void compress_member(void *state, size_t index, size_t thread)
{
    Member *member = (Member *)state + index;
    codec_compress(member->codec, member->bytes, &member->packed);
    member->bytes = buffer_str(&member->packed);
}

bool routes_flush(Routes *routes, Error *error)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, routes->held);
    Arena arena = {0};
    LIST(Member) members = {0};
    for (void *name, *held; g_hash_table_iter_next(&files, &name, &held);) {
        Str rest = {((GString *)held)->str, ((GString *)held)->len};
        const char *path = arena_printf(&arena, "%s%s", (char *)name,
                                        routes->codec ? codec_extension(routes->codec) : "");
        do {
            Str bytes = {rest.data, routes->codec ? MIN(rest.size, MEMBER_BYTES) : rest.size};
            LIST_ADD(&arena, members, (Member){path, routes->codec, bytes});
            rest = str_from(rest, bytes.size);
        } while (rest.size);
    }
    pool_run(routes->pool, routes->codec ? members.count : 0, compress_member, members.items);
    bool ok = true;
    for (size_t i = 0; i < members.count; i++) {
        Member *member = &members.items[i];
        ok = ok && draft_add_file(routes->draft, member->name, member->bytes, error);
        buffer_free(&member->packed);
    }
    arena_free(&arena);
    g_hash_table_remove_all(routes->held);
    routes->held_bytes = 0;
    return ok;
}

void routes_free(Routes *routes)
{
    if (!routes)
        return;
    pool_free(routes->pool);
    g_hash_table_destroy(routes->held);
    memory_free(NULL, routes, sizeof *routes);
}
