/* EXPLAIN: what a run would do, without doing it. The input files need not exist. */
#pragma once

#include "inspect/jobs.h"

/* It lives in the arena that explain() was given. */
typedef struct {
    Arena *arena;
    Steps written, optimized;
    LIST(const Rule *) fired; /* the rules that changed the plan */
    Jobs jobs;                /* of the optimized steps */
} Explanation;

/* `outputs` are nodes of `script` that would run together. */
Explanation explain(Arena *arena, const Graph *script, const Nodes *outputs,
                    const Settings *settings, unsigned rules_off);
/* A `brief` page has no schemas. */
void explanation_print(const Explanation *explanation, bool brief, Buffer *out);
/* As one Graphviz digraph. */
void explanation_draw(const Explanation *explanation, Buffer *out);
/* The rules and the jobs, as one element of XML. */
void explanation_mark_up(const Explanation *explanation, Buffer *out);
