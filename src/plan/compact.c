/* Takes nodes out of a graph, and numbers the rest again. */
#include "plan/node.h"

/* An expression may be reached several times, so none is changed until all have been read. */
typedef struct {
    Expr *scalar;
    size_t id;
} Renumbering;

typedef struct {
    Arena arena;
    size_t *ids; /* new, by old */
    LIST(Renumbering) renumberings;
} Compaction;

static void find_renumberings(Compaction *compaction, const Expr *expr)
{
    if (!expr || !(expr->flags & EXPR_USES_SCALAR))
        return;
    if (expr->kind == EXPR_SCALAR)
        LIST_ADD(&compaction->arena, compaction->renumberings,
                 (Renumbering){(Expr *)expr, compaction->ids[expr->scalar]});
    find_renumberings(compaction, expr->body);
    for (size_t i = 0; i < expr->arg_count; i++)
        find_renumberings(compaction, expr->args[i]);
}

void graph_compact(Graph *graph, const bool *stays)
{
    Nodes *nodes = &graph->nodes;
    Compaction compaction = {0};
    compaction.ids = NEW_ARRAY(&compaction.arena, size_t, nodes->count);
    size_t count = 0;
    for (size_t id = 0; id < nodes->count; id++) {
        Node *node = nodes->items[id];
        if (!stays[id])
            continue;
        if (node->as_scalar && !stays[node->as_scalar->id])
            node->as_scalar = NULL;
        compaction.ids[id] = count;
        nodes->items[count++] = node;
    }
    nodes->count = count;
    for (size_t id = 0; id < count; id++) {
        nodes->items[id]->id = id;
        Exprs exprs = node_expressions(&compaction.arena, nodes->items[id]);
        for (size_t i = 0; i < exprs.count; i++)
            find_renumberings(&compaction, exprs.items[i]);
    }
    for (size_t i = 0; i < compaction.renumberings.count; i++)
        compaction.renumberings.items[i].scalar->scalar = compaction.renumberings.items[i].id;
    arena_free(&compaction.arena);
}
