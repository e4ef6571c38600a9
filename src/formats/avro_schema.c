#include "formats/avro_schema.h"

#include "data/datetime.h"
#include "data/decimal.h"
#include "formats/json_string.h"

#include <glib.h>

static const struct {
    const char *name;
    Kind pig_kind;
} kinds[] = {
    {"null", KIND_NULL},      {"boolean", KIND_BOOLEAN},  {"int", KIND_INT},
    {"long", KIND_LONG},      {"float", KIND_FLOAT},      {"double", KIND_DOUBLE},
    {"bytes", KIND_BYTES},    {"string", KIND_CHARARRAY}, {"fixed", KIND_BYTES},
    {"enum", KIND_CHARARRAY}, {"record", KIND_TUPLE},     {"array", KIND_BAG},
    {"map", KIND_MAP},        {"union", KIND_ANY},
};

const char *avro_kind_name(AvroKind kind) { return kinds[kind].name; }

/* ---- From JSON ---- */

typedef struct {
    Arena *arena;
    Error *error;
    GHashTable *named; /* by full name */
    bool has_logical_types;
    int depth;
} SchemaParser;

static const AvroType *parse_type(SchemaParser *parser, yajl_val json, const char *space);

static const char *text_member(yajl_val object, const char *key)
{
    yajl_val text = json_member(object, key, yajl_t_string);
    return text ? text->u.string : NULL;
}

static int64_t number_member(yajl_val object, const char *key, int64_t otherwise)
{
    yajl_val number = json_member(object, key, yajl_t_number);
    return YAJL_IS_INTEGER(number) ? YAJL_GET_INTEGER(number) : otherwise;
}

static const char *full_name(Arena *arena, const char *name, const char *space)
{
    return *space && !strchr(name, '.') ? arena_printf(arena, "%s.%s", space, name) : name;
}

/* Changes `*space` to the one that the type's parts are in. */
static bool define_name(SchemaParser *parser, AvroType *type, const char **space)
{
    const char *name = text_member(type->json, "name"), *own = text_member(type->json, "namespace");
    if (!name)
        return error_set(parser->error, "a %s has no name", kinds[type->kind].name);
    name = full_name(parser->arena, name, own ? own : *space);
    const char *dot = strrchr(name, '.');
    type->name = dot ? dot + 1 : name;
    *space = dot ? str_to_c(parser->arena, str_between(name, dot)) : "";
    g_hash_table_insert(parser->named, (char *)name, type);
    return true;
}

static bool parse_parts(SchemaParser *parser, AvroType *type, const yajl_val *list, size_t count,
                        const char *space)
{
    type->parts = NEW_ZEROS(parser->arena, AvroPart, type->part_count = count);
    for (size_t i = 0; i < count; i++) {
        AvroPart *part = &type->parts[i];
        yajl_val json = part->json = list[i];
        if (type->kind == AVRO_ENUM || type->kind == AVRO_RECORD) {
            part->name =
                type->kind == AVRO_ENUM ? YAJL_GET_STRING(json) : text_member(json, "name");
            if (!part->name)
                return error_set(parser->error, "a part of %s has no name", type->name);
            json = json_member(json, "type", yajl_t_any);
        }
        if (type->kind != AVRO_ENUM && !(part->type = parse_type(parser, json, space)))
            return false;
        if (type->kind == AVRO_UNION && part->type->kind == AVRO_UNION)
            return error_set(parser->error, "a union holds another union");
    }
    return true;
}

/* As the specification says, one that is unknown or invalid is ignored. */
static void read_logical_type(AvroType *type)
{
    const char *logical = text_member(type->json, "logicalType");
    Str name = str_of(logical ? logical : "");
    int64_t precision = number_member(type->json, "precision", 0),
            scale = number_member(type->json, "scale", 0);
    if (str_is(name, "decimal") && type->pig_kind == KIND_BYTES && scale >= 0 &&
        precision >= MAX(scale, 1) && precision <= DECIMAL_MOST_SCALE) {
        type->pig_kind = KIND_BIGDECIMAL;
        type->precision = (int32_t)precision;
        type->scale = (int32_t)scale;
    }
    if ((type->is_local = str_starts_with(name, "local-")))
        name = str_from(name, strlen("local-"));
    if (type->kind == AVRO_INT && str_is(name, "date"))
        type->ticks_per_day = type->is_local = 1;
    else if (type->kind == AVRO_LONG)
        type->ticks_per_day = MILLIS_PER_DAY * (str_is(name, "timestamp-millis")   ? 1LL
                                                : str_is(name, "timestamp-micros") ? 1000LL
                                                : str_is(name, "timestamp-nanos")  ? 1000000LL
                                                                                   : 0);
    if (type->ticks_per_day)
        type->pig_kind = KIND_DATETIME;
}

