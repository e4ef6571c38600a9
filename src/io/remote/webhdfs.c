/* HDFS, through its HTTP interface. The name node answers for names, and redirects to a data node
 * for contents. An output is written under a hidden name and then renamed. */
#include "base/json.h"
#include "io/remote/fetch.h"
#include "io/remote/outbox.h"
#include "io/remote/properties.h"
#include "io/remote/url.h"

#include <stdlib.h>

/* ---- Finding the name node ---- */

typedef struct {
    Strings servers; /* scheme://host:port; several under high availability */
    atomic_size_t active;
    const char *user;
} Cluster;

static Str host_of(const char *address)
{
    const char *colon = strrchr(address, ':');
    return colon && !strchr(colon, ']') ? str_between(address, colon) : str_of(address);
}

/* The port of an hdfs:// URL is for another protocol, so the properties give the one for HTTP. */
static void find_servers(Site *site, Cluster *cluster, const char *scheme)
{
    Arena *arena = &site->arena;
    bool is_rpc = str_starts_with(str_of(site->root), "hdfs:");
    const char *nodes = site_property(site, "dfs.ha.namenodes.%s", site->authority);
    char *rest = str_to_c(arena, str_of(nodes ? nodes : ""));
    for (const char *node, *address; (node = strtok_r(rest, ", \n", &rest));)
        if ((address = site_property(site, "dfs.namenode.%s-address.%s.%s", scheme, site->authority,
                                     node)))
            LIST_ADD(arena, cluster->servers, arena_printf(arena, "%s://%s", scheme, address));
    if (cluster->servers.count)
        return;
    Str host = host_of(site->authority);
    const char *port = str_end(host), *usual = site_property(site, "fs.defaultFS");
    const char *service =
        site_property(site, "dfs.namenode.%s-address.%s", scheme, site->authority);
    const char *address =
        service ? service : site_property(site, "dfs.namenode.%s-address", scheme);
    if (address && (is_rpc || !*port)) {
        port = str_end(host_of(address));
        /* The host in it is that of the usual cluster, which need not be this one. */
        bool is_meant = service || (usual && path_within(usual, site->root));
        if (is_meant && !str_is(host_of(address), "0.0.0.0"))
            host = host_of(address);
    } else if (is_rpc || !*port) {
        port = strcmp(scheme, "https") == 0 ? ":9871" : ":9870";
    }
    LIST_ADD(arena, cluster->servers,
             arena_printf(arena, "%s://%.*s%s", scheme, STR_ARGS(host), port));
}

static bool set_up(Site *site, Error *error)
{
    if (!g_regex_match_simple("^[][\\w.:-]+\\z", site->authority, G_REGEX_RAW, 0)) {
        error_set(error, "'%s/' does not name a server", site->root);
        return error_hint(error, "Write hdfs://HOST/PATH, or set HADOOP_CONF_DIR to the folder "
                                 "whose core-site.xml has fs.defaultFS.");
    }
    Cluster *cluster = site->details = NEW(&site->arena, Cluster);
    cluster->user = url_escape(&site->arena, hadoop_user(), "");
    bool is_secure = str_starts_with(str_of(site->root), "swebhdfs:") ||
                     (str_starts_with(str_of(site->root), "hdfs:") &&
                      g_strcmp0(site_property(site, "dfs.http.policy"), "HTTPS_ONLY") == 0);
    find_servers(site, cluster, is_secure ? "https" : "http");
    return true;
}

static const char *within_cluster(const char *path)
{
    return path[path_root_size(path)] ? path + path_root_size(path) : "/";
}

static const char *canonical(Arena *arena, const char *path)
{
    Error ignored;
    const Site *site = site_of(path, set_up, &ignored);
    return site ? arena_printf(arena, "%s%s", ((Cluster *)site->details)->servers.items[0],
                               path + path_root_size(path))
                : path;
}

/* ---- Requests ---- */

typedef struct {
    const char *method, *path, *query;
    const Extent *sent;
    Range *range;
} Operation;

