/* The types of values. A relation's schema is the type of its rows: a tuple, or an open tuple when
 * the script gave none. Types are immutable and may be shared. */
#pragma once

#include "base/buffer.h"

/* Numbers are in the order in which they widen. */
typedef enum {
    KIND_NULL, /* of the constant null, which becomes any type */
    KIND_BOOLEAN,
    KIND_INT,
    KIND_LONG,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_BIGINTEGER,
    KIND_BIGDECIMAL,
    KIND_DATETIME,
    KIND_BYTES, /* a bytearray that is known to hold bytes */
    KIND_CHARARRAY,
    KIND_MAP,
    KIND_TUPLE,
    KIND_OPEN_TUPLE, /* a tuple of unknown width */
    KIND_BAG,
    KIND_ANY, /* a bytearray that may hold any value */
    KIND_COUNT
} Kind;

typedef struct Type Type;
typedef struct Caster Caster;

typedef struct {
    const char *name; /* may be NULL */
    const Type *type;
} Field;

struct Type {
    Kind kind;
    /* A map's values, a bag's tuples, or every field of an open tuple. In the last case scripts see
     * bytearray, whatever is known here. */
    const Type *element;
    const char *element_name; /* what a bag calls its tuples; may be NULL */
    const Field *fields;      /* of a tuple */
    size_t field_count;
    bool hides_tuple; /* a bag of open tuples that Pig describes as {}, not as {()} */
    const Caster
        *caster; /* of a bytearray from a loader that has its own; see functions/function.h */
};

typedef LIST(Field) Fields;

static inline bool kind_is_number(Kind kind) { return kind >= KIND_INT && kind <= KIND_BIGDECIMAL; }
static inline bool kind_is_text(Kind kind) { return kind == KIND_BYTES || kind == KIND_CHARARRAY; }
static inline bool kind_is_tuple(Kind kind)
{
    return kind == KIND_TUPLE || kind == KIND_OPEN_TUPLE;
}
static inline bool kind_is_complex(Kind kind) { return kind >= KIND_MAP && kind <= KIND_BAG; }
/* Scripts see all of these as bytearray. */
static inline bool kind_is_untyped(Kind kind)
{
    return kind == KIND_BYTES || kind == KIND_ANY || kind == KIND_NULL;
}

/* As scripts spell it. */
const char *kind_name(Kind kind);
/* Ignores case. KIND_NULL if `name` is no type. */
Kind kind_named(Str name);

/* For a map, an open tuple or a bag: the one that may hold any values. KIND_TUPLE has no fields. */
const Type *type_of(Kind kind);
const Type *type_tuple(Arena *arena, const Field *fields, size_t count);
/* A map, an open tuple or a bag. */
const Type *type_holding(Arena *arena, Kind kind, const Type *element);
/* The bag that a function gives if it declares no schema. `tuple` is open. */
const Type *type_bare_bag(Arena *arena, const Type *tuple);
/* A bag of one-field tuples. */
const Type *type_bag_of(Arena *arena, const char *name, const Type *field);
/* The type in which field `index` of a tuple is held; KIND_NULL past the end of a closed one. */
const Type *type_field(const Type *tuple, size_t index);

/* A name that two fields of a tuple have, or NULL. */
const char *type_repeated_name(Arena *arena, const Type *tuple);
/* Names do not count. */
bool type_equal(const Type *a, const Type *b);

/* As DESCRIBE prints a field's type, and a tuple's fields without brackets. */
void type_print(const Type *type, Buffer *out);
void type_print_fields(const Type *tuple, Buffer *out);
const char *type_text(Arena *arena, const Type *type);
