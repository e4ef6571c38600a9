#include "io/remote/http.h"

#include "base/library.h"

#define CURL_DISABLE_DEPRECATION /* of the lists of protocols that older versions also have */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <stdlib.h>

/* They would hide the members below. */
#undef curl_easy_setopt
#undef curl_easy_getinfo

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_global_init) X(curl_easy_init) X(curl_easy_reset) X(curl_easy_setopt) \
    X(curl_easy_perform) X(curl_easy_strerror) X(curl_slist_append) X(curl_slist_free_all)
// clang-format on

static struct {
    CURL_FUNCTIONS(LIBRARY_POINTER)
} curl;

enum { MOST_REPLY_BYTES = 64 << 20, MOST_HEADER_BYTES = 1 << 20, TRANSFER_BYTES = 512 << 10 };

/* ---- Connections. Each handle of libcurl keeps its own open. ---- */

static struct {
    pthread_mutex_t lock;
    pthread_cond_t returned;
    GQueue idle;
    size_t busy_count;
    atomic_bool is_closing;
} handles = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

/* The TLS library frees its state at exit, so requests in the background must have ended. */
static void end_requests(void)
{
    pthread_mutex_lock(&handles.lock);
    handles.is_closing = true;
    while (handles.busy_count)
        pthread_cond_wait(&handles.returned, &handles.lock);
    pthread_mutex_unlock(&handles.lock);
}

static void start(void)
{
    curl.curl_global_init(CURL_GLOBAL_DEFAULT);
    atexit(end_requests);
}

static CURL *take_handle(void)
{
    pthread_mutex_lock(&handles.lock);
    CURL *handle = handles.is_closing    ? NULL
                   : handles.idle.length ? g_queue_pop_head(&handles.idle)
                                         : curl.curl_easy_init();
    handles.busy_count += handle != NULL;
    pthread_mutex_unlock(&handles.lock);
    return handle;
}

static void return_handle(CURL *handle)
{
    curl.curl_easy_reset(handle);
    pthread_mutex_lock(&handles.lock);
    g_queue_push_head(&handles.idle, handle);
    handles.busy_count--;
    pthread_cond_broadcast(&handles.returned);
    pthread_mutex_unlock(&handles.lock);
}

/* ---- One request ---- */

typedef struct {
    HttpCall *call;
    const HttpRequest *request;
    uint64_t sent_bytes;
    curl_off_t moved_bytes;
    int64_t moved_at_micros;
} Transfer;

static const char stopped[] = "it was stopped",
                  too_long[] = "the server sent more than was asked for";

static bool must_stop(const HttpCall *call)
{
    return handles.is_closing || (call->stop && *call->stop);
}

static size_t take_header(char *line, size_t unit, size_t size, void *state)
{
    HttpCall *call = ((Transfer *)state)->call;
    const char *space = memchr(line, ' ', size);
    bool is_first = space && str_starts_with((Str){line, size}, "HTTP/");
    if (is_first)
        call->headers.size = call->reply.size = 0;
    buffer_printf(&call->headers, "%.*s", (int)size, line);
    if (is_first)
        call->status = strtol(call->headers.data + (space - line), NULL, 10);
    return call->headers.size < MOST_HEADER_BYTES ? size : 0;
}

static size_t take_body(char *bytes, size_t unit, size_t size, void *state)
{
    HttpCall *call = ((Transfer *)state)->call;
    const HttpRequest *request = ((Transfer *)state)->request;
    bool is_success = call->status / 100 == 2;
    Error error;
    if (is_success && request->saved_to) {
        if (!file_write_at(*request->saved_to, "a temporary file", (Str){bytes, size},
                           call->received, &error))
            call->problem = str_to_c(&call->arena, str_of(error.message));
        call->received += size;
    } else if (is_success && request->range ? call->received + size > request->range->size
                                            : call->reply.size + size > MOST_REPLY_BYTES) {
        call->problem = too_long;
    } else if (is_success && request->range) {
        memcpy(request->range->to + call->received, bytes, size);
        call->received += size;
    } else {
        buffer_add(&call->reply, bytes, size);
    }
    return call->problem ? 0 : size;
}

