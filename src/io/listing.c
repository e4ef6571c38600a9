#include "io/listing.h"

#include "io/file.h"

#include <dirent.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

Paths listing_patterns(Arena *arena, const char *directory, const char *location)
{
    Paths patterns = {0};
    int depth = 0;
    for (const char *start = location, *c = location;; c++) {
        depth += (*c == '{') - (*c == '}');
        if (*c && (*c != ',' || depth > 0))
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

void listing_glob(Arena *arena, const char *pattern, Paths *matches)
{
    glob_t found;
    if (path_exists(pattern)) { /* A real name wins, even if it holds a glob's characters. */
        LIST_ADD(arena, *matches, pattern);
    } else if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0) {
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_c_strings);
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (i == 0 || strcmp(found.gl_pathv[i], found.gl_pathv[i - 1]) != 0)
                LIST_ADD(arena, *matches, str_to_c(arena, str_of(found.gl_pathv[i])));
        globfree(&found);
    }
}

static bool is_hidden(const char *name) { return *name == '.' || *name == '_'; }
static int is_visible(const struct dirent *entry) { return !is_hidden(entry->d_name); }

static bool add_path(Arena *arena, const char *path, InputFiles *files, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_system(error, "cannot read '%s'", path_shown(path));
    if (!S_ISDIR(status.st_mode)) {
        LIST_ADD(arena, *files,
                 (InputFile){path, (uint64_t)status.st_size, S_ISREG(status.st_mode)});
        return true;
    }
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        return error_system(error, "cannot list '%s'", path_shown(path));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok &&
             add_path(arena, arena_printf(arena, "%s/%s", path, entries[i]->d_name), files, error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool fail_missing(Arena *arena, const char *pattern, Error *error)
{
    if (strpbrk(pattern, "*?[{"))
        return error_set(error, "no input matches '%s'", path_shown(pattern));
    error_set(error, "the input '%s' does not exist", path_shown(pattern));
    const char *name = path_base_name(pattern);
    Paths neighbours = {0};
    listing_glob(arena, arena_printf(arena, "%.*s*", STR_ARGS(str_between(pattern, name))),
                 &neighbours);
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < neighbours.count; i++)
        suggestion_offer(&suggestion, path_base_name(neighbours.items[i]));
    return error_suggest(error, &suggestion);
}

bool listing_expand(Arena *arena, const Paths *patterns, InputFiles *files, Error *error)
{
    for (size_t i = 0; i < patterns->count; i++) {
        Paths matches = {0};
        listing_glob(arena, patterns->items[i], &matches);
        size_t taken = 0;
        for (size_t j = 0; j < matches.count; j++) {
            if (matches.items[j] != patterns->items[i] &&
                is_hidden(path_base_name(matches.items[j])))
                continue;
            taken++;
            if (!add_path(arena, matches.items[j], files, error))
                return false;
        }
        if (!taken)
            return fail_missing(arena, patterns->items[i], error);
    }
    return true;
}
