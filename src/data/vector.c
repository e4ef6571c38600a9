#include "data/vector.h"

#include "base/simd.h"
#include "data/map_text.h"

size_t kind_width(Kind kind)
{
    static const uint8_t widths[KIND_COUNT] = {
        [KIND_BOOLEAN] = 1,
        [KIND_INT] = sizeof(int32_t),
        [KIND_LONG] = sizeof(int64_t),
        [KIND_FLOAT] = sizeof(float),
        [KIND_DOUBLE] = sizeof(double),
        [KIND_BIGINTEGER] = sizeof(Decimal),
        [KIND_BIGDECIMAL] = sizeof(Decimal),
        [KIND_DATETIME] = sizeof(DateTime),
        [KIND_BYTES] = sizeof(Str),
        [KIND_CHARARRAY] = sizeof(Str),
        [KIND_MAP] = sizeof(Range),
        [KIND_OPEN_TUPLE] = sizeof(Range),
        [KIND_BAG] = sizeof(Range),
        [KIND_ANY] = sizeof(Value),
    };
    return widths[kind];
}

static bool holds_text(const Vector *vector)
{
    return kind_is_text(vector->kind) || vector->unparsed_values;
}
static size_t width_of(const Vector *vector)
{
    return holds_text(vector)  ? sizeof(Str)
           : vector->is_ragged ? sizeof(uint32_t)
                               : kind_width(vector->kind);
}

/* The same kind and children, with room for `count` rows. */
static Vector *vector_like(Arena *arena, const Vector *model, size_t count)
{
    Vector *vector = CLONE(arena, model);
    vector->count = count;
    vector->valid = NEW_ARRAY(arena, uint8_t, count);
    vector->data = arena_allocate(arena, count * width_of(model));
    return vector;
}

Vector *vector_new(Arena *arena, Kind kind, size_t count)
{
    Vector *vector = vector_like(arena, &(Vector){.kind = kind}, count);
    memset(vector->valid, kind != KIND_NULL, count);
    vector->child_count = kind == KIND_MAP ? 2 : kind == KIND_BAG || kind == KIND_OPEN_TUPLE;
    vector->children = NEW_ZEROS(arena, Vector *, vector->child_count);
    return vector;
}

Vector *vector_tuple(Arena *arena, Vector *const *fields, size_t field_count, size_t count)
{
    Vector *tuple = vector_new(arena, KIND_TUPLE, count);
    tuple->children = fields ? arena_copy(arena, fields, field_count * sizeof(Vector *))
                             : NEW_ZEROS(arena, Vector *, field_count);
    tuple->child_count = field_count;
    return tuple;
}

Vector *vector_nulls(Arena *arena, const Type *type, size_t count)
{
    Vector *vector = type->kind == KIND_TUPLE ? vector_tuple(arena, NULL, type->field_count, count)
                                              : vector_new(arena, type->kind, count);
    memset(vector->valid, 0, count);
    memset(vector->data, 0, count * width_of(vector));
    for (size_t i = 0; holds_text(vector) && i < count; i++)
        vector->texts[i] = STR_EMPTY;
    for (size_t i = 0; i < type->field_count; i++)
        vector->children[i] = vector_nulls(arena, type->fields[i].type, count);
    if (type->kind == KIND_MAP)
        vector->children[0] = vector_new(arena, KIND_CHARARRAY, 0);
    if (type->element)
        vector->children[vector->child_count - 1] = vector_nulls(arena, type->element, 0);
    return vector;
}

Vector *vector_with_room(Arena *arena, const Vector *model, size_t count)
{
    Vector *vector = vector_like(arena, model, count);
    vector->children = NEW_ZEROS(arena, Vector *, model->child_count);
    for (size_t i = 0; i < model->child_count; i++)
        if (model->children[i])
            vector->children[i] = vector_with_room(arena, model->children[i], count);
    return vector;
}

static void put_own_rows(Vector *whole, size_t start, const Vector *part)
{
    size_t width = width_of(whole);
    memcpy(whole->valid + start, part->valid, part->count);
    memcpy((char *)whole->data + start * width, part->data, part->count * width);
}

void vector_put(Vector *whole, size_t start, const Vector *part)
{
    put_own_rows(whole, start, part);
    for (size_t i = 0; i < whole->child_count; i++)
        if (whole->children[i])
            vector_put(whole->children[i], start, part->children[i]);
}

