/* HTTP requests, on libcurl, over connections that are kept for whichever thread is next.
 *
 * A call is one operation on one path, and may take several requests:
 *
 *     do http_send(&call, &request); while (http_retry(&call));
 *     ok = http_succeeded(&call) || http_fail(&call, NULL);
 *     http_call_free(&call); */
#pragma once

#include "io/file.h"
#include "io/remote/site.h"

/* Bytes of a remote file, and the memory that they go to. It shrinks as they arrive. */
typedef struct {
    char *to;
    uint64_t offset;
    size_t size;
} Range;

/* Bytes of a local file. */
typedef struct {
    int file;
    uint64_t offset, size;
} Extent;

typedef struct {
    const char *method, *url;
    Strings headers; /* "name: value" */
    Str body;
    const Extent *sent; /* in place of `body` */
    bool follows_redirects;
    /* The body of a success goes to one of these, or else to the call's `reply`. */
    const Range *range;
    const int *saved_to;
} HttpRequest;

typedef struct {
    Site *site;
    const char *verb, *path; /* "cannot VERB 'PATH'" */
    Error *error;
    const atomic_bool *stop; /* makes it give up; may be NULL */
    bool is_brief;           /* it is retried only a little */
    Arena arena;
    size_t retry_count;

    /* Of the last request: */
    long status;         /* 0 if there was no answer */
    const char *problem; /* why the answer is not whole; NULL if it is */
    bool is_transient;   /* asking again may help */
    uint64_t received;   /* bytes that went to the range or the file */
    Buffer headers, reply;
} HttpCall;

void http_send(HttpCall *call, const HttpRequest *request);
/* Whether to send it again, in which case it has waited. */
bool http_retry(HttpCall *call);
static inline bool http_succeeded(const HttpCall *call)
{
    return !call->problem && call->status / 100 == 2;
}
/* Of the last answer, or NULL. */
const char *http_header(HttpCall *call, const char *name);
/* Sets the error from the last answer and the server's own words, if any. Returns false. */
bool http_fail(HttpCall *call, const char *words);
/* Sets the error for an answer that does not follow the protocol. Returns false. */
bool http_fail_reply(HttpCall *call);
void http_call_free(HttpCall *call);

/* Takes the last answer's bytes off the range. A cut answer is then asked for from there on. */
void http_advance(HttpCall *call, Range *range);
const char *http_range_header(HttpCall *call, const Range *range);
/* What names the contents that were sent: a strong ETag, or else the time. May be NULL. */
const char *http_version(HttpCall *call);
/* The size of the whole file, from Content-Range, if the answer starts at `offset`; or -1. */
int64_t http_whole_size(HttpCall *call, uint64_t offset);
/* After a request with http_range_header(): advances, unless the file is another by now. */
void http_take_range(HttpCall *call, const InputFile *file, Range *range);
/* Ends the call with that problem. */
void http_note_change(HttpCall *call);
