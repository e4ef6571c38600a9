/* Chooses the rows that a run keeps for later statements, and frees those that none can reach.
 *
 * What to keep is a guess: a node that is not kept is worked out again if it is needed. What to
 * free is not: kept rows stay for as long as any alias is made from them. */
#include "base/client.h"
#include "session/control.h"

#include <search.h>
#include <sys/stat.h>

/* Of a node, besides READ_LATER and READ_NEXT_ROUND. */
enum {
    IN_RUN = 4,   /* the outputs need it */
    SHARES = 8,   /* it is in the run, or is made from a node that is */
    ASKED = 16,   /* the run needs it, other than through a node that is chosen */
    VISIBLE = 32, /* an alias needs it, other than through a node that is chosen */
};

typedef struct {
    bool in_loop, in_while;
    bool has_repeated; /* a loop has finished a round */
} Whereabouts;

static Whereabouts whereabouts_of(const Frame *frame)
{
    Whereabouts where = {0};
    for (; frame; frame = frame->outer) {
        where.in_loop |= frame->loop != NULL;
        where.in_while |= frame->loop && frame->loop->statement->kind == STATEMENT_WHILE;
        where.has_repeated |= frame->loop && frame->loop->done_count;
    }
    return where;
}

static Nodes with_aliased(const Planner *planner, Arena *arena, const Nodes *outputs)
{
    Nodes roots = {outputs->items, outputs->count};
    for (size_t i = 0; i < planner->aliases.count; i++)
        LIST_ADD(arena, roots, planner->aliases.items[i].node);
    return nodes_in_order(&(Graph){arena, planner->graph.nodes}, &roots);
}

static void pass_down(const Node *node, uint8_t *flags, uint8_t passed)
{
    const Node *needed;
    for (size_t turn = 0; (needed = node_prerequisite(node, turn)); turn++)
        flags[needed->id] |= flags[node->id] & passed;
}

static void mark_shared(const Nodes *order, uint8_t *flags)
{
    for (size_t i = order->count; i--;)
        pass_down(order->items[i], flags, IN_RUN);
    for (size_t i = 0; i < order->count; i++) {
        const Node *node = order->items[i], *needed;
        flags[node->id] |= flags[node->id] & IN_RUN ? SHARES : 0;
        for (size_t turn = 0; (needed = node_prerequisite(node, turn)); turn++)
            flags[node->id] |= flags[needed->id] & SHARES;
    }
}

/* Whether a second run might give other rows, as it would from a pipe. */
static bool is_volatile(Arena *arena, const Node *node)
{
    struct stat status;
    for (size_t i = 0; i < node->setup.patterns.count; i++)
        if (stat(node->setup.patterns.items[i], &status) == 0 && !S_ISREG(status.st_mode) &&
            !S_ISDIR(status.st_mode))
            return true;
    Exprs exprs = node_expressions(arena, node);
    for (size_t i = 0; i < exprs.count; i++)
        if (exprs.items[i]->flags & EXPR_VOLATILE)
            return true;
    return node->kind == NODE_STREAM;
}

/* A UNION that gathers the rows of many rounds is kept in parts, and not copied in each of them. */
static bool is_gathering(const Node *node)
{
    enum { FEW_ROWS = 1 << 16 };
    bool gathers = false;
    for (size_t i = 0; node->kind == NODE_UNION && i < node->inputs.count; i++) {
        const Node *input = node->inputs.items[i].node;
        gathers |= input->kind == NODE_UNION || input->row_count > FEW_ROWS;
    }
    return gathers;
}

/* `may_add` lets it choose a node that the run would not work out otherwise. */
static bool is_worth_keeping(Arena *arena, const Node *node, uint8_t flags, Whereabouts where,
                             bool may_add)
{
    if (node->error || node->kind == NODE_KEPT || node->kind == NODE_KEEP ||
        node->kind == NODE_STORE || node->kind == NODE_SCALAR)
        return false;
    if (flags & READ_NEXT_ROUND &&
        (flags & IN_RUN || (may_add && (flags & SHARES || where.has_repeated))))
        return true;
    if (!(flags & IN_RUN))
        return false;
    /* For one more use, a scan is cheaper to repeat than to keep, and so are a GROUP's bags. */
    if (flags & READ_LATER && node->shuffled && node->kind != NODE_GROUP)
        return true;
    /* The text of a macro or of another script may read more than was guessed. */
    if (where.in_loop && node->has_run && flags & ASKED)
        return true;
    /* Later statements must see the rows that the condition saw. */
    return flags & VISIBLE && is_volatile(arena, node);
}

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }
static void leave_name(void *name) {}

