#include "library/arrow.h"

#include "data/map_text.h"
#include "data/nested.h"
#include "data/print.h"
#include "formats/suspicions.h"
#include "functions/characters.h"

#include <glib.h>

/* A reader may move a child out of its parent and keep it longer. So the parts of a schema, or of
 * some arrays, lie in one arena, and each holds a reference to that. */
static void free_shared(void *arena) { arena_free(arena); }

#define RELEASE_TREE(part)                                                                         \
    for (int64_t i = 0; i < (part)->n_children; i++)                                               \
        if ((part)->children[i]->release)                                                          \
            (part)->children[i]->release((part)->children[i]);                                     \
    (part)->release = NULL;                                                                        \
    g_atomic_rc_box_release_full((part)->private_data, free_shared)

static void release_schema(struct ArrowSchema *schema) { RELEASE_TREE(schema); }
static void release_array(struct ArrowArray *array) { RELEASE_TREE(array); }

/* ---- Schemas ---- */

/* Arrow's decimals have a fixed width and scale, and Pig's do not, so those are text. */
static const char *const formats[KIND_COUNT] = {
    [KIND_NULL] = "n",       [KIND_BOOLEAN] = "b",     [KIND_INT] = "i",
    [KIND_LONG] = "l",       [KIND_FLOAT] = "f",       [KIND_DOUBLE] = "g",
    [KIND_BIGINTEGER] = "u", [KIND_BIGDECIMAL] = "u",  [KIND_DATETIME] = "tsm:UTC",
    [KIND_BYTES] = "z",      [KIND_CHARARRAY] = "u",   [KIND_MAP] = "+m",
    [KIND_TUPLE] = "+s",     [KIND_OPEN_TUPLE] = "+l", [KIND_BAG] = "+l",
    [KIND_ANY] = "z",
};

static void add_sized(Buffer *out, const char *text)
{
    buffer_add(out, &(int32_t){(int32_t)strlen(text)}, sizeof(int32_t));
    buffer_add_text(out, text);
}

/* Names the type in Pig where the format does not tell it. */
static const char *metadata(Arena *arena, Kind kind)
{
    if (kind != KIND_BIGINTEGER && kind != KIND_BIGDECIMAL && kind != KIND_OPEN_TUPLE)
        return NULL;
    Buffer pairs = {0};
    buffer_add(&pairs, &(int32_t){1}, sizeof(int32_t));
    add_sized(&pairs, "trotter.type");
    add_sized(&pairs, kind_name(kind));
    return buffer_finish(&pairs, arena).data;
}

static struct ArrowSchema *describe(Arena *arena, const char *name, const Type *type)
{
    size_t count = type->kind == KIND_TUPLE ? type->field_count : kind_is_complex(type->kind);
    struct ArrowSchema **children = NEW_ARRAY(arena, struct ArrowSchema *, count);
    if (type->kind == KIND_TUPLE) {
        for (size_t i = 0; i < count; i++) {
            Field field = type->fields[i];
            children[i] = describe(arena, field.name ? field.name : arena_printf(arena, "$%zu", i),
                                   field.type);
        }
    } else if (type->kind == KIND_MAP) {
        Field entry[] = {{"key", type_of(KIND_CHARARRAY)}, {"value", type->element}};
        children[0] = describe(arena, "entries", type_tuple(arena, entry, LENGTH(entry)));
        children[0]->flags = children[0]->children[0]->flags = 0;
    } else if (count) {
        children[0] = describe(arena, "item", type->element);
    }
    struct ArrowSchema schema = {formats[type->kind],
                                 str_to_c(arena, str_of(name)),
                                 metadata(arena, type->kind),
                                 ARROW_FLAG_NULLABLE,
                                 (int64_t)count,
                                 children,
                                 .release = release_schema,
                                 .private_data = g_atomic_rc_box_acquire(arena)};
    return CLONE(arena, &schema);
}

/* A table must have columns, so rows without a schema are one column of lists. */
static const Type *as_table(Arena *arena, const Type *rows)
{
    return rows->kind == KIND_TUPLE ? rows : type_tuple(arena, &(Field){"*", rows}, 1);
}

