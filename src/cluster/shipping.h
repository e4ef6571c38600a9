/* The files that go to every worker: this program, its libraries, and what the script registers
 * and ships. They lie side by side in one folder, here and there. */
#pragma once

#include "cluster/encoding.h"

#define SHIPPED_PROGRAM "trotter-task"

typedef struct {
    const char *path, *name;
    uint64_t size, modified_seconds;
} Parcel;

typedef struct {
    Arena *arena;
    const char *folder;
    LIST(Parcel) parcels;
} Shipment;

/* Adds this program, and the libraries that it has loaded so far apart from the C library. */
MUST_USE bool ship_program(Shipment *shipment, Error *error);
/* A file that is missing or remote is left out. */
MUST_USE bool ship_file(Shipment *shipment, const char *path, Error *error);

void shipment_put(Buffer *out, const Shipment *shipment);
/* In a task, which then sets the folder. */
Shipment shipment_get(Arena *arena, Message *in);
/* Where the task finds a file, under the same base name: in its own place if this machine has the
 * same one there, and otherwise below `links`. NULL on failure. */
const char *shipment_find(const Shipment *shipment, const char *path, const char *links,
                          Error *error);

/* Copies a file that may be remote to a descriptor. */
MUST_USE bool copy_to_descriptor(const InputFile *from, int to, Error *error);
/* A local folder of the driver's, or the working folder if this machine lacks it. */
const char *folder_or_here(Arena *arena, const char *folder);