static bool parse_details(SchemaParser *parser, AvroType *type, const char *space)
{
    AvroKind kind = type->kind;
    if (parser->has_logical_types)
        read_logical_type(type);
    if (kind >= AVRO_FIXED && kind <= AVRO_RECORD && !define_name(parser, type, &space))
        return false;
    if (kind == AVRO_FIXED)
        return (type->size = (size_t)number_member(type->json, "size", -1)) <= INT32_MAX ||
               error_set(parser->error, "%s has no valid size", type->name);
    if (kind == AVRO_ARRAY || kind == AVRO_MAP) {
        yajl_val item = json_member(type->json, kind == AVRO_MAP ? "values" : "items", yajl_t_any);
        return parse_parts(parser, type, &item, 1, space);
    }
    if (kind < AVRO_ENUM)
        return true;
    const char *key = kind == AVRO_ENUM ? "symbols" : "fields";
    yajl_val list = kind == AVRO_UNION ? type->json : json_member(type->json, key, yajl_t_array);
    return list ? parse_parts(parser, type, list->u.array.values, list->u.array.len, space)
                : error_set(parser->error, "%s has no %s", type->name, key);
}

static const AvroType *parse_type(SchemaParser *parser, yajl_val json, const char *space)
{
    while (YAJL_IS_OBJECT(json) && !text_member(json, "type"))
        json = json_member(json, "type", yajl_t_any);
    const char *name = YAJL_IS_STRING(json) ? json->u.string : text_member(json, "type");
    if (!json || (!name && !YAJL_IS_ARRAY(json)) || parser->depth > AVRO_MOST_DEPTH) {
        error_set(parser->error, parser->depth > AVRO_MOST_DEPTH
                                     ? "types are nested deeper than the limit of 500"
                                     : "a type is missing");
        return NULL;
    }
    AvroKind kind = name ? AVRO_NULL : AVRO_UNION;
    while (kind < AVRO_UNION && strcmp(kinds[kind].name, name) != 0)
        kind++;
    if (name && (kind == AVRO_UNION || (kind > AVRO_STRING && YAJL_IS_STRING(json)))) {
        const AvroType *named =
            g_hash_table_lookup(parser->named, full_name(parser->arena, name, space));
        if (!named && !(named = g_hash_table_lookup(parser->named, name)))
            error_set(parser->error, "there is no type named %s", name);
        return named;
    }
    AvroType *type = CLONE(parser->arena, (&(AvroType){kind, kinds[kind].pig_kind, NULL, json}));
    parser->depth++;
    bool ok = parse_details(parser, type, space);
    parser->depth--;
    return ok ? type : NULL;
}

const AvroType *avro_schema_parse(Arena *arena, yajl_val json, bool has_logical_types, Error *error)
{
    SchemaParser parser = {arena, error, g_hash_table_new(g_str_hash, g_str_equal),
                           has_logical_types};
    const AvroType *type = json ? parse_type(&parser, json, "") : NULL;
    g_hash_table_destroy(parser.named);
    if (!json)
        error_set(error, "it is not JSON");
    if (!type)
        error_prefix(error, "the Avro schema is not valid: ");
    if (!type || type->kind == AVRO_RECORD)
        return type;
    AvroPart *field = CLONE(arena, (&(AvroPart){"value", type}));
    return CLONE(arena, (&(AvroType){AVRO_RECORD, KIND_TUPLE, "row", NULL, field, 1}));
}

/* ---- To Pig ---- */

const AvroType *avro_without_null(const AvroType *type)
{
    if (type->kind != AVRO_UNION || !type->part_count || type->part_count > 2)
        return type;
    const AvroType *first = type->parts[0].type, *last = type->parts[type->part_count - 1].type;
    return first->kind == AVRO_NULL || first == last ? last
           : last->kind == AVRO_NULL                 ? first
                                                     : type;
}

typedef struct {
    Arena *arena;
    bool as_piggybank;
    const AvroType *enclosing[AVRO_MOST_DEPTH];
    size_t part_count;
} Typing;

/* A type that holds itself, and a union of several, may hold any value. NULL past a limit. */
static const Type *pig_type(Typing *typing, const AvroType *type, size_t depth)
{
    Arena *arena = typing->arena;
    type = avro_without_null(type);
    if (depth == AVRO_MOST_DEPTH || ++typing->part_count > AVRO_MOST_PARTS)
        return NULL;
    if (!kind_is_complex(type->pig_kind))
        return type_of(type->kind == AVRO_NULL ? KIND_BYTES : type->pig_kind);
    for (size_t i = 0; i < depth; i++)
        if (typing->enclosing[i] == type && type->kind == AVRO_RECORD)
            return type_of(KIND_OPEN_TUPLE);
    typing->enclosing[depth] = type;
    Field *fields = NEW_ARRAY(arena, Field, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        fields[i] = (Field){type->parts[i].name, pig_type(typing, type->parts[i].type, depth + 1)};
        if (!fields[i].type)
            return NULL;
    }
    if (type->kind == AVRO_RECORD)
        return type_tuple(arena, fields, type->part_count);
    if (type->kind == AVRO_MAP)
        return type_holding(arena, KIND_MAP, fields->type);
    const AvroType *item = avro_without_null(type->parts->type);
    const char *name = typing->as_piggybank                                 ? "ARRAY_ELEM"
                       : item->kind == AVRO_RECORD                          ? item->name
                       : item->kind == AVRO_ARRAY || item->kind == AVRO_MAP ? kinds[item->kind].name
                                                                            : NULL;
    bool wraps = item->kind != AVRO_RECORD;
    Type bag = *(wraps ? type_bag_of(arena, name, fields->type)
                       : type_holding(arena, KIND_BAG, fields->type));
    bag.element_name = wraps && typing->as_piggybank ? "PIG_WRAPPER" : name;
    return CLONE(arena, &bag);
}

