#include "formats/pig_schema.h"

#include "formats/json_string.h"
#include "formats/json_tree.h"
#include "io/file.h"

static const int type_codes[KIND_COUNT] = {
    [KIND_NULL] = 1,   [KIND_BOOLEAN] = 5,    [KIND_INT] = 10,         [KIND_LONG] = 15,
    [KIND_FLOAT] = 20, [KIND_DOUBLE] = 25,    [KIND_DATETIME] = 30,    [KIND_BYTES] = 50,
    [KIND_ANY] = 50,   [KIND_CHARARRAY] = 55, [KIND_BIGINTEGER] = 65,  [KIND_BIGDECIMAL] = 70,
    [KIND_MAP] = 100,  [KIND_TUPLE] = 110,    [KIND_OPEN_TUPLE] = 110, [KIND_BAG] = 120,
};

int pig_type_code(Kind kind) { return type_codes[kind]; }

Kind pig_type_of_code(int64_t code)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (type_codes[kind] == code)
            return kind;
    return code == LONG_CHARARRAY_CODE ? KIND_CHARARRAY : KIND_NULL;
}

bool type_describes_element(const Type *type)
{
    return (type->kind == KIND_BAG && !type->hides_tuple) ||
           (type->kind == KIND_MAP && !kind_is_untyped(type->element->kind));
}

/* ---- Reading. Each function gives NULL for what is no schema. ---- */

static const Type *read_fields(Arena *arena, yajl_val schema);

/* The one field in the schema of a map or a bag describes what it holds. */
static const Type *read_container(Arena *arena, Kind kind, const Type *inner)
{
    const Field *first = inner && inner->field_count ? inner->fields : NULL;
    if (kind == KIND_MAP)
        return type_holding(arena, kind, first ? first->type : type_of(KIND_BYTES));
    const Type *open = type_holding(arena, KIND_OPEN_TUPLE, type_of(KIND_BYTES));
    if (kind == KIND_TUPLE)
        return first ? inner : open;
    if (!first)
        return type_bare_bag(arena, open);
    bool wraps = inner->field_count == 1 && kind_is_tuple(first->type->kind);
    Type bag = *type_holding(arena, kind, wraps ? first->type : inner);
    bag.element_name = wraps ? first->name : NULL;
    return CLONE(arena, &bag);
}

static const Type *read_type(Arena *arena, yajl_val field)
{
    yajl_val code = json_member(field, "type", yajl_t_number);
    if (!YAJL_IS_INTEGER(code))
        return NULL;
    Kind kind = pig_type_of_code(YAJL_GET_INTEGER(code));
    if (kind == KIND_NULL)
        return YAJL_GET_INTEGER(code) == type_codes[KIND_NULL] ? type_of(KIND_BYTES) : NULL;
    if (!kind_is_complex(kind))
        return type_of(kind);
    yajl_val schema = json_member(field, "schema", yajl_t_object);
    const Type *inner = schema ? read_fields(arena, schema) : NULL;
    return schema && !inner ? NULL : read_container(arena, kind, inner);
}

static const Type *read_fields(Arena *arena, yajl_val schema)
{
    yajl_val list = json_member(schema, "fields", yajl_t_array);
    if (!list)
        return NULL;
    Field *fields = NEW_ARRAY(arena, Field, list->u.array.len);
    for (size_t i = 0; i < list->u.array.len; i++) {
        yajl_val field = list->u.array.values[i], name = json_member(field, "name", yajl_t_string);
        fields[i] =
            (Field){name ? str_to_c(arena, str_of(name->u.string)) : NULL, read_type(arena, field)};
        if (!fields[i].type)
            return NULL;
    }
    return type_tuple(arena, fields, list->u.array.len);
}

static bool read_file(const FormatSetup *setup, const char *path, const Type **stored)
{
    Str text;
    if (!file_read_whole(setup->arena, path, &text, setup->error))
        return false;
    *stored = read_fields(setup->arena, json_tree_parse(setup->arena, text));
    if (*stored && (*stored)->field_count && !type_repeated_name(setup->arena, *stored))
        return true;
    error_set(setup->error, "'%s' does not hold a valid schema", path_shown(path));
    return error_hint(setup->error, "Mend or remove it. PigStorage ignores it with '-noschema'.");
}