static const char *text_in(yajl_val object, const char *key)
{
    yajl_val member = json_member(object, key, yajl_t_string);
    return member ? member->u.string : "";
}

static int64_t number_in(yajl_val object, const char *key)
{
    yajl_val member = json_member(object, key, yajl_t_number);
    return YAJL_IS_INTEGER(member) ? member->u.number.i : -1;
}

static void send_once(HttpCall *call, const Operation *operation, const char *server)
{
    Arena *arena = &call->arena;
    const Range *range = operation->range;
    HttpRequest request = {operation->method,
                           arena_printf(arena, "%s/webhdfs/v1%s?op=%s&user.name=%s%s", server,
                                        url_escape(arena, within_cluster(operation->path), "/"),
                                        operation->query, ((Cluster *)call->site->details)->user,
                                        range ? arena_printf(arena, "&offset=%ju&length=%zu",
                                                             (uintmax_t)range->offset, range->size)
                                              : ""),
                           .follows_redirects = range, .range = range};
    http_send(call, &request);
    if (range)
        http_advance(call, operation->range);
    if (!operation->sent || call->problem || call->status >= 400)
        return;
    /* The contents go only to where the name node sends them. */
    request.url = call->status == 307 ? http_header(call, "location") : NULL;
    if (!request.url || !url_is_web(request.url) ||
        (str_starts_with(str_of(server), "https:") &&
         !str_starts_with(str_of(request.url), "https:"))) {
        call->problem = "the name node did not name a data node with the same protocol";
        return;
    }
    LIST_ADD(arena, request.headers, "content-type: application/octet-stream");
    request.sent = operation->sent;
    http_send(call, &request);
}

/* `reply` may be NULL. Sets the error on any status but a success. */
static bool perform(HttpCall *call, Operation operation, yajl_val *reply)
{
    Cluster *cluster = call->site->details;
    yajl_val tree, fault;
    size_t switch_count = 0;
    call->retry_count = 0;
    for (bool again = true; again;) {
        size_t active = cluster->active;
        send_once(call, &operation, cluster->servers.items[active]);
        tree = json_tree_parse(&call->arena, buffer_str(&call->reply));
        fault = json_member(tree, "RemoteException", yajl_t_object);
        Str name = str_of(text_in(fault, "exception"));
        bool is_away = str_is(name, "StandbyException") || (!call->status && call->is_transient);
        call->is_transient |= is_away || str_is(name, "RetriableException");
        if (is_away)
            atomic_compare_exchange_strong(&cluster->active, &active,
                                           (active + 1) % cluster->servers.count);
        again = (is_away && ++switch_count % cluster->servers.count) || http_retry(call);
    }
    if (reply)
        *reply = tree;
    if (http_succeeded(call))
        return true;
    http_fail(call, text_in(fault, "message"));
    if (call->status == 401)
        error_hint(call->error, "The cluster may want Kerberos, which is not supported.");
    else if (!call->site->has_answered)
        error_hint(call->error, "HDFS is reached over HTTP. Set dfs.namenode.http-address, or "
                                "write webhdfs://HOST:PORT/PATH.");
    return false;
}

static bool is_missing(HttpCall *call, yajl_val reply)
{
    Str name = str_of(text_in(json_member(reply, "RemoteException", yajl_t_object), "exception"));
    /* Asked about a name below a file, it says that a permission is lacking. */
    return str_is(name, "FileNotFoundException") ||
           (str_is(name, "AccessControlException") &&
            strstr(call->error->message, "is not a directory"));
}

/* ---- Names ---- */

