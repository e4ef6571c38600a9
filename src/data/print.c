/* Each column is first turned into text by a loop for its type. Tuples, bags and maps then only
 * copy the text of their children. */
#include "data/print.h"

#include "data/map_text.h"
#include "data/nested.h"
#include "data/number_print.h"
#include "data/number_texts.h"
#include "data/value.h"

typedef char *PrintRow(char *to, const Vector *vector, size_t row);

static char *boolean_row(char *to, const Vector *v, size_t row)
{
    return stpcpy(to, v->booleans[row] ? "true" : "false");
}
static ALWAYS_INLINE char *int_row(char *to, const Vector *v, size_t row)
{
    return print_long(to, v->ints[row]);
}
static ALWAYS_INLINE char *long_row(char *to, const Vector *v, size_t row)
{
    return print_long(to, v->longs[row]);
}
static char *float_row(char *to, const Vector *v, size_t row)
{
    return print_float(to, v->floats[row]);
}
static ALWAYS_INLINE char *double_row(char *to, const Vector *v, size_t row)
{
    return print_double(to, v->doubles[row]);
}
static char *datetime_row(char *to, const Vector *v, size_t row)
{
    return datetime_print(to, v->datetimes[row]);
}

static ALWAYS_INLINE void print_rows(Arena *arena, const Vector *vector, Str *texts,
                                     PrintRow *print, size_t longest)
{
    const Vector column = *vector;
    bool is_usual =
        column.kind == KIND_INT || column.kind == KIND_LONG || column.kind == KIND_DOUBLE;
    uint32_t *rows = is_usual ? NEW_ARRAY(arena, uint32_t, column.count) : NULL;
    size_t count = rows ? print_short_numbers(arena, vector, texts, rows) : column.count;
    char *to = arena_allocate(arena, count * longest +
                                         MAX(NUMBER_TEXT_BYTES + 0, DATETIME_TEXT_BYTES + 0));
    for (size_t i = 0; i < count; i++) {
        size_t row = rows ? rows[i] : i;
        char *end = column.valid[row] ? print(to, &column, row) : to;
        texts[row] = str_between(to, end);
        to = end;
    }
}

static size_t total_size(const Vector *texts)
{
    size_t total = 0;
    for (size_t i = 0; i < texts->count; i++)
        total += texts->texts[i].size;
    return total;
}

typedef struct {
    uint32_t bytes;
    size_t size;
} Mark;

static Mark mark_of(const char *text)
{
    Mark mark = {.size = strlen(text)};
    memcpy(&mark.bytes, text, mark.size);
    return mark;
}

static char *put_mark(char *to, Mark mark)
{
    store32(to, mark.bytes);
    return to + mark.size;
}

/* Each field is followed by a separator, and the closing mark overwrites the last. */
FOR_EACH_VECTOR_WIDTH static size_t print_closed(Arena *arena, const Vector *tuples,
                                                 Punctuation punctuation, Buffer *out, size_t *ends)
{
    Mark open = mark_of(punctuation.open), close = mark_of(punctuation.close);
    size_t width = tuples->child_count, count = tuples->count,
           size = count * (open.size + width + close.size);
    const Str **columns = NEW_ARRAY(arena, const Str *, width);
    for (size_t i = 0; i < width; i++) {
        Vector *texts = vector_text(arena, tuples->children[i]);
        columns[i] = texts->texts;
        size += total_size(texts);
    }
    const uint32_t *widths = tuples->is_ragged ? tuples->widths : NULL;
    size_t separators = 0;
    char *to = buffer_reserve(out, size), *start = out->data;
    for (size_t row = 0; row < count; row++) {
        to = put_mark(to, open);
        size_t shown = widths ? widths[row] : width;
        for (size_t i = 0; i < shown; i++) {
            to = copy_padded(to, columns[i][row].data, columns[i][row].size);
            *to++ = punctuation.separator;
        }
        to = put_mark(to - (shown > 0), close);
        separators += shown - (shown > 0);
        if (ends)
            ends[row] = (size_t)(to - start);
    }
    out->size = (size_t)(to - start);
    return separators;
}

