/* libtrotter: runs Pig Latin scripts within your program, and gives a relation's rows as Arrow.
 *
 *     TrotterJob *job = trotter_start(&(TrotterScript){.path = "report.pig", .relation =
 * "totals"}); struct ArrowArrayStream rows; trotter_rows(job, &rows);
 *     ... read the stream, and release it ...
 *     if (trotter_wait(job) != 0)
 *         fputs(trotter_error(job), stderr);
 *     trotter_free(job);
 *
 * A job runs on threads of its own. Any number may run at once, and any thread may call these
 * functions. The library installs no signal handler, and prints only where it is told to.
 *
 * Two things end the whole process: a refusal of memory by the system, and a crash in a script's
 * inline C. A script can do all that the process can, so run only those that you trust. */
#ifndef TROTTER_H
#define TROTTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The Arrow C data and stream interfaces, under the guards that all their users share ---- */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* ---- Trotter ---- */

/* Give `path` or `text`. Any other member may be zero. Texts are UTF-8. */
typedef struct {
    const char *path;     /* the script's file; with `text`, only its name in messages */
    const char *text;     /* the script itself */
    const char *relation; /* an alias, whose rows are given after the script's last statement */
    /* Lists of NAME=value that end with NULL. A value is taken as it stands. */
    const char *const *parameters; /* for $NAME */
    const char *const *properties; /* as SET gives them */
    size_t threads;                /* by default, one for each processor */
    size_t memory_bytes;           /* past which it spills; by default, half of all */
    bool strict, lenient;          /* as the command's -strict and -lenient */
    /* File descriptors, or 0 for none. */
    int output;   /* for what DUMP, DESCRIBE and commands print */
    int messages; /* for notes on changed values, and the standard error of users' programs */
} TrotterScript;

typedef struct TrotterJob TrotterJob;

#pragma GCC visibility push(default)

/* Starts the script and returns at once, never with NULL. It copies all that it is given. */
TrotterJob *trotter_start(const TrotterScript *script);

/* Sets `rows` to a stream of the relation, which you must release. Rows are made as they are read,
 * a few batches ahead. If the job fails, even at its end, so does the stream, with the job's error.
 * You may ask for several streams, but only the first to be read gives rows. Streams, schemas and
 * arrays may all outlive trotter_free(). */
void trotter_rows(TrotterJob *job, struct ArrowArrayStream *rows);

/* Waits for the end, dropping any rows that are unread. Returns 0, or the command's exit code. */
int trotter_wait(TrotterJob *job);

/* After trotter_wait(): the errors as the command prints them, or "". The job owns the text. */
const char *trotter_error(const TrotterJob *job);

/* Makes the job fail soon. Its unfinished outputs are removed. */
void trotter_cancel(TrotterJob *job);

/* Once its streams are released too, cancels the job if it still runs, and frees it. Takes NULL. */
void trotter_free(TrotterJob *job);

/* Such as "0.1.0". */
const char *trotter_version(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
#endif
