/* PigStorage, TextLoader, and the form in which DUMP prints. */
#include "formats/pig_storage.h"

#include "base/simd.h"
#include "data/nested.h"
#include "data/print.h"
#include "data/value.h"
#include "formats/delimited.h"
#include "formats/options.h"
#include "formats/pig_schema.h"
#include "formats/suspicions.h"
#include "io/file.h"

#include <stdlib.h>

bool delimiter_parse(const char *text, char *delimiter, Error *error)
{
    *delimiter = text[0];
    if (strlen(text) == 1)
        return true;
    if (strcmp(text, "\\t") == 0) {
        *delimiter = '\t';
        return true;
    }
    char *end = NULL;
    bool is_code = text[0] == '\\' && (text[1] == 'x' || text[1] == 'u') && text[2];
    unsigned long code = is_code ? strtoul(text + 2, &end, 16) : 0;
    *delimiter = (char)code;
    return (is_code && !*end && code <= UINT8_MAX) ||
           error_set(error, "a delimiter must be one byte, and '%s' is not", text);
}

typedef struct {
    DelimitedOptions lines;
    const char *with_schema, *without_schema;
} StorageOptions;

static bool prepare_storage(FormatSetup *setup)
{
    StorageOptions *options = setup->data = NEW(setup->arena, StorageOptions);
    const char *overwrite = NULL, *tag_name = NULL, *tag_path = NULL;
    const Flag flags[] = {
        {"-schema", FLAG_ALONE, &options->with_schema},
        {"-noschema", FLAG_ALONE, &options->without_schema},
        {"-tagFile", FLAG_ALONE, &tag_name},
        {"-tagsource", FLAG_ALONE, &tag_name},
        {"-tagPath", FLAG_ALONE, &tag_path},
        {"-overwrite", FLAG_WITH_TRUTH, &overwrite},
        {"-encoding", FLAG_WITH_VALUE, &options->lines.encoding},
        {0},
    };
    if (!options_count(setup, 0, 2, "PigStorage([delimiter [, options]])") ||
        !delimiter_parse(option_at(setup, 0, "\t"), &options->lines.delimiter, setup->error) ||
        !option_flags(setup, 1, "PigStorage", flags))
        return false;
    setup->overwrite = overwrite;
    options->lines.tag = tag_name ? TAG_NAME : tag_path ? TAG_PATH : TAG_NONE;
    return true;
}

static const Type *with_tag(Arena *arena, const Type *stored, const char *name)
{
    Fields fields = {0};
    LIST_ADD(arena, fields, (Field){name, type_of(KIND_CHARARRAY)});
    for (size_t i = 0; i < stored->field_count; i++)
        LIST_ADD(arena, fields, stored->fields[i]);
    return type_tuple(arena, fields.items, fields.count);
}

static bool prepare_load(FormatSetup *setup)
{
    if (!prepare_storage(setup))
        return false;
    const StorageOptions *options = setup->data;
    const Type *stored = NULL;
    if (!options->without_schema && !pig_schema_find(setup, &stored))
        return false;
    if (!stored) {
        delimited_prepare(setup);
        return !options->with_schema || options->without_schema ||
               error_set(setup->error, "'-schema' needs a .pig_schema file, and '%s' has none",
                         path_shown(setup->patterns.items[0]));
    }
    if (options->lines.tag)
        stored = with_tag(setup->arena, stored,
                          options->lines.tag == TAG_NAME ? "INPUT_FILE_NAME" : "INPUT_FILE_PATH");
    return pig_schema_apply(setup, stored) ||
           error_hint(setup->error,
                      "That is from the .pig_schema file, which '-noschema' ignores.");
}

static bool finish_storage(const FormatSetup *setup, Draft *draft, Error *error)
{
    const StorageOptions *options = setup->data;
    return !options->with_schema ||
           pig_schema_write(setup->schema, options->lines.delimiter, draft, error);
}

static const Cause cause_shift = {
    "text that holds the delimiter or a line break would shift the columns",
    "Store it USING CSVExcelStorage(), which quotes such text, or choose another delimiter."};
static const Cause cause_nested = {
    "a nested value holds the delimiter or a line break, and will not load back",
    "Choose another delimiter, or store it USING JsonStorage()."};

static size_t count_breaks(Str text, char delimiter)
{
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += 64) {
        uint64_t hits = 0;
        for (size_t i = 0; i < 64; i += 16) {
            __m128i bytes = simd_load(text.data + at + i);
            hits |= (uint64_t)simd_mask(_mm_or_si128(
                        simd_equal(bytes, delimiter),
                        _mm_or_si128(simd_equal(bytes, '\n'), simd_equal(bytes, '\r'))))
                    << i;
        }
        count += (size_t)__builtin_popcountll(hits & low_bits(text.size - at));
    }
    return count;
}

/* A row of one field is a whole line that the script made, so it may hold anything. */
static bool find_breaks(Context *context, const Vector *rows, const Type *schema, char delimiter)
{
    Arena *arena = context->arena;
    const Value *tuples = vector_values(arena, rows);
    for (size_t field = 0, width = 1; field < width; field++) {
        const Vector *texts = NULL;
        context->subject = field < schema->field_count ? schema->fields[field].name : NULL;
        for (size_t i = 0; i < rows->count; i++) {
            width = MAX(width, tuples[i].count);
            if (tuples[i].count < 2)
                continue;
            texts = texts ? texts : vector_text(arena, vector_field(arena, rows, field));
            Value text = value_text(KIND_CHARARRAY, texts->texts[i]);
            if (count_breaks(text.text, delimiter) &&
                !(kind_is_complex(tuples[i].items[field].kind)
                      ? context_note(context, &cause_nested, text)
                      : context_refuse(context, &cause_shift, text)))
                return false;
        }
    }
    return true;
}

bool delimited_write(Context *context, const Vector *rows, const Type *schema, char delimiter,
                     Buffer *out, size_t *ends)
{
    if (!suspect_nested_text(context, rows, schema))
        return false;
    size_t start = out->size;
    size_t separators =
        print_tuples(context->arena, rows, (Punctuation){"", delimiter, "\n"}, out, ends);
    return !separators ||
           count_breaks(str_from(buffer_str(out), start), delimiter) == separators + rows->count ||
           find_breaks(context, rows, schema, delimiter);
}

static bool encode_storage(const FormatSetup *setup, Context *context, const Vector *rows,
                           Buffer *out)
{
    return delimited_write(context, rows, setup->schema,
                           ((const DelimitedOptions *)setup->data)->delimiter, out, NULL);
}

static bool prepare_plain(FormatSetup *setup)
{
    setup->data = CLONE(setup->arena, &(DelimitedOptions){.delimiter = '\n'});
    delimited_prepare(setup);
    return !setup->option_count || error_set(setup->error, "this format takes no options");
}

static bool encode_dump(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    print_tuples(context->arena, rows, (Punctuation){"(", ',', ")\n"}, out, NULL);
    return true;
}

#define DELIMITED_LOADER(prepare)                                                                  \
    {                                                                                              \
        prepare, delimited_open, delimited_claim, delimited_next, delimited_column,                \
            delimited_rows, .can_skip = true                                                       \
    }

const Format pig_storage = {
    "PigStorage", &(const Loader)DELIMITED_LOADER(prepare_load),
    &(const Storer){prepare_storage, encode_storage, finish_storage, .is_text = true}};
const Format text_loader = {"TextLoader", &(const Loader)DELIMITED_LOADER(prepare_plain), NULL};
const Format pig_dump = {"PigDump", NULL, &(const Storer){prepare_plain, encode_dump}};