bool pig_schema_find(const FormatSetup *setup, const Type **stored)
{
    FileStatuses matches = {0};
    for (size_t i = 0; i < setup->patterns.count; i++)
        if (path_has_folders(setup->patterns.items[i]) &&
            !listing_glob(setup->arena, setup->patterns.items[i], &matches, setup->error))
            return false;
    *stored = NULL;
    Str previous = STR_EMPTY;
    for (size_t i = 0; i < matches.count; i++) {
        const char *match = matches.items[i].file.path, *name = path_base_name(match);
        Str folder = matches.items[i].kind == ENTRY_FOLDER || name == match
                         ? str_of(match)
                         : str_between(match, name - 1);
        if (i && str_equal(folder, previous))
            continue;
        previous = folder;
        const char *path = arena_printf(setup->arena, "%.*s/.pig_schema", STR_ARGS(folder));
        /* Who may read an object but not list its bucket is refused any that is missing. */
        FileStatus status;
        Error error;
        if (!path_status(setup->arena, path, &status, &error) && !status.is_forbidden) {
            *setup->error = error;
            return false;
        }
        if (status.kind != ENTRY_MISSING)
            return read_file(setup, path, stored);
    }
    return true;
}

static const Type *merge(Arena *arena, const Type *declared, const Type *stored)
{
    if (kind_is_untyped(declared->kind) ||
        (declared->kind == KIND_OPEN_TUPLE && stored->kind == KIND_TUPLE))
        return stored;
    if (declared->kind != stored->kind || declared->field_count != stored->field_count ||
        !kind_is_complex(declared->kind))
        return declared;
    Type merged = *declared;
    Field *fields = NEW_ARRAY(arena, Field, declared->field_count);
    for (size_t i = 0; i < declared->field_count; i++)
        fields[i] =
            (Field){declared->fields[i].name ? declared->fields[i].name : stored->fields[i].name,
                    merge(arena, declared->fields[i].type, stored->fields[i].type)};
    merged.fields = fields;
    if (declared->element)
        merged.element = merge(arena, declared->element, stored->element);
    return CLONE(arena, &merged);
}

bool pig_schema_apply(FormatSetup *setup, const Type *stored)
{
    const Type *declared = setup->schema;
    if (declared && declared->kind == KIND_TUPLE && declared->field_count != stored->field_count)
        return error_set(setup->error, "AS names %zu fields, but the data has the %zu fields %s",
                         declared->field_count, stored->field_count,
                         type_text(setup->arena, stored));
    setup->schema = declared ? merge(setup->arena, declared, stored) : stored;
    return true;
}

const Type *schema_of_tagged_values(Arena *arena, const Type *declared)
{
    if (!declared || !kind_is_complex(declared->kind))
        return !declared                      ? type_of(KIND_OPEN_TUPLE)
               : declared->kind == KIND_BYTES ? type_of(KIND_ANY)
                                              : declared;
    Type type = *declared;
    Field *fields = NEW_ARRAY(arena, Field, type.field_count);
    for (size_t i = 0; i < type.field_count; i++)
        fields[i] =
            (Field){type.fields[i].name, schema_of_tagged_values(arena, type.fields[i].type)};
    type.fields = fields;
    if (type.element)
        type.element = schema_of_tagged_values(arena, type.element);
    return CLONE(arena, &type);
}

/* ---- Writing ---- */

static void write_fields(const Field *fields, size_t count, Buffer *out);

static void write_inner_schema(const Type *type, Buffer *out)
{
    if (type->kind == KIND_TUPLE)
        write_fields(type->fields, type->field_count, out);
    else if (type_describes_element(type))
        write_fields(&(Field){type->element_name, type->element}, 1, out);
    else
        buffer_add_text(out, "null");
}

static void write_fields(const Field *fields, size_t count, Buffer *out)
{
    buffer_add_text(out, "{\"fields\":[");
    for (size_t i = 0; i < count; i++) {
        Kind kind = fields[i].type->kind;
        buffer_add_text(out, i ? ",{\"name\":" : "{\"name\":");
        if (fields[i].name)
            json_write_string(str_of(fields[i].name), out);
        else
            buffer_add_text(out, "null");
        buffer_printf(out,
                      ",\"type\":%d,\"description\":\"autogenerated from Pig Field Schema\","
                      "\"schema\":",
                      type_codes[kind_is_untyped(kind) ? KIND_BYTES : kind]);
        write_inner_schema(fields[i].type, out);
        buffer_add_byte(out, '}');
    }
    buffer_add_text(out, "],\"version\":0,\"sortKeys\":[],\"sortKeyOrders\":[]}");
}

bool pig_schema_write(const Type *schema, char delimiter, Draft *draft, Error *error)
{
    if (schema->kind != KIND_TUPLE)
        return true;
    Buffer json = {0}, header = {0};
    write_fields(schema->fields, schema->field_count, &json);
    for (size_t i = 0; i < schema->field_count; i++) {
        if (schema->fields[i].name)
            buffer_add_text(&header, schema->fields[i].name);
        else
            buffer_printf(&header, "$%zu", i);
        buffer_add_byte(&header, i + 1 < schema->field_count ? delimiter : '\n');
    }
    bool ok = draft_add_file(draft, ".pig_schema", buffer_str(&json), error) &&
              draft_add_file(draft, ".pig_header", buffer_str(&header), error);
    buffer_free(&json);
    buffer_free(&header);
    return ok;
}
