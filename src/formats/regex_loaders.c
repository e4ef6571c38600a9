/* Loaders whose fields are the groups of a pattern: MyRegExLoader, and those of web servers' logs.
 */
#include "data/value.h"
#include "formats/line_fields.h"
#include "formats/options.h"
#include "functions/regex.h"

typedef struct {
    LineOptions lines;
    const Regex *regex;
    const Cause *unmatched;
} Options;

static const Cause cause_unmatched = {
    "a line that does not match the pattern was skipped",
    "To see such lines, load USING TextLoader() and FILTER them with MATCHES."};
static const Cause cause_not_common = {
    "a line that is not in the common log format was skipped",
    "If lines end with a referrer and an agent, load USING CombinedLogLoader(); for other forms, "
    "USING MyRegExLoader(pattern)."};
static const Cause cause_not_combined = {
    "a line that is not in the combined log format was skipped",
    "If lines end with the size, load USING CommonLogLoader(); for other forms, USING "
    "MyRegExLoader(pattern)."};

static bool split(const LineOptions *base, Context *context, const Str *lines, size_t *count,
                  Str *fields)
{
    const Options *options = (const Options *)base;
    uint8_t *matched = NEW_ARRAY(context->arena, uint8_t, *count);
    size_t width = base->width, kept = 0;
    if (!regex_match_rows(context, options->regex, lines, *count,
                          (Matches){matched, fields, 1, width}))
        return false;
    for (size_t i = 0; i < *count; i++) {
        if (matched[i] && kept++ != i)
            memcpy(fields + (kept - 1) * width, fields + i * width, width * sizeof *fields);
        if (!matched[i] && lines[i].size &&
            !context_note(context, options->unmatched, value_text(KIND_BYTES, lines[i])))
            return false;
    }
    *count = kept;
    return true;
}

static bool prepare_pattern(FormatSetup *setup, const char *pattern, const Cause *unmatched)
{
    const Regex *regex = regex_compile(setup->arena, str_copy(setup->arena, str_of(pattern)),
                                       REGEX_SEARCH, setup->error);
    if (!regex)
        return false;
    Options options = {{{.delimiter = '\n'}, regex_group_count(regex), split}, regex, unmatched};
    setup->data = CLONE(setup->arena, &options);
    delimited_prepare(setup);
    return true;
}

static bool prepare_regex(FormatSetup *setup)
{
    return options_count(setup, 1, 1, "MyRegExLoader(pattern)") &&
           prepare_pattern(setup, setup->options[0], &cause_unmatched);
}

#define WORD "(\\S++)"
#define GAP "\\s++"
#define REQUEST(uri)                                                                               \
    "^" WORD GAP WORD GAP WORD GAP "\\[([^\\]]*+)\\]" GAP "\"" WORD GAP uri GAP                    \
    "([^\\s\"]++)\"" GAP WORD GAP WORD

static bool prepare_common(FormatSetup *setup)
{
    return options_count(setup, 0, 0, "CommonLogLoader()") &&
           prepare_pattern(setup, REQUEST(WORD) "\\s*+$", &cause_not_common);
}

static bool prepare_combined(FormatSetup *setup)
{
    static const char pattern[] =
        REQUEST("(\\S++(?:\\s++\\S++)*?)") GAP "\"((?:[^\"\\\\]++|\\\\.)*+)\"" GAP "\"(.*)\"\\s*+$";
    return options_count(setup, 0, 0, "CombinedLogLoader()") &&
           prepare_pattern(setup, pattern, &cause_not_combined);
}

const Format regex_loader = {"MyRegExLoader", LINE_FIELDS_LOADER(prepare_regex), NULL};
const Format common_log_loader = {"CommonLogLoader", LINE_FIELDS_LOADER(prepare_common), NULL};
const Format combined_log_loader = {"CombinedLogLoader", LINE_FIELDS_LOADER(prepare_combined),
                                    NULL};
