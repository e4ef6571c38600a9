/* Functions and aggregates, as scripts call them. Each overload is a row in a family's table.
 *
 * A signature such as "(chararray, int?, any...) -> long" lists parameters and the result:
 *
 *   a simple type    the argument is cast to it: numbers widen, and untyped values convert
 *   any              taken as it is, of whatever kind, KIND_ANY and KIND_NULL included
 *   tuple, bag, map  of any inner type
 *   {long, double}   a bag with these fields; {any, ...} or {...} lets it have more
 *   T?  T...         may be left out; may come any number of times
 *
 * The result is a type as a schema spells it, or `?` if the `bind` hook sets it. */
#pragma once

#include "data/context.h"

/* The packages of classes that are not Pig's own. */
#define PIGGYBANK "org.apache.pig.piggybank.evaluation."
#define DATAFU "datafu.pig."

typedef struct Function Function;

/* A function with the types of one call settled. It is shared by all threads and never changes. */
typedef struct {
    const Function *function;
    const Type *result;
    const char *result_name; /* of the field, without AS; may be NULL */
    const void *data;        /* whatever `bind` prepared, such as a compiled pattern */
    size_t state_bytes;      /* of an aggregate */
} BoundFunction;

/* One batch. For state that a thread keeps between batches, use context_local(context, bound). */
typedef struct {
    Context *context;
    const BoundFunction *bound;
    Vector **args;
    size_t arg_count;
    size_t row_count;
} Call;

/* `out` is vector_new() of the result's kind: all valid, with data and children to be set. A kernel
 * may also overwrite `*out` with a vector that it made some other way. */
typedef bool Kernel(Call *call, Vector *out);

/* The states of one aggregate, for groups that are numbered from 0. They start zeroed, are aligned
 * to 8 bytes, and may be moved. What they point to belongs in `arena`. */
typedef struct {
    char *base;
    size_t stride;
    Arena *arena;
} States;

static inline void *state_of(States states, uint32_t group)
{
    return states.base + group * states.stride;
}

/* An aggregate takes one bag. Its `args` are the fields that the signature lists, or for `bag` the
 * whole tuples; null rows are included. Rows reach it in no set order, and in several states. */
typedef struct {
    size_t state_bytes;
    /* Adds row i to the state of groups[i]. */
    bool (*update)(Call *call, States states, const uint32_t *groups);
    /* Turns row_count states into KIND_BYTES without pointers. NULL if states have none anyway. */
    bool (*save)(Call *call, void *const *states, Vector *out);
    /* Like `update`, for saved states in args[0]. They are not aligned. */
    bool (*merge)(Call *call, States states, const uint32_t *groups);
    /* The results of row_count states, in `out` as for a Kernel. */
    bool (*finish)(Call *call, void *const *states, Vector *out);
} Aggregate;

typedef struct {
    const Type *type; /* what the kernel will receive; the hook may change it to ask for a cast */
    const char *name; /* of the field, or NULL */
    const Value *constant; /* NULL unless it is one; not yet cast */
    bool is_rest_of_row;   /* `*` or a range over a relation without a schema, as one open tuple */
    bool is_of_group;      /* a bag that GROUP made, or what a block has made of one, */
    bool is_sorted;        /* by way of an ORDER */
} Argument;

/* A call while its types are being settled. */
typedef struct {
    Arena *arena; /* lives as long as the plan; arena_defer() frees what libraries allocate */
    Error *error;
    const Settings *settings;
    const char *const *options; /* from DEFINE */
    size_t option_count;
    Argument *args;
    size_t arg_count;
    const Type *inputs; /* for an aggregate: its `args` as a tuple type; NULL for whole tuples */
    BoundFunction bound;
    const char *directory; /* that relative paths start from */
} Binding;

enum {
    FUNCTION_SEES_NULLS =
        1,                 /* otherwise a null argument gives null, and the kernel never sees one */
    FUNCTION_VOLATILE = 2, /* must run exactly once for each row that reaches it */
    FUNCTION_NEVER_FAILS = 4, /* nor leaves a note, so the optimizer may run it on more rows */
    FUNCTION_PREFERRED =
        8, /* wins among overloads that fit equally, as they do for untyped values */
    FUNCTION_TAKES_OPTIONS = 16,
    FUNCTION_TESTS_NULLS = 32,  /* an aggregate receives, for each field, only whether it is null */
    FUNCTION_NEEDS_A_TYPE = 64, /* this overload is not chosen if all arguments are untyped */
    FUNCTION_HIDES = 1024,      /* the user's own, in the first family: no other is searched */
};

struct Function {
    const char *name;
    const char *signature;
    Kernel *kernel;
    unsigned flags;
    const char *summary;            /* one sentence for the reference; NULL on further overloads */
    bool (*bind)(Binding *binding); /* optional: runs once, after the overload is chosen */
    const Aggregate *aggregate;     /* instead of a kernel */
    const void *data;               /* for a row that is made at run time: what its hooks need */
};

/* How a loader's bytes become values, where they are not Pig's text. */
struct Caster {
    /* A function of one bytearray, which leaves alone any value that is not bytes. */
    const BoundFunction *(*bind)(const Caster *caster, Arena *arena, const Type *to);
};

/* Each family ends with a row that has no name. Its summary is the heading in the reference. */
extern const Function *const builtin_families[];

typedef enum { FUNCTION_IS_UNKNOWN, FUNCTION_IS_PLAIN, FUNCTION_IS_AGGREGATE } FunctionKind;

/* It is an aggregate if all its overloads are. */
FunctionKind function_kind(Arena *arena, const Function *const *families, const char *name);
/* Chooses among the rows of `families`, which ends with NULL, and fills in `binding`. */
MUST_USE bool function_resolve(const Function *const *families, const char *name, Binding *binding);
/* Reads the signature as the binder would. */
MUST_USE bool function_check_signature(Arena *arena, const Function *function, Error *error);

/* Whether it is the builtin IsEmpty of a bag. */
bool function_is_empty(const Function *function);

/* The result of a call, before its kernel has run. */
Vector *call_result(const Call *call);
/* For an aggregate's `save`, whether it has its own or not. */
MUST_USE bool aggregate_save(Call *call, void *const *states, Vector *out);
