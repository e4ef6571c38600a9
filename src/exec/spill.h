/* A temporary file for rows. It is made on first use and has no name, so it cannot be left
 * behind. Any thread may write or read at any time. */
#pragma once

#include "base/error.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    int file;
    uint64_t size;
    atomic_int plain_count; /* of the next blocks, that will not be compressed */
} SpillFile;

#define SPILL_FILE_START                                                                           \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, -1, 0                                                           \
    }

typedef struct {
    uint64_t offset;
    size_t packed_size; /* the size itself, if the bytes are not compressed */
} SpillPlace;

/* Compresses the bytes if that pays. They are fewer than 2^31 - 2^25. `scratch` is rewound
 * afterwards. */
MUST_USE bool spill_write(SpillFile *spill, Arena *scratch, Str bytes, SpillPlace *place,
                          Error *error);
MUST_USE bool spill_read(SpillFile *spill, Arena *scratch, SpillPlace place, char *to, size_t size,
                         Error *error);
/* Gives the disk space back, where the file system can. */
void spill_discard(SpillFile *spill, SpillPlace place);
void spill_close(SpillFile *spill);