void arrow_schema(const Type *rows, struct ArrowSchema *out)
{
    Arena *arena = g_atomic_rc_box_new0(Arena);
    *out = *describe(arena, "", as_table(arena, rows));
    out->flags = 0;
    g_atomic_rc_box_release(arena);
}

/* ---- Encoding ---- */

/* An array is this, its buffers, and its children. A buffer is its size in a word, and its bytes.
 * All start at a multiple of 8 bytes. */
typedef struct {
    uint32_t length, null_count, buffer_count, child_count;
} Head;

static size_t aligned(size_t size) { return divide_up(size, 8) * 8; }

/* Returns room for the bytes, which lasts until `out` next grows. */
static void *add_buffer(Buffer *out, size_t size)
{
    char *start = buffer_reserve(out, 8 + aligned(size));
    store64(start + aligned(size), 0);
    store64(start, size);
    out->size += 8 + aligned(size);
    return start + 8;
}

static void add_bits(Buffer *out, const uint8_t *flags, size_t count)
{
    uint8_t *bits = memset(add_buffer(out, divide_up(count, 8)), 0, divide_up(count, 8));
    for (size_t i = 0; i < count; i++)
        bits[i / 8] |= (uint8_t)(flags[i] << i % 8);
}

/* And the first buffer, which is empty if no row is null. */
static void add_head(Buffer *out, const Vector *vector, uint32_t buffer_count, size_t child_count)
{
    Head head = {(uint32_t)vector->count, 0, buffer_count, (uint32_t)child_count};
    for (size_t i = 0; i < vector->count; i++)
        head.null_count += !vector->valid[i];
    buffer_add(out, &head, sizeof head);
    if (buffer_count)
        add_bits(out, vector->valid, head.null_count ? vector->count : 0);
}

static bool check_offset(Context *context, size_t offset)
{
    return offset <= INT32_MAX ||
           error_set(context->error, "one field of a batch of rows is past Arrow's limit of 2 GB");
}

static bool add_texts(Context *context, const Vector *vector, Buffer *out)
{
    add_head(out, vector, 3, 0);
    uint32_t *offsets = add_buffer(out, (vector->count + 1) * sizeof *offsets);
    size_t total = offsets[0] = 0;
    for (size_t i = 0; i < vector->count; i++)
        offsets[i + 1] = (uint32_t)(total += vector->texts[i].size);
    if (!check_offset(context, total))
        return false;
    char *to = add_buffer(out, total);
    for (size_t i = 0; i < vector->count; i++)
        to = copy_padded(to, vector->texts[i].data, vector->texts[i].size);
    memset(to, 0, aligned(total) - total);
    return true;
}

static Str mended(Arena *arena, Str text)
{
    Buffer valid = {0};
    for (size_t at = 0; at < text.size;) {
        Character character = character_at(text, at);
        valid.size += utf8_encode(character.code_point, buffer_reserve(&valid, 4));
        at += character.size;
    }
    return buffer_finish(&valid, arena);
}

/* Arrow's readers trust that a string is UTF-8. */
static bool add_strings(Context *context, const Vector *vector, Buffer *out)
{
    static const Cause cause = {"bytes that are not UTF-8 were given to Arrow as U+FFFD",
                                "A bytearray keeps them as they are."};
    Vector strings = *vector;
    for (size_t i = 0; i < vector->count; i++) {
        Str text = vector->texts[i];
        if (LIKELY(text_is_ascii(text)) || text_is_utf8(text))
            continue;
        if (!context_note(context, &cause, (Value){KIND_CHARARRAY, .text = text}))
            return false;
        if (strings.texts == vector->texts)
            strings.texts = arena_copy(context->arena, vector->texts, vector->count * sizeof text);
        strings.texts[i] = mended(context->arena, text);
    }
    return add_texts(context, &strings, out);
}

static bool add_array(Context *context, const Type *type, const Vector *vector, Buffer *out);

