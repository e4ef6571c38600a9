/* The footer lists the elements of a tree, depth first. Lists and maps are patterns in that tree,
 * which writers have spelled in several ways. */
#include "formats/parquet/schema.h"

#include "data/decimal.h"
#include "formats/field_names.h"

typedef struct Element Element;

struct Element {
    Str name;
    Logical logical;
    bool repeats;
    uint8_t definition, repetition; /* the levels, its own share included */
    const ParquetLeaf *leaf;
    Element *children;
    size_t child_count;
};

typedef struct {
    Arena *arena;
    Cursor cursor;
    size_t unclaimed; /* elements that no group has counted as its children yet */
    size_t leaf_count;
} TreeReader;

/* ---- Leaves ---- */

typedef struct {
    Logical logical;
    int64_t scale;
    TimeUnit unit;
    bool is_unsigned; /* and fills its physical type */
} Annotation;

static Annotation older_annotation(const ThriftStruct *element)
{
    switch (thrift_number(element, ELEMENT_CONVERTED)) {
    case CONVERTED_UTF8:
    case CONVERTED_ENUM:
    case CONVERTED_JSON: return (Annotation){LOGICAL_STRING};
    case CONVERTED_MAP:
    case CONVERTED_MAP_KEY_VALUE: return (Annotation){LOGICAL_MAP};
    case CONVERTED_LIST: return (Annotation){LOGICAL_LIST};
    case CONVERTED_DECIMAL:
        return (Annotation){LOGICAL_DECIMAL, thrift_has(element, ELEMENT_SCALE)
                                                 ? thrift_number(element, ELEMENT_SCALE)
                                                 : 0};
    case CONVERTED_DATE: return (Annotation){LOGICAL_DATE};
    case CONVERTED_TIMESTAMP_MILLIS: return (Annotation){LOGICAL_TIMESTAMP, .unit = UNIT_MILLIS};
    case CONVERTED_TIMESTAMP_MICROS: return (Annotation){LOGICAL_TIMESTAMP, .unit = UNIT_MICROS};
    case CONVERTED_UINT_32:
    case CONVERTED_UINT_64: return (Annotation){LOGICAL_INTEGER, .is_unsigned = true};
    default: return (Annotation){LOGICAL_NONE};
    }
}

static Annotation annotation_of(const ThriftStruct *element)
{
    ThriftStruct choices = thrift_struct(element, ELEMENT_LOGICAL);
    Logical logical = thrift_choice(&choices);
    if (!logical)
        return older_annotation(element);
    ThriftStruct details = thrift_struct(&choices, (int)logical);
    ThriftStruct units = thrift_struct(&details, TIMESTAMP_UNIT);
    return (Annotation){logical, thrift_number(&details, DECIMAL_SCALE), thrift_choice(&units),
                        !thrift_number(&details, INTEGER_IS_SIGNED) &&
                            thrift_number(&details, INTEGER_BITS) >= 32};
}

static Kind stored_kind(Physical physical)
{
    static const Kind kinds[] = {KIND_BOOLEAN, KIND_INT,    KIND_LONG,  KIND_BYTES,
                                 KIND_FLOAT,   KIND_DOUBLE, KIND_BYTES, KIND_BYTES};
    return kinds[physical];
}

static void interpret_if(bool suits, ParquetLeaf *leaf, Meaning meaning, Kind kind)
{
    if (suits) {
        leaf->meaning = meaning;
        leaf->kind = kind;
    }
}

/* An annotation that is unknown, or does not suit the physical type, leaves the values as stored.
 */
