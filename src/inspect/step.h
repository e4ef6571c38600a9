/* The nodes of a plan as steps that a reader of the script knows: "g = GROUP logs BY ip".
 *
 * A projection that the planner added, as after a JOIN or before a FLATTEN, is no step of its own,
 * but a part of its neighbour. Texts hold what the script wrote, unescaped; see inspect/visible.h.
 */
#pragma once

#include "optimize/optimize.h"

typedef struct Step Step;

typedef struct {
    const Step *step;
    const char *key; /* by which its rows are brought together or sorted; may be NULL */
} StepInput;

struct Step {
    const Node *node;   /* that does the work */
    const Node *result; /* that gives its rows as the script sees them */
    size_t number;      /* its place among the steps */
    /* The alias, with ~1, ~2 ... where it is not the only or the last step of that name. NULL for
     * an output. */
    const char *name;
    const char *text;
    const Type *type;       /* of `result`, with the names by which later steps write its fields */
    Strings remarks;        /* how it is carried out */
    const char *combiner;   /* what it works out before the shuffle; may be NULL */
    LIST(StepInput) inputs; /* in the node's order, and then its scalars */
};

typedef struct {
    LIST(Step *) list; /* each after its inputs */
    Step **by_node;    /* by id, the step whose rows the node gives or works on */
    Step **doing;      /* by id, the step whose work the node does */
} Steps;

/* The steps live in the plan's arena. */
Steps steps_of(const RunPlan *plan);
/* "name = text" */
const char *step_statement(Arena *arena, const Step *step);
