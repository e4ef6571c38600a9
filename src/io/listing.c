#include "io/listing.h"

#include "io/remote/url.h"

#include <fnmatch.h>
#include <stdlib.h>

/* A web address may hold commas, so only another URL ends it. */
static bool ends_part(const char *start, const char *comma)
{
    return !url_is_web(start) || path_root_size(comma + 1);
}

Strings listing_patterns(Arena *arena, const char *directory, const char *location)
{
    Strings patterns = {0};
    int depth = 0;
    for (const char *start = location, *c = location;; c++) {
        depth += (*c == '{') - (*c == '}');
        if (*c && (*c != ',' || depth > 0 || !ends_part(start, c)))
            continue;
        const char *part = str_to_c(arena, str_between(start, c));
        if (strcmp(part, "-") == 0)
            LIST_ADD(arena, patterns, STANDARD_INPUT);
        else if (*part)
            LIST_ADD(arena, patterns, path_resolve(arena, directory, part));
        if (!*c)
            return patterns;
        start = c + 1;
    }
}

/* ---- Globs ---- */

static bool add_if_present(Arena *arena, const char *path, FileStatuses *matches, Error *error)
{
    FileStatus status;
    if (!path_status(arena, path, &status, error))
        return false;
    if (status.kind != ENTRY_MISSING)
        LIST_ADD(arena, *matches, status);
    return true;
}

/* `rest` is empty or starts with a slash. Only folders with a special character below them are
 * listed, and only for the names that start as the pattern does. */
static bool match_below(Arena *arena, const char *start, const char *rest, FileStatuses *matches,
                        Error *error)
{
    const char *special = strpbrk(rest, "*?[\\");
    if (!special)
        return add_if_present(arena, arena_printf(arena, "%s%s", start, rest), matches, error);
    const char *slash = memrchr(rest, '/', (size_t)(special - rest)),
               *end = strchrnul(special, '/');
    const char *folder = arena_printf(arena, "%s%.*s", start, STR_ARGS(str_between(rest, slash)));
    const char *part = str_to_c(arena, str_between(slash + 1, end));
    FileStatuses entries = {0};
    if (!path_list(arena, *folder ? folder : "/", str_to_c(arena, str_between(slash + 1, special)),
                   LIST_ENTRIES, &entries, error))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        const FileStatus *entry = &entries.items[i];
        if (fnmatch(part, path_base_name(entry->file.path), FNM_PERIOD) != 0)
            continue;
        if (!*end)
            LIST_ADD(arena, *matches, *entry);
        else if (entry->kind == ENTRY_FOLDER &&
                 !match_below(arena, entry->file.path, end, matches, error))
            return false;
    }
    return true;
}

/* The first of `stops` that is neither escaped nor in braces; NULL if there is none. */
static const char *find_outside_braces(const char *c, const char *stops)
{
    for (int depth = 0; *c; c += 1 + (*c == '\\' && c[1])) {
        if (!depth && strchr(stops, *c))
            return c;
        depth += (*c == '{') - (*c == '}' && depth);
    }
    return NULL;
}

/* Gives the patterns without braces that `rest` stands for. */
static bool expand_choices(Arena *arena, const char *rest, Strings *patterns, Error *error)
{
    enum { MOST_BYTES = 32 << 20 };
    Strings waiting = {0};
    size_t bytes = 0;
    LIST_ADD(arena, waiting, rest);
    while (waiting.count) {
        rest = waiting.items[--waiting.count];
        const char *open = find_outside_braces(rest, "{");
        const char *close = open ? find_outside_braces(open + 1, "}") : NULL;
        if (!close)
            LIST_ADD(arena, *patterns, path_resolve(arena, "/", rest));
        for (const char *at = open, *end; close && at < close; at = end) {
            end = find_outside_braces(at + 1, ",}");
            const char *choice =
                arena_printf(arena, "%.*s%.*s%s", STR_ARGS(str_between(rest, open)),
                             STR_ARGS(str_between(at + 1, end)), close + 1);
            if ((bytes += strlen(choice)) > MOST_BYTES)
                return error_set(
                    error,
                    "written out, the choices in braces are past the limit of 32 MB of paths");
            LIST_ADD(arena, waiting, choice);
        }
    }
    return true;
}

