#include "formats/json_columns.h"

#include "base/simd.h"
#include "data/cast.h"
#include "data/map_text.h"
#include "data/number_parse.h"
#include "data/value.h"
#include "formats/json_string.h"
#include "formats/suspicions.h"

enum { NO_FIELD = -1, MALFORMED_KEY = -2, GUESS_BYTES = 32, FEWEST_GUESSES = 64 };

/* The key that was last seen at one place in an object, as it was spelled, with its colon. Most
 * objects have the keys of the one before, so this spares reading and hashing them. */
typedef struct {
    char text[GUESS_BYTES];
    uint32_t mask; /* of the bytes that count; 0 for no guess */
    int field;     /* or a mark; for a key in another case, counted down from below the marks */
} Guess;

struct JsonShape {
    const Type *type;
    JsonShape **children; /* the fields, or else the element */
    Str *names;
    size_t mask; /* one less than the size of these two */
    int *table;  /* fields, by the hash of their name */
    Guess *guesses;
};

static const Cause cause_malformed = {"a value that is not valid JSON gave null"};
static const Cause cause_shape = {
    "a JSON value that does not have the shape of its field gave null",
    "A map needs an object, a bag an array, and a tuple either. A chararray takes any value."};
static const Cause cause_position = {
    "a JSON value was read by position, as it has none of the schema's keys, but its number of "
    "fields differs",
    "Name the fields after the keys."};

/* ---- Finding fields ---- */

static size_t hash_ignoring_case(Str name)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < name.size; i++)
        hash = (hash + (uint8_t)(name.data[i] | 0x20)) * 0x9e3779b1;
    return hash >> 12;
}

JsonShape *json_shape(Arena *arena, const Type *type)
{
    JsonShape *shape = NEW(arena, JsonShape);
    size_t count = type->field_count;
    shape->type = type;
    shape->children = NEW_ARRAY(arena, JsonShape *, count + 1);
    if (type->element)
        shape->children[0] = json_shape(arena, type->element);
    if (type->kind != KIND_TUPLE)
        return shape;
    size_t size = (size_t)1 << bit_width(MAX(2 * count, FEWEST_GUESSES - 1));
    shape->mask = size - 1;
    shape->names = NEW_ARRAY(arena, Str, count);
    shape->guesses = NEW_ZEROS(arena, Guess, size);
    shape->table = memset(NEW_ARRAY(arena, int, size), NO_FIELD, size * sizeof(int));
    for (size_t i = 0; i < count; i++) {
        const char *name = type->fields[i].name;
        shape->names[i] = str_of(name ? name : arena_printf(arena, "$%zu", i));
        shape->children[i] = json_shape(arena, type->fields[i].type);
        size_t slot = hash_ignoring_case(shape->names[i]);
        while (shape->table[slot & shape->mask] != NO_FIELD)
            slot++;
        shape->table[slot & shape->mask] = (int)i;
    }
    return shape;
}

JsonShape *json_shape_field(const JsonShape *tuple, size_t field) { return tuple->children[field]; }

static NEVER_INLINE int look_up_key(Arena *arena, const JsonShape *shape, Str spelled, Guess *guess)
{
    Str key;
    if (*str_end(spelled) != ':' || !json_read_string(arena, str_trim(spelled), &key))
        return MALFORMED_KEY;
    int found = NO_FIELD, field;
    for (size_t slot = hash_ignoring_case(key);
         (field = shape->table[slot & shape->mask]) != NO_FIELD; slot++)
        if (str_equal(key, shape->names[field]) ||
            (found == NO_FIELD && str_is_ignoring_case(key, shape->names[field].data)))
            found = field;
    if (found != NO_FIELD && !str_equal(key, shape->names[found]))
        found = MALFORMED_KEY - 1 - found;
    if (spelled.size < GUESS_BYTES) {
        memcpy(guess->text, spelled.data, GUESS_BYTES);
        guess->mask = (uint32_t)low_bits(spelled.size + 1);
        guess->field = found;
    }
    return found;
}

