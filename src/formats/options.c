#include "formats/options.h"

bool options_count(const FormatSetup *setup, size_t least, size_t most, const char *usage)
{
    return (setup->option_count >= least && setup->option_count <= most) ||
           error_set(setup->error, "too %s arguments for %s",
                     setup->option_count < least ? "few" : "many", usage);
}

bool option_word(const FormatSetup *setup, size_t index, const char *const *words, size_t *chosen)
{
    const char *typed = option_at(setup, index, words[0]), *known = words[0];
    for (*chosen = 0; words[*chosen]; ++*chosen) {
        if (str_is_ignoring_case(str_of(typed), words[*chosen]))
            return true;
        if (*chosen)
            known = arena_printf(setup->arena, "%s, %s", known, words[*chosen]);
    }
    return error_set(setup->error, "argument %zu is '%s', but must be one of %s", index + 1, typed,
                     known);
}

static const Flag *find_flag(const char *typed, const char *format, const Flag *flags, Error *error)
{
    Suggestion suggestion = {.typed = typed + str_starts_with(str_of(typed), "--")};
    for (; flags->name; flags++) {
        if (strcmp(flags->name, suggestion.typed) == 0)
            return flags;
        suggestion_offer(&suggestion, flags->name);
    }
    error_set(error, "%s has no option %s", format, typed);
    error_suggest(error, &suggestion);
    return NULL;
}

bool option_flags(const FormatSetup *setup, size_t index, const char *format, const Flag *flags)
{
    char *rest = str_to_c(setup->arena, str_of(option_at(setup, index, "")));
    for (const char *word = strtok_r(rest, " ", &rest); word;) {
        const Flag *flag = find_flag(word, format, flags, setup->error);
        if (!flag)
            return false;
        word = strtok_r(NULL, " ", &rest);
        *flag->value = flag->name;
        if (flag->takes != FLAG_ALONE && word && *word != '-') {
            bool holds =
                flag->takes == FLAG_WITH_VALUE || str_is_ignoring_case(str_of(word), "true");
            *flag->value = holds ? word : NULL;
            word = strtok_r(NULL, " ", &rest);
        } else if (flag->takes == FLAG_WITH_VALUE) {
            return error_set(setup->error, "the option %s needs a value", flag->name);
        }
    }
    return true;
}
