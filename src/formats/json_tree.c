#include "formats/json_tree.h"

#include "formats/json_string.h"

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
