/* A vector has a row for each item of the innermost list that holds it, or else for each row of the
 * file. So in any column below it, an entry starts one of its rows if it repeats at no deeper list
 * and is defined as far as that item. Each vector takes one pass over the levels of one column. */
#include "formats/parquet/assemble.h"

#include "data/map_text.h"
#include "data/print.h"

/* The rows that a vector must have. */
typedef struct {
    uint8_t repetition, definition;
    size_t count;
} Slots;

typedef struct {
    Context *context;
    const ColumnReader *columns;
} Assembler;

static Vector *assemble(const Assembler *assembler, const Reading *reading, Slots slots);

static Vector *fail(const Assembler *assembler, const Reading *reading, const char *problem)
{
    bool ok = pages_check(&assembler->columns[reading->first_column].pages, assembler->context,
                          problem ? problem : "its lists do not agree with those around it");
    assert(!ok);
    return NULL;
}

/* Which rows are defined up to the level; NULL if the entries start another number of rows. */
static uint8_t *find_valid(Arena *arena, const Entries *entries, Slots slots, uint8_t level)
{
    const uint8_t *repetitions = entries->repetitions, *definitions = entries->definitions;
    uint8_t *restrict valid = NEW_ARRAY(arena, uint8_t, entries->count + 1);
    size_t count = 0, total = entries->count;
    if (!definitions)
        return memset(valid, 1, total);
    if (!repetitions) {
        for (size_t i = 0; i < total; i++)
            valid[i] = definitions[i] >= level;
        return valid;
    }
    for (size_t i = 0; i < total; i++) {
        valid[count] = definitions[i] >= level;
        count += (repetitions[i] <= slots.repetition) & (definitions[i] >= slots.definition);
    }
    return count == slots.count ? valid : NULL;
}

static Vector *assemble_leaf(Arena *arena, const ColumnReader *column, uint8_t *valid, size_t count)
{
    const Entries *entries = &column->entries;
    Vector values = {column->pages.leaf->kind, .count = entries->value_count, .valid = valid,
                     .data = entries->values};
    if (values.count == count)
        return CLONE(arena, &values);
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, count), next = 0;
    for (size_t i = 0; i < count; next += valid[i++])
        rows[i] = next | ((uint32_t)valid[i] - 1); /* or NO_ROW */
    values.valid = memset(NEW_ARRAY(arena, uint8_t, values.count), 1, values.count);
    return vector_take_or_null(arena, &values, rows, count);
}

/* Sets the ranges of lists whose items are `items`. False if a null list has any. */
static bool find_ranges(const Entries *entries, Slots slots, Slots *items, Vector *lists)
{
    const uint8_t *repetitions = entries->repetitions, *definitions = entries->definitions;
    Range *ranges = lists->ranges; /* with room for one more */
    uint32_t total = 0;
    for (size_t i = 0, row = 0, count = entries->count; i < count; i++) {
        ranges[row].start = total;
        row += (repetitions[i] <= slots.repetition) & (definitions[i] >= slots.definition);
        total += (repetitions[i] <= items->repetition) & (definitions[i] >= items->definition);
    }
    ranges[slots.count].start = total;
    items->count = total;
    bool is_sound = !ranges->start;
    for (size_t i = 0; i < slots.count; i++) {
        ranges[i].size = ranges[i + 1].start - ranges[i].start;
        is_sound &= lists->valid[i] | !ranges[i].size;
    }
    return is_sound;
}

/* False only if it is cheap to see that no key comes twice in a map. */
static bool may_repeat_keys(const Vector *maps)
{
    enum { FEW = 12 };
    for (size_t row = 0; row < maps->count; row++) {
        Range range = maps->ranges[row];
        const Str *keys = maps->children[0]->texts + range.start;
        for (size_t i = 1; i < range.size; i++)
            for (size_t j = 0; j < i; j++)
                if (range.size > FEW ||
                    (keys[i].size == keys[j].size && !str_compare(keys[i], keys[j])))
                    return true;
    }
    return false;
}

static Vector *finish_maps(const Assembler *assembler, const Reading *reading, Vector *maps)
{
    Arena *arena = assembler->context->arena;
    if (vector_has_nulls(maps->children[0]))
        return fail(assembler, reading, "a key of a map is null");
    maps->children[0] = CLONE(arena, vector_text(arena, maps->children[0]));
    maps->children[0]->kind = KIND_CHARARRAY;
    if (may_repeat_keys(maps))
        map_drop_repeats(arena, maps);
    return maps;
}

static Vector *assemble(const Assembler *assembler, const Reading *reading, Slots slots)
{
    Arena *arena = assembler->context->arena;
    const ParquetField *field = reading->field;
    if (!field || field->type->kind == KIND_NULL)
        return vector_nulls(arena, reading->type, slots.count);
    const ColumnReader *column = &assembler->columns[reading->first_column];
    uint8_t *valid = find_valid(arena, &column->entries, slots, field->defined);
    if (!valid)
        return fail(assembler, reading, NULL);
    if (field->leaf)
        return assemble_leaf(arena, column, valid, slots.count);
    Kind kind = field->type->kind;
    Vector *out = CLONE(arena, (&(Vector){kind, .count = slots.count, .valid = valid}));
    out->data = arena_allocate(arena, (slots.count + 1) * kind_width(kind));
    out->children = NEW_ARRAY(arena, Vector *, reading->part_count);
    out->child_count = reading->part_count;
    Slots items = slots;
    if (kind != KIND_TUPLE) {
        items = (Slots){slots.repetition + 1, field->defined + 1};
        if (!find_ranges(&column->entries, slots, &items, out))
            return fail(assembler, reading, NULL);
    }
    for (size_t i = 0; i < out->child_count; i++)
        if (!(out->children[i] = assemble(assembler, &reading->parts[i], items)))
            return NULL;
    return kind == KIND_MAP ? finish_maps(assembler, reading, out) : out;
}

Vector *parquet_assemble(Context *context, const Reading *field, const ColumnReader *columns,
                         size_t row_count)
{
    return assemble(&(Assembler){context, columns}, field, (Slots){.count = row_count});
}
