/* Requests to S3, with Signature Version 4. The signing in libcurl 7 is wrong for keys and queries
 * that need encoding. No redirect is followed, so a signature goes to the endpoint alone. */
#include "io/remote/s3.h"
#include "io/remote/url.h"

#include <stdlib.h>
#include <time.h>

static const char *sha256_hex(Arena *arena, Str text)
{
    char *hex =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text.data, text.size);
    const char *copy = str_to_c(arena, str_of(hex));
    g_free(hex);
    return copy;
}

static Str hmac(Arena *arena, Str key, const char *text)
{
    gsize size = 32;
    guint8 *digest = arena_allocate(arena, size);
    GHmac *state = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)key.data, key.size);
    g_hmac_update(state, (const guchar *)text, -1);
    g_hmac_get_digest(state, digest, &size);
    g_hmac_unref(state);
    return (Str){(char *)digest, size};
}

static int compare_names(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    for (; *a != ':' && *a == *b; a++)
        b++;
    return (*a == ':' ? 0 : *a) - (*b == ':' ? 0 : *b);
}

static void sign(Arena *arena, const Bucket *bucket, const char *region, HttpRequest *request,
                 const char *path, const char *query)
{
    char moment[32];
    strftime(moment, sizeof moment, "%Y%m%dT%H%M%SZ",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    const char *content = request->sent
                              ? "UNSIGNED-PAYLOAD"
                              : sha256_hex(arena, request->body.size ? request->body : STR_EMPTY);
    Strings *headers = &request->headers;
    LIST_ADD(arena, *headers, arena_printf(arena, "x-amz-date: %s", moment));
    LIST_ADD(arena, *headers, arena_printf(arena, "x-amz-content-sha256: %s", content));
    if (bucket->token)
        LIST_ADD(arena, *headers, arena_printf(arena, "x-amz-security-token: %s", bucket->token));
    qsort(headers->items, headers->count, sizeof *headers->items, compare_names);
    const char *lines = "", *names = "";
    for (size_t i = 0; i < headers->count; i++) {
        Str name = {headers->items[i], strcspn(headers->items[i], ":")};
        lines =
            arena_printf(arena, "%s%.*s:%s\n", lines, STR_ARGS(name), str_end(name) + strlen(": "));
        names = arena_printf(arena, "%s%s%.*s", names, i ? ";" : "", STR_ARGS(name));
    }
    const char *canonical = arena_printf(arena, "%s\n%s\n%s\n%s\n%s\n%s", request->method, path,
                                         query, lines, names, content);
    const char *day = arena_printf(arena, "%.8s", moment);
    const char *scope = arena_printf(arena, "%s/%s/s3/aws4_request", day, region);
    const char *steps[] = {day, region, "s3", "aws4_request",
                           arena_printf(arena, "AWS4-HMAC-SHA256\n%s\n%s\n%s", moment, scope,
                                        sha256_hex(arena, str_of(canonical)))};
    Str key = str_of(arena_printf(arena, "AWS4%s", bucket->secret_key));
    for (size_t i = 0; i < LENGTH(steps); i++)
        key = hmac(arena, key, steps[i]);
    Buffer header = {0};
    buffer_printf(&header,
                  "authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=",
                  bucket->access_key, scope, names);
    for (size_t i = 0; i < key.size; i++)
        buffer_printf(&header, "%02x", (uint8_t)key.data[i]);
    LIST_ADD(arena, *headers, buffer_finish(&header, arena).data);
}

static void send_once(HttpCall *call, const S3Request *wanted, const char *region)
{
    Arena *arena = &call->arena;
    const Bucket *bucket = call->site->details;
    const char *name = call->site->authority, *query = wanted->query ? wanted->query : "";
    const char *endpoint = bucket->endpoint
                               ? bucket->endpoint
                               : arena_printf(arena, "https://s3.%s.amazonaws.com%s", region,
                                              str_starts_with(str_of(region), "cn-") ? ".cn" : "");
    const char *server = strstr(endpoint, "//") + 2, *base = endpoint + path_root_size(endpoint);
    const char *host =
        arena_printf(arena, "%s%s%.*s", bucket->bucket_in_path ? "" : name,
                     bucket->bucket_in_path ? "" : ".", STR_ARGS(str_between(server, base)));
    const char *path = bucket->bucket_in_path ? arena_printf(arena, "%s/%s", base, name) : base;
    if (wanted->key || !*path)
        path = arena_printf(arena, "%s/%s", path,
                            url_escape(arena, wanted->key ? wanted->key : "", "/"));
    HttpRequest request = {wanted->method,
                           arena_printf(arena, "%.*s%s%s%s%s",
                                        STR_ARGS(str_between(endpoint, server)), host, path,
                                        *query ? "?" : "", query),
                           {wanted->headers.items, wanted->headers.count},
                           wanted->body,
                           wanted->sent,
                           .range = wanted->file ? &wanted->range : NULL};
    LIST_ADD(arena, request.headers, arena_printf(arena, "host: %s", host));
    if (wanted->file)
        LIST_ADD(arena, request.headers, http_range_header(call, &wanted->range));
    if (bucket->access_key)
        sign(arena, bucket, region, &request, path, query);
    http_send(call, &request);
}

/* A bucket in another region says which. */
static bool learn_region(HttpCall *call, const XmlElements *reply, const char *used)
{
    const char *region = http_header(call, "x-amz-bucket-region");
    region = region ? region : xml_find(reply, "Error/Region");
    if (call->status < 300 || !region || strcmp(region, used) == 0 ||
        !g_regex_match_simple("^[a-z0-9-]+\\z", region, G_REGEX_RAW, 0))
        return false;
    ((Bucket *)call->site->details)->region = g_intern_string(region);
    return true;
}

static bool fail(HttpCall *call, const XmlElements *reply)
{
    const char *code = xml_find(reply, "Error/Code"), *message = xml_find(reply, "Error/Message");
    http_fail(call, code && message ? arena_printf(&call->arena, "%s: %s", code, message) : code);
    if (call->status == 403)
        error_hint(call->error, "%s",
                   ((Bucket *)call->site->details)->access_key
                       ? "Check the credentials, and what they are allowed to do."
                       : "No credentials were found. Set AWS_ACCESS_KEY_ID and "
                         "AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.");
    return false;
}

bool s3_request(HttpCall *call, S3Request request, XmlElements *reply)
{
    XmlElements elements;
    bool has_moved = false;
    call->retry_count = 0;
    for (bool again = true; again;) {
        const char *region = ((Bucket *)call->site->details)->region;
        send_once(call, &request, region);
        if (request.file)
            http_take_range(call, request.file, &request.range);
        elements = xml_parse(&call->arena, buffer_str(&call->reply));
        const char *code = xml_find(&elements, "Error/Code");
        /* A slow operation says 200 at once, and may fail afterwards. */
        if (code && call->status == 200)
            call->status = 500;
        call->is_transient |= code && (call->status == 500 || strcmp(code, "RequestTimeout") == 0);
        bool moves = !has_moved && learn_region(call, &elements, region);
        has_moved |= moves;
        again = moves || http_retry(call);
    }
    if (reply)
        *reply = elements;
    return http_succeeded(call) || fail(call, &elements);
}