void vector_set_null(Vector *vector, size_t row)
{
    vector->valid[row] = 0;
    if (holds_text(vector))
        vector->texts[row] = STR_EMPTY;
    else
        memset((char *)vector->data + row * width_of(vector), 0, width_of(vector));
}

/* A branch for each flag would mispredict, and so would one for each few. So sixty-four flags with
 * few set are walked by their bits, and others without a branch. */
size_t select_flagged(const uint8_t *flags, size_t count, uint32_t *rows)
{
    enum { FEW = 16 };
    size_t kept = 0;
    for (size_t start = 0; start < count; start += 64) {
        uint64_t set = simd_match64((const char *)flags + start, 1) & low_bits(count - start);
        if (set == UINT64_MAX) {
            for (uint32_t i = 0; i < 64; i++)
                rows[kept + i] = (uint32_t)start + i;
            kept += 64;
            continue;
        }
        if (__builtin_popcountll(set) <= FEW) {
            for (; set; set &= set - 1)
                rows[kept++] = (uint32_t)start + lowest_bit(set);
            continue;
        }
        for (size_t i = start; i < MIN(count, start + 64); i++) {
            rows[kept] = (uint32_t)i;
            kept += flags[i];
        }
    }
    return kept;
}

typedef enum { TAKE_ROWS, TAKE_VALID, TAKE_OR_NULL } Taking;

/* With `null`, NO_ROW copies that instead. */
static ALWAYS_INLINE void gather(char *restrict to, const char *from, size_t from_count,
                                 const uint32_t *rows, size_t count, size_t width, const void *null)
{
    enum { CACHED_BYTES = 512 << 10, AHEAD = 64 };
    size_t i = 0;
    for (; !null && from_count * width > CACHED_BYTES && i + AHEAD < count; i++) {
        __builtin_prefetch(from + rows[i + AHEAD] * width, 0, 2);
        memcpy(to + i * width, from + rows[i] * width, width);
    }
    for (; i < count; i++)
        memcpy(to + i * width, null && rows[i] == NO_ROW ? null : from + rows[i] * width, width);
}

static ALWAYS_INLINE void gather_rows(Vector *to, const Vector *from, const uint32_t *rows,
                                      bool with_nulls, bool is_valid)
{
    static const Str empty = {str_padding, 0};
    const void *zeros = with_nulls ? str_padding : NULL;
    size_t count = to->count;
    if (is_valid || (!with_nulls && count >= from->count / 16 && !vector_has_nulls(from)))
        memset(to->valid, 1, count);
    else
        gather((char *)to->valid, (const char *)from->valid, from->count, rows, count, 1, zeros);
    switch (width_of(from)) {
    case 0: break;
    case 1: gather(to->data, from->data, from->count, rows, count, 1, zeros); break;
    case 4: gather(to->data, from->data, from->count, rows, count, 4, zeros); break;
    case 8: gather(to->data, from->data, from->count, rows, count, 8, zeros); break;
    case 16:
        gather(to->data, from->data, from->count, rows, count, 16,
               !with_nulls        ? NULL
               : holds_text(from) ? &empty
                                  : zeros);
        break;
    default: gather(to->data, from->data, from->count, rows, count, sizeof(Value), zeros);
    }
}

FOR_EACH_VECTOR_WIDTH static Vector *take(Arena *arena, const Vector *vector, const uint32_t *rows,
                                          size_t count, Taking taking)
{
    if (!vector)
        return NULL;
    Vector *taken = vector_like(arena, vector, count);
    if (taking == TAKE_OR_NULL) {
        gather_rows(taken, vector, rows, true, false);
    } else {
        gather_rows(taken, vector, rows, false, taking == TAKE_VALID);
    }
    if (vector->kind == KIND_TUPLE) {
        taken->children = NEW_ARRAY(arena, Vector *, vector->child_count);
        for (size_t i = 0; i < vector->child_count; i++)
            taken->children[i] = take(arena, vector->children[i], rows, count,
                                      taking == TAKE_VALID ? TAKE_ROWS : taking);
    }
    return taken;
}

Vector *vector_take(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count)
{
    return take(arena, vector, rows, count, TAKE_ROWS);
}

Vector *vector_take_or_null(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count)
{
    return take(arena, vector, rows, count, TAKE_OR_NULL);
}

Vector *vector_take_valid(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count)
{
    return take(arena, vector, rows, count, TAKE_VALID);
}

