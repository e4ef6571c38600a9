/* Makes the plan of one run: a private copy of what some outputs need, improved by rules. */
#pragma once

#include "plan/node.h"

typedef struct RunPlan RunPlan;
typedef struct Rule Rule;

struct RunPlan {
    Graph graph;   /* by id; NULL for nodes that the run does not need */
    Nodes outputs; /* in the order given */
    Nodes nodes;   /* each after its inputs and the scalars that it reads; a join's table first */
    const Settings *settings;
    size_t kept_bytes; /* of the memory budget, that earlier runs still hold */
    /* Optional: sees the plan after each rule that is not turned off. */
    void (*after_rule)(void *watcher, const RunPlan *plan, const Rule *rule);
    void *watcher;
    /* For a task of a cluster. */
    uint64_t first_piece;
    const struct OperatorClass *const
        *classes; /* by id, up to `class_count`; NULL for the one of the node's kind */
    size_t class_count;
};

struct Rule {
    const char *name;
    const char *pig_names; /* of Pig's rules that do the same, between spaces */
    void (*apply)(RunPlan *plan);
    const char *summary; /* for EXPLAIN */
};

/* In the order in which they run, up to one whose name is NULL. */
extern const Rule optimizer_rules[];

/* Sets the bits of the rules that a name stands for: one of ours or Pig's, or All. */
MUST_USE bool rules_named(const char *name, unsigned *rules, Error *error);

/* Copies what the outputs need, and lists the files to load. A LOAD whose files are missing gets an
 * `error`. The plan lives in `arena`, and shares expressions with `script`. */
RunPlan run_plan_new(Arena *arena, const Graph *script, const Nodes *outputs,
                     const Settings *settings);
/* The same without the files. */
RunPlan run_plan_copy(Arena *arena, const Graph *script, const Nodes *outputs,
                      const Settings *settings);
void optimize(RunPlan *plan, unsigned rules_off);

/* What the outputs need, each after its prerequisites. Sets their `scalars`. */
Nodes nodes_in_order(Graph *graph, const Nodes *outputs);
/* The node that `node` waits for in turn `turn`: its scalars, then its inputs; then NULL. */
Node *node_prerequisite(const Node *node, size_t turn);

/* After a change of inputs: sets `nodes`, and their consumers, scalars and indexes. */
void run_plan_link(RunPlan *plan);
/* Puts `between`, whose input is that of the consumer, in front of the consumer. */
void run_plan_insert(RunPlan *plan, Consumer consumer, Node *between);

/* For each node, by its index. */
const double *guess_rows(RunPlan *plan);
/* False if equal keys can still be told apart, as 1.5 from 1.50. */
bool keys_have_one_spelling(const Expr *keys);

/* After the rules, whichever of them ran. */
void order_groups_for_streams(RunPlan *plan);

void rule_fold_constants(RunPlan *plan);
void rule_push_filters(RunPlan *plan);
void rule_merge_projections(RunPlan *plan);
void rule_flatten_groups(RunPlan *plan);
void rule_top_rows(RunPlan *plan);
void rule_combine(RunPlan *plan);
void rule_total_first(RunPlan *plan);
void rule_sieve_groups(RunPlan *plan);
void rule_join_side(RunPlan *plan);
void rule_share_plans(RunPlan *plan);
void rule_prune(RunPlan *plan);
void rule_skip_ordering(RunPlan *plan);
void rule_pass_lines(RunPlan *plan);
