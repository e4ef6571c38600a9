#include "formats/parquet/shred.h"

#include "data/cast.h"
#include "data/map_text.h"
#include "data/nested.h"
#include "formats/decimals.h"

/* What comes before a Shred's bytes. */
typedef struct {
    uint32_t row_count, value_count, repetition_bytes, definition_bytes;
    uint64_t value_bytes;
} Head;

/* The entries of a column so far, on the way down to it. */
typedef struct {
    size_t count;
    const uint8_t *repetitions, *definitions; /* NULL for zeros */
    const uint32_t *rows; /* in the vector, or NO_ROW if it has ended; NULL for its own number */
    uint8_t depth;        /* in lists */
} Descent;

typedef struct {
    Context *context;
    const StoredColumn *column; /* the next */
    size_t row_count;
    Buffer *out;
    bool is_too_large; /* for a page, which is why it failed */
} Shredder;

static const Cause cause_digits = {"a number has more digits than its Parquet decimal keeps",
                                   "Round it, or give the digits in all and after the point, as in "
                                   "ParquetStorer('-decimal 38,6')."};
static const Cause cause_large = {"a field of one row is past Parquet's limit for a page",
                                  "FLATTEN its bags before the STORE."};

Shred shred_take(Cursor *cursor)
{
    Head head;
    memcpy(&head, cursor_take(cursor, sizeof head).data, sizeof head);
    Shred shred = {head.row_count, head.value_count};
    shred.repetitions = cursor_take(cursor, head.repetition_bytes);
    shred.definitions = cursor_take(cursor, head.definition_bytes);
    shred.values = cursor_take(cursor, head.value_bytes);
    return shred;
}

/* ---- Values ---- */

static bool write_decimal(Context *context, const StoredColumn *column, Decimal exact, Buffer *out)
{
    Arena *arena = context->arena;
    Decimal scaled = decimal_rescale(arena, exact, column->scale, ROUND_DOWN);
    if (!decimal_fits(arena, exact, scaled, (size_t)column->precision))
        return context_fail(context, &cause_digits, (Value){column->kind, .decimal = exact});
    Str bytes = decimal_bytes(arena, scaled);
    char *to = buffer_reserve(out, DECIMAL_BYTES);
    memset(to, decimal_sign(scaled) < 0 ? -1 : 0, DECIMAL_BYTES);
    memcpy(to + DECIMAL_BYTES - bytes.size, bytes.data, bytes.size);
    out->size += DECIMAL_BYTES;
    return true;
}

static void write_texts(const Str *texts, size_t count, Buffer *out)
{
    size_t total = 4 * count;
    for (size_t i = 0; i < count; i++)
        total += texts[i].size;
    char *to = buffer_reserve(out, total);
    for (size_t i = 0; i < count; i++) {
        store32(to, (uint32_t)texts[i].size);
        to = copy_padded(to + 4, texts[i].data, texts[i].size);
    }
    out->size += total;
}

static bool write_values(Context *context, const StoredColumn *column, const Vector *values,
                         Buffer *out)
{
    if (kind_is_text(column->kind)) {
        write_texts(values->texts, values->count, out);
    } else if (column->kind == KIND_DATETIME) {
        for (size_t i = 0; i < values->count; i++)
            buffer_add(out, &values->datetimes[i].millis, sizeof(int64_t));
    } else if (column->physical == PHYSICAL_FIXED) {
        for (size_t i = 0; i < values->count; i++)
            if (!write_decimal(context, column, values->decimals[i], out))
                return false;
    } else {
        buffer_add(out, values->data, values->count * column->width);
    }
    return true;
}

/* A page may also hold the small shreds before this one. Several rows have a lower limit. */
static bool fits_a_page(const Vector *values, size_t entry_count, size_t row_count)
{
    enum { MOST_BYTES = PARQUET_MOST_PAGE_BYTES / 2, MOST_SHARED_BYTES = 16 << 20 };
    size_t bytes = entry_count * (2 + kind_width(values->kind));
    for (size_t i = 0; kind_is_text(values->kind) && i < values->count; i++)
        bytes += values->texts[i].size;
    return bytes <= (row_count > 1 ? MOST_SHARED_BYTES : MOST_BYTES) &&
           entry_count <= PARQUET_MOST_ENTRIES / 2;
}

static bool write_column(Shredder *shredder, Vector *values, Descent descent)
{
    Context *context = shredder->context;
    Buffer *out = shredder->out;
    const StoredColumn *column = shredder->column++;
    context->subject = column->path.items[0];
    if (descent.rows) {
        uint32_t *rows = NEW_ARRAY(context->arena, uint32_t, descent.count), count = 0;
        for (size_t i = 0; i < descent.count; i++) {
            rows[count] = descent.rows[i];
            count += descent.rows[i] != NO_ROW;
        }
        values = vector_take(context->arena, values, rows, count);
    }
    if (!(values = cast_vector(context, values, type_of(column->kind))))
        return false;
    if ((shredder->is_too_large = !fits_a_page(values, descent.count, shredder->row_count)))
        return false;
    Head head = {(uint32_t)shredder->row_count, (uint32_t)values->count,
                 descent.depth ? (uint32_t)descent.count : 0, (uint32_t)descent.count};
    size_t start = out->size;
    buffer_add(out, &head, sizeof head);
    if (descent.repetitions)
        buffer_add(out, descent.repetitions, descent.count);
    assert(descent.definitions);
    buffer_add(out, descent.definitions, descent.count);
    size_t values_start = out->size;
    if (!write_values(context, column, values, out))
        return false;
    head.value_bytes = out->size - values_start;
    memcpy(out->data + start, &head, sizeof head);
    return true;
}

