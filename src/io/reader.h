/* Reads a file, local or remote. Several threads may use one reader. */
#pragma once

#include "io/file.h"
#include "io/stream.h"

typedef enum {
    READ_SPOTS,   /* each read of a remote file is a request for just those bytes */
    READ_THROUGH, /* all readers together go from start to end, so large blocks are fetched ahead */
} ReadOrder;

typedef struct FileReader FileReader;

struct FileReader {
    uint64_t size;
    bool (*read_at)(FileReader *reader, void *to, size_t *size, uint64_t offset, Error *error);
    void (*close)(FileReader *reader);
};

/* The strings and the successors of `file` must outlive the reader. NULL on failure. */
MUST_USE FileReader *reader_open(const InputFile *file, ReadOrder order, Error *error);
/* Reads `*size` bytes, or fewer at the end of the file, and sets `*size` to what was read. */
MUST_USE bool reader_read_at(FileReader *reader, void *to, size_t *size, uint64_t offset,
                             Error *error);
void reader_close(FileReader *reader);
/* Takes over the descriptor. */
FileReader *reader_of_descriptor(int file, const char *name);

/* The bytes as they are stored, also of a pipe. NULL on failure. */
MUST_USE Stream *stream_of_file(const InputFile *file, ReadOrder order, Error *error);
