/* MultiStorage: PigStorage's lines, in a folder for each value of some fields. */
#include "data/nested.h"
#include "data/print.h"
#include "data/value.h"
#include "formats/options.h"
#include "formats/pig_storage.h"
#include "io/routes.h"

#include <stdlib.h>

typedef struct {
    LIST(size_t) keys;
    char delimiter;
    bool removes_keys;
    const Type *written; /* the fields in a line */
} Options;

static const Cause cause_hidden = {
    "a key names a folder that LOAD skips, since it starts with a dot or an underscore",
    "Put something in front of such keys with CONCAT."};

static bool is_key(const Options *options, size_t field)
{
    for (size_t i = 0; i < options->keys.count; i++)
        if (options->keys.items[i] == field)
            return true;
    return false;
}

static bool read_keys(const FormatSetup *setup, Options *options)
{
    const char *list = setup->options[1];
    size_t width = setup->schema->kind == KIND_TUPLE ? setup->schema->field_count : INT32_MAX;
    for (const char *c = list;; c++) {
        char *end;
        size_t key = strtoul(c, &end, 10);
        if (end == c || key >= width || (*(c = end + strspn(end, " ")) && *c != ','))
            return error_set(setup->error,
                             "'%s' is not a list of these rows' fields, counted from 0", list);
        LIST_ADD(setup->arena, options->keys, key);
        if (!*c)
            return true;
    }
}

static bool prepare(FormatSetup *setup)
{
    static const char *const packings[] = {"none", "gz", "bz2", "zst", "lz4", "snappy", NULL};
    Options *options = setup->data = NEW(setup->arena, Options);
    size_t packing;
    if (!options_count(
            setup, 2, 5,
            "MultiStorage(path, fields [, compression [, delimiter [, remove keys]]])") ||
        !read_keys(setup, options) || !option_word(setup, 2, packings, &packing) ||
        !delimiter_parse(option_at(setup, 3, "\t"), &options->delimiter, setup->error))
        return false;
    setup->codec = codec_for_path(arena_printf(setup->arena, ".%s", packings[packing]));
    options->removes_keys = str_is_ignoring_case(str_of(option_at(setup, 4, "")), "true");
    Fields fields = {0};
    for (size_t i = 0; i < setup->schema->field_count; i++)
        if (!options->removes_keys || !is_key(options, i))
            LIST_ADD(setup->arena, fields, setup->schema->fields[i]);
    options->written = type_tuple(setup->arena, fields.items, fields.count);
    return format_writes_files(setup) ||
           error_set(setup->error, "MultiStorage needs a folder to store into");
}

static const Vector *without_keys(Arena *arena, const Vector *rows, const Options *options)
{
    Vector *rest = CLONE(arena, rows);
    if (rows->kind == KIND_TUPLE) {
        rest->children = NEW_ARRAY(arena, Vector *, rows->child_count);
        rest->child_count = 0;
        for (size_t i = 0; i < rows->child_count; i++)
            if (!is_key(options, i))
                rest->children[rest->child_count++] = rows->children[i];
        return rest;
    }
    LIST(uint32_t) kept = {0};
    uint32_t *sizes = NEW_ZEROS(arena, uint32_t, rows->count);
    for (size_t row = 0; row < rows->count; row++) {
        for (uint32_t i = 0; i < rows->ranges[row].size; i++) {
            if (!is_key(options, i)) {
                LIST_ADD(arena, kept, rows->ranges[row].start + i);
                sizes[row]++;
            }
        }
    }
    return list_of_sizes(arena, KIND_OPEN_TUPLE, sizes, rows->count,
                         vector_take(arena, rows->children[0], kept.items, kept.count), NULL);
}

/* Always one whole name in a path, so that no key leads out of its folder. */
static void add_key(Buffer *name, const Vector *keys, size_t row)
{
    Str key = !keys->valid[row]       ? str_of("null")
              : keys->texts[row].size ? keys->texts[row]
                                      : str_of("-");
    bool is_dots = str_is(key, ".") || str_is(key, "..");
    for (size_t i = 0; i < key.size; i++)
        buffer_add_byte(name, is_dots || key.data[i] == '/' || !key.data[i] ? '-' : key.data[i]);
}

/* a.gz/b.gz/a-b-0,000, as Piggybank has it. */
static void name_file(Buffer *name, const FormatSetup *setup, Vector *const *keys, size_t count,
                      size_t row)
{
    name->size = 0;
    for (size_t i = 0; i < count; i++) {
        add_key(name, keys[i], row);
        buffer_add_text(name, setup->codec ? codec_extension(setup->codec) : "");
        buffer_add_byte(name, '/');
    }
    for (size_t i = 0; i < count; i++) {
        add_key(name, keys[i], row);
        buffer_add_byte(name, '-');
    }
    buffer_add_text(name, "0,000");
}

static bool note_hidden(Context *context, const Vector *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        Str key = keys->texts[i];
        if (key.size && (key.data[0] == '.' || key.data[0] == '_') && !str_is(key, ".") &&
            !str_is(key, "..") &&
            !context_note(context, &cause_hidden, value_text(KIND_BYTES, key)))
            return false;
    }
    return true;
}

static bool encode(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    const Options *options = setup->data;
    Arena *arena = context->arena;
    Vector **keys = NEW_ARRAY(arena, Vector *, options->keys.count);
    for (size_t i = 0; i < options->keys.count; i++) {
        keys[i] = vector_text(arena, vector_field(arena, rows, options->keys.items[i]));
        if (!note_hidden(context, keys[i]))
            return false;
    }
    Buffer lines = {0}, name = {0};
    size_t *ends = NEW_ARRAY(arena, size_t, rows->count);
    bool ok =
        delimited_write(context, options->removes_keys ? without_keys(arena, rows, options) : rows,
                        options->written, options->delimiter, &lines, ends);
    for (size_t row = 0, start = 0; ok && row < rows->count; start = ends[row++]) {
        name_file(&name, setup, keys, options->keys.count, row);
        routes_add(out, buffer_str(&name), (Str){lines.data + start, ends[row] - start});
    }
    buffer_free(&lines);
    buffer_free(&name);
    return ok;
}

const Format multi_storage = {"MultiStorage", NULL,
                              &(const Storer){prepare, encode, .names_files = true}};
