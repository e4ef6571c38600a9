/* Outputs in a store that cannot rename. A multipart upload is invisible until it is completed, so
 * all are sent first and then completed together, with `_SUCCESS` last. A small file takes no
 * longer to put than to complete, so it waits until then. */
#include "io/remote/s3.h"
#include "io/remote/url.h"

enum { SMALL_BYTES = 256 << 10 };

static const Bucket *bucket_of(const HttpCall *call) { return call->site->details; }

static const char *id_query(HttpCall *call, const Upload *upload)
{
    return arena_printf(&call->arena, "uploadId=%s", url_escape(&call->arena, upload->id, ""));
}

/* It is not stopped half way, since only the answer tells what to abort. */
static bool begin(HttpCall *call, Upload *upload)
{
    const atomic_bool *stop = call->stop;
    if (*stop)
        return error_set(call->error, "the writing of '%s' was stopped", call->path);
    call->stop = NULL;
    XmlElements reply;
    bool ok = s3_request(
        call, (S3Request){"POST", s3_key(call->path), "uploads=", bucket_of(call)->encryption},
        &reply);
    call->stop = stop;
    const char *id = ok ? xml_find(&reply, "InitiateMultipartUploadResult/UploadId") : NULL;
    upload->id = id ? str_to_c(&upload->arena, str_of(id)) : NULL;
    return ok && (id || http_fail_reply(call));
}

static Strings copy_headers(HttpCall *call, const Part *part)
{
    Arena *arena = &call->arena;
    const InputFile *origin = &part->upload->origin;
    Strings headers = {0};
    LIST_ADD(arena, headers,
             arena_printf(arena, "x-amz-copy-source: /%s/%s", call->site->authority,
                          url_escape(arena, s3_key(origin->path), "/")));
    LIST_ADD(arena, headers,
             arena_printf(arena, "x-amz-copy-source-if-match: \"%s\"", origin->version));
    if (!part->is_only) /* A range is refused for a small object. */
        LIST_ADD(arena, headers,
                 arena_printf(arena, "x-amz-copy-source-range: bytes=%ju-%ju",
                              (uintmax_t)part->bytes.offset,
                              (uintmax_t)(part->bytes.offset + part->bytes.size - 1)));
    return headers;
}

static bool send_part(HttpCall *call, const Outbox *outbox, const Part *part)
{
    Upload *upload = part->upload;
    if (part->is_only && part->bytes.size <= SMALL_BYTES)
        return true;
    pthread_mutex_lock(&upload->lock);
    bool ok = upload->id || begin(call, upload);
    pthread_mutex_unlock(&upload->lock);
    if (!ok)
        return false;
    const char *query =
        arena_printf(&call->arena, "partNumber=%zu&%s", part->number + 1, id_query(call, upload));
    bool copies = upload->origin.path;
    S3Request request = {"PUT", s3_key(call->path), query,
                         copies ? copy_headers(call, part) : (Strings){0},
                         .sent = copies ? NULL : &part->bytes};
    XmlElements reply;
    if (!s3_request(call, request, &reply))
        return false;
    const char *tag = copies ? xml_find(&reply, "CopyPartResult/ETag") : http_header(call, "etag");
    if (!tag)
        return http_fail_reply(call);
    pthread_mutex_lock(&upload->lock);
    while (upload->tags.count <= part->number)
        LIST_ADD(&upload->arena, upload->tags, NULL);
    upload->tags.items[part->number] = str_to_c(&upload->arena, str_of(tag));
    pthread_mutex_unlock(&upload->lock);
    return true;
}

static bool complete(HttpCall *call, const Upload *upload)
{
    Buffer body = {0};
    buffer_add_text(&body, "<CompleteMultipartUpload>");
    for (size_t i = 0; i < upload->tags.count; i++) {
        buffer_printf(&body, "<Part><PartNumber>%zu</PartNumber>", i + 1);
        xml_add_element(&body, "ETag", upload->tags.items[i]);
        buffer_add_text(&body, "</Part>");
    }
    buffer_add_text(&body, "</CompleteMultipartUpload>");
    XmlElements reply;
    if (s3_request(call,
                   (S3Request){"POST", s3_key(call->path), id_query(call, upload),
                               .body = buffer_finish(&body, &call->arena)},
                   &reply))
        return xml_find(&reply, "CompleteMultipartUploadResult") || http_fail_reply(call);
    /* An earlier try may have succeeded, with only its answer lost. */
    FileStatus status = {{call->path}};
    return call->status == 404 && call->retry_count && s3_head(call, &call->arena, &status) &&
           status.kind == ENTRY_FILE && status.file.size == upload->size;
}