static uint64_t body_size(const HttpRequest *request)
{
    return request->sent ? request->sent->size : request->body.size;
}

static size_t give_body(char *to, size_t unit, size_t room, void *state)
{
    Transfer *transfer = state;
    const HttpRequest *request = transfer->request;
    size_t size = MIN(room, body_size(request) - transfer->sent_bytes);
    Error error;
    if (request->sent && !file_read_at(request->sent->file, "a temporary file", to, &size,
                                       request->sent->offset + transfer->sent_bytes, &error)) {
        transfer->call->problem = str_to_c(&transfer->call->arena, str_of(error.message));
        return CURL_READFUNC_ABORT;
    }
    if (!request->sent && size)
        memcpy(to, request->body.data + transfer->sent_bytes, size);
    transfer->sent_bytes += size;
    return size;
}

/* For when a kept connection turns out to be closed. */
static int rewind_body(void *state, curl_off_t offset, int origin)
{
    ((Transfer *)state)->sent_bytes = (uint64_t)offset;
    return CURL_SEEKFUNC_OK;
}

static int watch(void *state, curl_off_t to_get, curl_off_t got, curl_off_t to_put, curl_off_t put)
{
    Transfer *transfer = state;
    HttpCall *call = transfer->call;
    int64_t now = g_get_monotonic_time();
    if (got + put != transfer->moved_bytes) {
        transfer->moved_bytes = got + put;
        transfer->moved_at_micros = now;
    }
    if (must_stop(call)) {
        call->problem = stopped;
    } else if (now - transfer->moved_at_micros > (int64_t)call->site->timeout_seconds * 1000000) {
        call->problem = arena_printf(&call->arena, "the server was silent for %zu s",
                                     call->site->timeout_seconds);
        call->is_transient = true;
    }
    return call->problem != NULL;
}

static int keep_from_children(void *state, curl_socket_t socket, curlsocktype purpose)
{
    return fcntl(socket, F_SETFD, FD_CLOEXEC) == 0 ? CURL_SOCKOPT_OK : CURL_SOCKOPT_ERROR;
}

static void set_options(CURL *handle, Transfer *transfer)
{
    const HttpRequest *request = transfer->request;
    const Site *site = transfer->call->site;
    __typeof__(curl.curl_easy_setopt) set = curl.curl_easy_setopt;
    bool is_head = strcmp(request->method, "HEAD") == 0;
    bool has_body = *request->method == 'P'; /* PUT or POST */
    /* Nothing leads from TLS to plain HTTP. libcurl sends a URL's password to that host only. */
    long protocols = g_ascii_strncasecmp(request->url, "https:", strlen("https:")) == 0
                         ? CURLPROTO_HTTPS
                         : CURLPROTO_HTTP | CURLPROTO_HTTPS;
    set(handle, CURLOPT_URL, request->url);
    set(handle, CURLOPT_PATH_AS_IS, (long)!request->follows_redirects);
    set(handle, CURLOPT_PROTOCOLS, protocols);
    set(handle, CURLOPT_REDIR_PROTOCOLS, protocols);
    set(handle, CURLOPT_FOLLOWLOCATION, (long)request->follows_redirects);
    set(handle, CURLOPT_MAXREDIRS, 10L);
    set(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    set(handle, CURLOPT_USERAGENT, "trotter/" TROTTER_VERSION);
    set(handle, CURLOPT_NOSIGNAL, 1L);
    set(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(handle, CURLOPT_BUFFERSIZE, (long)TRANSFER_BYTES);
    set(handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)TRANSFER_BYTES);
    if (site->certificates)
        set(handle, CURLOPT_CAINFO, site->certificates);
    set(handle, CURLOPT_NOBODY, (long)is_head);
    if (has_body) {
        set(handle, CURLOPT_UPLOAD, 1L);
        set(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)body_size(request));
    }
    set(handle, CURLOPT_CUSTOMREQUEST, request->method);
    set(handle, CURLOPT_SOCKOPTFUNCTION, keep_from_children);
    set(handle, CURLOPT_HEADERFUNCTION, take_header);
    set(handle, CURLOPT_HEADERDATA, transfer);
    set(handle, CURLOPT_WRITEFUNCTION, take_body);
    set(handle, CURLOPT_WRITEDATA, transfer);
    set(handle, CURLOPT_READFUNCTION, give_body);
    set(handle, CURLOPT_READDATA, transfer);
    set(handle, CURLOPT_SEEKFUNCTION, rewind_body);
    set(handle, CURLOPT_SEEKDATA, transfer);
    set(handle, CURLOPT_XFERINFOFUNCTION, watch);
    set(handle, CURLOPT_XFERINFODATA, transfer);
    set(handle, CURLOPT_NOPROGRESS, 0L);
}

