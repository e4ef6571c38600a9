#include "data/settings.h"

#include "base/client.h"
#include "base/pool.h"

#include <time.h>

Settings settings_default(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (Settings){
        .threads = processor_count(),
        .memory_bytes = memory_available_bytes() / 2,
        .batch_rows = 2048,
        .piece_bytes = 256 << 10,
        .start_millis = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000,
    };
}

void settings_set(Arena *arena, Settings *settings, const char *key, const char *value)
{
    for (size_t i = 0; i < settings->properties.count; i++) {
        if (strcmp(settings->properties.items[i].key, key) == 0) {
            settings->properties.items[i].value = value;
            return;
        }
    }
    LIST_ADD(arena, settings->properties, (Property){key, value});
}

const char *settings_get(const Settings *settings, const char *key)
{
    for (size_t i = 0; i < settings->properties.count; i++)
        if (strcmp(settings->properties.items[i].key, key) == 0)
            return settings->properties.items[i].value;
    return NULL;
}

static const char *get_property(const void *settings, const char *key)
{
    return settings_get(settings, key);
}

void settings_serve_remote(const Settings *settings, bool is_offline)
{
    client->remote = (RemoteSettings){settings ? get_property : NULL, settings, is_offline};
}

Zone settings_zone(const Settings *settings)
{
    const char *id = settings_get(settings, "pig.datetime.default.tz");
    Zone zone;
    return id && zone_find(id, &zone) ? zone : zone_of_machine();
}
