#include "formats/parquet/matching.h"

#include "data/cast.h"

#define NOWHERE SIZE_MAX

static size_t find_by_name(const Type *tuple, const char *name, size_t likely, bool is_exact)
{
    for (size_t n = 0, count = tuple->field_count; n < count; n++) {
        const char *other = tuple->fields[(likely + n) % count].name;
        if (is_exact ? strcmp(other, name) == 0 : str_is_ignoring_case(str_of(other), name))
            return (likely + n) % count;
    }
    return NOWHERE;
}

/* Where `stored` has the field `index` of `wanted`. */
static size_t find_field(const Type *stored, const Type *wanted, size_t index, bool by_position)
{
    const char *name = wanted->fields[index].name;
    if (by_position || !name)
        return index < stored->field_count ? index : NOWHERE;
    size_t found = find_by_name(stored, name, index, true);
    if (found != NOWHERE || (found = find_by_name(stored, name, index, false)) == NOWHERE)
        return found;
    for (size_t i = 0; i < wanted->field_count; i++) /* It may be that of another field. */
        if (wanted->fields[i].name &&
            strcmp(wanted->fields[i].name, stored->fields[found].name) == 0)
            return NOWHERE;
    return found;
}

/* Each writer has its own name for the item of a list. */
static bool are_lone_items(const Type *a, const Type *b)
{
    return a->field_count == 1 && b->field_count == 1;
}

/* ---- Types ---- */

static const Type *unite(Arena *arena, const Type *a, const Type *b, const char *name, bool in_bag,
                         Error *error);

static const Type *unite_fields(Arena *arena, const Type *a, const Type *b, bool by_position,
                                Error *error)
{
    Fields fields = {arena_copy(arena, a->fields, a->field_count * sizeof(Field)), a->field_count};
    for (size_t i = 0; i < b->field_count; i++) {
        Field field = b->fields[i];
        size_t found = find_field(a, b, i, by_position);
        if (found == NOWHERE)
            LIST_ADD(arena, fields, field);
        else if (!(fields.items[found].type =
                       unite(arena, a->fields[found].type, field.type, field.name, false, error)))
            return NULL;
    }
    return type_tuple(arena, fields.items, fields.count);
}

static const Type *unite(Arena *arena, const Type *a, const Type *b, const char *name, bool in_bag,
                         Error *error)
{
    Kind low = MIN(a->kind, b->kind), high = MAX(a->kind, b->kind);
    if (low == KIND_NULL)
        return a->kind == low ? b : a;
    if (low == high && low == KIND_TUPLE)
        return unite_fields(arena, a, b, in_bag && are_lone_items(a, b), error);
    if (low == high && kind_is_complex(low)) {
        const Type *element = unite(arena, a->element, b->element, name, low == KIND_BAG, error);
        return element ? type_holding(arena, low, element) : NULL;
    }
    if (low == high || (kind_is_text(low) && kind_is_text(high)))
        return type_of(high);
    if (kind_is_number(low) && kind_is_number(high) && cast_is_safe(type_of(low), type_of(high)))
        return type_of(high == KIND_FLOAT ? KIND_DOUBLE : high);
    error_set(error, "its field %s is %s, where earlier files have %s", name, kind_name(b->kind),
              kind_name(a->kind));
    return NULL;
}

const Type *parquet_type_union(Arena *arena, const Type *a, const Type *b, Error *error)
{
    return unite(arena, a, b, "", false, error);
}

const Type *parquet_type_filled(Arena *arena, const Type *wanted, const Type *stored,
                                bool by_position)
{
    if (kind_is_untyped(wanted->kind) ||
        (wanted->kind == KIND_OPEN_TUPLE && stored->kind == KIND_TUPLE))
        return stored;
    if (wanted->kind != stored->kind || !kind_is_complex(wanted->kind))
        return wanted;
    Type *filled = CLONE(arena, wanted);
    Field *fields = arena_copy(arena, wanted->fields, wanted->field_count * sizeof *fields);
    for (size_t i = 0; i < wanted->field_count; i++) {
        size_t found = find_field(stored, wanted, i, by_position);
        if (found != NOWHERE)
            fields[i].type =
                parquet_type_filled(arena, fields[i].type, stored->fields[found].type, false);
    }
    filled->fields = fields;
    if (wanted->element)
        filled->element = parquet_type_filled(arena, wanted->element, stored->element,
                                              wanted->kind == KIND_BAG &&
                                                  are_lone_items(wanted->element, stored->element));
    return filled;
}

/* ---- Readings ---- */

typedef struct {
    Arena *arena;
    Error *error;
    FileReading *file;
} Matcher;

typedef struct {
    const char *name;
    const Type *type;
    const Demand *demand;
    bool by_position;
} Wish;

