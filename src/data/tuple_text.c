#include "data/tuple_text.h"

#include "data/brackets.h"

/* The fields of all tuples read so far, one tuple after another. */
typedef struct {
    Arena *arena;
    const Type *type;
    LIST(Str) fields;
    LIST(Range) tuples;
} TupleReader;

/* A simple field runs to the next comma, or if it is the last, to the closing parenthesis. */
static const char *field_end(const char *start, const char *end, Kind kind, bool last)
{
    char stop = last ? ')' : ',';
    if (kind_is_complex(kind))
        return brackets_find(start, end, stop);
    while (start < end && *start != stop)
        start++;
    return start;
}

/* `c` is at the opening parenthesis. Returns the closing one, or NULL and adds nothing. */
static const char *read_tuple(TupleReader *reader, const char *c, const char *end)
{
    const Type *type = reader->type;
    size_t first = reader->fields.count;
    bool open = !type->field_count; /* A tuple of no fields reads like one, and must be empty. */
    for (size_t i = 0; c < end && (i == 0 || *c == ','); i++) {
        const char *start = c + 1;
        c = open ? brackets_find(start, end, ',')
                 : field_end(start, end, type->fields[i].type->kind, i + 1 == type->field_count);
        if (!open || i || c > start || *c == ',') /* () has no fields */
            LIST_ADD(reader->arena, reader->fields, str_between(start, c));
    }
    size_t count = reader->fields.count - first;
    if (c == end || *c != ')' || (type->kind == KIND_TUPLE && count != type->field_count)) {
        reader->fields.count = first;
        return NULL;
    }
    LIST_ADD(reader->arena, reader->tuples, (Range){(uint32_t)first, (uint32_t)count});
    return c;
}

/* An empty field is empty text, or else null. */
static Vector *column_of_fields(const TupleReader *reader, size_t index, const uint8_t *valid)
{
    bool is_text = kind_is_text(reader->type->fields[index].type->kind);
    Vector *column = vector_new(reader->arena, KIND_BYTES, reader->tuples.count);
    for (size_t i = 0; i < column->count; i++) {
        column->texts[i] =
            valid[i] ? reader->fields.items[reader->tuples.items[i].start + index] : STR_EMPTY;
        column->valid[i] = valid[i] && (is_text || column->texts[i].size);
    }
    return column;
}

/* `valid` is NULL if all tuples are. */
static Vector *finish_tuples(const TupleReader *reader, uint8_t *valid)
{
    Arena *arena = reader->arena;
    const Type *type = reader->type;
    size_t count = reader->tuples.count;
    Vector *tuples = type->kind == KIND_TUPLE ? vector_tuple(arena, NULL, type->field_count, count)
                                              : vector_new(arena, type->kind, count);
    tuples->valid = valid ? valid : tuples->valid;
    for (size_t i = 0; i < type->field_count; i++)
        tuples->children[i] = column_of_fields(reader, i, tuples->valid);
    if (type->kind == KIND_OPEN_TUPLE) {
        tuples->children[0] = vector_new(arena, KIND_BYTES, reader->fields.count);
        if (count)
            tuples->ranges = reader->tuples.items;
        if (reader->fields.count)
            tuples->children[0]->texts = reader->fields.items;
    }
    return tuples;
}

Vector *tuple_from_text(Arena *arena, const Vector *texts, const Type *type)
{
    TupleReader reader = {.arena = arena, .type = type};
    uint8_t *valid = NEW_ARRAY(arena, uint8_t, texts->count);
    for (size_t i = 0; i < texts->count; i++) {
        Str text = texts->texts[i];
        const char *open = texts->valid[i] ? memchr(text.data, '(', text.size) : NULL;
        valid[i] = open && read_tuple(&reader, open, str_end(text));
        if (!valid[i])
            LIST_ADD(arena, reader.tuples, (Range){(uint32_t)reader.fields.count, 0});
    }
    return finish_tuples(&reader, valid);
}

static bool read_bag(TupleReader *reader, Str text)
{
    const char *end = str_end(text), *c = memchr(text.data, '{', text.size);
    while (c) {
        do
            c++;
        while (c < end && (*c == ' ' || *c == ','));
        if (c == end || *c != '(')
            return c < end && *c == '}';
        c = read_tuple(reader, c, end);
    }
    return false;
}

Vector *bag_from_text(Arena *arena, const Vector *texts, const Type *type)
{
    TupleReader reader = {.arena = arena, .type = type->element};
    Vector *bags = vector_new(arena, KIND_BAG, texts->count);
    for (size_t i = 0; i < texts->count; i++) {
        size_t tuples = reader.tuples.count, fields = reader.fields.count;
        bags->valid[i] = texts->valid[i] && read_bag(&reader, texts->texts[i]);
        if (!bags->valid[i]) {
            reader.tuples.count = tuples;
            reader.fields.count = fields;
        }
        bags->ranges[i] = (Range){(uint32_t)tuples, (uint32_t)(reader.tuples.count - tuples)};
    }
    bags->children[0] = finish_tuples(&reader, NULL);
    return bags;
}
