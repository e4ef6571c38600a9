/* AvroStorage, Pig's and Piggybank's: their options, their schemas, and storing. */
#include "data/cast.h"
#include "data/nested.h"
#include "data/value.h"
#include "formats/avro_encode.h"
#include "formats/avro_file.h"
#include "formats/avro_scan.h"
#include "formats/pig_schema.h"
#include "io/file.h"

#include <glib.h>

/* ---- Options. Either function takes those of both. ---- */

typedef enum {
    OPTION_SCHEMA,
    OPTION_SCHEMA_FILE,
    OPTION_EXAMPLE,
    OPTION_NAMESPACE,
    OPTION_IGNORED,
    FIRST_SWITCH,
    SWITCH_COLONS = FIRST_SWITCH,
    SWITCH_MERGE,
    SWITCH_PLAIN,
    SWITCH_IGNORED,
    OPTION_COUNT
} Option;

static const struct {
    const char *name;
    Option option;
} spellings[] = {
    {"schema", OPTION_SCHEMA},
    {"f", OPTION_SCHEMA_FILE},
    {"schemafile", OPTION_SCHEMA_FILE},
    {"schema_file", OPTION_SCHEMA_FILE},
    {"schema_uri", OPTION_SCHEMA_FILE},
    {"e", OPTION_EXAMPLE},
    {"examplefile", OPTION_EXAMPLE},
    {"same", OPTION_EXAMPLE},
    {"n", OPTION_NAMESPACE},
    {"namespace", OPTION_NAMESPACE},
    {"index", OPTION_IGNORED},
    {"debug", OPTION_IGNORED},
    {"d", SWITCH_COLONS},
    {"doublecolons", SWITCH_COLONS},
    {"multiple_schemas", SWITCH_MERGE},
    {"nologicaltypes", SWITCH_PLAIN},
    {"r", SWITCH_IGNORED},
    {"allowrecursive", SWITCH_IGNORED},
    {"no_schema_check", SWITCH_IGNORED},
};

typedef struct {
    const char *values[OPTION_COUNT]; /* NULL for those not given */
    const char *record_name;
} Options;

static Option find_option(const char *word)
{
    for (size_t i = 0; i < LENGTH(spellings); i++)
        if (strcmp(word + strspn(word, "-"), spellings[i].name) == 0)
            return spellings[i].option;
    return OPTION_COUNT;
}

/* Piggybank's other way to give options is one JSON object. */
static void add_members(Arena *arena, yajl_val object, Strings *words)
{
    for (size_t i = 0; i < object->u.object.len; i++) {
        yajl_val value = object->u.object.values[i];
        if (YAJL_IS_FALSE(value))
            continue;
        LIST_ADD(arena, *words, object->u.object.keys[i]);
        if (!YAJL_IS_TRUE(value))
            LIST_ADD(arena, *words,
                     YAJL_IS_STRING(value) ? value->u.string : json_tree_text(arena, value));
    }
}

static bool is_json(const char *text) { return *text && strchr("{[\"", *text); }

static Strings split_options(const FormatSetup *setup, Options *options)
{
    Arena *arena = setup->arena;
    Strings words = {0};
    for (size_t i = 0; i < setup->option_count; i++) {
        char *text = str_to_c(arena, str_trim(str_of(setup->options[i])));
        yajl_val json = !i && is_json(text) ? json_tree_parse(arena, str_of(text)) : NULL;
        if (YAJL_IS_OBJECT(json) && !json_member(json, "type", yajl_t_any))
            add_members(arena, json, &words);
        else if (!i && is_json(text))
            options->values[OPTION_SCHEMA] = text;
        else if (*text == '-')
            for (const char *word; (word = strtok_r(text, " ", &text));)
                LIST_ADD(arena, words, word);
        else if (!i && *text && (!text[1] || find_option(text) == OPTION_COUNT))
            options->record_name = text;
        else if (*text)
            LIST_ADD(arena, words, text);
    }
    return words;
}

static bool list_files(const FormatSetup *setup, const char *location, InputFiles *files)
{
    char *directory = g_get_current_dir();
    Strings patterns =
        location ? listing_patterns(setup->arena, directory, location) : setup->patterns;
    g_free(directory);
    return listing_expand(setup->arena, &patterns, files, setup->error) &&
           (files->count || error_set(setup->error, "'%s' has no file to take the Avro schema from",
                                      patterns.count ? path_shown(patterns.items[0]) : ""));
}