static bool may_pass(CURLcode code, long status)
{
    switch (code) {
    case CURLE_OK: return status == 408 || status == 429 || (status >= 500 && status != 501);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR: return true;
    default: return false;
    }
}

static void perform(HttpCall *call, const HttpRequest *request, CURL *handle)
{
    Transfer transfer = {call, request, .moved_at_micros = g_get_monotonic_time()};
    char words[CURL_ERROR_SIZE] = "";
    struct curl_slist *headers = curl.curl_slist_append(NULL, "Expect:");
    for (size_t i = 0; i < request->headers.count; i++)
        headers = curl.curl_slist_append(headers, request->headers.items[i]);
    set_options(handle, &transfer);
    curl.curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl.curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, words);
    CURLcode code = curl.curl_easy_perform(handle);
    return_handle(handle);
    curl.curl_slist_free_all(headers);
    call->is_transient |= may_pass(code, call->status);
    if (call->status)
        call->site->has_answered = true;
    if (code != CURLE_OK && !call->problem)
        call->problem =
            *words ? str_to_c(&call->arena, str_of(words)) : curl.curl_easy_strerror(code);
}

void http_send(HttpCall *call, const HttpRequest *request)
{
    static const char *const symbols[] = {CURL_FUNCTIONS(LIBRARY_SYMBOL)};
    static Library library = {"libcurl.so.4",  "remote files", symbols,
                              LENGTH(symbols), &curl,          start};
    call->status = 0;
    call->problem = NULL;
    call->is_transient = false;
    call->received = call->headers.size = call->reply.size = 0;
    for (size_t i = 0; i < request->headers.count; i++)
        if (strpbrk(request->headers.items[i], "\r\n"))
            call->problem = "a setting that goes into the request holds a line end";
    if (!library_open(&library, call->error))
        call->problem = str_to_c(&call->arena, str_of(call->error->message));
    CURL *handle = call->problem || must_stop(call) ? NULL : take_handle();
    if (handle)
        perform(call, request, handle);
    else if (!call->problem)
        call->problem = stopped;
}

/* ---- Its outcome ---- */

bool http_retry(HttpCall *call)
{
    enum { FEW_RETRIES = 2, LONGEST_MILLIS = 20000, STEP_MILLIS = 20 };
    /* A server that has never answered is more likely misspelt than busy. */
    const Site *site = call->site;
    size_t most =
        call->is_brief || !site->has_answered ? MIN(site->retries, FEW_RETRIES) : site->retries;
    if (!call->is_transient || call->retry_count >= most)
        return false;
    double millis = MIN((double)(site->retry_millis << MIN(call->retry_count, 16)), LONGEST_MILLIS);
    call->retry_count++;
    /* At random, so that requests that failed together do not return together. */
    for (int left = (int)(millis * g_random_double_range(0.5, 1.5)); left > 0 && !must_stop(call);
         left -= STEP_MILLIS)
        g_usleep(1000 * (gulong)MIN(left, STEP_MILLIS));
    return true;
}

const char *http_header(HttpCall *call, const char *name)
{
    size_t size = strlen(name);
    for (const char *line = call->headers.size ? call->headers.data : ""; *line;) {
        const char *end = strchrnul(line, '\n');
        if (g_ascii_strncasecmp(line, name, size) == 0 && line[size] == ':')
            return str_to_c(&call->arena, str_trim(str_between(line + size + 1, end)));
        line = end + (*end != 0);
    }
    return NULL;
}

