/* A bucket as a file system. A folder exists while any key starts with its name and a slash; an
 * empty one is an empty object with just that key. */
#include "io/remote/fetch.h"
#include "io/remote/s3.h"
#include "io/remote/url.h"

#include <stdlib.h>
#include <time.h>

const char *s3_key(const char *path)
{
    const char *rest = path + path_root_size(path);
    return rest + (*rest == '/');
}

static FileStatus entry_at(const char *path, bool is_folder)
{
    return (FileStatus){{path, .regular = !is_folder},   is_folder ? ENTRY_FOLDER : ENTRY_FILE,
                        .mode = is_folder ? 0777 : 0666, .replicas = 1,
                        .owner = g_get_user_name(),      .group = g_get_user_name()};
}

static int64_t parse_time(const char *text, const char *format)
{
    struct tm parts = {0};
    return text && strptime(text, format, &parts) ? timegm(&parts) : 0;
}

bool s3_head(HttpCall *call, Arena *arena, FileStatus *status)
{
    if (!s3_request(call, (S3Request){"HEAD", s3_key(status->file.path)}, NULL))
        return call->status == 404;
    const char *size = http_header(call, "content-length"), *version = http_version(call);
    if (!size)
        return http_fail_reply(call);
    *status = entry_at(status->file.path, false);
    status->file.size = strtoull(size, NULL, 10);
    status->file.version = version ? str_to_c(arena, str_of(version)) : NULL;
    status->modified_seconds = parse_time(http_header(call, "last-modified"), "%a, %d %b %Y %T");
    return true;
}

/* ---- Listings ---- */

typedef struct {
    const char *prefix; /* of the keys */
    ListDepth depth;
    bool is_glance; /* one entry is enough */
    Arena *arena;
    FileStatuses entries; /* whose paths have the keys as they are, with any last slash */
} Listing;

static const char *path_of(HttpCall *call, const Listing *listing, const char *key, bool is_encoded)
{
    if (is_encoded)
        key = url_unescape(&call->arena,
                           str_of(g_strdelimit(str_to_c(&call->arena, str_of(key)), "+", ' ')));
    return str_starts_with(str_of(key), listing->prefix)
               ? arena_printf(listing->arena, "%s/%s", call->site->root, key)
               : NULL;
}

static bool read_page(HttpCall *call, Listing *listing, const XmlElements *page)
{
    bool is_encoded = xml_find(page, "ListBucketResult/EncodingType");
    FileStatus entry = entry_at(NULL, false);
    for (size_t i = 0; i < page->count; i++) {
        Str name = str_of(strchrnul(page->items[i].path, '/'));
        const char *text = page->items[i].text;
        if (str_is(name, "/Contents/Key")) {
            entry.file.path = path_of(call, listing, text, is_encoded);
        } else if (str_is(name, "/CommonPrefixes/Prefix")) {
            entry = entry_at(path_of(call, listing, text, is_encoded), true);
        } else if (str_is(name, "/Contents/Size")) {
            entry.file.size = strtoull(text, NULL, 10);
        } else if (str_is(name, "/Contents/ETag")) {
            text += *text == '"';
            entry.file.version = str_to_c(listing->arena, (Str){text, strcspn(text, "\"")});
        } else if (str_is(name, "/Contents/LastModified")) {
            entry.modified_seconds = parse_time(text, "%FT%T");
        } else if (str_is(name, "/Contents") || str_is(name, "/CommonPrefixes")) {
            if (!entry.file.path)
                return http_fail_reply(call);
            LIST_ADD(listing->arena, listing->entries, entry);
            entry = entry_at(NULL, false);
        }
    }
    return true;
}