static void interpret(ParquetLeaf *leaf, Annotation annotation)
{
    Physical physical = leaf->physical;
    bool is_int = physical == PHYSICAL_INT32, is_long = physical == PHYSICAL_INT64;
    bool is_bytes = physical >= PHYSICAL_BYTES;
    leaf->kind = stored_kind(physical);
    leaf->scale = (int32_t)annotation.scale;
    leaf->unit = annotation.unit;
    interpret_if(physical == PHYSICAL_INT96, leaf, MEANING_TIMESTAMP, KIND_DATETIME);
    switch (annotation.logical) {
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
    case LOGICAL_JSON: interpret_if(is_bytes, leaf, MEANING_SAME, KIND_CHARARRAY); break;
    case LOGICAL_DECIMAL:
        interpret_if(is_int || is_long || is_bytes, leaf, MEANING_DECIMAL, KIND_BIGDECIMAL);
        break;
    case LOGICAL_DATE: interpret_if(is_int, leaf, MEANING_DATE, KIND_DATETIME); break;
    case LOGICAL_TIMESTAMP:
        interpret_if(is_long && leaf->unit >= UNIT_MILLIS && leaf->unit <= UNIT_NANOS, leaf,
                     MEANING_TIMESTAMP, KIND_DATETIME);
        break;
    case LOGICAL_INTEGER:
        interpret_if(annotation.is_unsigned && (is_int || is_long), leaf, MEANING_UNSIGNED,
                     is_int ? KIND_LONG : KIND_BIGINTEGER);
        break;
    case LOGICAL_UUID: interpret_if(leaf->width == 16, leaf, MEANING_UUID, KIND_CHARARRAY); break;
    case LOGICAL_FLOAT16: interpret_if(leaf->width == 2, leaf, MEANING_FLOAT16, KIND_FLOAT); break;
    default: break;
    }
}

const ParquetLeaf *parquet_leaf_as_stored(Arena *arena, const ParquetLeaf *leaf)
{
    ParquetLeaf *stored = CLONE(arena, leaf);
    interpret_if(true, stored, MEANING_SAME, stored_kind(leaf->physical));
    return stored;
}

static const char *read_leaf(TreeReader *reader, const ThriftStruct *fields, Annotation annotation,
                             const char *path, Element *element)
{
    static const uint8_t widths[] = {0, 4, 8, 12, 4, 8, 0};
    int64_t physical = thrift_number(fields, ELEMENT_PHYSICAL);
    int64_t length = thrift_number(fields, ELEMENT_LENGTH);
    if (physical < 0 || physical > PHYSICAL_FIXED ||
        (physical == PHYSICAL_FIXED && (length <= 0 || length > PARQUET_MOST_PAGE_BYTES)))
        return "a column of the schema has no valid type";
    if (annotation.logical == LOGICAL_DECIMAL && (uint64_t)annotation.scale > DECIMAL_MOST_SCALE)
        return "a decimal of the schema has no valid scale";
    ParquetLeaf leaf = {path,
                        reader->leaf_count++,
                        (Physical)physical,
                        physical == PHYSICAL_FIXED ? (size_t)length : widths[physical],
                        .most_definition = element->definition,
                        .most_repetition = element->repetition};
    interpret(&leaf, annotation);
    element->leaf = CLONE(reader->arena, &leaf);
    return NULL;
}

/* ---- The tree ---- */

static const char *read_element(TreeReader *reader, const Element *parent, const char *above,
                                int depth, Element *element)
{
    enum { SHOWN_BYTES = 200 };
    ThriftStruct fields = thrift_read(&reader->cursor);
    Annotation annotation = annotation_of(&fields);
    int64_t repetition = depth ? thrift_number(&fields, ELEMENT_REPETITION) : REPETITION_REQUIRED;
    int64_t child_count = thrift_number(&fields, ELEMENT_CHILDREN);
    bool repeats = repetition == REPETITION_REPEATED;
    Str name = thrift_bytes(&fields, ELEMENT_NAME);
    *element = (Element){name, depth ? annotation.logical : LOGICAL_NONE, repeats,
                         parent->definition + (repeats || repetition == REPETITION_OPTIONAL),
                         parent->repetition + repeats};
    const char *path = arena_printf(reader->arena, "%.*s%s%.*s", SHOWN_BYTES, above,
                                    depth > 1 ? "." : "", depth ? (int)name.size : 0, name.data);
    if (depth > PARQUET_MOST_DEPTH)
        return "the schema is nested deeper than the limit of 250";
    if (child_count <= 0)
        return depth ? read_leaf(reader, &fields, annotation, path, element)
                     : "the schema has no columns";
    if ((uint64_t)child_count > reader->unclaimed)
        return "the schema lacks some of its fields";
    reader->unclaimed -= element->child_count = (size_t)child_count;
    element->children = NEW_ARRAY(reader->arena, Element, element->child_count);
    const char *problem = NULL;
    for (size_t i = 0; i < element->child_count && !problem; i++)
        problem = read_element(reader, element, path, depth + 1, &element->children[i]);
    return problem;
}

/* ---- Pig's view of it ---- */

