#include "cluster/tuning.h"

#include "data/number_parse.h"

static const struct {
    const char *key;
    size_t offset;
    int64_t usual, least;
} properties[] = {
    /* A range must reach past a byte order mark. */
    {"pig.maxCombinedSplitSize", offsetof(Tuning, split_bytes), 256 << 20, 4},
    {"pig.exec.reducers.bytes.per.reducer", offsetof(Tuning, reducer_bytes), 1000000000, 1},
    {"pig.exec.reducers.max", offsetof(Tuning, most_reducers), 999, 1},
    {"trotter.cluster.broadcast_bytes", offsetof(Tuning, broadcast_bytes), 64 << 20, 0},
    {"trotter.cluster.task_memory_bytes", offsetof(Tuning, task_memory_bytes), 1 << 30, 1},
    {"trotter.cluster.verbose", offsetof(Tuning, is_verbose), 0, 0},
};

static bool read_property(const Settings *settings, size_t index, int64_t *value)
{
    const char *text = settings_get(settings, properties[index].key);
    *value = properties[index].usual;
    return !text || (parse_exact_long(str_of(text), value) && *value >= properties[index].least);
}

Tuning tuning_of(const Settings *settings)
{
    Tuning tuning;
    for (size_t i = 0; i < LENGTH(properties); i++) {
        int64_t value;
        read_property(settings, i, &value);
        store64((char *)&tuning + properties[i].offset, (uint64_t)value);
    }
    return tuning;
}

bool tuning_check(const Settings *settings, Error *error)
{
    for (size_t i = 0; i < LENGTH(properties); i++)
        if (!read_property(settings, i, &(int64_t){0}))
            return error_set(error, "%s must be a whole number from %d up, not '%s'",
                             properties[i].key, (int)properties[i].least,
                             settings_get(settings, properties[i].key));
    return true;
}
