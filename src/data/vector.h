/* A column of values. A batch of rows is one vector of tuples.
 *
 * Vectors live in an arena and are not changed once they are handed on, so they share parts freely.
 * Text is a padded view of memory that outlives the vector. A null row still holds a value that is
 * safe to read: null text, bags and maps are empty, and the fields of a null tuple are null.
 *
 *   kind                 data              children
 *   tuple                none              one for each field, NULL if nothing uses that field
 *   bag                  ranges of rows    the tuples
 *   open tuple           ranges of rows    the fields
 *   map                  ranges of rows    the keys, the values
 *
 * Ranges may overlap, leave gaps and come in any order, so taking rows never copies children.
 * An open tuple of which only some fields are used may be held as a tuple: read fields with
 * vector_field(). A map may still be text: pass it through vector_parsed_map() first. */
#pragma once

#include "data/datetime.h"
#include "data/decimal.h"
#include "data/type.h"

typedef struct Value Value;
typedef struct Vector Vector;

/* One value of any kind. A tuple has KIND_TUPLE, whatever its type. */
struct Value {
    Kind kind;
    union {
        bool boolean;
        int32_t int32;
        int64_t int64;
        float float32;
        double float64;
        Decimal decimal;
        DateTime datetime;
        Str text;
        struct {
            const Value *items; /* for a map, keys and values in turn */
            size_t count;
        };
    };
};

typedef struct {
    uint32_t start, size;
} Range;

struct Vector {
    Kind kind;
    Kind unparsed_values; /* for a map that is still `texts`, the kind of its values */
    bool is_ragged; /* tuples print only their first `widths` fields, as Pig's short ones do */
    size_t count;
    uint8_t *valid; /* 1, or 0 for null */
    union {
        void *data;
        uint8_t *booleans;
        int32_t *ints;
        int64_t *longs;
        float *floats;
        double *doubles;
        Decimal *decimals;
        DateTime *datetimes;
        Str *texts;
        Range *ranges;
        uint32_t *widths;
        Value *values; /* KIND_ANY; a null row holds KIND_NULL */
    };
    Vector **children;
    size_t child_count;
};

#define NO_ROW UINT32_MAX

/* The bytes of `data` for one row. */
size_t kind_width(Kind kind);

/* Every row is valid. The data, and the children of a kind that has them, are for the caller to
 * set. */
Vector *vector_new(Arena *arena, Kind kind, size_t count);
Vector *vector_nulls(Arena *arena, const Type *type, size_t count);
/* Copies the array `fields`; if that is NULL, so are the children. No tuple is null. */
Vector *vector_tuple(Arena *arena, Vector *const *fields, size_t field_count, size_t count);
/* Shaped like `model`, which holds no lists, with `count` rows for vector_put() to fill. */
Vector *vector_with_room(Arena *arena, const Vector *model, size_t count);
void vector_put(Vector *whole, size_t start, const Vector *part);
/* For a vector that is still being built, and is no tuple. */
void vector_set_null(Vector *vector, size_t row);

static inline bool vector_has_nulls(const Vector *vector)
{
    return memchr(vector->valid, 0, vector->count);
}

/* Writes the numbers of the rows whose flag is 1, and returns how many there are. The
 * flags must be padded. */
size_t select_flagged(const uint8_t *flags, size_t count, uint32_t *rows);

/* These pass a NULL vector through. */
Vector *vector_take(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count);
Vector *vector_take_or_null(Arena *arena, const Vector *vector, const uint32_t *rows,
                            size_t count); /* for NO_ROW */
/* Faster, for a caller that knows that no row is null. */
Vector *vector_take_valid(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count);
Vector *vector_slice(Arena *arena, const Vector *vector, size_t start, size_t count);
/* The first row, `count` times. */
Vector *vector_repeat(Arena *arena, const Vector *vector, size_t count);
/* The inverse of taking: `count` rows, of which `rows` get the vector's and the rest are null. */
Vector *vector_spread(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count);
/* For simple kinds: each row from `yes` or `no` by a vector of booleans, and null where that is. */
Vector *vector_blend(Arena *arena, const Vector *test, const Vector *yes, const Vector *no);
/* The vectors must be of one type. */
Vector *vector_concat(Arena *arena, Vector *const *vectors, size_t vector_count);
