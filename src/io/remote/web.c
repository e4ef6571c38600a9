/* http:// and https://, for reading. A file is read in ranges if its server sends those and can
 * tell one version from another; otherwise it is like a pipe, and is first saved whole. */
#include "io/file_system.h"
#include "io/remote/fetch.h"
#include "io/remote/url.h"

#include <unistd.h>

static HttpRequest get(HttpCall *call, const Range *range)
{
    const char *written = url_secret(call->path);
    /* All that means something in a URL is kept, so this only mends spaces and the like. */
    HttpRequest request = {
        "GET", url_escape(&call->arena, written ? written : call->path, ":/?#[]@!$&'()*+,;=%"),
        .follows_redirects = true, .range = range};
    if (range)
        LIST_ADD(&call->arena, request.headers, http_range_header(call, range));
    return request;
}

/* By asking for a byte, since an address that is signed for GET does not allow HEAD. */
static bool get_status(Arena *arena, FileStatus *status, Error *error)
{
    HttpCall call = {site_of(status->file.path, NULL, error), "read", status->file.path, error};
    if (!call.site)
        return false;
    Range first = {&(char){0}, 0, 1};
    HttpRequest request = get(&call, &first);
    do
        http_send(&call, &request);
    while (http_retry(&call));
    bool exists = call.status / 100 == 2 || call.status == 416; /* when it has no first byte */
    bool ok = exists || call.status == 404 || call.status == 410 || http_fail(&call, NULL);
    int64_t size = http_whole_size(&call, 0);
    const char *version = http_version(&call);
    if (exists) {
        *status = (FileStatus){{call.path, (uint64_t)MAX(size, 0),
                                (size >= 0 && version) || call.status == 416,
                                version ? str_to_c(arena, str_of(version)) : NULL},
                               ENTRY_FILE,
                               .mode = 0666,
                               .replicas = 1,
                               .owner = "-",
                               .group = "-"};
    }
    http_call_free(&call);
    return ok;
}

static bool fetch(HttpCall *call, const InputFile *file, Range range)
{
    do {
        HttpRequest request = get(call, &range);
        http_send(call, &request);
        http_take_range(call, file, &range);
    } while (http_retry(call));
    return http_succeeded(call) || http_fail(call, NULL);
}

static bool download(HttpCall *call, int file)
{
    HttpRequest request = get(call, NULL);
    request.saved_to = &file;
    do
        http_send(call, &request);
    while (http_retry(call));
    return (http_succeeded(call) || http_fail(call, NULL)) &&
           (ftruncate(file, (off_t)call->received) == 0 ||
            error_system(call->error, "cannot write to a temporary file"));
}

static FileReader *open_file(const InputFile *file, ReadOrder order, Error *error)
{
    HttpCall call = {site_of(file->path, NULL, error), "read", file->path, error};
    if (file->regular)
        return fetch_open(call.site, fetch, file, order);
    int copy = call.site ? file_create_temporary(error) : -1;
    bool ok = copy >= 0 && download(&call, copy);
    http_call_free(&call);
    if (!ok && copy >= 0)
        close(copy);
    return ok ? reader_of_descriptor(copy, file->path) : NULL;
}

const FileSystem web_files = {get_status, open_file};