/* ---- Levels ---- */

static uint32_t row_of(const Descent *descent, size_t entry)
{
    return descent->rows ? descent->rows[entry] : (uint32_t)entry;
}

/* Entries end where the vector is null, and the others are defined one level further. */
static Descent enter_optional(Arena *arena, const Vector *vector, Descent above)
{
    Descent below = above;
    uint8_t *definitions = NEW_ARRAY(arena, uint8_t, above.count);
    below.definitions = definitions;
    if (!above.rows && !vector_has_nulls(vector)) {
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): an arena never gives NULL
        memset(definitions, above.definitions ? *above.definitions + 1 : 1, above.count);
        return below;
    }
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, above.count);
    for (size_t i = 0; i < above.count; i++) {
        uint32_t row = row_of(&above, i);
        bool is_there = row != NO_ROW && vector->valid[row];
        definitions[i] = (uint8_t)((above.definitions ? above.definitions[i] : 0) + is_there);
        rows[i] = is_there ? row : NO_ROW;
    }
    below.rows = rows;
    return below;
}

/* An entry for each item; an empty list keeps its own, which ends there. */
static Descent enter_lists(Arena *arena, const Vector *lists, Descent above)
{
    size_t count = 0;
    for (size_t i = 0; i < above.count; i++)
        count += row_of(&above, i) == NO_ROW ? 1 : MAX(lists->ranges[row_of(&above, i)].size, 1);
    uint8_t *repetitions = memset(NEW_ARRAY(arena, uint8_t, count), above.depth + 1, count);
    uint8_t *definitions = NEW_ARRAY(arena, uint8_t, count);
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0, at = 0; i < above.count; i++) {
        uint32_t row = row_of(&above, i);
        Range range = row == NO_ROW ? (Range){0} : lists->ranges[row];
        repetitions[at] = above.repetitions ? above.repetitions[i] : 0;
        for (uint32_t item = 0; item < MAX(range.size, 1); item++, at++) {
            definitions[at] = (uint8_t)(above.definitions[i] + (range.size > 0));
            rows[at] = range.size ? range.start + item : NO_ROW;
        }
    }
    return (Descent){count, repetitions, definitions, rows, above.depth + 1};
}

static bool shred_field(Shredder *shredder, const Type *type, Vector *vector, Descent above);

static bool shred_fields(Shredder *shredder, const Type *type, const Vector *tuples,
                         Descent descent)
{
    for (size_t i = 0; i < type->field_count; i++)
        if (!shred_field(shredder, type->fields[i].type,
                         vector_field(shredder->context->arena, tuples, i), descent))
            return false;
    return true;
}

static bool shred_field(Shredder *shredder, const Type *type, Vector *vector, Descent above)
{
    Arena *arena = shredder->context->arena;
    Descent descent = enter_optional(arena, vector, above);
    if (!kind_is_complex(type->kind))
        return write_column(shredder, vector, descent);
    if (vector->kind != type->kind && !(vector = cast_vector(shredder->context, vector, type)))
        return false;
    if (type->kind == KIND_TUPLE)
        return shred_fields(shredder, type, vector, descent);
    if (type->kind == KIND_MAP)
        vector = vector_parsed_map(arena, vector);
    descent = enter_lists(arena, vector, descent);
    Vector *items = vector->children[vector->child_count - 1];
    if (type->kind == KIND_MAP && !write_column(shredder, vector->children[0], descent))
        return false;
    return type->kind == KIND_BAG && type->element->kind == KIND_TUPLE
               ? shred_fields(shredder, type->element, items, descent)
               : shred_field(shredder, type->element, items, descent);
}

bool shred_rows(Context *context, const Layout *layout, const Type *type, const Vector *rows,
                Buffer *out)
{
    size_t start = out->size, half = rows->count / 2;
    ArenaMark mark = arena_mark(context->arena);
    Shredder shredder = {context, layout->columns.items, rows->count, out};
    bool ok = shred_fields(&shredder, type, rows, (Descent){rows->count});
    if (!shredder.is_too_large)
        return ok;
    if (!half)
        return context_fail(context, &cause_large, (Value){0});
    out->size = start;
    arena_rewind(context->arena, mark);
    return shred_rows(context, layout, type, vector_slice(context->arena, rows, 0, half), out) &&
           shred_rows(context, layout, type,
                      vector_slice(context->arena, rows, half, rows->count - half), out);
}