/* Each page is a call of its own, so that only the entries stay in memory. */
static bool list_keys(const HttpCall *model, Listing *listing)
{
    size_t page_size = listing->is_glance ? 1 : ((Bucket *)model->site->details)->page_size;
    const char *from = "", *prefix = url_escape(listing->arena, listing->prefix, "");
    bool ok = true;
    while (ok && from && !(listing->is_glance && listing->entries.count)) {
        HttpCall call = {model->site, "list", model->path, model->error};
        const char *query = arena_printf(
            &call.arena, "%s%sencoding-type=url&list-type=2&max-keys=%zu&prefix=%s", from,
            listing->depth == LIST_DEEP ? "" : "delimiter=%2F&", page_size, prefix);
        XmlElements page;
        ok = s3_request(&call, (S3Request){"GET", .query = query}, &page) &&
             read_page(&call, listing, &page);
        const char *has_more = xml_find(&page, "ListBucketResult/IsTruncated"), *previous = from;
        const char *token = xml_find(&page, "ListBucketResult/NextContinuationToken");
        from = token && *token && g_strcmp0(has_more, "true") == 0
                   ? arena_printf(listing->arena, "continuation-token=%s&",
                                  url_escape(&call.arena, token, ""))
                   : NULL;
        if (ok && g_strcmp0(has_more, "false") != 0 && (!from || strcmp(from, previous) == 0))
            ok = http_fail_reply(&call);
        http_call_free(&call);
    }
    return ok;
}

static const char *keys_below(Arena *arena, const char *folder, const char *prefix)
{
    return arena_printf(arena, "%s%s%s", s3_key(folder), folder[path_root_size(folder)] ? "/" : "",
                        prefix);
}

/* Sets `*first` to the path of the first key with the prefix, or to NULL. */
static bool find_first(HttpCall *call, const char *prefix, const char **first)
{
    Listing listing = {prefix, LIST_DEEP, true, &call->arena};
    bool ok = list_keys(call, &listing);
    *first = listing.entries.count ? listing.entries.items->file.path : NULL;
    return ok;
}

static bool find_status(HttpCall *call, Arena *arena, FileStatus *status)
{
    const char *path = call->path, *first;
    bool is_told = !*s3_key(path) || s3_head(call, arena, status);
    /* The answer to HEAD has no words, so after a refusal a listing says why. */
    status->is_forbidden = call->status == 403;
    if (!is_told && !status->is_forbidden && call->status != 400)
        return false;
    if (status->file.size) /* Some tools mark a folder with an empty object of its name. */
        return true;
    if (!find_first(call, keys_below(&call->arena, path, ""), &first))
        return status->kind == ENTRY_FILE;
    if (first || !*s3_key(path)) {
        *status = entry_at(path, true);
        return true;
    }
    /* Who may list only some prefixes is refused any key that is missing. */
    return is_told || (find_first(call, s3_key(path), &first) && g_strcmp0(first, path) != 0);
}

static bool get_status(Arena *arena, FileStatus *status, Error *error)
{
    const char *path = status->file.path;
    HttpCall call = {site_of(path, s3_setup, error), "read", path, error};
    bool ok = call.site && find_status(&call, arena, status);
    http_call_free(&call);
    return ok;
}

static bool list(Arena *arena, const char *folder, const char *prefix, ListDepth depth,
                 FileStatuses *entries, Error *error)
{
    HttpCall call = {site_of(folder, s3_setup, error), "list", folder, error};
    Listing listing = {keys_below(arena, folder, prefix), depth, false, arena};
    if (!call.site || !list_keys(&call, &listing))
        return false;
    for (size_t i = 0; i < listing.entries.count; i++) {
        FileStatus entry = listing.entries.items[i];
        Str path = str_of(entry.file.path);
        if (entry.kind == ENTRY_FOLDER)
            entry.file.path = str_to_c(arena, (Str){path.data, path.size - 1});
        else if (!entry.file.size && (str_ends_with(path, "/") || str_ends_with(path, "_$folder$")))
            continue; /* It marks a folder; the second is how s3n and EMR do. */
        LIST_ADD(arena, *entries, entry);
    }
    return true;
}

/* ---- Reading ---- */

static bool fetch(HttpCall *call, const InputFile *file, Range range)
{
    return s3_request(call, (S3Request){"GET", s3_key(file->path), .file = file, .range = range},
                      NULL);
}

