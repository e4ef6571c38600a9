/* A bag's tuple is the repeated group of a list, as in the files that Pig writes. Other readers see
 * a list of structs, or of plain values if the tuple has one field. */
#include "formats/parquet/layout.h"

#include "formats/field_names.h"
#include "formats/parquet/thrift.h"

typedef struct {
    Arena *arena;
    Error *error;
    Layout *layout;
    Buffer out;
    Strings path;
} Builder;

typedef struct {
    uint8_t definition, repetition;
} Levels;

static void put_annotation(ThriftWriter *element, Logical logical, const StoredColumn *column)
{
    static const Converted older[] = {[LOGICAL_STRING] = CONVERTED_UTF8,
                                      [LOGICAL_MAP] = CONVERTED_MAP,
                                      [LOGICAL_LIST] = CONVERTED_LIST,
                                      [LOGICAL_DECIMAL] = CONVERTED_DECIMAL,
                                      [LOGICAL_TIMESTAMP] = CONVERTED_TIMESTAMP_MILLIS};
    thrift_put_i32(element, ELEMENT_CONVERTED, older[logical]);
    if (logical == LOGICAL_DECIMAL) {
        thrift_put_i32(element, ELEMENT_SCALE, column->scale);
        thrift_put_i32(element, ELEMENT_PRECISION, column->precision);
    }
    ThriftWriter choices = thrift_put_struct(element, ELEMENT_LOGICAL);
    ThriftWriter details = thrift_put_struct(&choices, (int)logical);
    if (logical == LOGICAL_DECIMAL) {
        thrift_put_i32(&details, DECIMAL_SCALE, column->scale);
        thrift_put_i32(&details, DECIMAL_PRECISION, column->precision);
    } else if (logical == LOGICAL_TIMESTAMP) {
        thrift_put_field(&details, TIMESTAMP_IS_UTC, THRIFT_TRUE);
        ThriftWriter units = thrift_put_struct(&details, TIMESTAMP_UNIT);
        thrift_put_empty_struct(&units, UNIT_MILLIS);
        thrift_end(&units);
    }
    thrift_end(&details);
    thrift_end(&choices);
}

/* A column, or a group of `child_count` fields. It joins the path, for the caller to take off. */
static Levels put_element(Builder *builder, const char *name, Repetition repetition,
                          Logical logical, const StoredColumn *column, size_t child_count,
                          Levels above)
{
    ThriftWriter element = {&builder->out};
    if (column)
        thrift_put_i32(&element, ELEMENT_PHYSICAL, column->physical);
    if (column && column->physical == PHYSICAL_FIXED)
        thrift_put_i32(&element, ELEMENT_LENGTH, (int64_t)column->width);
    if (builder->layout->element_count++)
        thrift_put_i32(&element, ELEMENT_REPETITION, repetition);
    thrift_put_bytes(&element, ELEMENT_NAME, str_of(name));
    if (!column)
        thrift_put_i32(&element, ELEMENT_CHILDREN, (int64_t)child_count);
    if (logical)
        put_annotation(&element, logical, column);
    thrift_end(&element);
    LIST_ADD(builder->arena, builder->path, name);
    return (Levels){above.definition + (repetition != REPETITION_REQUIRED),
                    above.repetition + (repetition == REPETITION_REPEATED)};
}

static void add_column(Builder *builder, const char *name, Kind kind, Repetition repetition,
                       Levels above)
{
    static const struct {
        Physical physical;
        uint8_t width;
        Logical logical;
    } forms[] = {
        [KIND_BOOLEAN] = {PHYSICAL_BOOLEAN, 1},
        [KIND_INT] = {PHYSICAL_INT32, 4},
        [KIND_LONG] = {PHYSICAL_INT64, 8},
        [KIND_FLOAT] = {PHYSICAL_FLOAT, 4},
        [KIND_DOUBLE] = {PHYSICAL_DOUBLE, 8},
        [KIND_BIGINTEGER] = {PHYSICAL_FIXED, DECIMAL_BYTES, LOGICAL_DECIMAL},
        [KIND_BIGDECIMAL] = {PHYSICAL_FIXED, DECIMAL_BYTES, LOGICAL_DECIMAL},
        [KIND_DATETIME] = {PHYSICAL_INT64, 8, LOGICAL_TIMESTAMP},
        [KIND_BYTES] = {PHYSICAL_BYTES},
        [KIND_CHARARRAY] = {PHYSICAL_BYTES, 0, LOGICAL_STRING},
    };
    Layout *layout = builder->layout;
    kind = kind_is_untyped(kind) ? KIND_BYTES : kind;
    StoredColumn column = {kind, forms[kind].physical, forms[kind].width,
                           kind == KIND_BIGDECIMAL ? layout->precision : DECIMAL_MOST_DIGITS,
                           kind == KIND_BIGDECIMAL ? layout->scale : 0};
    Levels levels = put_element(builder, name, repetition, forms[kind].logical, &column, 0, above);
    column.most_definition = levels.definition;
    column.most_repetition = levels.repetition;
    for (size_t i = 1; i < builder->path.count; i++)
        LIST_ADD(builder->arena, column.path, builder->path.items[i]);
    LIST_ADD(builder->arena, layout->columns, column);
    builder->path.count--;
}

