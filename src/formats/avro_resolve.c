/* Schema resolution: fields and symbols by name, defaults, and numbers that widen. The names of
 * types count only to choose among the branches of a union. */
#include "data/value.h"
#include "formats/avro_decode.h"
#include "formats/avro_encode.h"

#include <glib.h>

typedef struct {
    Arena *arena;
    Error *error;
    bool fills_gaps, is_past_limit;
    const AvroReading *enclosing[AVRO_MOST_DEPTH];
    size_t depth, work;
} Resolver;

static const AvroReading *resolve(Resolver *resolver, const AvroType *writer,
                                  const AvroType *reader);

static bool within_limits(Resolver *resolver, size_t depth, size_t work)
{
    resolver->is_past_limit |=
        depth >= AVRO_MOST_DEPTH || (resolver->work += work) > AVRO_MOST_PARTS;
    return !resolver->is_past_limit ||
           error_set(resolver->error,
                     "the schema is past the limit of 500 levels or a million parts");
}

/* ---- Defaults ---- */

static bool read_default(Resolver *resolver, const AvroType *type, yajl_val json, size_t depth,
                         Value *value);

/* Encodes it, so that the decoder applies the logical type. Bytes are code points below 256. */
static bool read_simple_default(Arena *arena, const AvroType *type, yajl_val json, Value *value)
{
    AvroType plain = *type;
    Buffer bytes = {0};
    if (type->kind >= AVRO_BYTES && YAJL_IS_STRING(json)) {
        const char *text = json->u.string;
        if (type->pig_kind == KIND_CHARARRAY || !g_utf8_validate(text, -1, NULL))
            buffer_add_text(&bytes, text);
        else
            for (; *text; text = g_utf8_next_char(text))
                buffer_add_byte(&bytes, (int)g_utf8_get_char(text));
        plain = (AvroType){AVRO_FIXED, .size = bytes.size};
    } else if ((type->kind == AVRO_FLOAT || type->kind == AVRO_DOUBLE) && YAJL_IS_DOUBLE(json)) {
        *value = type->kind == AVRO_FLOAT ? (Value){KIND_FLOAT, .float32 = (float)json->u.number.d}
                                          : (Value){KIND_DOUBLE, .float64 = json->u.number.d};
        return true;
    } else if (YAJL_IS_INTEGER(json) &&
               (type->kind == AVRO_LONG ||
                (type->kind == AVRO_INT && json->u.number.i == (int32_t)json->u.number.i))) {
        zigzag_write(&bytes, json->u.number.i);
    } else {
        *value = (Value){type->pig_kind, .boolean = YAJL_IS_TRUE(json)};
        return type->kind == AVRO_NULL
                   ? YAJL_IS_NULL(json)
                   : type->kind == AVRO_BOOLEAN && (value->boolean || YAJL_IS_FALSE(json));
    }
    AvroInput input = avro_input(buffer_finish(&bytes, arena));
    *value = avro_read_value(arena, &input, &(AvroReading){&plain, type});
    return true;
}

static bool read_nested_default(Resolver *resolver, const AvroType *type, yajl_val json,
                                size_t depth, Value *value)
{
    Arena *arena = resolver->arena;
    if (type->kind == AVRO_ARRAY ? !YAJL_IS_ARRAY(json) : !YAJL_IS_OBJECT(json))
        return false;
    size_t count = type->kind == AVRO_RECORD ? type->part_count
                   : type->kind == AVRO_MAP  ? 2 * json->u.object.len
                                             : json->u.array.len;
    Value *items = NEW_ARRAY(arena, Value, count);
    *value = value_list(type->pig_kind, items, count);
    for (size_t i = 0; i < count; i++) {
        const AvroPart *part = &type->parts[type->kind == AVRO_RECORD ? i : 0];
        yajl_val item = type->kind == AVRO_RECORD ? json_member(json, part->name, yajl_t_any)
                        : type->kind == AVRO_MAP  ? json->u.object.values[i / 2]
                                                  : json->u.array.values[i];
        if (type->kind == AVRO_MAP && i % 2 == 0)
            items[i] =
                value_text(KIND_CHARARRAY, str_copy(arena, str_of(json->u.object.keys[i / 2])));
        else if (!read_default(resolver, part->type,
                               item ? item : json_member(part->json, "default", yajl_t_any),
                               depth + 1, &items[i]))
            return false;
        if (type->kind == AVRO_ARRAY)
            items[i] = avro_bag_item(arena, type, items[i]);
    }
    return true;
}

static bool read_default(Resolver *resolver, const AvroType *type, yajl_val json, size_t depth,
                         Value *value)
{
    if (!within_limits(resolver, depth, 1))
        return false;
    if (type->kind < AVRO_RECORD)
        return read_simple_default(resolver->arena, type, json, value);
    if (type->kind != AVRO_UNION)
        return read_nested_default(resolver, type, json, depth, value);
    for (size_t i = 0; i < type->part_count; i++)
        if (read_default(resolver, type->parts[i].type, json, depth, value))
            return true;
    return false;
}

/* ---- Types ---- */

/* The parts of a type by their names. */
static GHashTable *index_names(const AvroType *type)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < type->part_count; i++)
        g_hash_table_insert(names, (char *)type->parts[i].name, &type->parts[i]);
    return names;
}

static const AvroPart *find_source(GHashTable *names, const AvroPart *field)
{
    const AvroPart *source = g_hash_table_lookup(names, field->name);
    yajl_val aliases = json_member(field->json, "aliases", yajl_t_array);
    for (size_t i = 0; !source && aliases && i < aliases->u.array.len; i++)
        if (YAJL_IS_STRING(aliases->u.array.values[i]))
            source = g_hash_table_lookup(names, aliases->u.array.values[i]->u.string);
    return source;
}