/* Leaves `*schema` empty if the options give none. */
static bool read_options(const FormatSetup *setup, Options *options, Str *schema)
{
    Strings words = split_options(setup, options);
    const char **values = options->values;
    for (size_t i = 0; i < words.count; i++) {
        Option option = find_option(words.items[i]);
        if (option == OPTION_COUNT)
            return error_set(setup->error, "AvroStorage has no option %s", words.items[i]);
        if (option < FIRST_SWITCH && ++i == words.count)
            return error_set(setup->error, "the option %s needs a value", words.items[i - 1]);
        values[option] = words.items[i];
    }
    *schema = str_of(values[OPTION_SCHEMA] ? values[OPTION_SCHEMA] : "");
    const char *location = values[values[OPTION_EXAMPLE] ? OPTION_EXAMPLE : OPTION_SCHEMA_FILE];
    InputFiles files = {0};
    return !location ||
           (list_files(setup, location, &files) &&
            (values[OPTION_EXAMPLE]
                 ? avro_file_schema(setup->arena, files.items, schema, setup->error)
                 : file_read_whole(setup->arena, files.items->path, schema, setup->error)));
}

static const AvroType *parse_schema(const FormatSetup *setup, const Options *options, Str text)
{
    return avro_schema_parse(setup->arena, json_tree_parse(setup->arena, text),
                             !options->values[SWITCH_PLAIN], setup->error);
}

/* ---- Loading ---- */

/* The first file's schema, or with 'multiple_schemas' the fields of all files. */
static const AvroType *schema_of_files(const FormatSetup *setup, const Options *options)
{
    Arena *arena = setup->arena;
    InputFiles files = {0};
    if (!list_files(setup, NULL, &files))
        return NULL;
    LIST(AvroPart) fields = {0};
    Str text, previous = STR_EMPTY;
    for (size_t i = 0; i < files.count; i++, previous = text) {
        if (!avro_file_schema(arena, &files.items[i], &text, setup->error))
            return NULL;
        if (i && str_equal(text, previous))
            continue;
        const AvroType *record = parse_schema(setup, options, text);
        if (!record)
            error_prefix(setup->error, "cannot read '%s': ", path_shown(files.items[i].path));
        if (!record || !options->values[SWITCH_MERGE])
            return record;
        for (size_t part = 0, known_count = fields.count; part < record->part_count; part++) {
            size_t known = 0;
            while (known < known_count &&
                   strcmp(fields.items[known].name, record->parts[part].name) != 0)
                known++;
            if (known == known_count)
                LIST_ADD(arena, fields, record->parts[part]);
        }
    }
    return CLONE(arena,
                 (&(AvroType){AVRO_RECORD, KIND_TUPLE, "row", NULL, fields.items, fields.count}));
}

static bool prepare_load(FormatSetup *setup, bool as_piggybank)
{
    Options options = {0};
    Str text;
    if (!read_options(setup, &options, &text))
        return false;
    AvroLoad *load = setup->data = NEW(setup->arena, AvroLoad);
    load->has_logical_types = !options.values[SWITCH_PLAIN];
    load->fills_gaps = options.values[SWITCH_MERGE];
    load->reader =
        text.size ? parse_schema(setup, &options, text) : schema_of_files(setup, &options);
    return load->reader &&
           (load->type = avro_pig_type(setup->arena, load->reader, as_piggybank, setup->error)) &&
           pig_schema_apply(setup, load->type);
}

/* ---- Storing ---- */

typedef struct {
    AvroHeader header;
    const AvroType *record;
    const Type *type; /* of the record */
} AvroStore;

static Str choose_codec(const Settings *settings)
{
    static const char *const switches[] = {"mapred.output.compress",
                                           "mapreduce.output.fileoutputformat.compress"};
    const char *codec = settings_get(settings, "avro.output.codec");
    for (size_t i = 0; i < LENGTH(switches) && !codec; i++) {
        const char *value = settings_get(settings, switches[i]);
        codec = value && str_is_ignoring_case(str_of(value), "true") ? "deflate" : NULL;
    }
    return str_of(codec ? codec : "null");
}