bool http_fail(HttpCall *call, const char *words)
{
    enum { MOST_WORD_BYTES = 400 };
    GString *text = g_string_new(call->problem ? call->problem : words);
    for (size_t i = 0; i < call->site->secrets.count; i++)
        g_string_replace(text, call->site->secrets.items[i], "***", 0);
    g_string_truncate(text, MIN(strcspn(text->str, "\n"), MOST_WORD_BYTES));
    for (char *c = text->str; *c; c++)
        *c = (char)(g_ascii_iscntrl(*c) ? ' ' : *c);
    const char *tries =
        call->retry_count ? arena_printf(&call->arena, " (tried %zu times)", call->retry_count + 1)
                          : "";
    const char *answer = call->problem ? ""
                                       : arena_printf(&call->arena, "the server answered %ld%s",
                                                      call->status, text->len ? ": " : "");
    error_set(call->error, "cannot %s '%s': %s%s%s", call->verb, call->path, answer, text->str,
              tries);
    g_string_free(text, true);
    return false;
}

bool http_fail_reply(HttpCall *call)
{
    call->problem = "the server's answer is not what the protocol says";
    return http_fail(call, NULL);
}

void http_call_free(HttpCall *call)
{
    buffer_free(&call->headers);
    buffer_free(&call->reply);
    arena_free(&call->arena);
}

/* ---- Ranges ---- */

void http_advance(HttpCall *call, Range *range)
{
    enum { PROGRESS_BYTES = 256 << 10 };
    *range = (Range){range->to + call->received, range->offset + call->received,
                     range->size - call->received};
    if (call->received >= PROGRESS_BYTES)
        call->retry_count = 0;
    if (!range->size && call->is_transient) {
        call->problem = NULL;
        call->is_transient = false;
    } else if (range->size && http_succeeded(call)) {
        call->problem = "the server sent less than was asked for";
        call->is_transient = true;
    }
}

const char *http_range_header(HttpCall *call, const Range *range)
{
    return arena_printf(&call->arena, "range: bytes=%ju-%ju", (uintmax_t)range->offset,
                        (uintmax_t)(range->offset + range->size - 1));
}

const char *http_version(HttpCall *call)
{
    const char *tag = http_header(call, "etag");
    if (!tag || str_starts_with(str_of(tag), "W/"))
        return http_header(call, "last-modified");
    tag += *tag == '"';
    return str_to_c(&call->arena, (Str){tag, strcspn(tag, "\"")});
}

int64_t http_whole_size(HttpCall *call, uint64_t offset)
{
    const char *range = call->status == 206 ? http_header(call, "content-range") : NULL;
    const char *slash = range ? strchr(range, '/') : NULL;
    return slash && is_digit(slash[1]) &&
                   str_starts_with(str_of(range),
                                   arena_printf(&call->arena, "bytes %ju-", (uintmax_t)offset))
               ? strtoll(slash + 1, NULL, 10)
               : -1;
}

void http_note_change(HttpCall *call)
{
    call->problem = "it changed while it was being read";
    call->is_transient = false;
    call->retry_count = 0;
}

void http_take_range(HttpCall *call, const InputFile *file, Range *range)
{
    if (call->status == 404 || call->status == 416)
        http_note_change(call);
    /* The headers of an answer that was cut before its body may be cut too. */
    if (call->status / 100 != 2 || (call->is_transient && !call->received))
        return;
    /* A server may answer a range that is the whole file with just that. */
    bool is_whole = call->status == 200 && !range->offset && range->size == file->size;
    int64_t size = is_whole ? (int64_t)file->size : http_whole_size(call, range->offset);
    if (g_strcmp0(http_version(call), file->version) != 0 ||
        (size >= 0 && (uint64_t)size != file->size)) {
        http_note_change(call);
    } else if (size < 0) {
        call->problem = "the server did not send the range that was asked for";
        call->is_transient = false;
    } else {
        http_advance(call, range);
    }
}