Vector *vector_slice(Arena *arena, const Vector *vector, size_t start, size_t count)
{
    if (!vector)
        return NULL;
    Vector *slice = CLONE(arena, vector);
    slice->count = count;
    slice->valid += start;
    slice->data = (char *)vector->data + start * width_of(vector);
    if (vector->kind == KIND_TUPLE) {
        slice->children = NEW_ARRAY(arena, Vector *, vector->child_count);
        for (size_t i = 0; i < vector->child_count; i++)
            slice->children[i] = vector_slice(arena, vector->children[i], start, count);
    }
    return slice;
}

Vector *vector_repeat(Arena *arena, const Vector *vector, size_t count)
{
    if (!vector)
        return NULL;
    Vector *repeated = vector_like(arena, vector, count);
    memset(repeated->valid, count && vector->valid[0], count);
    size_t size = count * width_of(vector), filled = MIN(size, width_of(vector));
    memcpy(repeated->data, vector->data, filled);
    for (; filled < size; filled *= 2)
        memcpy((char *)repeated->data + filled, repeated->data, MIN(filled, size - filled));
    if (vector->kind == KIND_TUPLE) {
        repeated->children = NEW_ARRAY(arena, Vector *, vector->child_count);
        for (size_t i = 0; i < vector->child_count; i++)
            repeated->children[i] = vector_repeat(arena, vector->children[i], count);
    }
    return repeated;
}

Vector *vector_spread(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count)
{
    uint32_t *sources = memset(NEW_ARRAY(arena, uint32_t, count), 0xff, count * sizeof *sources);
    for (size_t i = 0; vector && i < vector->count; i++)
        sources[rows[i]] = (uint32_t)i;
    return vector_take_or_null(arena, vector, sources, count);
}

static ALWAYS_INLINE void blend(char *restrict to, const uint8_t *flags, const char *const sides[2],
                                size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * width, sides[flags[i] != 0] + i * width, width);
}

Vector *vector_blend(Arena *arena, const Vector *test, const Vector *yes, const Vector *no)
{
    size_t count = test->count;
    Vector *out = vector_like(arena, yes, count);
    const char *const sides[] = {no->data, yes->data};
    blend((char *)out->valid, test->booleans,
          (const char *[]){(const char *)no->valid, (const char *)yes->valid}, count, 1);
    switch (width_of(out)) {
    case 0: break;
    case 1: blend(out->data, test->booleans, sides, count, 1); break;
    case 4: blend(out->data, test->booleans, sides, count, 4); break;
    case 8: blend(out->data, test->booleans, sides, count, 8); break;
    case 16: blend(out->data, test->booleans, sides, count, 16); break;
    default: blend(out->data, test->booleans, sides, count, sizeof(Value));
    }
    for (const uint8_t *null = test->valid;
         (null = memchr(null, 0, (size_t)(test->valid + count - null))); null++)
        vector_set_null(out, (size_t)(null - test->valid));
    return out;
}

static void concat_children(Arena *arena, Vector *whole, Vector *const *parts, size_t part_count)
{
    Vector **children = NEW_ARRAY(arena, Vector *, part_count);
    whole->children = NEW_ARRAY(arena, Vector *, whole->child_count);
    for (size_t child = 0; child < whole->child_count; child++) {
        bool used = true;
        for (size_t i = 0; i < part_count && used; i++)
            used = child < parts[i]->child_count && (children[i] = parts[i]->children[child]);
        whole->children[child] = used ? vector_concat(arena, children, part_count) : NULL;
    }
    for (size_t i = 0, row = 0, offset = 0; whole->kind != KIND_TUPLE && i < part_count; i++) {
        for (size_t end = row + parts[i]->count; row < end; row++)
            whole->ranges[row].start += (uint32_t)offset;
        offset += parts[i]->children[0]->count;
    }
}

Vector *vector_concat(Arena *arena, Vector *const *vectors, size_t vector_count)
{
    if (vector_count == 1)
        return vectors[0];
    Vector **parts = NEW_ARRAY(arena, Vector *, vector_count);
    size_t count = 0;
    for (size_t i = 0; i < vector_count; i++) {
        parts[i] = vectors[i]->kind == KIND_MAP ? vector_parsed_map(arena, vectors[i]) : vectors[i];
        count += parts[i]->count;
    }
    Vector model = *parts[0];
    model.is_ragged = false;
    Vector *whole = vector_like(arena, &model, count);
    for (size_t i = 0, row = 0; i < vector_count; row += parts[i++]->count)
        put_own_rows(whole, row, parts[i]);
    if (whole->child_count)
        concat_children(arena, whole, parts, vector_count);
    return whole;
}