static bool prepare_store(FormatSetup *setup, bool replaces_colons)
{
    Arena *arena = setup->arena;
    Error *error = setup->error;
    const Type *rows = setup->schema;
    AvroStore *store = setup->data = NEW(arena, AvroStore);
    AvroHeader *header = &store->header;
    Options options = {.record_name = "pig_output"};
    if (!read_options(setup, &options, &header->schema))
        return false;
    if (!header->schema.size && rows->kind != KIND_TUPLE) {
        error_set(error, "AvroStorage needs a schema");
        return error_hint(error, "Name the fields with AS, or pass an Avro schema.");
    }
    AvroNaming naming = {options.record_name, options.values[OPTION_NAMESPACE],
                         replaces_colons || options.values[SWITCH_COLONS]};
    if (!header->schema.size && !avro_schema_derive(arena, rows, naming, &header->schema, error))
        return false;
    if (!(store->record = parse_schema(setup, &options, header->schema)) ||
        !(store->type = avro_pig_type(arena, store->record, false, error)))
        return false;
    if (rows->kind == KIND_TUPLE && rows->field_count != store->type->field_count)
        return error_set(error, "the rows have %zu fields, but the Avro schema has %zu",
                         rows->field_count, store->type->field_count);
    guint32 *marker = NEW_ARRAY(arena, guint32, AVRO_MARKER_BYTES / sizeof *marker);
    for (size_t i = 0; i < AVRO_MARKER_BYTES / sizeof *marker; i++)
        marker[i] = g_random_int();
    header->marker = (Str){(const char *)marker, AVRO_MARKER_BYTES};
    header->codec = str_copy(arena, choose_codec(setup->settings));
    setup->extension = ".avro";
    return avro_codec_open(header->codec, error);
}

/* Gives untyped fields the types that the Avro schema asks for. */
static const Vector *with_types(const AvroStore *store, Context *context, const Vector *rows)
{
    if (rows->kind == KIND_OPEN_TUPLE)
        for (size_t i = 0; i < rows->count; i++)
            if (rows->ranges[i].size > store->type->field_count)
                return rows; /* for the encoder to refuse */
    Vector *typed = vector_tuple(context->arena, NULL, store->type->field_count, rows->count);
    for (size_t i = 0; i < typed->child_count; i++) {
        Vector *field = vector_field(context->arena, rows, i);
        context->subject = store->type->fields[i].name;
        if (field && field->kind == KIND_BYTES &&
            !(field = cast_vector(context, field, store->type->fields[i].type)))
            return NULL;
        typed->children[i] = field;
    }
    return typed;
}

static bool encode(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    const AvroStore *store = setup->data;
    if (!(rows = with_types(store, context, rows)))
        return false;
    const Value *tuples = vector_values(context->arena, rows);
    Buffer block = {0};
    bool ok = true;
    for (size_t i = 0; i < rows->count && ok; i++)
        ok = avro_write_value(context, store->record, tuples[i], &block);
    if (ok && rows->count)
        avro_write_block(&store->header, rows->count, buffer_str(&block), out);
    buffer_free(&block);
    return ok;
}

static void write_header(const FormatSetup *setup, Buffer *out)
{
    avro_write_header(&((const AvroStore *)setup->data)->header, out);
}

static bool load_as_pig(FormatSetup *setup) { return prepare_load(setup, false); }
static bool load_as_piggybank(FormatSetup *setup) { return prepare_load(setup, true); }
static bool store_as_pig(FormatSetup *setup) { return prepare_store(setup, false); }
static bool store_as_piggybank(FormatSetup *setup) { return prepare_store(setup, true); }

const Format avro_storage = {
    "AvroStorage", &(const Loader){load_as_pig, avro_open, avro_claim, avro_next, avro_column},
    &(const Storer){store_as_pig, encode, .header = write_header}};
const Format piggybank_avro_storage = {
    "org.apache.pig.piggybank.storage.avro.AvroStorage",
    &(const Loader){load_as_piggybank, avro_open, avro_claim, avro_next, avro_column},
    &(const Storer){store_as_piggybank, encode, .header = write_header}};
