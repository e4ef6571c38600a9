/* The plan: a graph of plain data, in which each node gives rows of one tuple type.
 *
 * The operators of Pig Latin are lowered to these few. Where a node gives its rows in a nested
 * form, the planner puts a projection after it. */
#pragma once

#include "expr/expr.h"
#include "external/command.h"
#include "formats/format.h"

typedef enum {
    NODE_INVALID, /* `error` is raised only if an output needs the node */
    NODE_LOAD,    /* the rows for which all `conditions` are true */
    NODE_PROJECT, /* each row becomes `expr` */
    NODE_FILTER,  /* by `expr` */
    NODE_UNNEST,  /* FLATTEN of the bag or map in field `field`, which becomes a tuple */
    NODE_UNION,
    NODE_LIMIT,  /* to `expr`, a long */
    NODE_TOP,    /* drops some of the rows that cannot be among the first `limit` of their key's, by
                    `order` */
    NODE_SIEVE,  /* drops most rows of input 0 whose key input 1 lacks, which has about `limit` */
    NODE_STREAM, /* through `command`, whose output is read with `format` */
    NODE_JOIN,   /* (left row, right row); without keys, every pair */
    NODE_GROUP,  /* (key, a bag for each input) */
    NODE_AGGREGATE, /* (key, each of `aggregations`) */
    NODE_SORT,      /* by `order`; with a `numbering`, (number, row) */
    NODE_BUFFER,    /* holds all rows before it gives any; with a `numbering`, (number, row) */
    NODE_SCALAR,    /* keeps the one row of its input for EXPR_SCALAR */
    NODE_STORE,     /* to `setup.target`, or without one to standard output */
    NODE_KEEP,      /* puts its rows in `kept`, for later runs */
    NODE_KEPT,      /* the `row_count` rows in `kept`; without that, one row of no fields */
} NodeKind;

typedef enum { NUMBER_NONE, NUMBER_ROWS, NUMBER_RANKS, NUMBER_DENSE_RANKS } Numbering;

typedef struct KeptRows KeptRows;
typedef struct Node Node;
typedef LIST(Node *) Nodes;

typedef struct {
    Node *node;
    const Expr *keys; /* an EXPR_TUPLE of the key's parts, with the same types for all inputs */
    uint8_t null_tag; /* see data/key.h */
    bool kept;        /* an outer join keeps the rows of this side */
} NodeInput;

typedef struct {
    size_t input;
    const Expr *filter; /* of the input's rows; NULL for all */
    const Expr *args;   /* a tuple made from the input's row */
    const BoundFunction *function;
    Span span;
} Aggregation;

typedef struct {
    const Expr *keys; /* an EXPR_TUPLE */
    const bool *descending;
} Ordering;

/* An input of a later node. */
typedef struct {
    Node *node;
    size_t input;
} Consumer;

struct Node {
    NodeKind kind;
    size_t id; /* a copy keeps it */
    Span span;
    const Type *type;
    LIST(NodeInput) inputs;
    const char *name; /* the alias that a scalar or a STORE reads */
    const Error *error;
    const char *alias;   /* the first that names its rows; may be NULL */
    RelationKind origin; /* the operator that it is a part of, or 0 */

    const Expr *expr;
    Exprs conditions;
    size_t field, limit; /* a LOAD with a limit reads only so many pieces */
    Ordering order;
    Numbering numbering;
    bool compound_key; /* the key is a tuple of its parts, and not its one part */
    LIST(Aggregation) aggregations;
    size_t build_input;  /* the side of a join or sieve that is held; otherwise 0 */
    bool has_fixed_side; /* the script chose it */
    const Format *format;
    FormatSetup setup;
    const StreamCommand *command;
    InputFiles files; /* of a LOAD, once they are listed */
    KeptRows *kept;
    uint64_t row_count;   /* of a LOAD, a guess that has been made already, or 0 */
    bool may_be_streamed; /* a later run may pass the kept rows to a command */

    bool shuffled;   /* Pig would have these rows in a reducer */
    size_t parallel; /* in this many; 0 for the default */
    size_t depth;    /* the longest chain of nodes that ends here */
    Node *as_scalar; /* its NODE_SCALAR, if there is one */
    bool has_run;    /* for a condition or in a loop, and was not kept */

    /* For the copy that one run makes. */
    LIST(Consumer) consumers;
    Nodes scalars;      /* that its expressions read */
    Demand *demand;     /* on its rows; never NULL */
    bool order_is_free; /* no result depends on the order of its rows */
    size_t index;       /* in the run's list of nodes */
};

/* All nodes by id. */
typedef struct {
    Arena *arena;
    Nodes nodes;
} Graph;

/* `input` may be NULL. */
Node *node_new(Graph *graph, NodeKind kind, Span span, const Type *type, Node *input);
void node_add_input(Graph *graph, Node *node, NodeInput input);
/* Returns `input` itself if `expr` is its row, with the same names. */
Node *node_project(Graph *graph, Span span, Node *input, const Expr *expr);
Node *node_filter(Graph *graph, Span span, Node *input, const Expr *condition);
/* Sets the null tags, and holds the right side in the table. */
Node *node_join(Graph *graph, Span span, NodeInput left, NodeInput right);
/* Groups by `keys` with no aggregations, as a first step; the type is (key). */
Node *node_distinct(Graph *graph, Span span, Node *input, const Expr *keys);

/* Turns the node into a NODE_KEPT of its rows. `error` may be NULL. */
void node_become_kept(Node *node, KeptRows *kept, uint64_t row_count, const Error *error);

/* Leaves the nodes for which `stays` holds by id, which must include all that they need. They keep
 * their order, but get new ids, also where an EXPR_SCALAR names one. */
void graph_compact(Graph *graph, const bool *stays);

static inline Node *node_input(const Node *node) { return node->inputs.items[0].node; }
static inline const Expr *node_row(Graph *graph, const Node *node)
{
    return expr_row(graph->arena, node->type);
}
/* The parts by which whole rows compare: the fields of `row`, or `row` itself if it is open. */
const Expr *row_parts(Arena *arena, const Expr *row);
/* Every expression that the node evaluates. */
Exprs node_expressions(Arena *arena, const Node *node);
