/* Takes the files of a draft to a remote store, where they stay out of sight until all are there.
 *
 * The files are written to a local folder as for any draft, so storers need not know. Parts are
 * sent from there, several at once, and so take no memory; what has gone is freed on the disk.
 *
 * Order: new, send (any thread), finish, publish, free. Abandon may come from another thread at any
 * time except during publish. */
#pragma once

#include "io/file_system.h"
#include "io/remote/http.h"

#include <glib.h>
#include <pthread.h>

/* One file, or one empty folder. */
typedef struct {
    const char *name;   /* below the target, with a slash in front; empty for the target itself */
    const char *source; /* NULL for a folder */
    uint64_t size;      /* of the parts that have been handed out, and in the end of the file */
    size_t part_count;
    bool is_whole;    /* all parts have been handed out */
    InputFile origin; /* with a path if the store itself copies that, and `source` is empty */
    /* For the uploader: */
    pthread_mutex_t lock;
    Arena arena;
    const char *id;
    Strings tags;
    enum { UPLOAD_HIDDEN, UPLOAD_MAYBE_SHOWN, UPLOAD_SHOWN } visibility;
} Upload;

typedef struct {
    Upload *upload;
    size_t number; /* from 0 */
    Extent bytes;
    bool is_only;
} Part;

typedef struct {
    Arena arena;
    const Uploader *uploader;
    Site *site;
    const char *target, *source;
    const char *hidden; /* a name beside the target that no one else uses */
    LIST(Upload *) uploads;
    GHashTable *uploads_by_name;
    pthread_mutex_t lock;
    pthread_cond_t done;
    size_t pending_count;
    atomic_bool is_stopped;
    bool has_failed, is_settled;
    Error error;
} Outbox;

typedef bool PartStep(HttpCall *call, const Outbox *outbox, const Part *part);

struct Uploader {
    SiteSetup *setup;
    bool takes_parts;            /* otherwise each file is one part, which is sent at the end */
    uint64_t least_copied_bytes; /* of a file that `send` can take from its origin; 0 for none */
    PartStep *send;
    /* Shows them all. With `exists`, in place of what is at the target. */
    bool (*publish)(HttpCall *call, Outbox *outbox, bool exists);
    void (*abandon)(HttpCall *call, Outbox *outbox);
};

/* `source` is the local file or folder that is to become `target`. NULL on failure. */
Outbox *outbox_new(const Uploader *uploader, const char *target, const char *source, Error *error);
/* Starts to send the full parts of the local file at `path`. Waits if many are under way. */
MUST_USE bool outbox_send(Outbox *outbox, const char *path, Error *error);
/* Has the store copy one of its own files, in place of the empty local one at `path`, if it can. */
MUST_USE bool outbox_copy(Outbox *outbox, const char *path, const InputFile *origin, bool *copies,
                          Error *error);
/* Sends all the rest. */
MUST_USE bool outbox_finish(Outbox *outbox, Error *error);
MUST_USE bool outbox_publish(Outbox *outbox, bool replace, Error *error);
/* Removes what was sent, unless it has been published. */
void outbox_abandon(Outbox *outbox);
void outbox_free(Outbox *outbox);

/* For an uploader: takes a step for each upload as a whole, several at once. The first failure is
 * reported, and no further step is started. */
MUST_USE bool outbox_each(Outbox *outbox, PartStep *step, Error *error);