static bool resolve_field(Resolver *resolver, AvroReading *reading, size_t target,
                          const AvroPart *source)
{
    const AvroPart *field = &reading->reader->parts[target];
    if (!source) {
        yajl_val json = json_member(field->json, "default", yajl_t_any);
        if (json ? read_default(resolver, field->type, json, 0, &reading->constants[target])
                 : resolver->fills_gaps)
            return true;
        error_set(resolver->error, "the file has no field %s, and that has no valid default",
                  field->name);
        return error_hint(resolver->error, "Give AvroStorage a schema with a default for it, or "
                                           "the option 'multiple_schemas'.");
    }
    int index = reading->sources[target] = (int)(source - reading->writer->parts);
    if (reading->parts[index])
        return error_set(resolver->error, "two fields are both read from %s", source->name);
    reading->targets[index] = (int)target;
    return (reading->parts[index] = resolve(resolver, source->type, field->type)) ||
           error_prefix(resolver->error, "%s: ", field->name);
}

static bool resolve_record(Resolver *resolver, AvroReading *reading)
{
    Arena *arena = resolver->arena;
    size_t width = reading->reader->part_count;
    reading->constants = NEW_ZEROS(arena, Value, width);
    reading->sources = memset(NEW_ARRAY(arena, int, width), -1, width * sizeof(int));
    reading->targets = NEW_ARRAY(arena, int, reading->writer->part_count);
    GHashTable *names = index_names(reading->writer);
    bool ok = true;
    for (size_t i = 0; i < width && ok; i++)
        ok = resolve_field(resolver, reading, i, find_source(names, &reading->reader->parts[i]));
    g_hash_table_destroy(names);
    return ok;
}

static void resolve_enum(Arena *arena, AvroReading *reading)
{
    GHashTable *names = index_names(reading->reader);
    yajl_val fallback = json_member(reading->reader->json, "default", yajl_t_string);
    reading->constants = NEW_ZEROS(arena, Value, reading->writer->part_count);
    for (size_t i = 0; i < reading->writer->part_count; i++) {
        const char *symbol = reading->writer->parts[i].name;
        if (g_hash_table_contains(names, symbol) || (symbol = YAJL_GET_STRING(fallback)))
            reading->constants[i] = value_text(KIND_CHARARRAY, str_copy(arena, str_of(symbol)));
    }
    g_hash_table_destroy(names);
}

/* 0 if the one cannot be read as the other; higher for a closer match. */
static int closeness(const AvroType *writer, const AvroType *reader)
{
    AvroKind from = writer->kind, to = reader->kind;
    if (from == to)
        return writer->size != reader->size ? 0 : 2 + (g_strcmp0(writer->name, reader->name) == 0);
    return (from >= AVRO_INT && from < to && to <= AVRO_DOUBLE) ||
           (MIN(from, to) == AVRO_BYTES && MAX(from, to) == AVRO_STRING);
}

static const AvroType *choose_branch(const AvroType *writer, const AvroType *reader)
{
    if (writer->kind == AVRO_UNION || reader->kind != AVRO_UNION)
        return writer->kind == AVRO_UNION || closeness(writer, reader) ? reader : NULL;
    const AvroType *best = NULL;
    for (size_t i = 0; i < reader->part_count; i++)
        if (closeness(writer, reader->parts[i].type) > (best ? closeness(writer, best) : 0))
            best = reader->parts[i].type;
    return best;
}

static bool resolve_parts(Resolver *resolver, AvroReading *reading)
{
    const AvroType *writer = reading->writer, *reader = reading->reader;
    reading->parts = NEW_ZEROS(resolver->arena, const AvroReading *, writer->part_count);
    if (writer->kind == AVRO_RECORD)
        return resolve_record(resolver, reading);
    if (writer->kind == AVRO_ARRAY || writer->kind == AVRO_MAP)
        return (*reading->parts = resolve(resolver, writer->parts->type, reader->parts->type));
    if (writer->kind == AVRO_ENUM)
        resolve_enum(resolver->arena, reading);
    /* A branch that the reader lacks is an error only once a value takes it. */
    for (size_t i = 0; writer->kind == AVRO_UNION && i < writer->part_count; i++) {
        const AvroType *branch = writer->parts[i].type;
        if (!within_limits(resolver, 0, reader->part_count / 16) ||
            (choose_branch(branch, reader) &&
             !(reading->parts[i] = resolve(resolver, branch, reader))))
            return false;
    }
    return true;
}

static const AvroReading *resolve(Resolver *resolver, const AvroType *writer,
                                  const AvroType *reader)
{
    const AvroType *chosen = choose_branch(writer, reader);
    if (!chosen) {
        error_set(resolver->error, "the file's %s cannot be read as %s",
                  avro_kind_name(writer->kind), avro_kind_name(avro_without_null(reader)->kind));
        return NULL;
    }
    for (size_t i = 0; i < resolver->depth; i++)
        if (resolver->enclosing[i]->writer == writer && resolver->enclosing[i]->reader == chosen)
            return resolver->enclosing[i];
    if (!within_limits(resolver, resolver->depth, writer->part_count))
        return NULL;
    AvroReading *reading = CLONE(resolver->arena, (&(AvroReading){writer, chosen}));
    resolver->enclosing[resolver->depth++] = reading;
    bool ok = resolve_parts(resolver, reading);
    resolver->depth--;
    return ok ? reading : NULL;
}

const AvroReading *avro_resolve(Arena *arena, const AvroType *writer, const AvroType *reader,
                                bool fills_gaps, Error *error)
{
    return resolve(&(Resolver){arena, error, fills_gaps}, writer, reader);
}