/* Notes the member whose key follows the token `at`. False if there is no key and colon. */
static ALWAYS_INLINE bool match_member(Arena *arena, const JsonIndex *index, const JsonShape *shape,
                                       JsonAt at, size_t place, JsonAt *fields, size_t step,
                                       bool *matched)
{
    Guess *guess = &shape->guesses[place & shape->mask];
    const char *key = index->text + index->ends[at];
    uint32_t same = simd_mask(_mm_cmpeq_epi8(simd_load(key), simd_load(guess->text))) |
                    simd_mask(_mm_cmpeq_epi8(simd_load(key + 16), simd_load(guess->text + 16)))
                        << 16;
    int field = LIKELY(guess->mask && !(~same & guess->mask))
                    ? guess->field
                    : look_up_key(arena, shape, json_gap(index, at), guess);
    if (field < 0) {
        if (LIKELY(field >= MALFORMED_KEY))
            return field == NO_FIELD;
        field = MALFORMED_KEY - 1 - field;
        if (fields[(size_t)field * step]) /* The exact spelling wins. */
            return true;
    }
    fields[(size_t)field * step] = at + 1;
    return *matched = true;
}

JsonAt json_match_line(Arena *arena, JsonIndex *index, JsonShape *tuple, JsonAt line,
                       JsonAt *fields, size_t step, bool *matched)
{
    const JsonIndex local = *index; /* which the stores to `fields` cannot change */
    const JsonShape shape = *tuple;
    if (!json_is_object(&local, line) || !json_gap_is_blank(&local, line))
        return JSON_NONE;
    JsonAt at = line + 1;
    bool any = false;
    if (json_token(&local, at + 1) == '}' && json_gap_is_blank(&local, at)) {
        at++;
    } else {
        size_t place = 0;
        do {
            if (!match_member(arena, &local, &shape, at++, place++, fields, step, &any))
                return JSON_NONE;
            if (LIKELY(!json_is_nested(&local, at)))
                at++;
            else if (!(at = json_check(index, at, 1)))
                return JSON_NONE;
        } while (json_token(&local, at) == ',');
    }
    *matched = any;
    local.closers[line + 1] = at;
    return json_token(&local, at) == '}' && json_token(&local, at + 1) == '\n' &&
                   json_gap_is_blank(&local, at)
               ? at + 1
               : JSON_NONE;
}

static bool note_value(Context *context, const Cause *cause, const JsonIndex *index, JsonAt value)
{
    return context_note(context, cause, value_text(KIND_BYTES, json_text(index, value)));
}

bool json_match_in_order(Context *context, const JsonIndex *index, const JsonShape *tuple,
                         JsonAt value, JsonAt *fields, size_t step)
{
    size_t count = 0, width = tuple->type->field_count;
    JSON_FOR_EACH (item, index, value)
        if (count++ < width)
            fields[(count - 1) * step] = item;
    return !count || count == width || note_value(context, &cause_position, index, value);
}

/* ---- Scalars ---- */

static inline bool is_null(Str text)
{
    return text.size == 4 && load32(text.data) == load32("null");
}

static bool is_literal(Str text)
{
    double number;
    return parse_plain_double(text, &number) || str_is(text, "true") || str_is(text, "false") ||
           parse_double(text, &number);
}

/* With `is_cast`, what is not a string is left for the cast to judge. */
static ALWAYS_INLINE bool read_scalar(Context *context, const JsonIndex *index, JsonAt value,
                                      bool is_cast, Str *text, uint8_t *valid)
{
    Str spelled = *text = value ? json_text(index, value) : STR_EMPTY;
    bool is_absent = !value || is_null(spelled);
    *valid = !is_absent &&
             (*spelled.data == '"' ? json_read_string(context->arena, spelled, text)
                                   : (is_cast && spelled.size) || json_is_nested(index, value) ||
                                         is_literal(spelled));
    if (LIKELY(*valid))
        return true;
    *text = STR_EMPTY;
    return is_absent || note_value(context, &cause_malformed, index, value);
}

static Vector *read_texts(Context *context, const JsonIndex *index, const Type *type,
                          const JsonAt *values, size_t count)
{
    const JsonIndex local = *index;
    Vector *texts = vector_new(context->arena, KIND_BYTES, count);
    bool is_text = kind_is_text(type->kind);
    for (size_t i = 0; i < count; i++)
        if (!read_scalar(context, &local, values[i], !is_text, &texts->texts[i], &texts->valid[i]))
            return NULL;
    if (!is_text)
        return cast_vector(context, texts, type);
    texts->kind = type->kind;
    return index->is_ascii || note_foreign_bytes(context, texts) ? texts : NULL;
}

/* A malformed key is passed on as it is spelled. */
static bool read_key(Context *context, const JsonIndex *index, JsonAt item, Str *key)
{
    static const Cause cause = {"a key that is not a JSON string was taken as it stands"};
    Str spelled = str_trim(json_gap(index, item - 1));
    return json_read_string(context->arena, spelled, key) ||
           context_note(context, &cause, value_text(KIND_BYTES, *key = spelled));
}

