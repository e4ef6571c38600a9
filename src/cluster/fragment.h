/* What one task runs, and what it reports: plain data, which names nodes by their index in the
 * plan.
 *
 * A fragment is a piece of the plan, with new ends where rows come from other tasks or go to them.
 * The tasks of one source share a fragment, and differ in their split. */
#pragma once

#include "cluster/recipe.h"

typedef enum {
    PART_NODE,    /* the node itself */
    PART_MERGE,   /* a UNION of stretches of the node's rows */
    PART_READ,    /* the node's rows, from the files that an earlier job wrote */
    PART_WRITE,   /* the node's rows, to such a file */
    PART_SEND,    /* the rows for one input of the node, to the shuffle */
    PART_RECEIVE, /* and from it */
} PartKind;

typedef enum {
    ROUTE_STRETCH, /* all rows of a task to one reducer, so that their order is kept */
    ROUTE_HASH,    /* but rows with one of the `keys` go to each reducer in turn */
    ROUTE_COPY,    /* by hash too; rows with one of the `keys` go to every reducer */
    ROUTE_RANGE,   /* `keys` are the bounds */
    ROUTE_SAMPLE,  /* no rows, but some of their keys */
} RouteKind;

typedef struct {
    uint64_t kind;
    uint64_t first_reducer, reducer_count;
    uint64_t tasks_before, task_count; /* of all that send to this input */
    Texts keys;                        /* in order */
} Route;

typedef struct {
    uint64_t kind, node, input;
    uint64_t takes_split; /* in place of `files` */
    uint64_t piece_limit; /* of a source that is sampled */
    uint64_t is_shared;   /* a STORE of which other tasks write other parts */
    InputFiles files;
    const char *folder; /* to write below; NULL for a STORE that is published as usual */
    Route route;
    LIST(size_t) inputs; /* earlier parts */
} Part;

typedef LIST(Part) Fragment;

typedef struct {
    uint64_t fragment;
    uint64_t number; /* in the job, in the order of the rows */
    uint64_t index;  /* among those of its fragment */
    InputFiles split;
} TaskSpec;

/* Of a part that is a STORE, writes or sends. */
typedef struct {
    const Error *error;
    uint64_t row_count, reader_left;
    InputFiles written; /* the file or folder, under the attempt's own name, if there is one */
} PartOutcome;

typedef struct {
    uint64_t number;
    const Error *error;         /* that kept it from starting */
    LIST(PartOutcome) outcomes; /* by part */
    Notes notes;
    uint64_t sent_bytes, processor_micros;
} TaskReport;

typedef LIST(Cause *) Causes;

void fragment_put(Buffer *out, const Fragment *fragment);
Fragment fragment_get(Arena *arena, Message *in);
void task_spec_put(Buffer *out, const TaskSpec *spec);
TaskSpec task_spec_get(Arena *arena, Message *in);
void task_report_put(Buffer *out, const Sources *sources, const TaskReport *report);
/* What notes point to is put in `lasting`; equal causes become one of the `causes`. */
TaskReport task_report_get(Arena *arena, Message *in, const Sources *sources, Arena *lasting,
                           Causes *causes);
