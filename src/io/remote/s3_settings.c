/* Where a bucket is, and who asks. Hadoop's properties come first, then Amazon's variables, and
 * then its files. No server is ever asked for credentials. */
#include "io/remote/properties.h"
#include "io/remote/s3.h"
#include "io/remote/url.h"

typedef struct {
    Site *site;
    const char *profile;
    GKeyFile *credentials, *config;
    Error *error;
} Sources;

static const char *either(const char *first, const char *second) { return first ? first : second; }

static bool load_file(Sources *sources, GKeyFile *file, const char *variable, const char *name)
{
    Arena arena = {0};
    const char *home = environment_variable("HOME");
    const char *path =
        either(environment_variable(variable), home ? path_join(&arena, home, name) : NULL);
    Str text;
    bool ok = !path || !path_is_local(path) || !path_exists(path);
    if (!ok && file_read_whole(&arena, path, &text, sources->error)) {
        /* GLib knows only `#` comments. Its messages are not shown, as they quote the line. */
        GString *lines = g_string_prepend_c(g_string_new(text.data), '\n');
        g_string_replace(lines, "\n;", "\n#", 0);
        ok = g_key_file_load_from_data(file, lines->str, lines->len, G_KEY_FILE_NONE, NULL) ||
             error_set(sources->error, "'%s' has a line that is no [profile] and no key = value",
                       path_shown(path));
        g_string_free(lines, true);
    }
    arena_free(&arena);
    return ok;
}

static const char *config_group(const Sources *sources)
{
    const char *group = arena_printf(&sources->site->arena, "profile %s", sources->profile);
    return g_key_file_has_group(sources->config, group) ? group : sources->profile;
}

static const char *in_profile(const Sources *sources, const char *key)
{
    char *found = g_key_file_get_value(sources->credentials, sources->profile, key, NULL);
    found = found ? found : g_key_file_get_value(sources->config, config_group(sources), key, NULL);
    Str value = str_trim(str_of(found ? found : ""));
    const char *copy = value.size ? str_to_c(&sources->site->arena, value) : NULL;
    g_free(found);
    return copy;
}

static const char *s3a_property(Site *site, const char *key)
{
    return either(site_property(site, "fs.s3a.bucket.%s.%s", site->authority, key),
                  site_property(site, "fs.s3a.%s", key));
}

static bool is_set_to(const char *value, const char *wanted)
{
    return value && str_is_ignoring_case(str_of(value), wanted);
}

typedef struct {
    const char *access_key, *secret_key, *token, *place;
} Credentials;

static Credentials credentials_in_url(Site *site)
{
    const char *info = site->user_info, *colon = info ? strchr(info, ':') : NULL;
    return (Credentials){info ? url_unescape(&site->arena, (Str){info, strcspn(info, ":")}) : NULL,
                         colon ? url_unescape(&site->arena, str_of(colon + 1)) : NULL, NULL,
                         "the URL"};
}

/* Credentials that only a server could give must not turn into asking as nobody. */
static bool check_profile(const Sources *sources)
{
    static const char *const ways[] = {"role_arn", "credential_process", "sso_session",
                                       "sso_start_url"};
    if (environment_variable("AWS_PROFILE") &&
        !g_key_file_has_group(sources->credentials, sources->profile) &&
        !g_key_file_has_group(sources->config, config_group(sources)))
        return error_set(sources->error, "there is no AWS profile named '%s'", sources->profile);
    for (size_t i = 0; i < LENGTH(ways); i++) {
        if (!in_profile(sources, ways[i]))
            continue;
        error_set(sources->error, "the AWS profile '%s' uses %s, which is not supported",
                  sources->profile, ways[i]);
        return error_hint(sources->error,
                          "First run: eval \"$(aws configure export-credentials --format env)\"");
    }
    return true;
}

static bool find_credentials(const Sources *sources, Bucket *bucket)
{
    Site *site = sources->site;
    const char *provider = s3a_property(site, "aws.credentials.provider");
    if (provider && !strchr(provider, ',') && strstr(provider, "Anonymous"))
        return true;
    const Credentials all[] = {
        credentials_in_url(site),
        {s3a_property(site, "access.key"), s3a_property(site, "secret.key"),
         s3a_property(site, "session.token"), "the fs.s3a properties"},
        {site_property(site, "fs.s3n.awsAccessKeyId"),
         site_property(site, "fs.s3n.awsSecretAccessKey"), NULL, "the fs.s3n properties"},
        {site_property(site, "fs.s3.awsAccessKeyId"),
         site_property(site, "fs.s3.awsSecretAccessKey"), NULL, "the fs.s3 properties"},
        {environment_variable("AWS_ACCESS_KEY_ID"), environment_variable("AWS_SECRET_ACCESS_KEY"),
         environment_variable("AWS_SESSION_TOKEN"), "the environment"},
        {in_profile(sources, "aws_access_key_id"), in_profile(sources, "aws_secret_access_key"),
         in_profile(sources, "aws_session_token"), "the AWS profile"},
    };
    const Credentials *found = all, *last = all + LENGTH(all) - 1;
    while (found < last && !found->access_key && !found->secret_key)
        found++;
    if (found == last && !check_profile(sources))
        return false;
    if (!found->access_key != !found->secret_key)
        return error_set(sources->error, "the %s key for '%s' is missing from %s",
                         found->access_key ? "secret" : "access", site->root, found->place);
    bucket->access_key = found->access_key;
    bucket->secret_key = found->secret_key;
    bucket->token = found->access_key ? found->token : NULL;
    const char *secrets[] = {found->token, found->secret_key, found->access_key};
    for (size_t i = 0; i < LENGTH(secrets); i++)
        if (secrets[i] && *secrets[i])
            LIST_ADD(&site->arena, site->secrets, secrets[i]);
    return true;
}