static bool read_status(HttpCall *call, Arena *arena, yajl_val found, FileStatus *status)
{
    bool is_folder = strcmp(text_in(found, "type"), "DIRECTORY") == 0;
    int64_t size = number_in(found, "length"), millis = number_in(found, "modificationTime");
    *status = (FileStatus){{status->file.path, (uint64_t)size, !is_folder,
                            arena_printf(arena, "%jd %jd %jd", (intmax_t)number_in(found, "fileId"),
                                         (intmax_t)millis, (intmax_t)size)},
                           is_folder ? ENTRY_FOLDER : ENTRY_FILE,
                           .mode = (unsigned)strtoul(text_in(found, "permission"), NULL, 8),
                           .replicas = (unsigned)number_in(found, "replication"),
                           .modified_seconds = millis / 1000,
                           .owner = str_to_c(arena, str_of(text_in(found, "owner"))),
                           .group = str_to_c(arena, str_of(text_in(found, "group")))};
    return size >= 0 || http_fail_reply(call);
}

static bool ask_status(HttpCall *call, Arena *arena, FileStatus *status)
{
    yajl_val reply;
    return perform(call, (Operation){"GET", status->file.path, "GETFILESTATUS"}, &reply)
               ? read_status(call, arena, json_member(reply, "FileStatus", yajl_t_object), status)
               : is_missing(call, reply);
}

static bool get_status(Arena *arena, FileStatus *status, Error *error)
{
    HttpCall call = {site_of(status->file.path, set_up, error), "read", status->file.path, error};
    bool ok = call.site && ask_status(&call, arena, status);
    http_call_free(&call);
    return ok;
}

/* Sets `*after` to the last name, or to NULL if no page follows. */
static bool list_page(HttpCall *call, Arena *arena, const char *prefix, const char **after,
                      FileStatuses *entries)
{
    static const char *const steps[] = {"DirectoryListing", "partialListing", "FileStatuses",
                                        "FileStatus", NULL};
    const char *previous = *after, *last = previous;
    const char *query =
        arena_printf(&call->arena, "LISTSTATUS_BATCH%s%s", *last ? "&startAfter=" : "",
                     url_escape(&call->arena, last, ""));
    yajl_val reply;
    *after = NULL;
    if (!perform(call, (Operation){"GET", call->path, query}, &reply))
        return is_missing(call, reply) && !*last;
    yajl_val page = yajl_tree_get(reply, (const char **)steps, yajl_t_array);
    int64_t remaining = number_in(json_member(reply, *steps, yajl_t_object), "remainingEntries");
    for (size_t i = 0; page && i < page->u.array.len; i++) {
        last = text_in(page->u.array.values[i], "pathSuffix"); /* empty for a file itself */
        if (!*last || !str_starts_with(str_of(last), prefix))
            continue;
        FileStatus status = {{path_join(arena, call->path, last)}};
        if (!read_status(call, arena, page->u.array.values[i], &status))
            return false;
        LIST_ADD(arena, *entries, status);
    }
    *after = remaining ? str_to_c(arena, str_of(last)) : NULL;
    return (page && remaining >= 0 && (!remaining || strcmp(last, previous) != 0)) ||
           http_fail_reply(call);
}

static bool list(Arena *arena, const char *folder, const char *prefix, ListDepth depth,
                 FileStatuses *entries, Error *error)
{
    Site *site = site_of(folder, set_up, error);
    bool ok = site;
    for (const char *after = ""; ok && after;) {
        HttpCall call = {site, "list", folder, error};
        ok = list_page(&call, arena, prefix, &after, entries);
        http_call_free(&call);
    }
    return ok;
}

/* ---- Reading ---- */

/* OPEN takes no condition, so the file is looked at afterwards. */
static bool fetch(HttpCall *call, const InputFile *file, Range range)
{
    bool ok = perform(call, (Operation){"GET", file->path, "OPEN", .range = &range}, NULL);
    if (!ok && !call->status)
        return false;
    Error failure = *call->error;
    FileStatus now = {{file->path}};
    if (!ask_status(call, &call->arena, &now))
        return false;
    if (g_strcmp0(now.file.version, file->version) != 0) {
        http_note_change(call);
        return http_fail(call, NULL);
    }
    *call->error = failure;
    return ok;
}

static FileReader *open_file(const InputFile *file, ReadOrder order, Error *error)
{
    return fetch_open(site_of(file->path, set_up, error), fetch, file, order);
}

/* ---- Changes ---- */

