#include "base/json.h"

#include <yajl/yajl_parse.h>

enum { MOST_JSON_DEPTH = 3000 };

/* YAJL frees its trees by recursion. */
static bool is_shallow(const char *json)
{
    bool in_string = false;
    for (int depth = 0; *json; json++) {
        if (*json == '\\' && json[1])
            json++;
        else if (*json == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += (*json == '{' || *json == '[') - (*json == '}' || *json == ']');
        if (depth > MOST_JSON_DEPTH)
            return false;
    }
    return true;
}

static void free_tree(void *tree) { yajl_tree_free(tree); }

yajl_val json_tree_parse(Arena *arena, Str text)
{
    const char *json = str_to_c(arena, text);
    /* yajl_tree_parse() leaks what it has built when it fails, so the text is checked first. */
    yajl_handle checker = yajl_alloc(NULL, NULL, NULL);
    yajl_config(checker, yajl_allow_comments, 1);
    bool is_valid = is_shallow(json) &&
                    yajl_parse(checker, (const unsigned char *)json, text.size) == yajl_status_ok &&
                    yajl_complete_parse(checker) == yajl_status_ok;
    yajl_free(checker);
    yajl_val tree = is_valid ? yajl_tree_parse(json, NULL, 0) : NULL;
    arena_defer(arena, free_tree, tree);
    return tree;
}