/* ---- Nested values ---- */

static size_t count_items(const JsonIndex *index, JsonAt value)
{
    size_t count = 0;
    JSON_FOR_EACH (item, index, value)
        count++;
    return count;
}

/* A quick test for small maps, since repeats are rare. The keys are `step` bytes apart. */
static bool may_repeat_keys(const void *keys, size_t step, size_t count)
{
    if (count > 64)
        return true;
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        Str key = *(const Str *)((const char *)keys + i * step);
        uint64_t head = load64(key.data) & low_bits(8 * key.size),
                 bit = (uint64_t)1 << ((head + key.size) * 0x9e3779b97f4a7c15 >> 58);
        for (size_t earlier = 0; (seen & bit) && earlier < i; earlier++)
            if (str_equal(key, *(const Str *)((const char *)keys + earlier * step)))
                return true;
        seen |= bit;
    }
    return false;
}

/* Of entries with the same key, keeps the last. */
static Value without_repeats(Arena *arena, Value map)
{
    if (!may_repeat_keys(&map.items->text, 2 * sizeof(Value), map.count / 2))
        return map;
    Vector *maps = vector_of_values(arena, type_of(KIND_MAP), &map, 1);
    map_drop_repeats(arena, maps);
    return *vector_values(arena, maps);
}

static bool read_any(Context *context, const JsonIndex *index, JsonAt value, Value *out)
{
    if (!value || !json_is_nested(index, value)) {
        uint8_t valid;
        bool ok = read_scalar(context, index, value, false, &out->text, &valid);
        out->kind = valid ? KIND_CHARARRAY : KIND_NULL;
        return ok && (index->is_ascii ||
                      note_foreign_bytes(context, &(Vector){KIND_CHARARRAY, .count = 1,
                                                            .valid = &valid, .texts = &out->text}));
    }
    /* A map has keys and values in turn; a bag has its tuples, and then their one field each. */
    size_t count = count_items(index, value), i = 0;
    Value *items = NEW_ARRAY(context->arena, Value, 2 * count);
    bool is_object = json_is_object(index, value);
    JSON_FOR_EACH (item, index, value) {
        Value *head = &items[is_object ? 2 * i : i], *inner = is_object ? head + 1 : head + count;
        *head = value_list(is_object ? KIND_CHARARRAY : KIND_TUPLE, inner, 1);
        if ((is_object && !read_key(context, index, item, &head->text)) ||
            !read_any(context, index, item, inner))
            return false;
        i++;
    }
    *out = is_object ? without_repeats(context->arena, value_list(KIND_MAP, items, 2 * count))
                     : value_list(KIND_BAG, items, count);
    return true;
}

static Vector *read_boxed(Context *context, const JsonIndex *index, const JsonAt *values,
                          size_t count)
{
    Vector *out = vector_new(context->arena, KIND_ANY, count);
    for (size_t i = 0; i < count; i++) {
        if (!read_any(context, index, values[i], &out->values[i]))
            return NULL;
        out->valid[i] = out->values[i].kind != KIND_NULL;
    }
    return out;
}

/* A tuple of one field may also stand for the value itself: a scalar, an array as a bag, or an
 * object as a map. */
static bool match_fields(Context *context, const JsonIndex *index, const JsonShape *shape,
                         JsonAt value, JsonAt *fields, size_t step)
{
    if (!json_is_nested(index, value) ||
        (!json_is_object(index, value) && shape->type->field_count == 1 &&
         shape->type->fields[0].type->kind == KIND_BAG)) {
        *fields = value;
        return true;
    }
    bool matched = false;
    size_t place = 0;
    if (json_is_object(index, value))
        JSON_FOR_EACH (item, index, value)
            if (!match_member(context->arena, index, shape, item - 1, place++, fields, step,
                              &matched) &&
                !note_value(context, &cause_malformed, index, value))
                return false;
    if (!matched && json_is_object(index, value) && shape->type->field_count == 1 &&
        shape->type->fields[0].type->kind == KIND_MAP) {
        *fields = value;
        return true;
    }
    return matched || json_match_in_order(context, index, shape, value, fields, step);
}