const Type *avro_pig_type(Arena *arena, const AvroType *record, bool as_piggybank, Error *error)
{
    const Type *type = pig_type(&(Typing){arena, as_piggybank}, record, 0);
    if (!type)
        error_set(error, "the Avro schema is past the limit of 500 levels or a million parts");
    return type;
}

/* ---- From Pig ---- */

typedef struct {
    Arena *arena;
    Error *error;
    AvroNaming naming;
    size_t record_count;
    Buffer out;
} Deriver;

static bool derive_nullable(Deriver *deriver, const Type *type);

static bool write_name(Deriver *deriver, const char *name)
{
    char *copy = str_to_c(deriver->arena, str_of(name));
    for (char *c = copy; *c; c++) {
        if (*c == ':' && deriver->naming.replaces_colons) {
            *c = '_';
        } else if (!is_letter(*c) && *c != '_' && (c == copy || !is_digit(*c))) {
            error_set(deriver->error, "Avro does not allow the name %s", name);
            return error_hint(deriver->error,
                              "Rename it with AS. AvroStorage('Row', '-d') writes :: as __.");
        }
    }
    buffer_printf(&deriver->out, "{\"name\":\"%s\",", copy);
    return true;
}

static bool derive_record(Deriver *deriver, const Type *tuple)
{
    Buffer *out = &deriver->out;
    const char *name = deriver->naming.record;
    size_t number = deriver->record_count++;
    if (!write_name(deriver, number ? arena_printf(deriver->arena, "%s_%zu", name, number) : name))
        return false;
    if (!number && deriver->naming.space) {
        buffer_add_text(out, "\"namespace\":");
        json_write_string(str_of(deriver->naming.space), out);
        buffer_add_byte(out, ',');
    }
    buffer_add_text(out, "\"type\":\"record\",\"fields\":[");
    for (size_t i = 0; i < tuple->field_count; i++) {
        const Field *field = &tuple->fields[i];
        buffer_add_text(out, i ? "," : "");
        if (!write_name(deriver, field->name ? field->name
                                             : arena_printf(deriver->arena, "%s_%zu", name, i)))
            return false;
        buffer_add_text(out, "\"default\":null,\"type\":");
        if (!derive_nullable(deriver, field->type))
            return false;
        buffer_add_byte(out, '}');
    }
    buffer_add_text(out, "]}");
    return true;
}

static bool derive_type(Deriver *deriver, const Type *type)
{
    Buffer *out = &deriver->out;
    Kind kind = kind_is_untyped(type->kind) ? KIND_BYTES : type->kind;
    if (kind == KIND_TUPLE)
        return derive_record(deriver, type);
    if (kind_is_complex(kind)) {
        buffer_add_text(out, kind == KIND_MAP ? "{\"type\":\"map\",\"values\":"
                                              : "{\"type\":\"array\",\"items\":");
        bool ok = (kind == KIND_BAG ? derive_type : derive_nullable)(deriver, type->element);
        buffer_add_byte(out, '}');
        return ok;
    }
    if (kind == KIND_DATETIME) {
        buffer_add_text(out, "{\"type\":\"long\",\"logicalType\":\"timestamp-millis\"}");
    } else if (kind == KIND_BIGINTEGER || kind == KIND_BIGDECIMAL) {
        buffer_printf(
            out, "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":38,\"scale\":%d}",
            kind == KIND_BIGDECIMAL ? 18 : 0);
    } else {
        buffer_printf(out, "\"%s\"",
                      kind_is_text(kind) ? kinds[kind == KIND_BYTES ? AVRO_BYTES : AVRO_STRING].name
                                         : kind_name(kind));
    }
    return true;
}

static bool derive_nullable(Deriver *deriver, const Type *type)
{
    buffer_add_text(&deriver->out, "[\"null\",");
    bool ok = derive_type(deriver, type);
    buffer_add_byte(&deriver->out, ']');
    return ok;
}

bool avro_schema_derive(Arena *arena, const Type *tuple, AvroNaming naming, Str *text, Error *error)
{
    Deriver deriver = {arena, error, naming};
    bool ok = derive_record(&deriver, tuple);
    *text = buffer_finish(&deriver.out, arena);
    return ok;
}