static bool add_lists(Context *context, const Type *type, const Vector *vector, Buffer *out)
{
    Arena *arena = context->arena;
    const Vector *lists = list_compact(
        arena, type->kind == KIND_MAP ? vector_parsed_map(arena, vector) : (Vector *)vector);
    size_t total = lists->children[0]->count;
    add_head(out, lists, 2, 1);
    uint32_t *offsets = add_buffer(out, (lists->count + 1) * sizeof *offsets);
    for (size_t i = 0; i < lists->count; i++)
        offsets[i] = lists->ranges[i].start;
    offsets[lists->count] = (uint32_t)total;
    if (!check_offset(context, total))
        return false;
    if (type->kind != KIND_MAP)
        return add_array(context, type->element, lists->children[0], out);
    add_head(out, vector_tuple(arena, NULL, 0, total), 1, 2);
    return add_strings(context, lists->children[0], out) &&
           add_array(context, type->element, lists->children[1], out);
}

static void add_numbers(const Vector *vector, Buffer *out)
{
    add_head(out, vector, 2, 0);
    if (vector->kind == KIND_BOOLEAN) {
        add_bits(out, vector->booleans, vector->count);
    } else if (vector->kind == KIND_DATETIME) {
        int64_t *millis = add_buffer(out, vector->count * sizeof *millis);
        for (size_t i = 0; i < vector->count; i++)
            millis[i] = vector->datetimes[i].millis;
    } else {
        size_t size = vector->count * kind_width(vector->kind);
        memcpy(add_buffer(out, size), vector->data, size);
    }
}

static bool add_array(Context *context, const Type *type, const Vector *vector, Buffer *out)
{
    assert(vector->kind == type->kind);
    switch (type->kind) {
    case KIND_NULL: add_head(out, vector, 0, 0); return true;
    case KIND_BYTES: return add_texts(context, vector, out);
    case KIND_CHARARRAY: return add_strings(context, vector, out);
    case KIND_BIGINTEGER:
    case KIND_BIGDECIMAL:
    case KIND_ANY: return add_texts(context, vector_text(context->arena, vector), out);
    case KIND_MAP:
    case KIND_OPEN_TUPLE:
    case KIND_BAG: return add_lists(context, type, vector, out);
    case KIND_TUPLE:
        add_head(out, vector, 1, type->field_count);
        for (size_t i = 0; i < type->field_count; i++)
            if (!add_array(context, type->fields[i].type, vector->children[i], out))
                return false;
        return true;
    default: add_numbers(vector, out); return true;
    }
}

bool arrow_encode(Context *context, const Type *type, const Vector *rows, Buffer *out)
{
    if (type->kind != KIND_TUPLE)
        rows = vector_tuple(context->arena, (Vector *const *)&rows, 1, rows->count);
    size_t start = out->size;
    bool ok = add_array(context, as_table(context->arena, type), rows, out);
    out->size = ok ? out->size : start;
    return ok;
}

/* ---- Arrays ---- */

static struct ArrowArray *lay_array(Arena *arena, const char **from)
{
    Head head = *(const Head *)*from;
    *from += sizeof head;
    struct ArrowArray array = {head.length,
                               head.null_count,
                               0,
                               head.buffer_count,
                               head.child_count,
                               NEW_ARRAY(arena, const void *, head.buffer_count),
                               NEW_ARRAY(arena, struct ArrowArray *, head.child_count),
                               .release = release_array,
                               .private_data = g_atomic_rc_box_acquire(arena)};
    for (size_t i = 0; i < head.buffer_count; i++) {
        array.buffers[i] = i || head.null_count ? *from + 8 : NULL;
        *from += 8 + aligned(load64(*from));
    }
    for (size_t i = 0; i < head.child_count; i++)
        array.children[i] = lay_array(arena, from);
    return CLONE(arena, &array);
}

ArrowArrays arrow_arrays(Arena *arena, Str encoded)
{
    Arena *shared = g_atomic_rc_box_new0(Arena);
    char *bytes = g_memdup2(encoded.data, encoded.size); /* An arena would round its size up. */
    arena_defer(shared, g_free, bytes);
    ArrowArrays arrays = {0};
    for (const char *from = bytes; from < bytes + encoded.size;)
        LIST_ADD(arena, arrays, *lay_array(shared, &from));
    g_atomic_rc_box_release_full(shared, free_shared);
    return arrays;
}