static Vector *read_tuples(Context *context, const JsonIndex *index, const JsonShape *shape,
                           const JsonAt *values, size_t count)
{
    size_t width = shape->type->field_count;
    Vector *out = vector_tuple(context->arena, NULL, width, count);
    out->valid = NEW_ARRAY(context->arena, uint8_t, count);
    JsonAt *fields = NEW_ZEROS(context->arena, JsonAt, (width + 1) * count);
    for (size_t i = 0; i < count; i++)
        if ((out->valid[i] = values[i] != JSON_NONE) &&
            !match_fields(context, index, shape, values[i], fields + i, count))
            return NULL;
    for (size_t i = 0; i < width; i++)
        if (!(out->children[i] =
                  json_column(context, index, shape->children[i], fields + i * count, count)))
            return NULL;
    return out;
}

static Vector *read_complex(Context *context, const JsonIndex *index, const JsonShape *shape,
                            const JsonAt *values, size_t count);

/* Bags, maps and open tuples. */
static Vector *read_lists(Context *context, const JsonIndex *index, const JsonShape *shape,
                          const JsonAt *values, size_t count)
{
    Arena *arena = context->arena;
    Vector *out = vector_new(arena, shape->type->kind, count);
    LIST(JsonAt) items = {0};
    for (size_t i = 0; i < count; i++) {
        size_t start = items.count;
        if (values[i] && json_is_nested(index, values[i])) {
            JSON_FOR_EACH (item, index, values[i])
                LIST_ADD(arena, items, item);
        } else if (values[i]) {
            LIST_ADD(arena, items, values[i]);
        }
        out->valid[i] = values[i] != JSON_NONE;
        out->ranges[i] = (Range){(uint32_t)start, (uint32_t)(items.count - start)};
    }
    /* A scalar in an array is a tuple of one field. */
    if (!(out->children[out->child_count - 1] =
              (out->kind == KIND_BAG ? read_complex : json_column)(
                  context, index, shape->children[0], items.items, items.count)))
        return NULL;
    if (out->kind != KIND_MAP)
        return out;
    Vector *keys = out->children[0] = vector_new(arena, KIND_CHARARRAY, items.count);
    for (size_t i = 0; i < items.count; i++)
        if (!read_key(context, index, items.items[i], &keys->texts[i]))
            return NULL;
    size_t row = 0;
    while (row < count && !may_repeat_keys(keys->texts + out->ranges[row].start, sizeof(Str),
                                           out->ranges[row].size))
        row++;
    if (row < count)
        map_drop_repeats(arena, out);
    return out;
}

static Vector *read_complex(Context *context, const JsonIndex *index, const JsonShape *shape,
                            const JsonAt *values, size_t count)
{
    return (shape->type->kind == KIND_TUPLE ? read_tuples : read_lists)(context, index, shape,
                                                                        values, count);
}

/* Sorts the values into those with the right brackets, strings, which are read as Pig's text for
 * the type since that is how JsonStorage writes the values of a map, and the rest. */
static Vector *read_nested(Context *context, const JsonIndex *index, const JsonShape *shape,
                           const JsonAt *values, size_t count)
{
    Arena *arena = context->arena;
    Kind kind = shape->type->kind;
    JsonAt *fitting = NEW_ZEROS(arena, JsonAt, count), *strings = NEW_ARRAY(arena, JsonAt, count);
    uint32_t *sources = NEW_ARRAY(arena, uint32_t, count);
    size_t string_count = 0;
    for (size_t i = 0; i < count; i++) {
        sources[i] = (uint32_t)i;
        Str text = values[i] ? json_text(index, values[i]) : STR_EMPTY;
        if (!values[i] || is_null(text))
            continue;
        if (json_is_nested(index, values[i]) &&
            (kind_is_tuple(kind) || json_is_object(index, values[i]) == (kind == KIND_MAP))) {
            fitting[i] = values[i];
        } else if (*text.data == '"') {
            sources[i] = (uint32_t)(count + string_count);
            strings[string_count++] = values[i];
        } else if (!note_value(context, &cause_shape, index, values[i])) {
            return NULL;
        }
    }
    Vector *parts[2] = {read_complex(context, index, shape, fitting, count)};
    if (!parts[0] || !string_count)
        return parts[0];
    parts[1] = read_texts(context, index, shape->type, strings, string_count);
    return parts[1] ? vector_take(arena, vector_concat(arena, parts, 2), sources, count) : NULL;
}

Vector *json_column(Context *context, const JsonIndex *index, const JsonShape *shape,
                    const JsonAt *values, size_t count)
{
    Kind kind = shape->type->kind;
    return kind == KIND_ANY        ? read_boxed(context, index, values, count)
           : kind_is_complex(kind) ? read_nested(context, index, shape, values, count)
                                   : read_texts(context, index, shape->type, values, count);
}