static FileReader *open_file(const InputFile *file, ReadOrder order, Error *error)
{
    return fetch_open(site_of(file->path, s3_setup, error), fetch, file, order);
}

/* ---- Changes ---- */

static bool make_folders(const char *path, Error *error)
{
    HttpCall call = {site_of(path, s3_setup, error), "create the folder", path, error};
    bool ok =
        call.site && s3_request(&call,
                                (S3Request){"PUT", keys_below(&call.arena, path, ""),
                                            .headers = ((Bucket *)call.site->details)->encryption},
                                NULL);
    http_call_free(&call);
    return ok;
}

bool s3_find_keys(HttpCall *call, const char *path, Strings *keys)
{
    FileStatus itself = {{path}};
    Listing below = {keys_below(&call->arena, path, ""), LIST_DEEP, false, &call->arena};
    if ((!s3_head(call, &call->arena, &itself) && call->status != 403) || !list_keys(call, &below))
        return false;
    if (itself.kind == ENTRY_FILE)
        LIST_ADD(&call->arena, *keys, s3_key(path));
    /* `_SUCCESS` is first, so that a folder that is half removed does not pass for whole. */
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; i < below.entries.count; i++)
            if (str_ends_with(str_of(below.entries.items[i].file.path), "/_SUCCESS") == !round)
                LIST_ADD(&call->arena, *keys, s3_key(below.entries.items[i].file.path));
    return true;
}

static bool remove_batch(HttpCall *call, Buffer *objects)
{
    Arena *arena = &call->arena;
    Str body = str_of(arena_printf(arena, "<Delete><Quiet>true</Quiet>%.*s</Delete>",
                                   STR_ARGS(buffer_str(objects))));
    objects->size = 0;
    guint8 digest[16];
    GChecksum *sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)body.data, (gssize)body.size);
    g_checksum_get_digest(sum, digest, &(gsize){sizeof digest});
    g_checksum_free(sum);
    char *encoded = g_base64_encode(digest, sizeof digest);
    const char *header = arena_printf(arena, "content-md5: %s", encoded);
    g_free(encoded);
    XmlElements reply;
    if (!s3_request(call, (S3Request){"POST", NULL, "delete=", {&header, 1}, body}, &reply))
        return false;
    const char *key = xml_find(&reply, "DeleteResult/Error/Key");
    const char *code = xml_find(&reply, "DeleteResult/Error/Code");
    return key ? http_fail(call, arena_printf(arena, "%s for '%s'", code ? code : "failure", key))
               : xml_find(&reply, "DeleteResult") || http_fail_reply(call);
}

bool s3_remove_keys(HttpCall *call, const Strings *keys)
{
    enum { MOST_IN_BATCH = 1000 };
    Buffer objects = {0};
    bool ok = true;
    for (size_t i = 0; i < keys->count && ok; i++) {
        const char *key = keys->items[i];
        /* XML cannot hold every key. */
        if (keys->count == 1 || ((Bucket *)call->site->details)->removes_singly ||
            !g_utf8_validate(key, -1, NULL) ||
            g_regex_match_simple("[\\x00-\\x1f]", key, G_REGEX_RAW, 0)) {
            ok = s3_request(call, (S3Request){"DELETE", key}, NULL) || call->status == 404;
        } else {
            buffer_add_text(&objects, "<Object>");
            xml_add_element(&objects, "Key", key);
            buffer_add_text(&objects, "</Object>");
        }
        if (ok && objects.size && (i + 1 == keys->count || (i + 1) % MOST_IN_BATCH == 0))
            ok = remove_batch(call, &objects);
    }
    buffer_free(&objects);
    return ok;
}

static bool remove_tree(const char *path, Error *error)
{
    HttpCall call = {site_of(path, s3_setup, error), "remove", path, error};
    Strings keys = {0};
    bool ok = call.site && s3_find_keys(&call, path, &keys) && s3_remove_keys(&call, &keys);
    http_call_free(&call);
    return ok;
}

const FileSystem s3_files = {get_status,   open_file,   list,
                             make_folders, remove_tree, .uploader = &s3_uploader};
