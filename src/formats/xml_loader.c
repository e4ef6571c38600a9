/* XMLLoader: the text of each outermost element with one tag. Only markup is looked for, so no
 * entity is expanded and no other file is read. */
#include "data/nested.h"
#include "data/value.h"
#include "formats/delimited.h"
#include "formats/multiline.h"
#include "formats/options.h"
#include "formats/suspicions.h"

typedef struct {
    Str tag;
    const char *encoding;
} Options;

typedef struct {
    Str tag;
    Buffer elements;   /* of Str, in the piece */
    size_t first, end; /* of the batch */
    bool is_read;
} THREAD_ALIGNED Reader;

typedef struct {
    Lines *lines;
    Multiline *multiline;
    Reader *readers;
    size_t reader_count;
} Scan;

static const Cause cause_unclosed = {"an element, tag or comment is never closed",
                                     "The file may be cut short."};
static const Cause cause_too_long = {
    "an element, tag or comment is not closed within the limit of 256 MB",
    "Name the tag of the rows, not that of the whole document."};

static bool prepare(FormatSetup *setup)
{
    Options *options = setup->data = NEW(setup->arena, Options);
    const Flag flags[] = {{"-encoding", FLAG_WITH_VALUE, &options->encoding}, {0}};
    if (!options_count(setup, 1, 2, "XMLLoader(tag [, options])") ||
        !option_flags(setup, 1, "XMLLoader", flags))
        return false;
    options->tag = str_of(setup->options[0]);
    delimited_prepare(setup);
    return (options->tag.size && !strpbrk(options->tag.data, "<>/!?\"' \t\r\n")) ||
           error_set(setup->error, "'%s' is not the name of a tag", options->tag.data);
}

static void close_scan(void *state)
{
    Scan *scan = state;
    for (size_t i = 0; i < scan->reader_count; i++)
        buffer_free(&scan->readers[i].elements);
}

static void *open_scan(const FormatSetup *setup, const InputFiles *files, Arena *arena,
                       size_t *piece_count)
{
    const Options *options = setup->data;
    size_t threads = setup->settings->threads;
    Lines *lines = lines_open(arena, files, options->encoding, setup->settings, piece_count);
    Scan *scan = NEW(arena, Scan);
    *scan = (Scan){lines, multiline_open(arena, lines, setup->settings),
                   NEW_ZEROS(arena, Reader, threads), threads};
    for (size_t i = 0; i < threads; i++)
        scan->readers[i].tag = options->tag;
    arena_defer(arena, close_scan, scan);
    return scan;
}

static bool claim(void *state, Context *context, bool *claimed)
{
    Scan *scan = state;
    scan->readers[context->thread].is_read = false;
    return lines_claim(scan->lines, context, claimed);
}

/* These return what follows the markup, or NULL if it does not end. */
static const char *past(Str text, const char *ending)
{
    const char *found = memmem(text.data, text.size, ending, strlen(ending));
    return found ? found + strlen(ending) : NULL;
}

static const char *past_tag(Str text)
{
    for (const char *c = text.data, *end = str_end(text); c < end; c++) {
        if (*c == '>')
            return c + 1;
        if ((*c == '"' || *c == '\'') && !(c = memchr(c + 1, *c, (size_t)(end - c - 1))))
            break;
    }
    return NULL;
}

static bool names_tag(Str text, Str tag)
{
    if (text.size <= tag.size || text.data[0] != tag.data[0] ||
        memcmp(text.data, tag.data, tag.size) != 0)
        return false;
    char next = text.data[tag.size];
    return next == '>' || next == '/' || (uint8_t)next <= ' ';
}

/* `text` follows a `<`. */
static const char *past_markup(Str text, Str tag, size_t *depth, bool *ends_element)
{
    bool closes = text.data[0] == '/';
    if (text.data[0] == '!')
        return str_starts_with(text, "!--")        ? past(str_from(text, 3), "-->")
               : str_starts_with(text, "![CDATA[") ? past(text, "]]>")
                                                   : text.data;
    if (!names_tag(str_from(text, closes), tag) || (closes && !*depth))
        return text.data;
    const char *end = past_tag(text);
    if (end) {
        *depth = closes ? *depth - 1 : *depth + (end[-2] != '/');
        *ends_element = !*depth;
    }
    return end;
}

static size_t find_elements(void *state, LinePiece *piece)
{
    Reader *reader = state;
    reader->elements.size = 0;
    size_t depth = 0;
    const char *start = NULL, *end = piece->text + piece->size;
    for (const char *c = piece->text; c < end && (c = memchr(c, '<', (size_t)(end - c)));) {
        bool ends_element = false;
        start = depth ? start : c;
        if (!(c = past_markup(str_between(c + 1, end), reader->tag, &depth, &ends_element)))
            return (size_t)(start - piece->text);
        if (ends_element)
            buffer_add(&reader->elements, &(Str){start, (size_t)(c - start)}, sizeof(Str));
    }
    return depth ? (size_t)(start - piece->text) : piece->size;
}

static bool next_batch(void *state, Context *context, size_t *row_count)
{
    Scan *scan = state;
    Reader *reader = &scan->readers[context->thread];
    if (!reader->is_read) {
        LinePiece piece;
        Str unended;
        if (!multiline_read(scan->multiline, context, find_elements, reader, &piece, &unended))
            return false;
        if (unended.size)
            return context_fail(
                context, piece.ends_file ? &cause_unclosed : &cause_too_long,
                value_text(KIND_BYTES, str_between(unended.data, rawmemchr(unended.data, '\n'))));
        reader->is_read = true;
        reader->end = 0;
    }
    *row_count =
        MIN(reader->elements.size / sizeof(Str) - reader->end, context->settings->batch_rows);
    reader->first = reader->end;
    reader->end += *row_count;
    return true;
}

/* A break that alone parts a name from an attribute becomes a space, where Piggybank joins them. */
static Str without_breaks(Arena *arena, Str element)
{
    if (!str_count(element, '\n') && !str_count(element, '\r'))
        return element;
    char *start = arena_allocate(arena, element.size), *to = start;
    bool in_tag = false;
    for (const char *c = element.data; c < str_end(element); c++) {
        in_tag = *c == '<' ? is_letter(c[1]) : in_tag && *c != '>';
        if (*c != '\n' && *c != '\r')
            *to++ = *c;
        else if (in_tag && is_letter(c[1]) && to[-1] != ' ')
            *to++ = ' ';
    }
    return str_between(start, to);
}

static Vector *column(void *state, Context *context, size_t field, const uint32_t *rows,
                      size_t count)
{
    const Reader *reader = &((const Scan *)state)->readers[context->thread];
    if (field)
        return vector_nulls(context->arena, type_of(KIND_BYTES), count);
    const Str *elements = (const Str *)reader->elements.data + reader->first;
    Vector *out = vector_new(context->arena, KIND_BYTES, count);
    for (size_t i = 0; i < count; i++)
        out->texts[i] = elements[rows ? rows[i] : i];
    if (!note_foreign_bytes(context, out))
        return NULL;
    for (size_t i = 0; i < count; i++)
        out->texts[i] = without_breaks(context->arena, out->texts[i]);
    return out;
}

static Vector *open_rows(void *state, Context *context, const uint32_t *rows, size_t count)
{
    Vector *texts = column(state, context, 0, rows, count);
    return texts ? list_of_columns(context->arena, KIND_OPEN_TUPLE, &texts, 1, count, texts) : NULL;
}

const Format xml_loader = {
    "XMLLoader", &(const Loader){prepare, open_scan, claim, next_batch, column, open_rows}, NULL};
