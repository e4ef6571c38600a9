/* What the command line and SET have chosen. */
#pragma once

#include "data/zone.h"

typedef struct {
    const char *key, *value;
} Property;

typedef struct {
    size_t threads;
    size_t memory_bytes;
    size_t batch_rows;  /* in a full batch */
    size_t piece_bytes; /* of input that a thread takes at a time */
    bool strict;        /* notes are errors */
    bool lenient;       /* Pig's unsafe results are notes, not errors */
    int64_t start_millis;
    LIST(Property) properties;
} Settings;

Settings settings_default(void);
void settings_set(Arena *arena, Settings *settings, const char *key, const char *value);
/* NULL if it is not set. */
const char *settings_get(const Settings *settings, const char *key);
/* Makes these, or NULL, the properties that remote stores go by. Offline, they all seem empty. */
void settings_serve_remote(const Settings *settings, bool is_offline);
/* The zone of a datetime that names none. */
Zone settings_zone(const Settings *settings);