static size_t print_lists(Arena *arena, const Vector *lists, Punctuation punctuation, Buffer *out,
                          size_t *ends)
{
    Mark open = mark_of(punctuation.open), close = mark_of(punctuation.close);
    lists = list_compact(arena, vector_parsed_map(arena, lists));
    const Vector *keys = lists->kind == KIND_MAP ? lists->children[0] : NULL;
    const Vector *items = vector_text(arena, lists->children[lists->child_count - 1]);
    size_t size = lists->count * (open.size + close.size) + total_size(items) + 2 * items->count,
           separators = 0;
    char *to = buffer_reserve(out, size + (keys ? total_size(keys) : 0)), *start = out->data;
    for (size_t row = 0; row < lists->count; row++) {
        Range range = lists->ranges[row];
        to = put_mark(to, open);
        for (size_t i = range.start; i < range.start + range.size; i++) {
            if (keys) {
                to = copy_padded(to, keys->texts[i].data, keys->texts[i].size);
                *to++ = '#';
            }
            to = copy_padded(to, items->texts[i].data, items->texts[i].size);
            *to++ = punctuation.separator;
        }
        to = put_mark(to - (range.size > 0), close);
        separators += range.size - (range.size > 0);
        if (ends)
            ends[row] = (size_t)(to - start);
    }
    out->size = (size_t)(to - start);
    return separators;
}

size_t print_tuples(Arena *arena, const Vector *tuples, Punctuation punctuation, Buffer *out,
                    size_t *ends)
{
    return (tuples->kind == KIND_TUPLE ? print_closed : print_lists)(arena, tuples, punctuation,
                                                                     out, ends);
}

static void print_complex(Arena *arena, const Vector *vector, Str *texts)
{
    Punctuation punctuation = vector->kind == KIND_BAG   ? (Punctuation){"{", ',', "}"}
                              : vector->kind == KIND_MAP ? (Punctuation){"[", ',', "]"}
                                                         : (Punctuation){"(", ',', ")"};
    Buffer buffer = {0};
    size_t *ends = NEW_ARRAY(arena, size_t, vector->count);
    print_tuples(arena, vector, punctuation, &buffer, ends);
    const char *text = buffer_finish(&buffer, arena).data;
    for (size_t i = 0, start = 0; i < vector->count; start = ends[i++])
        texts[i] = (Str){text + start, vector->valid[i] ? ends[i] - start : 0};
}

static Vector *text_of_kind(void *arena, Vector *values, const Type *type)
{
    return vector_text(arena, values);
}

FOR_EACH_VECTOR_WIDTH Vector *vector_text(Arena *arena, const Vector *vector)
{
    if (kind_is_text(vector->kind))
        return (Vector *)vector;
    if (vector->unparsed_values && map_texts_print_as_they_are(vector)) {
        Vector *text = CLONE(arena, vector);
        text->kind = KIND_BYTES;
        text->unparsed_values = KIND_NULL;
        return text;
    }
    if (vector->kind == KIND_ANY)
        return vector_by_kind(arena, vector, type_of(KIND_CHARARRAY), text_of_kind, arena);
    Vector *text = vector_new(arena, KIND_CHARARRAY, vector->count);
    text->valid = vector->valid;
    switch (vector->kind) {
    case KIND_NULL:
    case KIND_BOOLEAN: print_rows(arena, vector, text->texts, boolean_row, 5); break;
    case KIND_INT: print_rows(arena, vector, text->texts, int_row, 11); break;
    case KIND_LONG: print_rows(arena, vector, text->texts, long_row, 20); break;
    case KIND_FLOAT: print_rows(arena, vector, text->texts, float_row, 16); break;
    case KIND_DOUBLE: print_rows(arena, vector, text->texts, double_row, 25); break;
    case KIND_DATETIME: print_rows(arena, vector, text->texts, datetime_row, 40); break;
    case KIND_BIGINTEGER:
    case KIND_BIGDECIMAL:
        for (size_t i = 0; i < vector->count; i++)
            text->texts[i] =
                vector->valid[i] ? decimal_text(arena, vector->decimals[i]) : STR_EMPTY;
        break;
    default: print_complex(arena, vector, text->texts);
    }
    return text;
}

const char *value_shown(Arena *arena, Value value)
{
    enum { LONGEST = 80 };
    if (value.kind == KIND_NULL)
        return "null";
    Str text = vector_text(arena, vector_of_values(arena, type_of(KIND_ANY), &value, 1))->texts[0];
    size_t size = MIN(text.size, LONGEST);
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80)
        size--;
    Buffer shown = {0};
    for (size_t i = 0; i < size; i++) { /* Data must not drive the terminal. */
        uint8_t byte = (uint8_t)text.data[i];
        buffer_printf(&shown,
                      byte == '\t'                 ? "\\t"
                      : byte < ' ' || byte == 0x7f ? "\\x%02x"
                                                   : "%c",
                      byte);
    }
    buffer_add_text(&shown, size < text.size ? "..." : "");
    return buffer_finish(&shown, arena).data;
}
