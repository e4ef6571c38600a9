#include "inspect/describe.h"

void describe_relation(const char *name, const Type *row, Buffer *out)
{
    if (row->kind == KIND_OPEN_TUPLE) {
        buffer_printf(out, "Schema for %s unknown.\n", name);
        return;
    }
    buffer_printf(out, "%s: {", name);
    type_print_fields(row, out);
    buffer_add_text(out, "}\n");
}