static bool holds_repeats(const Element *element, Logical logical)
{
    return element->logical == logical && element->child_count == 1 && element->children->repeats;
}

static bool is_list(const Element *element) { return holds_repeats(element, LOGICAL_LIST); }

static bool is_map(const Element *element)
{
    return holds_repeats(element, LOGICAL_MAP) && !element->children->leaf &&
           element->children->child_count <= 2;
}

static bool is_struct(const Element *element)
{
    return !element->leaf && !is_list(element) && !is_map(element);
}

/* Names that Pig may have written, such as `a::b`, stay as they are. */
static const char *name_of(Arena *arena, const Element *element, size_t index)
{
    Str name = element->name;
    bool is_usable = name.size && is_letter(*name.data);
    for (size_t i = 0; i < name.size && is_usable; i++) {
        i += str_starts_with(str_from(name, i), "::") && i + 2 < name.size ? 2 : 0;
        is_usable = is_letter(name.data[i]) || is_digit(name.data[i]) || name.data[i] == '_';
    }
    return is_usable ? str_to_c(arena, name) : name_from_heading(arena, name, index);
}

static ParquetField value_of(Arena *arena, const Element *element);
static ParquetField field_of(Arena *arena, const Element *element);

typedef ParquetField Describe(Arena *arena, const Element *element);

static ParquetField tuple_of(Arena *arena, const Element *elements, size_t count, uint8_t defined,
                             Describe *describe)
{
    ParquetField *parts = NEW_ARRAY(arena, ParquetField, count);
    Field *fields = NEW_ARRAY(arena, Field, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] = describe(arena, &elements[i]);
        fields[i] = (Field){name_of(arena, &elements[i], i), parts[i].type};
    }
    names_make_distinct(arena, fields, count);
    return (ParquetField){type_tuple(arena, fields, count), defined, NULL, parts, count};
}

/* By the standard's name, or by those of Hive and early Spark. Pig itself calls a tuple `bag`. */
static bool is_middle_level(const Element *group)
{
    return str_is(group->name, "list") ||
           (str_is(group->name, "bag") && str_starts_with(group->children->name, "array"));
}

/* Pig takes the repeated group for the bag's tuple, whatever it stands for. That serves lists of
 * two levels and of three alike, but would leave a struct in three wrapped in a second tuple. */
static ParquetField bag_of(Arena *arena, const Element *repeated, bool is_in_list)
{
    ParquetField tuple = is_struct(repeated)
                             ? value_of(arena, repeated)
                             : tuple_of(arena, repeated, 1, repeated->definition, value_of);
    if (is_in_list && repeated->child_count == 1 && tuple.parts->type->kind == KIND_TUPLE &&
        is_middle_level(repeated)) {
        const ParquetField *wrapper = CLONE(arena, &tuple);
        tuple = *wrapper->parts;
        tuple.defined = wrapper->defined;
        tuple.wrapper = wrapper;
    }
    return (ParquetField){type_holding(arena, KIND_BAG, tuple.type), repeated->definition - 1, NULL,
                          CLONE(arena, &tuple), 1};
}

/* One value of the element, even if it repeats. */
static ParquetField value_of(Arena *arena, const Element *element)
{
    if (element->leaf)
        return (ParquetField){
            type_of(element->logical == LOGICAL_NULL ? KIND_NULL : element->leaf->kind),
            element->definition, element->leaf};
    if (is_list(element))
        return bag_of(arena, element->children, true);
    const Element *group = is_map(element) ? element->children : element;
    ParquetField field =
        tuple_of(arena, group->children, group->child_count, element->definition, field_of);
    if (group != element)
        field.type = type_holding(arena, KIND_MAP, type_field(field.type, 1));
    return field;
}

static ParquetField field_of(Arena *arena, const Element *element)
{
    return element->repeats ? bag_of(arena, element, false) : value_of(arena, element);
}

const char *parquet_schema_read(Arena *arena, ThriftStructs elements, ParquetSchema *schema)
{
    TreeReader reader = {arena, elements.cursor, MAX(elements.count, 1) - 1};
    Element root;
    const char *problem = read_element(&reader, &(Element){0}, "", 0, &root);
    if (!problem && reader.unclaimed)
        return "the schema has fields that belong nowhere";
    if (!problem)
        *schema = (ParquetSchema){value_of(arena, &root), reader.leaf_count};
    return problem;
}