static const char *key_of(Arena *arena, const Outbox *outbox, const Upload *upload)
{
    return arena_printf(arena, "%s%s%s", s3_key(outbox->target), upload->name,
                        upload->source ? "" : "/");
}

static bool show(HttpCall *call, const Outbox *outbox, const Part *part)
{
    Upload *upload = part->upload;
    if (upload->visibility == UPLOAD_SHOWN)
        return true;
    upload->visibility = UPLOAD_MAYBE_SHOWN;
    if (upload->id ? !complete(call, upload)
                   : !s3_request(call,
                                 (S3Request){"PUT", key_of(&call->arena, outbox, upload),
                                             .headers = bucket_of(call)->encryption,
                                             .sent = upload->size ? &part->bytes : NULL},
                                 NULL))
        return false;
    upload->visibility = UPLOAD_SHOWN;
    return true;
}

static bool show_data(HttpCall *call, const Outbox *outbox, const Part *part)
{
    return strcmp(part->upload->name, "/_SUCCESS") == 0 || show(call, outbox, part);
}

/* Those of `keys` that are not among `others`. */
static Strings keys_without(Arena *arena, const Strings *keys, const Strings *others)
{
    GHashTable *excluded = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < others->count; i++)
        g_hash_table_add(excluded, (void *)others->items[i]);
    Strings left = {0};
    for (size_t i = 0; i < keys->count; i++)
        if (!g_hash_table_contains(excluded, keys->items[i]))
            LIST_ADD(arena, left, keys->items[i]);
    g_hash_table_destroy(excluded);
    return left;
}

static Strings keys_of(Arena *arena, const Outbox *outbox, bool only_shown)
{
    Strings keys = {0};
    for (size_t i = 0; i < outbox->uploads.count; i++)
        if (!only_shown || outbox->uploads.items[i]->visibility != UPLOAD_HIDDEN)
            LIST_ADD(arena, keys, key_of(arena, outbox, outbox->uploads.items[i]));
    return keys;
}

/* Once old objects may have been replaced, removing the new ones would only lose more. */
static bool take_back(HttpCall *call, const Outbox *outbox, bool has_replaced)
{
    Error *error = call->error, ignored;
    Strings shown = keys_of(&call->arena, outbox, true);
    call->error = &ignored;
    call->is_brief = true;
    if (has_replaced || !s3_remove_keys(call, &shown))
        error_hint(error, "'%s' may now be incomplete%s.", outbox->target,
                   has_replaced ? ", with files of both the old and the new output" : "");
    call->error = error;
    return false;
}

static bool publish(HttpCall *call, Outbox *outbox, bool exists)
{
    Arena *arena = &call->arena;
    if (!path_is_folder(outbox->source))
        return outbox_each(outbox, show, call->error);
    Strings old = {0}, new = keys_of(arena, outbox, false);
    const char *mark = arena_printf(arena, "%s/_SUCCESS", s3_key(outbox->target));
    if (exists &&
        (!s3_find_keys(call, outbox->target, &old) || !s3_remove_keys(call, &(Strings){&mark, 1})))
        return false;
    Strings stale = keys_without(arena, &old, &new);
    return (outbox_each(outbox, show_data, call->error) && s3_remove_keys(call, &stale) &&
            outbox_each(outbox, show, call->error)) ||
           take_back(call, outbox, exists);
}

/* Only a server that is gone keeps the others from being tried. */
static bool abort_upload(HttpCall *call, const Outbox *outbox, const Part *part)
{
    const Upload *upload = part->upload;
    call->is_brief = true;
    return !upload->id || upload->visibility == UPLOAD_SHOWN ||
           s3_request(call, (S3Request){"DELETE", s3_key(call->path), id_query(call, upload)},
                      NULL) ||
           call->status;
}

static void abandon(HttpCall *call, Outbox *outbox)
{
    (void)!outbox_each(outbox, abort_upload, call->error);
}

const Uploader s3_uploader = {s3_setup, true, SMALL_BYTES + 1, send_part, publish, abandon};
