#include "base/secrets.h"

#include <glib.h>

#define KEY_PROPERTY "fs\\.s3[\\w.-]*(?:key|keyid|token)"

void secrets_mask(char *text, size_t size)
{
    static const char *const patterns[] = {
        "s3[an]?://([^\\s'\"@/:]+:[^\\s'\"@]+)@",
        "https?://([^\\s'\"/?#]+)@",
        "https?://[][\\w.:@*-]+(?:/[^\\s'\"?(\\\\]*)?\\?([^\\s'\"`]+)",
        "(?:set\\s+['\"]?" KEY_PROPERTY "['\"]?\\s+(?:=\\s*)?|" KEY_PROPERTY
        "=)['\"]?([^\\s'\";]+)",
    };
    if (!size || (!memmem(text, size, "://", 3) && !memmem(text, size, "fs.s3", 5)))
        return;
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        GRegex *regex = g_regex_new(patterns[i], G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
        GMatchInfo *match;
        g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL);
        for (int start, end; g_match_info_matches(match); g_match_info_next(match, NULL))
            if (g_match_info_fetch_pos(match, 1, &start, &end))
                memset(text + start, '*', (size_t)(end - start));
        g_match_info_free(match);
        g_regex_unref(regex);
    }
}