static bool change(const char *verb, Operation operation, Error *error)
{
    HttpCall call = {site_of(operation.path, set_up, error), verb, operation.path, error};
    bool ok = call.site && perform(&call, operation, NULL);
    http_call_free(&call);
    return ok;
}

static Operation making(const char *path) { return (Operation){"PUT", path, "MKDIRS"}; }
static Operation removal(const char *path)
{
    return (Operation){"DELETE", path, "DELETE&recursive=true"};
}

static bool make_folders(const char *path, Error *error)
{
    return change("create the folder", making(path), error);
}
static bool remove_tree(const char *path, Error *error)
{
    return change("remove", removal(path), error);
}

static bool set_mode(const char *path, unsigned mode, Error *error)
{
    char query[64];
    g_snprintf(query, sizeof query, "SETPERMISSION&permission=%o", mode & 01777);
    return change("change", (Operation){"PUT", path, query}, error);
}

static bool touch(const char *path, Error *error)
{
    char query[64];
    g_snprintf(query, sizeof query, "SETTIMES&modificationtime=%jd",
               (intmax_t)(g_get_real_time() / 1000));
    return change("change", (Operation){"PUT", path, query}, error);
}

/* Without an option, a folder at `to` would receive it. */
static bool rename_to(HttpCall *call, const char *from, const char *to, bool replace)
{
    const char *query = arena_printf(&call->arena, "RENAME&renameoptions=%s&destination=%s",
                                     replace ? "OVERWRITE" : "NONE",
                                     url_escape(&call->arena, within_cluster(to), "/"));
    yajl_val reply;
    if (perform(call, (Operation){"PUT", from, query}, &reply) &&
        (!json_member(reply, "boolean", yajl_t_false) ||
         http_fail(call, "the renaming was refused")))
        return true;
    /* An earlier try may have succeeded, with only its answer lost. */
    Error failure = *call->error;
    FileStatus source = {{from}}, target = {{to}};
    bool ok = call->retry_count && call->status && ask_status(call, &call->arena, &source) &&
              source.kind == ENTRY_MISSING && ask_status(call, &call->arena, &target) &&
              target.kind != ENTRY_MISSING;
    *call->error = failure;
    return ok;
}

static bool move(const char *from, const char *to, bool *renamed, Error *error)
{
    HttpCall call = {site_of(from, set_up, error), "move", from, error};
    *renamed = call.site && perform(&call, making(path_resolve(&call.arena, to, "..")), NULL) &&
               rename_to(&call, from, to, true);
    http_call_free(&call);
    return *renamed;
}

/* ---- Outputs ---- */

static bool send_file(HttpCall *call, const Outbox *outbox, const Part *part)
{
    const char *path = arena_printf(&call->arena, "%s%s", outbox->hidden, part->upload->name);
    return perform(call,
                   part->upload->source
                       ? (Operation){"PUT", path, "CREATE&overwrite=true", &part->bytes}
                       : making(path),
                   NULL);
}

static bool publish(HttpCall *call, Outbox *outbox, bool exists)
{
    if (!exists || !path_is_folder(outbox->source))
        return rename_to(call, outbox->hidden, outbox->target, exists);
    const char *old = arena_printf(&call->arena, "%s-old", outbox->hidden);
    if (!rename_to(call, outbox->target, old, false))
        return false;
    bool ok = rename_to(call, outbox->hidden, outbox->target, false);
    Error *error = call->error, ignored;
    call->error = &ignored;
    if (ok)
        perform(call, removal(old), NULL); /* If it stays, it is hidden. */
    else if (!rename_to(call, old, outbox->target, false))
        error_hint(error, "The old output is now at '%s'.", old);
    call->error = error;
    return ok;
}

static void abandon(HttpCall *call, Outbox *outbox)
{
    perform(call, removal(outbox->hidden), NULL);
}

static const Uploader uploader = {set_up, false, 0, send_file, publish, abandon};

const FileSystem hdfs_files = {get_status, open_file, list,  make_folders, remove_tree,
                               move,       set_mode,  touch, canonical,    &uploader};