static bool find_endpoint(const Sources *sources, Bucket *bucket)
{
    Site *site = sources->site;
    bucket->region =
        either(either(s3a_property(site, "endpoint.region"), environment_variable("AWS_REGION")),
               either(environment_variable("AWS_DEFAULT_REGION"),
                      either(in_profile(sources, "region"), "us-east-1")));
    if (!g_regex_match_simple("^[\\w-]+\\z", bucket->region, G_REGEX_RAW, 0))
        return error_set(sources->error, "'%s' is not the name of a region", bucket->region);
    site->certificates =
        either(either(environment_variable("AWS_CA_BUNDLE"), in_profile(sources, "ca_bundle")),
               site->certificates);
    const char *given = either(
        either(s3a_property(site, "endpoint"), environment_variable("AWS_ENDPOINT_URL_S3")),
        either(environment_variable("AWS_ENDPOINT_URL"), in_profile(sources, "endpoint_url")));
    given = is_set_to(given, "s3.amazonaws.com") ? NULL : given; /* which means any region */
    /* A certificate for *.host does not cover a name with more dots. */
    const char *style = s3a_property(site, "path.style.access");
    bucket->bucket_in_path =
        style ? is_set_to(style, "true") : given || strpbrk(site->authority, "._");
    if (!given)
        return true;
    const char *scheme = strstr(given, "://") ? ""
                         : is_set_to(s3a_property(site, "connection.ssl.enabled"), "false")
                             ? "http://"
                             : "https://";
    bucket->endpoint = arena_printf(&site->arena, "%s%.*s", scheme,
                                    (int)strlen(given) - str_ends_with(str_of(given), "/"), given);
    return g_regex_match_simple("^https?://[][\\w.:-]+(/[\\w.~-]+)*\\z", bucket->endpoint,
                                G_REGEX_RAW, 0) ||
           error_set(sources->error, "the endpoint for '%s' is not like https://host:port",
                     site->root);
}

/* A kind that is asked for and cannot be had must not turn into none. */
static bool find_encryption(Site *site, Bucket *bucket, Error *error)
{
    const char *kind = either(s3a_property(site, "encryption.algorithm"),
                              s3a_property(site, "server-side-encryption-algorithm"));
    const char *key = either(s3a_property(site, "encryption.key"),
                             s3a_property(site, "server-side-encryption.key"));
    bool is_managed = is_set_to(kind, "SSE-KMS");
    if (kind && !is_managed && !is_set_to(kind, "AES256"))
        return error_set(error, "the encryption for '%s' must be AES256 or SSE-KMS", site->root);
    if (kind)
        LIST_ADD(&site->arena, bucket->encryption,
                 is_managed ? "x-amz-server-side-encryption: aws:kms"
                            : "x-amz-server-side-encryption: AES256");
    if (is_managed && key)
        LIST_ADD(
            &site->arena, bucket->encryption,
            arena_printf(&site->arena, "x-amz-server-side-encryption-aws-kms-key-id: %s", key));
    return true;
}

bool s3_setup(Site *site, Error *error)
{
    if (!g_regex_match_simple("^\\w[\\w.-]*\\z", site->authority, G_REGEX_RAW, 0))
        return error_set(error, "an s3:// URL must start with the name of a bucket");
    Bucket *bucket = site->details = NEW(&site->arena, Bucket);
    bucket->page_size = 1000;
    bucket->removes_singly = is_set_to(s3a_property(site, "multiobjectdelete.enable"), "false");
    Sources sources = {site, either(environment_variable("AWS_PROFILE"), "default"),
                       g_key_file_new(), g_key_file_new(), error};
    bool ok = load_file(&sources, sources.credentials, "AWS_SHARED_CREDENTIALS_FILE",
                        ".aws/credentials") &&
              load_file(&sources, sources.config, "AWS_CONFIG_FILE", ".aws/config") &&
              find_credentials(&sources, bucket) && find_endpoint(&sources, bucket) &&
              find_encryption(site, bucket, error) &&
              site_number(site, "fs.s3a.paging.maximum", 1, 1000000, &bucket->page_size, error);
    g_key_file_free(sources.credentials);
    g_key_file_free(sources.config);
    return ok;
}