/* In an object store a file and a folder may have one name. */
static int compare_paths(const void *first, const void *second)
{
    const FileStatus *a = first, *b = second;
    int order = strcmp(a->file.path, b->file.path);
    return order ? order : (int)a->kind - (int)b->kind;
}

static bool is_glob(const char *path) { return strpbrk(path, "*?[{") && path_has_folders(path); }

bool listing_glob(Arena *arena, const char *pattern, FileStatuses *matches, Error *error)
{
    /* A real name wins, even if it holds a glob's characters. */
    size_t before = matches->count, root_size = path_root_size(pattern);
    bool ok = add_if_present(arena, pattern, matches, error);
    if (matches->count > before || !(is_glob(pattern) || strchr(pattern, '\\')))
        return ok;
    FileStatuses found = {0};
    Strings choices = {0};
    if (!expand_choices(arena, pattern + root_size, &choices, error))
        return false;
    const char *root = str_to_c(arena, (Str){pattern, root_size});
    for (size_t i = 0; i < choices.count; i++)
        if (!match_below(arena, root, choices.items[i], &found, error))
            return false;
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_paths);
    for (size_t i = 0; i < found.count; i++)
        if (i == 0 || compare_paths(&found.items[i], &found.items[i - 1]) != 0)
            LIST_ADD(arena, *matches, found.items[i]);
    return true;
}

/* ---- Inputs ---- */

/* `below` starts with a slash. */
static bool is_hidden(const char *below) { return strstr(below, "/.") || strstr(below, "/_"); }

static bool add_files(Arena *arena, const FileStatus *status, InputFiles *files, Error *error)
{
    const char *path = status->file.path;
    if (status->kind == ENTRY_BROKEN_LINK)
        return error_set(error, "cannot read '%s': the link leads nowhere", path_shown(path));
    if (status->kind == ENTRY_FILE) {
        LIST_ADD(arena, *files, status->file);
        return true;
    }
    FileStatuses entries = {0};
    bool ok = path_list(arena, path, "", LIST_DEEP, &entries, error);
    size_t skipped = strcmp(path, "/") == 0 ? 0 : strlen(path);
    for (size_t i = 0; i < entries.count && ok; i++)
        ok = is_hidden(entries.items[i].file.path + skipped) ||
             add_files(arena, &entries.items[i], files, error);
    return ok;
}

static bool fail_missing(Arena *arena, const char *pattern, Error *error)
{
    if (is_glob(pattern))
        return error_set(error, "no input matches '%s'", path_shown(pattern));
    const char *name = path_base_name(pattern);
    FileStatuses neighbours = {0};
    /* A remote folder may hold millions of names, so only the closest are asked for. */
    Str start = {name, path_is_local(pattern) ? 0 : strlen(name) / 2};
    if (path_has_folders(pattern) && pattern[path_root_size(pattern)])
        (void)!path_list(arena, path_resolve(arena, pattern, ".."), str_to_c(arena, start),
                         LIST_ENTRIES, &neighbours, error);
    error_set(error, "the input '%s' does not exist", path_shown(pattern));
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < neighbours.count; i++)
        if (*path_base_name(neighbours.items[i].file.path) != '.')
            suggestion_offer(&suggestion, path_base_name(neighbours.items[i].file.path));
    return error_suggest(error, &suggestion);
}

bool listing_expand(Arena *arena, const Strings *patterns, InputFiles *files, Error *error)
{
    for (size_t i = 0; i < patterns->count; i++) {
        FileStatuses matches = {0};
        if (!listing_glob(arena, patterns->items[i], &matches, error))
            return false;
        size_t taken = 0;
        for (size_t j = 0; j < matches.count; j++) {
            const char *path = matches.items[j].file.path;
            if (path != patterns->items[i] && is_hidden(strrchr(path, '/')))
                continue;
            taken++;
            if (!add_files(arena, &matches.items[j], files, error))
                return false;
        }
        if (!taken)
            return fail_missing(arena, patterns->items[i], error);
    }
    for (size_t i = 1; i < files->count; i++)
        files->items[i - 1].next = &files->items[i];
    return true;
}
