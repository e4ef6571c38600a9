/* Amazon S3, and the stores that speak its protocol. These are shared by s3_*.c alone. */
#pragma once

#include "io/remote/outbox.h"
#include "io/remote/xml.h"

/* A site's details. */
typedef struct {
    const char *access_key, *secret_key, *token; /* NULL without credentials */
    const char *endpoint;         /* scheme://host[:port][/path]; NULL for Amazon's */
    _Atomic(const char *) region; /* which the server may correct */
    bool bucket_in_path, removes_singly;
    size_t page_size;
    Strings encryption; /* the headers of a new object */
} Bucket;

SiteSetup s3_setup;

typedef struct {
    const char *method;
    const char *key;   /* NULL for the bucket */
    const char *query; /* encoded, in order of name, each with `=`; may be NULL */
    Strings headers;   /* with names in lower case */
    Str body;
    const Extent *sent;
    const InputFile *file; /* with `range`, to read that */
    Range range;
} S3Request;

/* Signs and sends it, as often as that makes sense. `reply` may be NULL. Sets the error on any
 * status but a success. */
MUST_USE bool s3_request(HttpCall *call, S3Request request, XmlElements *reply);

/* Empty for the bucket itself. */
const char *s3_key(const char *path);
MUST_USE bool s3_head(HttpCall *call, Arena *arena, FileStatus *status);
/* Adds the key of the object at `path` and those below it. They are in the call's arena. */
MUST_USE bool s3_find_keys(HttpCall *call, const char *path, Strings *keys);
MUST_USE bool s3_remove_keys(HttpCall *call, const Strings *keys);

extern const Uploader s3_uploader;
