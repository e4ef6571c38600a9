/* Typed expressions written out as Pig Latin again.
 *
 * It works like evaluation, with text for values: given the phrase for the row, an expression gives
 * a phrase. So a projection that the planner added is seen through by using its phrase as the row
 * of what follows. */
#pragma once

#include "plan/node.h"

typedef enum {
    BINDS_ATOM,
    BINDS_UNARY,
    BINDS_PRODUCT,
    BINDS_SUM,
    BINDS_COMPARISON,
    BINDS_NOT,
    BINDS_AND,
    BINDS_OR,
} Binds;

typedef struct Phrase Phrase;

struct Phrase {
    const char *text;
    const Type *type;
    Binds binds;
    /* The fields of a tuple are `fields`, of which unused ones are NULL; or else their names after
     * `prefix`; or else their names after the text and a dot. */
    const Phrase **fields;
    const char *prefix;
    const Phrase *element; /* the tuples of a bag, unless their type names their fields */
    bool is_flattened;     /* FLATTEN of a bag or map */
    const Phrase *parent;  /* of which it is field `index` */
    size_t index;
};

typedef struct {
    Arena *arena;
    const Graph *graph; /* for the names of scalars */
    size_t visit_count; /* past a limit, the rest is written as "..." */
} Phraser;

/* A row whose fields go by their names after `prefix`. */
const Phrase *phrase_row(Phraser *phraser, const Type *type, const char *text, const char *prefix);
/* Copies the array `fields`. */
const Phrase *phrase_tuple(Phraser *phraser, const Type *type, const Phrase *const *fields);
const Phrase *phrase_field(Phraser *phraser, const Phrase *tuple, size_t index);
/* The row after FLATTEN of its field `index`, which gives it the type `type`. */
const Phrase *phrase_flatten(Phraser *phraser, const Phrase *row, size_t index, const Type *type);
const Phrase *phrase_of(Phraser *phraser, const Expr *expr, const Phrase *row);
/* Over the bag that is written as `bag`, of which `tuple` is a tuple. */
const Phrase *phrase_aggregation(Phraser *phraser, const Aggregation *aggregation, const char *bag,
                                 const Phrase *tuple);

/* Lists, as they follow GENERATE, GROUP BY and ORDER BY. */
const char *phrase_items(Phraser *phraser, const Phrase *tuple);
const char *phrase_keys(Phraser *phraser, const Expr *keys, const Phrase *row);
const char *phrase_order(Phraser *phraser, Ordering order, const Phrase *row);
/* As it follows LIMIT. */
const char *phrase_count(Phraser *phraser, const Expr *count, const Phrase *row);

/* `list` may be NULL, for an empty one. */
const char *phrase_append(Arena *arena, const char *list, const char *separator, const char *item);
const char *phrase_quoted(Arena *arena, Str text);