/* Drops the aliases that a later one hides, or that belong to a finished macro call. */
static void drop_hidden_aliases(Session *session)
{
    void *seen = NULL;
    Strings *retired = &session->names.retired;
    for (; retired->count; retired->count--)
        tsearch(retired->items[retired->count - 1], &seen, compare_names);
    Alias *aliases = session->planner.aliases.items;
    size_t count = session->planner.aliases.count, first = count;
    for (size_t i = count; i--;) {
        if (!tfind(aliases[i].name, &seen, compare_names) || i + 1 == count)
            aliases[--first] = aliases[i];
        tsearch(aliases[i].name, &seen, compare_names);
    }
    if (first)
        memmove(aliases, aliases + first, (count - first) * sizeof *aliases);
    session->planner.aliases.count -= first;
    tdestroy(seen, leave_name);
}

Nodes keep_choose(void *context, Arena *arena, const Nodes *outputs)
{
    Session *session = context;
    Planner *planner = &session->planner;
    Nodes all = {outputs->items, outputs->count};
    Whereabouts where = whereabouts_of(session->frame);
    bool tests = outputs->items[outputs->count - 1]->kind == NODE_KEEP;
    if (!tests && !where.in_while)
        return all;
    drop_hidden_aliases(session);
    Nodes order = with_aliased(planner, arena, outputs);
    uint8_t *flags = NEW_ZEROS(arena, uint8_t, planner->graph.nodes.count);
    for (size_t i = 0; i < outputs->count; i++)
        flags[outputs->items[i]->id] = IN_RUN | ASKED;
    for (size_t i = 0; i < planner->aliases.count; i++)
        flags[planner->aliases.items[i].node->id] = VISIBLE;
    find_reads(session, arena, flags);
    mark_shared(&order, flags);
    for (size_t i = order.count; i--;) {
        Node *node = order.items[i];
        if (is_gathering(node)) {
            pass_down(node, flags, READ_NEXT_ROUND);
            flags[node->id] &= (uint8_t)~READ_NEXT_ROUND;
        }
        bool is_kept = is_worth_keeping(arena, node, flags[node->id], where, tests);
        flags[node->id] |= is_kept ? IN_RUN : 0;
        node->has_run |= (flags[node->id] & IN_RUN) != 0;
        pass_down(node, flags, IN_RUN | (is_kept ? 0 : ASKED | VISIBLE));
        if (!is_kept)
            continue;
        Node *keep = node_new(&planner->graph, NODE_KEEP, node->span, node->type, node);
        keep->kept = kept_rows_new();
        keep->may_be_streamed = session->handover->has_streams || session->calls_programs;
        LIST_ADD(arena, all, keep);
    }
    return all;
}

/* A failure is raised again only if an output needs the node, like a mistake in its statement. */
void keep_adopt(void *context, Node *keep, Outcome outcome)
{
    Session *session = context;
    Node *node = node_input(keep);
    if (keep == session->test) {
        keep->row_count = outcome.row_count;
        session->dump_failed |= outcome.error != NULL;
        return;
    }
    if (outcome.error && client->is_cancelled) { /* The shell goes on, and may want it after all. */
        kept_rows_free(keep->kept);
        return;
    }
    node_become_kept(node, keep->kept, outcome.row_count,
                     outcome.error ? CLONE(&session->arena, outcome.error) : NULL);
    journal_add(&session->planner, (JournalEntry){JOURNAL_KEPT, .node = node});
    session->batch.kept_bytes += kept_rows_bytes(node->kept);
}

static void free_rows(Session *session, Node *node)
{
    if (node->kind != NODE_KEPT || !node->kept)
        return;
    session->batch.kept_bytes -= kept_rows_bytes(node->kept);
    kept_rows_free(node->kept);
    node->kept = NULL;
}

/* So that neither memory nor the time to plan a run grows with the rounds before it. */
static void drop_unreachable(Session *session)
{
    Arena arena = {0};
    Graph *graph = &session->planner.graph;
    Nodes needed = with_aliased(&session->planner, &arena, &(Nodes){0});
    bool *stays = NEW_ZEROS(&arena, bool, graph->nodes.count);
    memset(stays, true, session->names.foreign_node_count);
    for (size_t i = 0; i < needed.count; i++)
        stays[needed.items[i]->id] = true;
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!stays[i])
            free_rows(session, graph->nodes.items[i]);
    graph_compact(graph, stays);
    arena_free(&arena);
}

bool keep_and_test(Session *session, Node *test)
{
    session->test = test;
    test->kept = kept_rows_new();
    LIST_ADD(&session->arena, session->batch.pending, test);
    bool ran = session_run_pending(session) && !session_must_stop(session);
    kept_rows_free(test->kept);
    notes_merge(&session->arena, &session->batch.notes, &session->planner.notes);
    session->planner.notes.count = 0;
    drop_unreachable(session);
    return ran && test->row_count;
}

void keep_free(Session *session)
{
    for (size_t i = 0; i < session->planner.graph.nodes.count; i++)
        free_rows(session, session->planner.graph.nodes.items[i]);
}
