#include "formats/json_tree.h"

#include "formats/json_string.h"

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

static void write_tree(yajl_val tree, Buffer *out)
{
    bool is_object = YAJL_IS_OBJECT(tree);
    if (YAJL_IS_STRING(tree)) {
        json_write_string(str_of(tree->u.string), out);
    } else if (is_object || YAJL_IS_ARRAY(tree)) {
        buffer_add_byte(out, is_object ? '{' : '[');
        for (size_t i = 0; i < (is_object ? tree->u.object.len : tree->u.array.len); i++) {
            buffer_add_text(out, i ? "," : "");
            if (is_object) {
                json_write_string(str_of(tree->u.object.keys[i]), out);
                buffer_add_byte(out, ':');
            }
            write_tree((is_object ? tree->u.object.values : tree->u.array.values)[i], out);
        }
        buffer_add_byte(out, is_object ? '}' : ']');
    } else {
        buffer_add_text(out, YAJL_IS_NUMBER(tree) ? tree->u.number.r
                             : YAJL_IS_NULL(tree) ? "null"
                             : YAJL_IS_TRUE(tree) ? "true"
                                                  : "false");
    }
}

const char *json_tree_text(Arena *arena, yajl_val tree)
{
    Buffer text = {0};
    write_tree(tree, &text);
    return buffer_finish(&text, arena).data;
}