static bool match(Matcher *matcher, const ParquetField *field, Wish wish, Reading *reading);

static Reading *make_parts(Matcher *matcher, Reading *reading, size_t count)
{
    reading->part_count = count;
    return reading->parts = NEW_ARRAY(matcher->arena, Reading, count);
}

static bool match_fields(Matcher *matcher, const ParquetField *tuple, Wish wish, Reading *reading)
{
    Reading *parts = make_parts(matcher, reading, wish.type->field_count);
    for (size_t i = 0; i < wish.type->field_count; i++) {
        Field field = wish.type->fields[i];
        Wish part = {field.name ? field.name : wish.name, field.type, demand_field(wish.demand, i)};
        size_t found =
            part.demand ? find_field(tuple->type, wish.type, i, wish.by_position) : NOWHERE;
        if (part.demand && found == NOWHERE)
            matcher->file->lacking = part.name;
        if (!match(matcher, found == NOWHERE ? NULL : &tuple->parts[found], part, &parts[i]))
            return false;
    }
    return true;
}

/* A script that was written for Pig may name the tuple that Pig leaves around a list's structs. */
static bool match_bag(Matcher *matcher, const ParquetField *bag, Wish wish, Reading *reading)
{
    const ParquetField *tuple = bag->parts;
    const Type *wanted = wish.type->element;
    if (tuple->wrapper && wanted->field_count == 1 && wanted->fields->type->kind == KIND_TUPLE &&
        (!wanted->fields->name || find_field(tuple->type, wanted, 0, false) == NOWHERE))
        tuple = tuple->wrapper;
    return match(matcher, tuple,
                 (Wish){wish.name, wanted, wish.demand, are_lone_items(wanted, tuple->type)},
                 make_parts(matcher, reading, 1));
}

static bool match_map(Matcher *matcher, const ParquetField *map, Wish wish, Reading *reading)
{
    Reading *parts = make_parts(matcher, reading, 2);
    return match(matcher, map->parts, (Wish){wish.name, map->parts->type, &demand_whole}, parts) &&
           match(matcher, map->part_count > 1 ? map->parts + 1 : NULL,
                 (Wish){wish.name, wish.type->element, &demand_whole}, parts + 1);
}

/* Pig gives dates and timestamps as the numbers that are stored, so a script may ask for those. */
static bool match_leaf(Matcher *matcher, const ParquetField *field, Wish wish)
{
    const ParquetLeaf *leaf = field->leaf;
    if (leaf->kind == KIND_DATETIME && leaf->physical != PHYSICAL_INT96 &&
        kind_is_number(wish.type->kind))
        leaf = parquet_leaf_as_stored(matcher->arena, leaf);
    LIST_ADD(matcher->arena, matcher->file->columns, leaf);
    return field->type->kind == KIND_NULL || kind_is_text(wish.type->kind) ||
           leaf->kind == wish.type->kind || cast_is_allowed(type_of(leaf->kind), wish.type) ||
           (kind_is_text(leaf->kind) && !kind_is_complex(wish.type->kind));
}

static bool match(Matcher *matcher, const ParquetField *field, Wish wish, Reading *reading)
{
    FileReading *file = matcher->file;
    *reading = (Reading){wish.type, field, .first_column = file->columns.count};
    if (!field)
        return true;
    Kind kind = field->type->kind, wanted = wish.type->kind;
    if (!field->leaf && (kind_is_untyped(wanted) || kind_is_text(wanted) ||
                         (wanted == KIND_OPEN_TUPLE && kind == KIND_TUPLE)))
        wish = (Wish){wish.name, field->type, &demand_whole}; /* to be cast afterwards */
    if (field->leaf ? !match_leaf(matcher, field, wish) : kind != wish.type->kind)
        return error_set(matcher->error, "its field %s is %s, and cannot be read as %s", wish.name,
                         kind_name(kind), kind_name(wanted));
    if (!field->leaf && !(kind == KIND_MAP   ? match_map
                          : kind == KIND_BAG ? match_bag
                                             : match_fields)(matcher, field, wish, reading))
        return false;
    if (file->columns.count == reading->first_column) { /* Only its shape is used. */
        while (!field->leaf)
            field = field->parts;
        LIST_ADD(matcher->arena, file->columns, field->leaf);
    }
    reading->column_count = file->columns.count - reading->first_column;
    return true;
}

bool parquet_match(Arena *arena, const ParquetField *row, const Type *wanted, const Demand *demand,
                   bool by_position, FileReading *reading, Error *error)
{
    *reading = (FileReading){0};
    return match(&(Matcher){arena, error, reading}, row,
                 (Wish){"", wanted, demand ? demand : &demand_whole, by_position}, &reading->row);
}
