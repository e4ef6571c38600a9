/* Writing CSV: the columns that need it get their quotes, and rows are then printed as any others.
 */
#include "formats/csv.h"

#include "base/simd.h"
#include "data/print.h"

#include <glib.h>

static bool needs_quotes(Str text, char delimiter)
{
    for (size_t at = 0; at < text.size; at += 16) {
        __m128i bytes = simd_load(text.data + at);
        __m128i hits =
            _mm_or_si128(_mm_or_si128(simd_equal(bytes, delimiter), simd_equal(bytes, '"')),
                         _mm_or_si128(simd_equal(bytes, '\n'), simd_equal(bytes, '\r')));
        if (simd_mask(hits) & low_bits(text.size - at))
            return true;
    }
    return false;
}

static Str quoted(Arena *arena, Str text, bool ends_with_crlf)
{
    size_t added = str_count(text, '"') + (ends_with_crlf ? str_count(text, '\n') : 0);
    char *start = arena_allocate(arena, text.size + added + 2), *to = start;
    *to++ = '"';
    if (!added)
        to = mempcpy(to, text.data, text.size);
    for (size_t i = 0; added && i < text.size; i++) {
        if (text.data[i] == '"')
            *to++ = '"';
        else if (text.data[i] == '\n' && ends_with_crlf && to[-1] != '\r')
            *to++ = '\r';
        *to++ = text.data[i];
    }
    *to++ = '"';
    return str_between(start, to);
}

/* A column of text that the caller may change. */
static Vector *own_text(Arena *arena, const Vector *column)
{
    Vector *texts = CLONE(arena, vector_text(arena, column));
    texts->texts = arena_copy(arena, texts->texts, texts->count * sizeof(Str));
    texts->valid = arena_copy(arena, texts->valid, texts->count);
    return texts;
}

static Vector *quote_column(Arena *arena, Vector *column, const CsvOptions *options)
{
    char delimiter = options->dialect.delimiter;
    if (column->kind < KIND_BYTES && strchr(",;\t|", delimiter))
        return column;
    Vector *texts = own_text(arena, column);
    for (size_t i = 0; i < texts->count; i++) {
        Str text = texts->texts[i];
        if (text.size ? needs_quotes(text, delimiter) : options->by_name && texts->valid[i])
            texts->texts[i] = quoted(arena, text, options->ends_with_crlf);
    }
    return texts;
}

static bool prints_blank(const Vector *rows, size_t row)
{
    for (size_t i = 0; i < rows->child_count; i++) {
        const Vector *column = rows->children[i];
        if (column->valid[row] &&
            (!kind_is_text(column->kind) || str_trim(column->texts[row]).size))
            return false;
    }
    return true;
}

/* Csv() would skip such a row when it loads, unless a field is quoted. */
static void mark_blank_rows(Arena *arena, Vector *rows)
{
    Vector *first = NULL;
    for (size_t row = 0; row < rows->count; row++) {
        if (!prints_blank(rows, row))
            continue;
        first = rows->children[0] = first ? first : own_text(arena, rows->children[0]);
        first->texts[row] = quoted(arena, first->texts[row], false);
        first->valid[row] = 1;
    }
}

bool csv_encode(const FormatSetup *setup, Context *context, const Vector *rows, Buffer *out)
{
    const CsvOptions *options = setup->data;
    Arena *arena = context->arena;
    Vector *written = CLONE(arena, rows);
    written->children = NEW_ARRAY(arena, Vector *, rows->child_count);
    for (size_t i = 0; i < rows->child_count; i++)
        written->children[i] = quote_column(arena, rows->children[i], options);
    if (options->by_name)
        mark_blank_rows(arena, written);
    print_tuples(
        arena, written,
        (Punctuation){"", options->dialect.delimiter, options->ends_with_crlf ? "\r\n" : "\n"}, out,
        NULL);
    return true;
}

static const char *last_part(const char *name)
{
    const char *colon = name ? strrchr(name, ':') : NULL;
    return colon ? colon + 1 : name;
}

/* Csv() leaves out the `a::` of a name that is clear without it. */
void csv_write_header(const FormatSetup *setup, Buffer *out)
{
    const CsvOptions *options = setup->data;
    const Type *schema = setup->schema;
    if (!options->has_header || !schema->field_count)
        return;
    GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < schema->field_count; i++) {
        char *name = (char *)last_part(schema->fields[i].name);
        if (name)
            g_hash_table_insert(shared, name, g_hash_table_contains(shared, name) ? name : NULL);
    }
    Arena arena = {0};
    for (size_t i = 0; i < schema->field_count; i++) {
        const char *name = schema->fields[i].name;
        if (name && options->by_name && !g_hash_table_lookup(shared, last_part(name)))
            name = last_part(name);
        Str text = str_of(name ? str_to_c(&arena, str_of(name)) : arena_printf(&arena, "$%zu", i));
        if (i)
            buffer_add_byte(out, options->dialect.delimiter);
        buffer_add_str(out, needs_quotes(text, options->dialect.delimiter)
                                ? quoted(&arena, text, false)
                                : text);
    }
    buffer_add_text(out, options->ends_with_crlf ? "\r\n" : "\n");
    arena_free(&arena);
    g_hash_table_destroy(shared);
}