static bool add_field(Builder *builder, const char *name, const Type *type, Levels above);

static bool add_tuple(Builder *builder, const char *name, const Type *tuple, Repetition repetition,
                      Levels above)
{
    Arena *arena = builder->arena;
    size_t count = tuple->field_count;
    if (!count)
        return error_set(builder->error, "Parquet cannot hold a tuple without fields");
    Levels levels = put_element(builder, name, repetition, LOGICAL_NONE, NULL, count, above);
    Field *fields = arena_copy(arena, tuple->fields, count * sizeof *fields);
    for (size_t i = 0; i < count; i++)
        if (!fields[i].name)
            fields[i].name = repetition == REPETITION_REPEATED && count == 1
                                 ? "element"
                                 : arena_printf(arena, "field_%zu", i);
    names_make_distinct(arena, fields, count);
    for (size_t i = 0; i < count; i++)
        if (!add_field(builder, fields[i].name, fields[i].type, levels))
            return false;
    builder->path.count--;
    return true;
}

static bool add_map_entries(Builder *builder, const Type *values, Levels above)
{
    Levels levels =
        put_element(builder, "key_value", REPETITION_REPEATED, LOGICAL_NONE, NULL, 2, above);
    add_column(builder, "key", KIND_CHARARRAY, REPETITION_REQUIRED, levels);
    bool ok = add_field(builder, "value", values, levels);
    builder->path.count--;
    return ok;
}

/* Under the name `array`, readers take a group of one field for a struct, and keep it. */
static bool add_items(Builder *builder, const Type *list, Levels above)
{
    const Type *tuple = list->element;
    if (list->kind != KIND_BAG || tuple->kind != KIND_TUPLE)
        tuple = type_tuple(builder->arena, &(Field){NULL, list->element}, 1);
    bool wraps = tuple->field_count == 1 && tuple->fields->type->kind == KIND_TUPLE;
    return add_tuple(builder, wraps ? "array" : "list", tuple, REPETITION_REPEATED, above);
}

static bool add_field(Builder *builder, const char *name, const Type *type, Levels above)
{
    if (builder->path.count + 2 > PARQUET_MOST_DEPTH)
        return error_set(builder->error, "the rows are nested deeper than Parquet's limit of 250");
    if (type->kind == KIND_TUPLE)
        return add_tuple(builder, name, type, REPETITION_OPTIONAL, above);
    if (!kind_is_complex(type->kind)) {
        add_column(builder, name, type->kind, REPETITION_OPTIONAL, above);
        return true;
    }
    bool is_map = type->kind == KIND_MAP;
    Levels levels = put_element(builder, name, REPETITION_OPTIONAL,
                                is_map ? LOGICAL_MAP : LOGICAL_LIST, NULL, 1, above);
    bool ok =
        is_map ? add_map_entries(builder, type->element, levels) : add_items(builder, type, levels);
    builder->path.count--;
    return ok;
}

bool layout_make(Arena *arena, const Type *rows, Layout *layout, Error *error)
{
    if (rows->kind != KIND_TUPLE) {
        error_set(error, "ParquetStorer needs a schema");
        return error_hint(error, "Name the fields with AS.");
    }
    Builder builder = {arena, error, layout};
    bool ok = add_tuple(&builder, "pig_schema", rows, REPETITION_REQUIRED, (Levels){0});
    layout->elements = buffer_finish(&builder.out, arena);
    return ok;
}
